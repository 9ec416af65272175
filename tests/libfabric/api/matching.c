/* Tags, sources, peeking and claiming. */
#include "topics.h"

enum {
	TAG = 7,
	MARKER_TAG = 99,
	MARKER = 99
};

static struct fi_context claim;

static void expect_match(uint32_t receive, const uint8_t *bytes, uint32_t send, uint64_t tag)
{
	EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, receive, FI_TAGGED | FI_RECV).entry.tag, tag);
	EXPECT(pattern_holds(bytes, SMALL_BYTES, send));
}

/* Sends keep their order, so all earlier ones have arrived once a marker has. */
static void await_arrivals(const struct side *from)
{
	post_tagged_receive(FI_ADDR_UNSPEC, MARKER_TAG, 0, MARKER);
	POST(fi_tinject(from->ep, NULL, 0, receiver.address, MARKER_TAG));
	EXPECT_DONE(receiver.rx_cq, MARKER, FI_TAGGED | FI_RECV);
}

static void probe(fi_addr_t source, uint64_t flags, void *bytes, size_t length)
{
	struct iovec part = {bytes, length};
	struct fi_msg_tagged message = {&part, NULL, bytes ? 1 : 0, source, TAG, 0, &claim, 0};

	POST(fi_trecvmsg(receiver.ep, &message, flags | FI_COMPLETION));
}

static struct completion expect_found(uint64_t flags)
{
	probe(FI_ADDR_UNSPEC, flags, NULL, 0);
	return EXPECT_DONE(receiver.rx_cq, (uintptr_t)&claim, FI_TAGGED | FI_RECV);
}

static void expect_not_found(fi_addr_t source)
{
	probe(source, FI_PEEK, NULL, 0);
	EXPECT_FAILED(receiver.rx_cq, (uintptr_t)&claim, FI_ENOMSG);
}

START_TEST(a_message_takes_the_oldest_receive_that_matches)
{
	pair_open_plain(endpoint_types[_i]);

	const uint8_t *other = post_tagged_receive(FI_ADDR_UNSPEC, 0x200, 0, 1);
	const uint8_t *masked = post_tagged_receive(FI_ADDR_UNSPEC, 0x1f0, 0xff, 2);
	const uint8_t *exact = post_tagged_receive(FI_ADDR_UNSPEC, 0x123, 0, 3);

	send_tagged(&sender, 0x123, 11);
	expect_match(2, masked, 11, 0x123);
	send_tagged(&sender, 0x123, 12);
	expect_match(3, exact, 12, 0x123);
	send_tagged(&sender, 0x200, 13);
	expect_match(1, other, 13, 0x200);
}
END_TEST

START_TEST(a_receive_takes_the_oldest_message_that_matches)
{
	pair_open_plain(endpoint_types[_i]);
	send_tagged(&sender, 1, 11);
	send_tagged(&sender, 2, 12);
	send_tagged(&sender, 2, 13);
	await_arrivals(&sender);
	expect_match(1, post_tagged_receive(FI_ADDR_UNSPEC, 2, 0, 1), 12, 2);
	expect_match(2, post_tagged_receive(FI_ADDR_UNSPEC, 0, UINT64_MAX, 2), 11, 1);
	expect_match(3, post_tagged_receive(FI_ADDR_UNSPEC, 0, UINT64_MAX, 3), 13, 2);
}
END_TEST

START_TEST(tagged_and_untagged_never_match_each_other)
{
	pair_open_plain(endpoint_types[_i]);

	const uint8_t *any_tag = post_tagged_receive(FI_ADDR_UNSPEC, 0, UINT64_MAX, 1);

	exchange(&sender, &receiver);
	send_tagged(&sender, 0, 11);
	expect_match(1, any_tag, 11, 0);
	post_receive(receiver.ep, 2);
	send_tagged(&sender, 0, 12);
	expect_match(3, post_tagged_receive(FI_ADDR_UNSPEC, 0, 0, 3), 12, 0);
}
END_TEST

START_TEST(a_directed_receive_takes_only_its_source)
{
	pair_open_plain(FI_EP_RDM);

	struct side third = side_open();
	const uint8_t *tagged = post_tagged_receive(third.address, TAG, 0, 1);
	uint8_t *untagged = bytes_new(SMALL_BYTES, 0);

	send_tagged(&sender, TAG, 11);
	await_arrivals(&sender);
	expect_not_found(third.address);
	send_tagged(&third, TAG, 12);
	expect_match(1, tagged, 12, TAG);
	expect_match(2, post_tagged_receive(sender.address, TAG, 0, 2), 11, TAG);

	POST(fi_recv(receiver.ep, untagged, SMALL_BYTES, NULL, third.address, CONTEXT(3)));
	EXPECT_EQUAL(exchange(&sender, &receiver).source, sender.address);
	post_send(third.ep, receiver.address, 13);
	EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, 3, FI_MSG | FI_RECV).source, third.address);
	EXPECT(pattern_holds(untagged, SMALL_BYTES, 13));
}
END_TEST

START_TEST(the_source_is_ignored_without_directed_receive)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	hints->caps &= ~FI_DIRECTED_RECV;
	site_open_with(hints);
	sender = side_open();
	receiver = side_open();

	const uint8_t *bytes = post_tagged_receive(receiver.address, TAG, 0, 1);

	send_tagged(&sender, TAG, 11);
	expect_match(1, bytes, 11, TAG);
}
END_TEST

START_TEST(a_peek_describes_a_message_and_leaves_it)
{
	pair_open_plain(endpoint_types[_i]);
	expect_not_found(FI_ADDR_UNSPEC);

	const uint8_t *bytes = bytes_new(SMALL_BYTES, 11);

	POST(fi_tinjectdata(sender.ep, bytes, SMALL_BYTES, CQ_DATA, receiver.address, TAG));
	await_arrivals(&sender);
	probe(FI_ADDR_UNSPEC, FI_PEEK, NULL, 0);

	/* For a message that came early, sockets omits the flag that fi_cq(3) puts on data. */
	uint64_t flags = FI_TAGGED | (on_cci() ? FI_REMOTE_CQ_DATA : 0);
	struct completion peeked = EXPECT_DONE(receiver.rx_cq, (uintptr_t)&claim, flags | FI_RECV);

	EXPECT_EQUAL(peeked.entry.len, SMALL_BYTES);
	EXPECT_EQUAL(peeked.entry.tag, TAG);
	EXPECT_EQUAL(peeked.entry.data, CQ_DATA);
	if (site.av)
		EXPECT_EQUAL(peeked.source, sender.address);
	bytes = post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 1);
	EXPECT_DONE(receiver.rx_cq, 1, flags);
	EXPECT(pattern_holds(bytes, SMALL_BYTES, 11));
}
END_TEST

START_TEST(a_claimed_message_goes_only_to_its_claimant)
{
	size_t length = _i / RELIABLE_TYPES ? LONG_BYTES : SMALL_BYTES;
	uint8_t *bytes = bytes_new(length, 11);

	pair_open_plain(endpoint_types[_i % RELIABLE_TYPES]);
	POST(fi_tsend(sender.ep, bytes, length, NULL, receiver.address, TAG, CONTEXT(11)));
	await_arrivals(&sender);
	EXPECT_EQUAL(expect_found(FI_PEEK | FI_CLAIM).entry.len, length);
	expect_not_found(FI_ADDR_UNSPEC);
	post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 1);

	bytes = bytes_new(length, 0);
	probe(FI_ADDR_UNSPEC, FI_CLAIM, bytes, length);
	EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, (uintptr_t)&claim, FI_TAGGED).entry.len, length);
	EXPECT(pattern_holds(bytes, length, 11));
	EXPECT_DONE(sender.tx_cq, 11, FI_SEND);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

START_TEST(a_discarded_message_is_gone)
{
	pair_open_plain(FI_EP_RDM);
	send_tagged(&sender, TAG, 11);
	send_tagged(&sender, TAG, 12);
	await_arrivals(&sender);
	if (_i) {
		expect_found(FI_PEEK | FI_CLAIM);
		expect_found(FI_CLAIM | FI_DISCARD);
	} else {
		EXPECT_EQUAL(expect_found(FI_PEEK | FI_DISCARD).entry.len, SMALL_BYTES);
	}
	expect_match(1, post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 1), 12, TAG);
	expect_not_found(FI_ADDR_UNSPEC);
}
END_TEST

void add_matching(TCase *topic)
{
	tcase_add_loop_test(topic, a_message_takes_the_oldest_receive_that_matches, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_receive_takes_the_oldest_message_that_matches, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, tagged_and_untagged_never_match_each_other, 0, RELIABLE_TYPES);
	tcase_add_test(topic, a_directed_receive_takes_only_its_source);
	tcase_add_test(topic, the_source_is_ignored_without_directed_receive);
	tcase_add_loop_test(topic, a_peek_describes_a_message_and_leaves_it, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_claimed_message_goes_only_to_its_claimant, 0,
			    2 * RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_discarded_message_is_gone, 0, 2);
}
