/* The formats of completion queues, and their error entries. */
#include "topics.h"

enum {
	TAG = 7,
	BATCH = 3,
	UNTOUCHED = 0xa5
};

static const struct {
	enum fi_cq_format format;
	size_t size;
} formats[] = {
	{FI_CQ_FORMAT_CONTEXT, sizeof(struct fi_cq_entry)},
	{FI_CQ_FORMAT_MSG, sizeof(struct fi_cq_msg_entry)},
	{FI_CQ_FORMAT_DATA, sizeof(struct fi_cq_data_entry)},
	{FI_CQ_FORMAT_TAGGED, sizeof(struct fi_cq_tagged_entry)},
};

static void check_entry(const uint8_t *bytes, enum fi_cq_format format, size_t size, size_t index)
{
	struct fi_cq_tagged_entry entry = {0};

	memcpy(&entry, bytes, size);
	EXPECT_EQUAL(entry.op_context, CONTEXT(1 + index));
	if (format >= FI_CQ_FORMAT_MSG) {
		/* sockets calls a tagged message FI_MSG as well. */
		EXPECT_EQUAL(entry.flags,
			     FI_TAGGED | FI_RECV | FI_REMOTE_CQ_DATA | (on_cci() ? 0 : FI_MSG));
		EXPECT_EQUAL(entry.len, index);
	}
	if (format >= FI_CQ_FORMAT_DATA)
		EXPECT_EQUAL(entry.data, CQ_DATA + index);
	if (format == FI_CQ_FORMAT_TAGGED)
		EXPECT_EQUAL(entry.tag, TAG + index);
}

START_TEST(each_format_fills_an_array_of_its_own_entries)
{
	_Alignas(void *) uint8_t entries[(BATCH + 1) * sizeof(struct fi_cq_tagged_entry)];
	size_t size = formats[_i].size;

	pair_open_with(FI_EP_RDM, (struct side_spec){.format = formats[_i].format});
	for (uint32_t i = 0; i <= BATCH; i++) {
		post_tagged_receive(FI_ADDR_UNSPEC, TAG + i, 0, 1 + i);
		POST(fi_tinjectdata(sender.ep, "abc", i, CQ_DATA + i, receiver.address, TAG + i));
	}
	memset(entries, UNTOUCHED, sizeof(entries));
	for (size_t count = 0; count < BATCH;) {
		ssize_t result = 0;

		WAIT_UNTIL((result = fi_cq_read(receiver.rx_cq, entries + count * size,
						BATCH - count)) != -FI_EAGAIN);
		EXPECT(result > 0);
		count += (size_t)result;
	}
	for (size_t i = 0; i < BATCH; i++)
		check_entry(entries + i * size, formats[_i].format, size, i);
	EXPECT_EQUAL(entries[BATCH * size], UNTOUCHED);
}
END_TEST

START_TEST(one_queue_serves_both_directions_of_several_endpoints)
{
	struct side *sides[] = {&sender, &receiver};
	uintptr_t seen = 0;

	site_open(FI_EP_RDM);

	struct fid_cq *cq = cq_open(FI_CQ_FORMAT_UNSPEC, FI_WAIT_NONE);

	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		SUCCEEDS(fi_endpoint(site.domain, site.info, &sides[i]->ep, NULL));
		keep(&sides[i]->ep->fid);
		SUCCEEDS(fi_ep_bind(sides[i]->ep, &cq->fid, FI_TRANSMIT | FI_RECV));
		SUCCEEDS(fi_ep_bind(sides[i]->ep, &site.av->fid, 0));
		side_start(sides[i]);
	}
	post_receive(sender.ep, 1);
	post_receive(receiver.ep, 2);
	post_send(sender.ep, receiver.address, 4);
	post_send(receiver.ep, sender.address, 8);
	for (int i = 0; i < 4; i++) {
		struct completion completion;

		EXPECT_RESULT(completion_wait(cq, &completion), 1);
		seen |= (uintptr_t)completion.entry.op_context;
	}
	EXPECT_EQUAL(seen, 15);
	EXPECT_EMPTY(cq);
}
END_TEST

static void expect_truncation(size_t length, size_t room)
{
	const uint8_t *source = bytes_new(length, 1);
	uint8_t *target = bytes_new(room + SMALL_BYTES, 0);

	pattern_fill(target + room, SMALL_BYTES, 0);
	POST(receive_with_flags(target, room, 1, 0));
	POST(send_with_flags(source, length, 2, 0));

	struct fi_cq_err_entry error = EXPECT_FAILED(receiver.rx_cq, 1, FI_ETRUNC);

	EXPECT_EQUAL(error.flags & (FI_MSG | FI_RECV), FI_MSG | FI_RECV);
	/* In fi_cq(3) this is what was placed in the buffer. sockets gives what was sent. */
	EXPECT_EQUAL(error.len, on_cci() ? room : length);
	EXPECT_EQUAL(error.olen, length - room);
	EXPECT(pattern_holds(target, room, 1));
	EXPECT(pattern_holds(target + room, SMALL_BYTES, 0));
	EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
}

START_TEST(truncation_is_an_error_of_the_receive_alone)
{
	pair_open_plain(endpoint_types[_i]);
	expect_truncation(SMALL_BYTES, 10);
	if (endpoint_types[_i] != FI_EP_DGRAM)
		expect_truncation(LONG_BYTES, LONG_BYTES - 10);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(a_truncated_tagged_receive_still_gives_its_tag)
{
	uint8_t target[10];
	char text[128] = "";

	pair_open_plain(FI_EP_RDM);
	POST(fi_trecv(receiver.ep, target, sizeof(target), NULL, FI_ADDR_UNSPEC, 0, UINT64_MAX,
		      CONTEXT(1)));
	send_tagged(&sender, TAG, 2);

	struct fi_cq_err_entry error = EXPECT_FAILED(receiver.rx_cq, 1, FI_ETRUNC);

	EXPECT_EQUAL(error.tag, TAG);
	EXPECT_EQUAL(error.olen, SMALL_BYTES - sizeof(target));
	EXPECT(*fi_cq_strerror(receiver.rx_cq, error.prov_errno, error.err_data, text,
			       sizeof(text)));
	EXPECT(*text);
	EXPECT_RESULT(fi_cq_readerr(receiver.rx_cq, &error, 0), -FI_EAGAIN);
}
END_TEST

START_TEST(cancel_takes_back_only_the_receive_that_it_names)
{
	pair_open_plain(endpoint_types[_i]);
	post_receive(receiver.ep, 1);
	post_receive(receiver.ep, 2);
	SUCCEEDS(fi_cancel(&receiver.ep->fid, CONTEXT(1)));
	EXPECT(EXPECT_FAILED(receiver.rx_cq, 1, FI_ECANCELED).flags & FI_RECV);
	if (endpoint_types[_i] != FI_EP_DGRAM) {
		post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 3);
		SUCCEEDS(fi_cancel(&receiver.ep->fid, CONTEXT(3)));
		EXPECT(EXPECT_FAILED(receiver.rx_cq, 3, FI_ECANCELED).flags & FI_TAGGED);
	}
	post_send(sender.ep, receiver.address, 4);
	EXPECT_DONE(receiver.rx_cq, 2, FI_RECV);

	/* fi_endpoint(3) leaves open what this returns, but it adds no entry. */
	(void)fi_cancel(&receiver.ep->fid, CONTEXT(2));
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

START_TEST(closing_an_endpoint_drops_its_receives_silently)
{
	pair_open_plain(endpoint_types[_i]);
	post_receive(receiver.ep, 1);
	close_now(&receiver.ep->fid);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

START_TEST(an_endpoint_closes_while_a_long_send_waits_for_its_receive)
{
	const uint8_t *bytes = bytes_new(LONG_BYTES, 1);

	EXPECT_SYSCALL(setenv("CCI_AUTO_LINGER", "100ms", 1));
	pair_open_plain(endpoint_types[_i]);
	POST(send_with_flags(bytes, LONG_BYTES, 1, 0));
	post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 2);
	POST(fi_tinject(sender.ep, NULL, 0, receiver.address, TAG));
	EXPECT_DONE(receiver.rx_cq, 2, FI_TAGGED);
	/* It was never received, which cci reports. */
	EXPECT_RESULT(close_early(&sender.ep->fid), on_cci() ? -FI_ETIMEDOUT : 0);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

void add_completions(TCase *topic)
{
	tcase_add_loop_test(topic, each_format_fills_an_array_of_its_own_entries, 0,
			    COUNT_OF(formats));
	tcase_add_test(topic, one_queue_serves_both_directions_of_several_endpoints);
	tcase_add_loop_test(topic, truncation_is_an_error_of_the_receive_alone, 0, ALL_TYPES);
	tcase_add_test(topic, a_truncated_tagged_receive_still_gives_its_tag);
	tcase_add_loop_test(topic, cancel_takes_back_only_the_receive_that_it_names, 0, ALL_TYPES);
	tcase_add_loop_test(topic, closing_an_endpoint_drops_its_receives_silently, 0, ALL_TYPES);
	tcase_add_loop_test(topic, an_endpoint_closes_while_a_long_send_waits_for_its_receive, 0,
			    RELIABLE_TYPES);
}
