/* One buffer for many messages. */
#include "topics.h"

enum {
	BUFFER = 100,
	MESSAGES = 3,
	/* What is left after the messages is less than the minimum, which is SMALL_BYTES. */
	BUFFER_BYTES = MESSAGES * SMALL_BYTES + SMALL_BYTES / 2
};

static void open_pair(enum fi_ep_type type)
{
	size_t minimum = SMALL_BYTES;

	site_open(type);
	pair_prepare((struct side_spec){0});
	SUCCEEDS(fi_setopt(&receiver.ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &minimum,
			   sizeof(minimum)));
	pair_start();
}

static void send_messages(void)
{
	for (uint32_t i = 1; i <= MESSAGES; i++) {
		post_send(sender.ep, receiver.address, i);
		EXPECT_DONE(sender.tx_cq, i, FI_SEND);
	}
}

static void expect_messages_and_release(const uint8_t *buffer)
{
	struct fi_cq_tagged_entry entry = {0};

	for (uint32_t i = 1; i <= MESSAGES; i++) {
		EXPECT(!(entry.flags & FI_MULTI_RECV));
		entry = EXPECT_DONE(receiver.rx_cq, BUFFER, FI_MSG | FI_RECV).entry;
		EXPECT_EQUAL(entry.len, SMALL_BYTES);
		EXPECT_EQUAL(entry.buf, buffer + (i - 1) * SMALL_BYTES);
		EXPECT(pattern_holds(entry.buf, SMALL_BYTES, i));
	}
	/* fi_cq(3) lets the release come with the last message, or alone with no other flag. */
	if (!(entry.flags & FI_MULTI_RECV))
		EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, BUFFER, 0).entry.flags, FI_MULTI_RECV);
}

START_TEST(messages_fill_the_buffer_until_too_little_is_left)
{
	uint8_t *buffer = bytes_new(BUFFER_BYTES, 0);

	open_pair(endpoint_types[_i]);
	POST(receive_with_flags(buffer, BUFFER_BYTES, BUFFER, FI_MULTI_RECV));
	send_messages();
	expect_messages_and_release(buffer);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(messages_that_came_early_fill_the_buffer_too)
{
	uint8_t *buffer = bytes_new(BUFFER_BYTES, 0);

	open_pair(endpoint_types[_i]);
	send_messages();
	post_tagged_receive(FI_ADDR_UNSPEC, 1, 0, 10);
	send_tagged(&sender, 1, 11);
	EXPECT_DONE(receiver.rx_cq, 10, FI_TAGGED);
	POST(receive_with_flags(buffer, BUFFER_BYTES, BUFFER, FI_MULTI_RECV));
	expect_messages_and_release(buffer);
}
END_TEST

START_TEST(multi_receive_can_be_the_default)
{
	uint8_t *buffer = bytes_new(BUFFER_BYTES, 0);

	open_pair(FI_EP_RDM);
	SUCCEEDS(fi_control(&receiver.ep->fid, FI_SETOPSFLAG,
			    &(uint64_t){FI_RECV | FI_MULTI_RECV | FI_COMPLETION}));
	POST(fi_recv(receiver.ep, buffer, BUFFER_BYTES, NULL, FI_ADDR_UNSPEC, CONTEXT(BUFFER)));
	send_messages();
	expect_messages_and_release(buffer);
}
END_TEST

START_TEST(a_cancelled_buffer_takes_no_more)
{
	uint8_t *buffer = bytes_new(BUFFER_BYTES, 0);

	open_pair(FI_EP_RDM);
	POST(receive_with_flags(buffer, BUFFER_BYTES, BUFFER, FI_MULTI_RECV));
	SUCCEEDS(fi_cancel(&receiver.ep->fid, CONTEXT(BUFFER)));
	EXPECT_FAILED(receiver.rx_cq, BUFFER, FI_ECANCELED);
	exchange(&sender, &receiver);
	EXPECT(pattern_holds(buffer, BUFFER_BYTES, 0));
}
END_TEST

void add_multi_receive(TCase *topic)
{
	tcase_add_loop_test(topic, messages_fill_the_buffer_until_too_little_is_left, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, messages_that_came_early_fill_the_buffer_too, 0, RELIABLE_TYPES);
	tcase_add_test(topic, multi_receive_can_be_the_default);
	tcase_add_test(topic, a_cancelled_buffer_takes_no_more);
}
