/* Completion levels, selective completion, default flags, aliases, options and size_left. */
#include "topics.h"

/* libfabric 1.17 marks the size_left calls so, and still defines them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
	KEY = 42
};

static const struct side_spec selective = {.bind_flags = FI_SELECTIVE_COMPLETION};

static uint64_t default_flags(struct fid_ep *ep, uint64_t direction)
{
	uint64_t flags = direction;

	SUCCEEDS(fi_control(&ep->fid, FI_GETOPSFLAG, &flags));
	return flags;
}

START_TEST(at_every_level_a_completed_send_has_let_go_of_its_buffer)
{
	static const uint64_t levels[] = {FI_INJECT_COMPLETE, FI_TRANSMIT_COMPLETE,
					  FI_DELIVERY_COMPLETE};

	pair_open_plain(endpoint_types[_i]);
	for (size_t i = 0; i < 2 * COUNT_OF(levels); i++) {
		size_t length = i % 2 ? LONG_BYTES : SMALL_BYTES;
		uint8_t *source = bytes_new(length, 1);
		uint8_t *target = bytes_new(length, 0);

		POST(receive_with_flags(target, length, 1, 0));
		POST(send_with_flags(source, length, 2, levels[i / 2]));
		EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
		memset(source, 0, length);
		if (levels[i / 2] == FI_DELIVERY_COMPLETE)
			EXPECT(pattern_holds(target, length, 1));
		EXPECT_DONE(receiver.rx_cq, 1, FI_RECV);
		EXPECT(pattern_holds(target, length, 1));
	}
}
END_TEST

START_TEST(match_completion_waits_for_the_receive)
{
	pair_open_plain(endpoint_types[_i]);
	POST(send_with_flags("abc", 3, 1, FI_MATCH_COMPLETE));
	post_tagged_receive(FI_ADDR_UNSPEC, 1, 0, 2);
	send_tagged(&sender, 1, 3);
	EXPECT_DONE(receiver.rx_cq, 2, FI_TAGGED);
	EXPECT_EMPTY(sender.tx_cq);
	post_receive(receiver.ep, 4);
	EXPECT_DONE(receiver.rx_cq, 4, FI_MSG);
	EXPECT_DONE(sender.tx_cq, 1, FI_SEND);
}
END_TEST

START_TEST(the_inject_flag_frees_the_buffer_at_once_and_still_completes)
{
	uint8_t *region = bytes_new(SMALL_BYTES, 0);
	uint8_t *source = bytes_new(SMALL_BYTES, 1);

	pair_open_plain(endpoint_types[_i]);
	mr_open(region, SMALL_BYTES, REMOTE_ACCESS, KEY);
	POST(write_with_flags(source, SMALL_BYTES, KEY, 1, FI_INJECT | FI_DELIVERY_COMPLETE));
	pattern_fill(source, SMALL_BYTES, 2);
	EXPECT_DONE(sender.tx_cq, 1, FI_WRITE);
	EXPECT(pattern_holds(region, SMALL_BYTES, 1));

	const uint8_t *target = post_receive(receiver.ep, 3);

	POST(send_with_flags(source, SMALL_BYTES, 2, FI_INJECT | FI_TRANSMIT_COMPLETE));
	memset(source, 0, SMALL_BYTES);
	EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
	EXPECT_DONE(receiver.rx_cq, 3, FI_RECV);
	EXPECT(pattern_holds(target, SMALL_BYTES, 2));
}
END_TEST

START_TEST(selective_completion_reports_requests_and_failures_only)
{
	uint8_t *bytes = bytes_new(SMALL_BYTES, 0);

	pair_open_with(endpoint_types[_i], selective);
	POST(receive_with_flags(bytes, SMALL_BYTES, 1, 0));
	POST(receive_with_flags(bytes, SMALL_BYTES, 2, FI_COMPLETION));
	POST(receive_with_flags(bytes, 1, 3, 0));
	POST(send_with_flags("abc", 3, 11, FI_MORE));
	POST(send_with_flags("def", 3, 12, FI_COMPLETION));
	EXPECT_DONE(sender.tx_cq, 12, FI_SEND);
	EXPECT_DONE(receiver.rx_cq, 2, FI_RECV);
	POST(send_with_flags("ghi", 3, 13, 0));
	EXPECT_FAILED(receiver.rx_cq, 3, FI_ETRUNC);
	EXPECT_EMPTY(sender.tx_cq);
}
END_TEST

START_TEST(default_flags_come_from_the_hints_and_can_be_changed)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	hints->tx_attr->op_flags = FI_COMPLETION;
	hints->rx_attr->op_flags = FI_COMPLETION;
	site_open_with(hints);
	pair_prepare(selective);
	pair_start();
	EXPECT(default_flags(sender.ep, FI_TRANSMIT) & FI_COMPLETION);
	exchange(&sender, &receiver);

	SUCCEEDS(fi_control(&sender.ep->fid, FI_SETOPSFLAG,
			    &(uint64_t){FI_TRANSMIT | FI_DELIVERY_COMPLETE}));
	EXPECT_EQUAL(default_flags(sender.ep, FI_TRANSMIT) & (FI_COMPLETION | FI_DELIVERY_COMPLETE),
		     FI_DELIVERY_COMPLETE);
	EXPECT(default_flags(sender.ep, FI_RECV) & FI_COMPLETION);
	post_receive(receiver.ep, 1);
	post_receive(receiver.ep, 2);
	post_send(sender.ep, receiver.address, 11);
	POST(send_with_flags("abc", 3, 12, FI_COMPLETION | FI_DELIVERY_COMPLETE));
	EXPECT_DONE(sender.tx_cq, 12, FI_SEND);

	EXPECT_RESULT(fi_control(&sender.ep->fid, FI_GETOPSFLAG, &(uint64_t){0}), -FI_EINVAL);
	EXPECT_RESULT(
		fi_control(&sender.ep->fid, FI_SETOPSFLAG, &(uint64_t){FI_TRANSMIT | FI_RECV}),
		-FI_EINVAL);
}
END_TEST

START_TEST(an_alias_has_flags_of_its_own)
{
	struct fid_ep *loud_sender = NULL;
	struct fid_ep *loud_receiver = NULL;

	pair_open_with(endpoint_types[_i], selective);
	SUCCEEDS(fi_ep_alias(sender.ep, &loud_sender, FI_TRANSMIT | FI_COMPLETION));
	keep(&loud_sender->fid);
	SUCCEEDS(fi_ep_alias(receiver.ep, &loud_receiver, FI_RECV | FI_COMPLETION));
	keep(&loud_receiver->fid);
	EXPECT(default_flags(loud_sender, FI_TRANSMIT) & FI_COMPLETION);
	EXPECT(!(default_flags(sender.ep, FI_TRANSMIT) & FI_COMPLETION));

	post_receive(receiver.ep, 1);

	const uint8_t *bytes = post_receive(loud_receiver, 2);

	post_send(sender.ep, receiver.address, 11);
	post_send(loud_sender, receiver.address, 12);
	EXPECT_DONE(sender.tx_cq, 12, FI_SEND);
	EXPECT_DONE(receiver.rx_cq, 2, FI_RECV);
	EXPECT(pattern_holds(bytes, SMALL_BYTES, 12));
	EXPECT_RESULT(fi_close(&sender.ep->fid), -FI_EBUSY);
}
END_TEST

START_TEST(an_option_reads_back_as_it_was_set)
{
	size_t value = 1234;
	size_t length = sizeof(value);

	site_open(FI_EP_RDM);

	struct fid *ep = &side_prepare(site.info, (struct side_spec){0}).ep->fid;

	SUCCEEDS(fi_setopt(ep, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &value, length));
	value = 0;
	SUCCEEDS(fi_getopt(ep, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &value, &length));
	EXPECT_EQUAL(value, 1234);
	EXPECT_EQUAL(length, sizeof(value));
	EXPECT_RESULT(fi_setopt(ep, FI_OPT_ENDPOINT, FI_OPT_CM_DATA_SIZE, &value, length),
		      -FI_ENOPROTOOPT);
	EXPECT_RESULT(fi_getopt(ep, FI_OPT_ENDPOINT, FI_OPT_BUFFERED_LIMIT, &value, &length),
		      -FI_ENOPROTOOPT);
}
END_TEST

START_TEST(as_many_operations_as_are_left_are_accepted)
{
	static uint8_t byte;

	pair_open_plain(endpoint_types[_i]);
	exchange(&sender, &receiver);

	ssize_t receives = fi_rx_size_left(receiver.ep);
	ssize_t sends = fi_tx_size_left(sender.ep);

	EXPECT(receives > 0 && sends > 0);
	for (ssize_t i = 0; i < receives; i++)
		SUCCEEDS(fi_recv(receiver.ep, &byte, 1, NULL, FI_ADDR_UNSPEC, CONTEXT(1)));
	EXPECT(fi_rx_size_left(receiver.ep) < receives);
	for (ssize_t i = 0; i < sends; i++)
		SUCCEEDS(fi_send(sender.ep, "a", 1, NULL, receiver.address, CONTEXT(2)));
	for (ssize_t i = 0; i < sends && i < receives; i++) {
		EXPECT_DONE(receiver.rx_cq, 1, FI_RECV);
		EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
	}
	EXPECT(fi_rx_size_left(receiver.ep) > 0);
}
END_TEST

void add_flags(TCase *topic)
{
	tcase_add_loop_test(topic, at_every_level_a_completed_send_has_let_go_of_its_buffer, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, the_inject_flag_frees_the_buffer_at_once_and_still_completes, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, selective_completion_reports_requests_and_failures_only, 0,
			    ALL_TYPES);
	if (on_cci()) /* sockets lacks this level */
		tcase_add_loop_test(topic, match_completion_waits_for_the_receive, 0,
				    RELIABLE_TYPES);
	tcase_add_test(topic, default_flags_come_from_the_hints_and_can_be_changed);
	tcase_add_loop_test(topic, an_alias_has_flags_of_its_own, 0, RELIABLE_TYPES);
	tcase_add_test(topic, an_option_reads_back_as_it_was_set);
	tcase_add_loop_test(topic, as_many_operations_as_are_left_are_accepted, 0, RELIABLE_TYPES);
}
