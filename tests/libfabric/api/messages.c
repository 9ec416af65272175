/* Every form of sending and receiving, tagged or not. */
#include "topics.h"

#define TAG UINT64_C(0x8123456789abcdef)

enum form {
	PLAIN,
	VECTOR,
	MESSAGE,
	RECEIVE_FORMS,
	WITH_DATA = RECEIVE_FORMS,
	MESSAGE_WITH_DATA,
	INJECT,
	INJECT_WITH_DATA,
	SEND_FORMS
};

enum {
	SEND = 1,
	RECEIVE,
	PARTS = 8
};

static ssize_t send_untagged(enum form form, void *bytes, size_t length)
{
	struct iovec parts[PARTS];
	fi_addr_t to = receiver.address;
	struct fi_msg message = {parts, NULL, PARTS, to, CONTEXT(SEND), CQ_DATA};

	split(parts, PARTS, bytes, length);
	switch (form) {
	case PLAIN:
		return fi_send(sender.ep, bytes, length, NULL, to, CONTEXT(SEND));
	case VECTOR:
		return fi_sendv(sender.ep, parts, NULL, PARTS, to, CONTEXT(SEND));
	case WITH_DATA:
		return fi_senddata(sender.ep, bytes, length, NULL, CQ_DATA, to, CONTEXT(SEND));
	case INJECT:
		return fi_inject(sender.ep, bytes, length, to);
	case INJECT_WITH_DATA:
		return fi_injectdata(sender.ep, bytes, length, CQ_DATA, to);
	default:
		return fi_sendmsg(sender.ep, &message, form == MESSAGE ? 0 : FI_REMOTE_CQ_DATA);
	}
}

static ssize_t send_with_tag(enum form form, void *bytes, size_t length)
{
	struct iovec parts[PARTS];
	fi_addr_t to = receiver.address;
	struct fi_msg_tagged message = {parts, NULL, PARTS, to, TAG, 0, CONTEXT(SEND), CQ_DATA};

	split(parts, PARTS, bytes, length);
	switch (form) {
	case PLAIN:
		return fi_tsend(sender.ep, bytes, length, NULL, to, TAG, CONTEXT(SEND));
	case VECTOR:
		return fi_tsendv(sender.ep, parts, NULL, PARTS, to, TAG, CONTEXT(SEND));
	case WITH_DATA:
		return fi_tsenddata(sender.ep, bytes, length, NULL, CQ_DATA, to, TAG,
				    CONTEXT(SEND));
	case INJECT:
		return fi_tinject(sender.ep, bytes, length, to, TAG);
	case INJECT_WITH_DATA:
		return fi_tinjectdata(sender.ep, bytes, length, CQ_DATA, to, TAG);
	default:
		return fi_tsendmsg(sender.ep, &message, form == MESSAGE ? 0 : FI_REMOTE_CQ_DATA);
	}
}

static ssize_t receive(uint64_t kind, enum form form, void *bytes, size_t length)
{
	struct iovec parts[PARTS - 1];
	size_t count = COUNT_OF(parts);
	struct fid_ep *ep = receiver.ep;
	fi_addr_t any = FI_ADDR_UNSPEC;
	void *context = CONTEXT(RECEIVE);

	split(parts, count, bytes, length);
	if (form == PLAIN)
		return kind == FI_MSG ? fi_recv(ep, bytes, length, NULL, any, context)
				      : fi_trecv(ep, bytes, length, NULL, any, TAG, 0, context);
	if (form == VECTOR)
		return kind == FI_MSG ? fi_recvv(ep, parts, NULL, count, any, context)
				      : fi_trecvv(ep, parts, NULL, count, any, TAG, 0, context);
	if (kind == FI_MSG)
		return fi_recvmsg(ep, &(struct fi_msg){parts, NULL, count, any, context, 0}, 0);
	return fi_trecvmsg(ep, &(struct fi_msg_tagged){parts, NULL, count, any, TAG, 0, context, 0},
			   0);
}

static void expect_transfer(uint64_t kind, enum form form, size_t length)
{
	static uint32_t seed;
	bool injects = form >= INJECT;
	bool has_data = form >= WITH_DATA && form != INJECT;
	size_t room = length + SMALL_BYTES;
	uint8_t *source = bytes_new(length, ++seed);
	uint8_t *target = bytes_new(room, 0);

	pattern_fill(target + length, SMALL_BYTES, 0);
	POST(receive(kind, seed % RECEIVE_FORMS, target, room));
	POST((kind == FI_MSG ? send_untagged : send_with_tag)(form, source, length));
	if (injects)
		memset(source, 0, length);

	struct completion received = EXPECT_DONE(
		receiver.rx_cq, RECEIVE, kind | FI_RECV | (has_data ? FI_REMOTE_CQ_DATA : 0));

	EXPECT_EQUAL(received.entry.len, length);
	EXPECT(pattern_holds(target, length, seed));
	EXPECT(pattern_holds(target + length, SMALL_BYTES, 0));
	if (has_data)
		EXPECT_EQUAL(received.entry.data, CQ_DATA);
	if (kind == FI_TAGGED)
		EXPECT_EQUAL(received.entry.tag, TAG);
	if (!injects)
		EXPECT_DONE(sender.tx_cq, SEND, kind | FI_SEND);
	EXPECT_EMPTY(sender.tx_cq);
}

static void expect_every_form(uint64_t kind)
{
	for (enum form form = PLAIN; form < SEND_FORMS; form++) {
		expect_transfer(kind, form, 0);
		expect_transfer(kind, form, site.info->tx_attr->inject_size);
	}
}

START_TEST(every_untagged_form_delivers)
{
	pair_open_plain(endpoint_types[_i]);
	expect_every_form(FI_MSG);
}
END_TEST

START_TEST(every_tagged_form_delivers)
{
	pair_open_plain(endpoint_types[_i]);
	expect_every_form(FI_TAGGED);
}
END_TEST

START_TEST(long_messages_arrive_whole)
{
	pair_open_plain(endpoint_types[_i]);
	expect_transfer(FI_MSG, PLAIN, KIB(64));
	expect_transfer(FI_TAGGED, WITH_DATA, KIB(64) + 1);
	expect_transfer(FI_MSG, MESSAGE_WITH_DATA, LONG_BYTES);
	expect_transfer(FI_TAGGED, VECTOR, MIB(1) + 1);
}
END_TEST

START_TEST(cci_datagrams_reach_the_advertised_size_and_no_further)
{
	pair_open_plain(FI_EP_DGRAM);

	size_t limit = site.info->ep_attr->max_msg_size;

	expect_transfer(FI_MSG, PLAIN, limit);
	EXPECT_RESULT(send_untagged(PLAIN, bytes_new(limit + 1, 1), limit + 1), -FI_EMSGSIZE);
}
END_TEST

START_TEST(messages_that_come_early_wait_in_order)
{
	const uint32_t count = 16;

	pair_open_plain(endpoint_types[_i]);
	for (uint32_t i = 1; i <= count; i++)
		post_send(sender.ep, receiver.address, i);
	/* Sends keep their order, so the others are there once this one is. */
	post_tagged_receive(FI_ADDR_UNSPEC, TAG, 0, 100);
	POST(send_with_tag(INJECT, NULL, 0));
	EXPECT_DONE(receiver.rx_cq, 100, FI_TAGGED);
	for (uint32_t i = 1; i <= count; i++) {
		const uint8_t *bytes = post_receive(receiver.ep, i);

		EXPECT_DONE(receiver.rx_cq, i, FI_MSG | FI_RECV);
		EXPECT(pattern_holds(bytes, SMALL_BYTES, i));
	}
}
END_TEST

START_TEST(an_endpoint_can_send_to_itself)
{
	site_open(_i ? FI_EP_DGRAM : FI_EP_RDM);
	sender = side_open();
	EXPECT_EQUAL(exchange(&sender, &sender).entry.len, SMALL_BYTES);
}
END_TEST

void add_messages(TCase *topic)
{
	tcase_add_loop_test(topic, every_untagged_form_delivers, 0, ALL_TYPES);
	tcase_add_loop_test(topic, every_tagged_form_delivers, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, long_messages_arrive_whole, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, messages_that_come_early_wait_in_order, 0, RELIABLE_TYPES);
	tcase_add_loop_test(topic, an_endpoint_can_send_to_itself, 0, 2);
	if (on_cci()) /* the limit of sockets is beyond any memory */
		tcase_add_test(topic, cci_datagrams_reach_the_advertised_size_and_no_further);
}
