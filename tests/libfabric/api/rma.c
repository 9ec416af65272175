/* Every form of reading and writing, and the fence. */
#include "topics.h"

enum form {
	PLAIN,
	VECTOR,
	MESSAGE,
	READ_FORMS,
	WITH_DATA = READ_FORMS,
	MESSAGE_WITH_DATA,
	INJECT,
	INJECT_WITH_DATA,
	WRITE_FORMS
};

enum {
	KEY = 42,
	OFFSET = 13,
	PARTS = 8,
	READ = 1,
	WRITE
};

static ssize_t write_as(enum form form, void *bytes, size_t length)
{
	struct iovec parts[PARTS];
	struct fi_rma_iov target = {OFFSET, length, KEY};
	struct fid_ep *ep = sender.ep;
	fi_addr_t to = receiver.address;
	struct fi_msg_rma message = {parts, NULL, PARTS, to, &target, 1, CONTEXT(WRITE), CQ_DATA};

	split(parts, PARTS, bytes, length);
	switch (form) {
	case PLAIN:
		return fi_write(ep, bytes, length, NULL, to, OFFSET, KEY, CONTEXT(WRITE));
	case VECTOR:
		return fi_writev(ep, parts, NULL, PARTS, to, OFFSET, KEY, CONTEXT(WRITE));
	case WITH_DATA:
		return fi_writedata(ep, bytes, length, NULL, CQ_DATA, to, OFFSET, KEY,
				    CONTEXT(WRITE));
	case INJECT:
		return fi_inject_write(ep, bytes, length, to, OFFSET, KEY);
	case INJECT_WITH_DATA:
		return fi_inject_writedata(ep, bytes, length, CQ_DATA, to, OFFSET, KEY);
	default:
		return fi_writemsg(ep, &message, form == MESSAGE ? 0 : FI_REMOTE_CQ_DATA);
	}
}

static ssize_t read_as(enum form form, void *bytes, size_t length)
{
	struct iovec parts[PARTS];
	struct fi_rma_iov source = {OFFSET, length, KEY};
	fi_addr_t from = receiver.address;
	struct fi_msg_rma message = {parts, NULL, PARTS, from, &source, 1, CONTEXT(READ), 0};

	split(parts, PARTS, bytes, length);
	if (form == PLAIN)
		return fi_read(sender.ep, bytes, length, NULL, from, OFFSET, KEY, CONTEXT(READ));
	if (form == VECTOR)
		return fi_readv(sender.ep, parts, NULL, PARTS, from, OFFSET, KEY, CONTEXT(READ));
	return fi_readmsg(sender.ep, &message, 0);
}

static void expect_write_and_read(enum form form, size_t length)
{
	uint8_t *region = bytes_new(OFFSET + length + OFFSET, 0);
	struct fid_mr *mr = mr_open(region, OFFSET + length + OFFSET, REMOTE_ACCESS, KEY);
	uint8_t *bytes = bytes_new(length, 1);

	pattern_fill(region + OFFSET + length, OFFSET, 0);
	POST(write_as(form, bytes, length));
	if (form < INJECT)
		EXPECT_DONE(sender.tx_cq, WRITE, FI_RMA | FI_WRITE);
	memset(bytes, 0, length);
	if (form >= WITH_DATA && form != INJECT) {
		uint64_t flags = FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA;

		EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, 0, flags).entry.data, CQ_DATA);
		EXPECT(pattern_holds(region + OFFSET, length, 1));
	}
	POST(read_as(form % READ_FORMS, bytes, length));
	EXPECT_DONE(sender.tx_cq, READ, FI_RMA | FI_READ);
	EXPECT(pattern_holds(bytes, length, 1));
	EXPECT(pattern_holds(region, OFFSET, 0));
	EXPECT(pattern_holds(region + OFFSET, length, 1));
	EXPECT(pattern_holds(region + OFFSET + length, OFFSET, 0));
	EXPECT_EMPTY(receiver.rx_cq);
	close_now(&mr->fid);
}

START_TEST(every_form_writes_and_reads_exactly_its_range)
{
	struct fi_info *hints = hints_new(endpoint_types[_i]);

	hints->tx_attr->msg_order |= FI_ORDER_RAW;
	site_open_with(hints);
	pair_prepare((struct side_spec){0});
	pair_start();
	for (enum form form = PLAIN; form < WRITE_FORMS; form++)
		expect_write_and_read(form, site.info->tx_attr->inject_size);
	expect_write_and_read(VECTOR, LONG_BYTES);
	expect_write_and_read(WITH_DATA, 0);
}
END_TEST

START_TEST(remote_data_uses_up_no_receive)
{
	uint8_t *bytes = bytes_new(SMALL_BYTES, 1);

	pair_open_plain(endpoint_types[_i]);
	mr_open(bytes_new(SMALL_BYTES, 0), SMALL_BYTES, REMOTE_ACCESS, KEY);
	post_receive(receiver.ep, 10);
	POST(write_with_flags(bytes, SMALL_BYTES, KEY, WRITE, FI_REMOTE_CQ_DATA));
	EXPECT_DONE(receiver.rx_cq, 0, FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA);
	post_send(sender.ep, receiver.address, 11);
	EXPECT_DONE(receiver.rx_cq, 10, FI_MSG | FI_RECV);
}
END_TEST

START_TEST(a_fenced_send_arrives_after_an_earlier_write)
{
	uint8_t *region = bytes_new(LONG_BYTES, 0);
	const uint8_t *bytes = bytes_new(LONG_BYTES, 1);

	pair_open_plain(endpoint_types[_i]);
	mr_open(region, LONG_BYTES, REMOTE_ACCESS, KEY);
	post_receive(receiver.ep, 10);
	POST(write_with_flags(bytes, LONG_BYTES, KEY, WRITE, 0));
	POST(send_with_flags(bytes, SMALL_BYTES, 11, FI_FENCE));
	EXPECT_DONE(receiver.rx_cq, 10, FI_RECV);
	EXPECT(pattern_holds(region, LONG_BYTES, 1));
}
END_TEST

START_TEST(a_fenced_write_does_not_disturb_an_earlier_read)
{
	uint8_t *region = bytes_new(LONG_BYTES, 1);
	uint8_t *copy = bytes_new(LONG_BYTES, 0);
	const uint8_t *bytes = bytes_new(LONG_BYTES, 2);

	pair_open_plain(endpoint_types[_i]);
	mr_open(region, LONG_BYTES, REMOTE_ACCESS, KEY);
	POST(fi_read(sender.ep, copy, LONG_BYTES, NULL, receiver.address, 0, KEY, CONTEXT(READ)));
	POST(write_with_flags(bytes, LONG_BYTES, KEY, WRITE, FI_FENCE | FI_DELIVERY_COMPLETE));
	EXPECT_DONE(sender.tx_cq, READ, FI_READ);
	EXPECT_DONE(sender.tx_cq, WRITE, FI_WRITE);
	EXPECT(pattern_holds(copy, LONG_BYTES, 1));
	EXPECT(pattern_holds(region, LONG_BYTES, 2));
}
END_TEST

void add_rma(TCase *topic)
{
	tcase_add_loop_test(topic, every_form_writes_and_reads_exactly_its_range, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, remote_data_uses_up_no_receive, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_fenced_send_arrives_after_an_earlier_write, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_fenced_write_does_not_disturb_an_earlier_read, 0,
			    RELIABLE_TYPES);
}
