/* Which endpoint an address, or the URI in an event's details, stands for. */
#include "impostor.h"
#include "posted.h"

static void setup_identity(void)
{
	setup_library();
	client = node_open_addressed(NULL);
	server = node_open_addressed(NULL);
}

static void send_to(const struct node *from, cci_address_t address, uint32_t number)
{
	POST(from, SEND, .address = address, FROM_PATTERN(number, 8), .flags = CCI_FLAG_BLOCKING);
}

/* With the address 0, from anyone. */
static struct outcome receive_from(const struct node *node, cci_address_t address, uint32_t number)
{
	POST(node, RECV, .address = address, INTO_SCRATCH(number, 8));
	return EXPECT_MATCH(node, number, number, 8);
}

static struct outcome call_server(const struct node *from, uint32_t number)
{
	send_to(from, address_insert(from, server.uri), number);
	return receive_from(&server, 0, number);
}

static void expect_nothing_came(const struct node *node)
{
	EXPECT_STATUS(try_peek(node, OP(RECV, ANY_TAG)), CCI_ENOMSG);
}

/* The loop's bits say whether the victim is inserted first, and whether it has called. */
START_TEST(impostor_neither_speaks_nor_hears_for_the_address_that_it_claims)
{
	struct node impostor = node_open_addressed(NULL);

	pose_as(impostor.endpoint, client.endpoint);
	if (_i & 1)
		address_insert(&server, client.uri);
	if (_i & 2)
		address_insert(&server, call_server(&client, 1).uri);
	send_to(&impostor, address_insert(&impostor, server.uri), 2);

	cci_address_t to_client = address_insert(&server, client.uri);

	POST(&server, RECV, .address = to_client, INTO_SCRATCH(4, 8));
	struct outcome claim = receive_from(&server, 0, 2);

	ck_assert_uint_eq(claim.details.address, 0);
	send_to(&server, to_client, 3);
	receive_from(&client, 0, 3);
	expect_nothing_came(&impostor);
	send_to(&client, address_insert(&client, server.uri), 4);
	ck_assert_uint_eq(EXPECT_MATCH(&server, 4, 4, 8).details.address, to_client);

	send_to(&server, address_insert(&server, claim.uri), 5);
	receive_from(&impostor, 0, 5);
	expect_nothing_came(&client);
}
END_TEST

START_TEST(uri_from_details_never_names_a_successor)
{
	const struct node old = client;
	struct outcome first = call_server(&client, 1);
	cci_address_t early = _i ? address_insert(&server, first.uri) : 0;

	option_set(server.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	node_close(&client);
	EXPECT_NEXT(&server, CLOSED, 0, CCI_ERR_DISCONNECTED);
	client = node_open_addressed(service_of(&old));
	cci_address_t to_old = _i ? early : address_insert(&server, first.uri);

	POST(&server, RECV, .address = to_old, .context = CONTEXT(9));
	struct outcome second = call_server(&client, 2);

	ck_assert_uint_eq(second.details.address, 0);
	ck_assert_str_ne(second.uri, first.uri);
	EXPECT_STATUS(TRY_POST(&server, SEND, .address = to_old, .flags = CCI_FLAG_BLOCKING),
		      CCI_ECONNREFUSED);
	send_to(&server, address_insert(&server, old.uri), 3);
	receive_from(&client, 0, 3);
	expect_nothing_came(&client);
	expect_drained(&server);
}
END_TEST

static void uri_from_details_gives_the_address_that_the_peer_has(void)
{
	cci_address_t to_client = address_insert(&server, client.uri);
	struct outcome request = call_server(&client, 1);

	ck_assert_uint_eq(request.details.address, to_client);
	ck_assert_uint_eq(address_insert(&server, request.uri), to_client);
	send_to(&server, to_client, 2);
	struct outcome reply = receive_from(&client, 0, 2);

	ck_assert_uint_eq(address_insert(&client, reply.uri), address_insert(&client, server.uri));
}

static void removed_peer_is_called_again_by_the_uri_from_details(void)
{
	struct node caller = node_open_addressed(NULL);
	struct outcome request = call_server(&caller, 3);

	EXPECT_OK(cci_address_remove(server.endpoint, address_insert(&server, request.uri)));
	send_to(&server, address_insert(&server, request.uri), 4);
	receive_from(&caller, address_insert(&caller, server.uri), 4);
}

static void other_endpoints_and_cci_connect_take_the_uri_from_details(void)
{
	struct node caller = node_open_addressed(NULL);
	struct outcome request = call_server(&caller, 5);
	cci_address_t to_caller = address_insert(&client, request.uri);

	send_to(&caller, address_insert(&caller, client.uri), 6);
	ck_assert_uint_eq(receive_from(&client, to_caller, 6).details.address, to_caller);
	send_to(&client, to_caller, 7);
	receive_from(&caller, 0, 7);
	connect_start(&client, request.uri, CCI_CONN_ATTR_RO, 8, 0);
	pair_accept(&client, &caller, 8);
}

static void peer_with_two_addresses_keeps_one_when_the_other_is_removed(void)
{
	struct node caller = node_open_addressed(NULL);
	cci_address_t by_id = address_insert(&server, call_server(&caller, 9).uri);
	cci_address_t plain = address_insert(&server, caller.uri);
	cci_address_t to_server = address_insert(&caller, server.uri);

	for (uint32_t number = 10; number <= 12; number++)
		send_to(&caller, to_server, number);
	receive_from(&server, plain, 10);
	receive_from(&server, by_id, 11);
	EXPECT_OK(cci_address_remove(server.endpoint, plain));
	ck_assert_uint_eq(receive_from(&server, by_id, 12).details.address, by_id);
}

START_TEST(uri_from_details_names_its_peer_wherever_it_is_used)
{
	uri_from_details_gives_the_address_that_the_peer_has();
	removed_peer_is_called_again_by_the_uri_from_details();
	other_endpoints_and_cci_connect_take_the_uri_from_details();
	peer_with_two_addresses_keeps_one_when_the_other_is_removed();
}
END_TEST

static void waiting_messages_go_to_the_oldest_receives_once_their_sender_is_inserted(void)
{
	for (uint32_t number = 1; number <= 2; number++)
		send_to(&client, address_insert(&client, server.uri), number);
	cci_address_t to_client = address_insert(&server, client.uri);

	POST(&server, RECV, .address = to_client, INTO_SCRATCH(1, 8));
	POST(&server, RECV, INTO_SCRATCH(2, 8));
	for (uint32_t number = 1; number <= 2; number++)
		ck_assert_uint_eq(EXPECT_MATCH(&server, number, number, 8).details.address,
				  to_client);
}

static void sender_that_closes_at_once_has_its_address(void)
{
	struct node caller = node_open_addressed(NULL);
	cci_address_t to_caller = address_insert(&server, caller.uri);

	POST(&caller, SEND, .address = address_insert(&caller, server.uri), FROM_PATTERN(3, 8),
	     .flags = CCI_FLAG_SILENT);
	node_close(&caller);
	ck_assert_uint_eq(receive_from(&server, 0, 3).details.address, to_caller);
}

START_TEST(inserted_sender_is_recognised_though_nothing_is_sent_to_it)
{
	waiting_messages_go_to_the_oldest_receives_once_their_sender_is_inserted();
	sender_that_closes_at_once_has_its_address();
}
END_TEST

START_TEST(sender_that_closed_before_it_was_inserted_has_its_address)
{
	const struct node old = client;

	for (uint32_t number = 1; number <= 2; number++)
		send_to(&client, address_insert(&client, server.uri), number);
	node_close(&client);
	cci_address_t to_client = address_insert(&server, old.uri);

	ck_assert_uint_eq(receive_from(&server, to_client, 1).details.address, to_client);
	client = node_open_addressed(service_of(&old));
	send_to(&server, to_client, 3);
	receive_from(&client, 0, 3);
	ck_assert_uint_eq(receive_from(&server, 0, 2).details.address, to_client);
}
END_TEST

START_TEST(impostor_that_was_taken_for_a_closed_sender_gains_nothing_by_calling_again)
{
	struct node impostor = node_open_addressed(NULL);
	const struct node old = client;

	pose_as(impostor.endpoint, client.endpoint);
	node_close(&client);
	for (uint32_t number = 1; number <= 2; number++)
		send_to(&impostor, address_insert(&impostor, server.uri), number);
	EXPECT_OK(cci_address_remove(impostor.endpoint, address_insert(&impostor, server.uri)));
	cci_address_t to_client = address_insert(&server, old.uri);

	receive_from(&server, to_client, 1);
	POST(&server, SEND, .address = to_client, FROM_PATTERN(4, 8), .flags = CCI_FLAG_SILENT);
	send_to(&impostor, address_insert(&impostor, server.uri), 3);
	receive_from(&server, 0, 2);
	ck_assert_uint_eq(receive_from(&server, 0, 3).details.address, 0);
	client = node_open_addressed(service_of(&old));
	receive_from(&client, 0, 4);
	expect_nothing_came(&impostor);
}
END_TEST

void add_identity_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "identity", setup_identity);

	tcase_add_loop_test(topic, impostor_neither_speaks_nor_hears_for_the_address_that_it_claims,
			    0, 4);
	tcase_add_loop_test(topic, uri_from_details_never_names_a_successor, 0, 2);
	tcase_add_test(topic, uri_from_details_names_its_peer_wherever_it_is_used);
	tcase_add_test(topic, inserted_sender_is_recognised_though_nothing_is_sent_to_it);
	if (traits.is_udp || traits.chooses || !traits.has_ports)
		tcase_add_test(topic, sender_that_closed_before_it_was_inserted_has_its_address);
	if (!traits.has_ports)
		tcase_add_test(
			topic,
			impostor_that_was_taken_for_a_closed_sender_gains_nothing_by_calling_again);
}
