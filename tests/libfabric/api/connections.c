/* Passive endpoints, connection events and shutdown. */
#include "topics.h"

#include <poll.h>

enum {
	STALLED_CONNECTIONS = 64
};

static struct listener listener;

static void open_listener_and_sender(void)
{
	site_open(FI_EP_MSG);
	listener = listener_open();
	sender = side_prepare(site.info, (struct side_spec){0});
}

static size_t private_data_limit(struct fid *endpoint)
{
	size_t limit = 0;
	size_t length = sizeof(limit);

	SUCCEEDS(fi_getopt(endpoint, FI_OPT_ENDPOINT, FI_OPT_CM_DATA_SIZE, &limit, &length));
	EXPECT(limit >= SMALL_BYTES && limit <= MAX_PRIVATE_BYTES);
	return limit;
}

static struct fi_eq_err_entry expect_refusal(void *data, size_t room)
{
	struct fi_eq_err_entry error = {.err_data = data, .err_data_size = room};
	struct fi_eq_cm_entry entry;
	uint32_t type = 0;

	EXPECT_RESULT(fi_eq_sread(sender.eq, &type, &entry, sizeof(entry), PATIENCE_MS, 0),
		      -FI_EAVAIL);
	EXPECT_RESULT(fi_eq_readerr(sender.eq, &error, 0), sizeof(error));
	EXPECT(error.fid == &sender.ep->fid);
	EXPECT_RESULT(-error.err, -FI_ECONNREFUSED);
	EXPECT_RESULT(fi_eq_read(sender.eq, &type, &entry, sizeof(entry), 0), -FI_EAGAIN);
	return error;
}

START_TEST(connect_and_accept_carry_private_data)
{
	open_listener_and_sender();

	size_t length = _i ? private_data_limit(&listener.pep->fid) : 1;

	start_connect(&sender, &listener, bytes_new(length, 1), length);

	struct cm_event event = expect_cm_event(listener.eq, FI_CONNREQ, &listener.pep->fid);

	EXPECT_EQUAL(event.length, length);
	EXPECT(pattern_holds(event.data, length, 1));

	receiver = side_prepare(event.info, (struct side_spec){0});
	length = _i ? private_data_limit(&receiver.ep->fid) : 1;
	start_accept(&receiver, bytes_new(length, 2), length);
	EXPECT_EQUAL(expect_cm_event(receiver.eq, FI_CONNECTED, &receiver.ep->fid).length, 0);
	event = expect_cm_event(sender.eq, FI_CONNECTED, &sender.ep->fid);
	EXPECT_EQUAL(event.length, length);
	EXPECT(pattern_holds(event.data, length, 2));
	exchange(&receiver, &sender);
}
END_TEST

/* With no buffer of the caller's, the data is in one of the provider's. */
START_TEST(a_rejection_carries_private_data)
{
	open_listener_and_sender();
	SUCCEEDS(fi_reject(listener.pep, request_connection(&sender, &listener)->handle,
			   bytes_new(SMALL_BYTES, 1), SMALL_BYTES));

	uint8_t own[2 * SMALL_BYTES];
	struct fi_eq_err_entry error = expect_refusal(own, _i ? sizeof(own) : 0);

	EXPECT_EQUAL(error.err_data_size, SMALL_BYTES);
	EXPECT_EQUAL(error.err_data == own, _i);
	EXPECT(pattern_holds(error.err_data, SMALL_BYTES, 1));
}
END_TEST

START_TEST(a_listener_serves_the_next_client_after_a_rejection)
{
	open_listener_and_sender();
	SUCCEEDS(fi_reject(listener.pep, request_connection(&sender, &listener)->handle, NULL, 0));
	EXPECT_EQUAL(expect_refusal(NULL, 0).err_data_size, 0);

	sender = side_prepare(site.info, (struct side_spec){0});
	receiver = side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
	accept_connection(&sender, &receiver);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(connections_of_one_listener_keep_their_messages_apart)
{
	struct side clients[2];
	struct side servers[2];
	const uint8_t *bytes[2];

	site_open(FI_EP_MSG);
	listener = listener_open();
	for (uint32_t i = 0; i < 2; i++) {
		clients[i] = side_prepare(site.info, (struct side_spec){0});
		servers[i] = side_prepare(request_connection(&clients[i], &listener),
					  (struct side_spec){0});
		accept_connection(&clients[i], &servers[i]);
		bytes[i] = post_receive(servers[i].ep, 10 + i);
	}
	for (uint32_t i = 2; i-- > 0;) {
		post_send(clients[i].ep, FI_ADDR_UNSPEC, 20 + i);
		EXPECT_DONE(servers[i].rx_cq, 10 + i, FI_RECV);
		EXPECT(pattern_holds(bytes[i], SMALL_BYTES, 20 + i));
	}
}
END_TEST

START_TEST(receives_may_be_posted_before_the_connection_is_up)
{
	open_listener_and_sender();
	SUCCEEDS(fi_enable(sender.ep));

	const uint8_t *at_sender = post_receive(sender.ep, 1);

	receiver = side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
	SUCCEEDS(fi_enable(receiver.ep));

	const uint8_t *at_receiver = post_receive(receiver.ep, 2);

	accept_connection(&sender, &receiver);
	post_send(sender.ep, FI_ADDR_UNSPEC, 3);
	post_send(receiver.ep, FI_ADDR_UNSPEC, 4);
	EXPECT_DONE(sender.rx_cq, 1, FI_RECV);
	EXPECT_DONE(receiver.rx_cq, 2, FI_RECV);
	EXPECT(pattern_holds(at_receiver, SMALL_BYTES, 3));
	EXPECT(pattern_holds(at_sender, SMALL_BYTES, 4));
}
END_TEST

START_TEST(a_connection_outlives_its_listener_and_knows_its_peer)
{
	struct sockaddr_in peer = {0};
	size_t length = sizeof(peer);

	open_listener_and_sender();
	receiver = side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
	accept_connection(&sender, &receiver);
	close_now(&listener.pep->fid);
	exchange(&sender, &receiver);
	SUCCEEDS(fi_getpeer(sender.ep, &peer, &length));
	EXPECT(same_name(&peer, &listener.name));
	SUCCEEDS(fi_getpeer(receiver.ep, &peer, &length));

	struct sockaddr_in client = name_of(&sender.ep->fid);

	EXPECT(same_name(&peer, &client));
}
END_TEST

START_TEST(the_peer_hears_of_a_shutdown_or_a_close)
{
	const struct side *leaver = _i % 2 ? &receiver : &sender;
	const struct side *stayer = _i % 2 ? &sender : &receiver;

	pair_open_plain(FI_EP_MSG);
	exchange(leaver, stayer);
	if (_i / 2)
		close_now(&leaver->ep->fid);
	else
		SUCCEEDS(fi_shutdown(leaver->ep, 0));
	expect_cm_event(stayer->eq, FI_SHUTDOWN, &stayer->ep->fid);
}
END_TEST

START_TEST(a_shutdown_loses_no_completed_send_and_allows_no_more)
{
	pair_open_plain(FI_EP_MSG);

	const uint8_t *bytes = post_receive(receiver.ep, 1);

	post_send(sender.ep, FI_ADDR_UNSPEC, 2);
	EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
	SUCCEEDS(fi_shutdown(sender.ep, 0));
	expect_cm_event(receiver.eq, FI_SHUTDOWN, &receiver.ep->fid);
	EXPECT_DONE(receiver.rx_cq, 1, FI_RECV);
	EXPECT(pattern_holds(bytes, SMALL_BYTES, 2));
	if (on_cci()) { /* fi_cm(3) leaves this open */
		EXPECT_RESULT(send_with_flags(bytes, 1, 3, 0), -FI_ENOTCONN);
		EXPECT_RESULT(fi_inject(receiver.ep, bytes, 1, FI_ADDR_UNSPEC), -FI_ENOTCONN);
	}
}
END_TEST

/* fi_cm(3) lets a provider discard them instead, as sockets does. */
START_TEST(cci_cancels_receives_before_a_shutdown_returns)
{
	struct fi_cq_err_entry error = {0};

	pair_open_plain(FI_EP_MSG);
	post_receive(receiver.ep, 1);
	SUCCEEDS(fi_shutdown(receiver.ep, 0));
	EXPECT_RESULT(fi_cq_readerr(receiver.rx_cq, &error, 0), 1);
	EXPECT(error.op_context == CONTEXT(1) && error.err == FI_ECANCELED);
}
END_TEST

START_TEST(a_request_wakes_the_descriptor_of_the_event_queue)
{
	struct pollfd wait = {.events = POLLIN};

	open_listener_and_sender();
	SUCCEEDS(fi_control(&listener.eq->fid, FI_GETWAIT, &wait.fd));
	if (on_cci()) /* sockets has no fi_trywait */
		WAIT_UNTIL(fi_trywait(site.fabric, &(struct fid *){&listener.eq->fid}, 1) == 0);
	start_connect(&sender, &listener, NULL, 0);
	EXPECT_RESULT(poll(&wait, 1, PATIENCE_MS), 1);
	SUCCEEDS(
		fi_reject(listener.pep,
			  expect_cm_event(listener.eq, FI_CONNREQ, &listener.pep->fid).info->handle,
			  NULL, 0));
	expect_refusal(NULL, 0);
}
END_TEST

/* fi_cm(3) leaves this open. */
START_TEST(cci_refuses_a_request_that_is_taken_or_gone)
{
	struct fid_ep *ep = NULL;

	open_listener_and_sender();

	struct fi_info *request = request_connection(&sender, &listener);

	if (_i == 0)
		receiver = side_prepare(request, (struct side_spec){0});
	else if (_i == 1)
		SUCCEEDS(fi_reject(listener.pep, request->handle, NULL, 0));
	else
		close_now(&listener.pep->fid);
	EXPECT_RESULT(fi_endpoint(site.domain, request, &ep, NULL), -FI_EINVAL);
	if (_i == 0)
		accept_connection(&sender, &receiver);
	else
		expect_refusal(NULL, 0);
}
END_TEST

/* Nobody receives them, so they keep their places in the send queue that the domain shares. */
static void send_until_refused(const struct side *from, const uint8_t *bytes)
{
	while (fi_send(from->ep, bytes, LONG_BYTES, NULL, 0, NULL) == 0)
		;
}

START_TEST(cci_accepts_a_connection_while_stalled_ones_fill_the_send_queue)
{
	site_open(FI_EP_MSG);
	listener = listener_open();

	const uint8_t *bytes = bytes_new(LONG_BYTES, 1);
	struct side senders[STALLED_CONNECTIONS];

	for (int count = 1; count <= STALLED_CONNECTIONS; count++) {
		sender = senders[count - 1] = side_prepare(site.info, (struct side_spec){0});
		receiver =
			side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
		accept_connection(&sender, &receiver);
		for (int i = 0; i < count; i++)
			send_until_refused(&senders[i], bytes);
	}
}
END_TEST

void add_connections(TCase *topic)
{
	tcase_add_loop_test(topic, connect_and_accept_carry_private_data, 0, 2);
	tcase_add_loop_test(topic, a_rejection_carries_private_data, 0, 2);
	tcase_add_test(topic, a_listener_serves_the_next_client_after_a_rejection);
	tcase_add_test(topic, connections_of_one_listener_keep_their_messages_apart);
	tcase_add_test(topic, receives_may_be_posted_before_the_connection_is_up);
	tcase_add_test(topic, a_connection_outlives_its_listener_and_knows_its_peer);
	tcase_add_loop_test(topic, the_peer_hears_of_a_shutdown_or_a_close, 0, 4);
	tcase_add_test(topic, a_request_wakes_the_descriptor_of_the_event_queue);
	tcase_add_test(topic, a_shutdown_loses_no_completed_send_and_allows_no_more);
	if (on_cci()) {
		tcase_add_test(topic,
			       cci_accepts_a_connection_while_stalled_ones_fill_the_send_queue);
		tcase_add_test(topic, cci_cancels_receives_before_a_shutdown_returns);
		tcase_add_loop_test(topic, cci_refuses_a_request_that_is_taken_or_gone, 0, 3);
	}
}
