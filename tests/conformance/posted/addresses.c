/* Peers that are reached by number. */
#include "posted.h"

static cci_address_t to_server;

static void setup_addresses(void)
{
	setup_library();
	client = node_open_addressed(NULL);
	server = node_open_addressed(NULL);
	to_server = address_insert(&client, server.uri);
}

static void insertion_checks_the_uri_and_opens_nothing(void)
{
	cci_address_t address = 0;

	ck_assert_uint_eq(to_server, 1);
	ck_assert_uint_eq(address_insert(&client, server.uri), to_server);
	EXPECT_STATUS(cci_address_insert(client.endpoint, "nonsense", &address), CCI_EINVAL);
	EXPECT_STATUS(cci_address_insert(client.endpoint, NULL, &address), CCI_EINVAL);
	EXPECT_STATUS(cci_address_insert(client.endpoint, server.uri, NULL), CCI_EINVAL);
	EXPECT_STATUS(TRY_POST(&client, SEND, .address = to_server + 1), CCI_EINVAL);

	POST(&client, RECV, .address = to_server, .context = CONTEXT(1));
	POST(&client, FLUSH, .address = to_server, .flags = CCI_FLAG_BLOCKING);
	expect_no_event(&server);
	ck_assert_uint_eq(node_stats(&client).packets_sent, 0);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(1)));
	EXPECT_NEXT(&client, MATCH, 1, CCI_ECANCELED);
}

static void unknown_sender_gives_its_uri_and_can_be_inserted_later(void)
{
	for (uint32_t number = 1; number <= 3; number++)
		POST(&client, SEND, .address = to_server,
		     FROM_PATTERN(number, number == 2 ? LONG_BYTES : 8));
	struct outcome sent = EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);

	ck_assert(!sent.connection && sent.details.address == to_server);
	EXPECT_NEXT(&client, SEND, 3, CCI_SUCCESS);
	cci_details_t seen = await_unexpected(&server, OP(RECV, ANY_TAG));

	ck_assert_uint_eq(seen.address, 0);
	ck_assert_ptr_eq(strstr(seen.uri, client.uri), seen.uri);
	POST(&server, RECV, INTO_SCRATCH(1, 8));
	struct outcome first = EXPECT_MATCH(&server, 1, 1, 8);

	ck_assert(!first.connection && first.details.address == 0);
	ck_assert_ptr_eq(strstr(first.uri, client.uri), first.uri);

	cci_address_t to_self = address_insert(&server, server.uri);
	cci_address_t to_client = address_insert(&server, first.uri);

	EXPECT_STATUS(try_peek(&server, OP(RECV, .address = to_self)), CCI_ENOMSG);
	POST(&server, RECV, .address = to_client, INTO_SCRATCH(2, LONG_BYTES));
	POST(&server, RECV, .address = to_client, INTO_SCRATCH(3, 8));
	ck_assert_uint_eq(EXPECT_MATCH(&server, 2, 2, LONG_BYTES).details.address, to_client);
	ck_assert_uint_eq(EXPECT_MATCH(&server, 3, 3, 8).details.address, to_client);
	EXPECT_NEXT(&client, SEND, 2, CCI_SUCCESS);
}

static void every_kind_of_operation_reaches(const struct node *target)
{
	cci_address_t address = address_insert(&client, target->uri);
	cci_address_t source = address_insert(target, client.uri);
	uint64_t key = expose(target, scratch(8), 8, READ_AND_WRITE);
	cci_counter_t *done = counter_open(&client);
	uint64_t read = 0;

	option_set(target->endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_WRITTEN);
	POST(target, RECV, .address = source, INTO_SCRATCH(1, LONG_BYTES));
	POST(&client, WRITE, .address = address, .counter = done, .key = key,
	     PART(&(uint64_t){40}, 8), .flags = CCI_FLAG_DATA);
	POST(&client, ATOMIC, .address = address, .counter = done, .key = key,
	     PART(&(uint64_t){2}, 8), .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64);
	POST(&client, READ, .address = address, .counter = done, .key = key, PART(&read, 8));
	POST(&client, SEND, .address = address, .counter = done, FROM_PATTERN(1, LONG_BYTES));
	POST(&client, FLUSH, .address = address, .flags = CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_counter_wait(done, 4, TIMEOUT(0), NULL));
	ck_assert_uint_eq(read, 42);
	ck_assert_uint_eq(EXPECT_NEXT(target, WRITTEN, 0, CCI_SUCCESS).details.address, source);
	ck_assert_uint_eq(EXPECT_MATCH(target, 1, 1, LONG_BYTES).details.address, source);
}

static void ordinary_connections_still_work(void)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	POST(&server, RECV, INTO_SCRATCH(1, 8));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, 8), .flags = CCI_FLAG_BLOCKING);
	struct outcome match = EXPECT_MATCH(&server, 1, 1, 8);

	ck_assert(match.connection == pair.server && match.details.address == 0);
}

START_TEST(address_connects_at_first_use_and_tells_the_receiver_who_sent)
{
	insertion_checks_the_uri_and_opens_nothing();
	unknown_sender_gives_its_uri_and_can_be_inserted_later();
	every_kind_of_operation_reaches(&server);
	every_kind_of_operation_reaches(&client);
	ordinary_connections_still_work();
	expect_drained(&client);
	expect_drained(&server);
}
END_TEST

/* Half is posted before either side can have connected, and the rest while they do. */
static void exchange_from_the_start(const struct node ends[2])
{
	enum {
		COUNT = 20
	};
	const cci_address_t others[] = {address_insert(&ends[0], ends[1].uri),
					address_insert(&ends[1], ends[0].uri)};

	for (uint32_t i = 0; i < 2 * COUNT; i++) {
		POST(&ends[i % 2], SEND, .address = others[i % 2], FROM_PATTERN(i, 8),
		     .flags = CCI_FLAG_SILENT);
		if (i >= COUNT)
			sleep_ms(i % 4 == 0);
	}
	for (uint32_t i = 0; i < 2 * COUNT; i++) {
		uint32_t side = 1 - i % 2;

		POST(&ends[side], RECV, .address = others[side], INTO_SCRATCH(i, 8));
		EXPECT_MATCH(&ends[side], i, i, 8);
	}
	for (size_t side = 0; side < 2; side++) {
		POST(&ends[side], FLUSH, .flags = CCI_FLAG_BLOCKING);
		expect_drained(&ends[side]);
	}
}

START_TEST(peers_that_start_at_once_both_keep_their_order)
{
	exchange_from_the_start((struct node[]){client, server});
	for (uint32_t round = 0; round < scaled(4, 0); round++)
		exchange_from_the_start((struct node[]){node_open_addressed(NULL), server});
}
END_TEST

static void peer_without_the_flag_refuses_and_sees_nothing(void)
{
	struct node plain = node_open();
	cci_address_t address = address_insert(&client, plain.uri);

	POST(&client, SEND, .address = address, FROM_PATTERN(1, 8), .flags = CCI_FLAG_SILENT);
	ck_assert_uint_eq(EXPECT_NEXT(&client, SEND, 1, CCI_ECONNREFUSED).details.address, address);
	EXPECT_STATUS(TRY_POST(&client, SEND, .address = address, .flags = CCI_FLAG_BLOCKING),
		      CCI_ECONNREFUSED);
	expect_drained(&plain);
}

static void operations_wait_for_a_peer_that_restarts(void)
{
	const struct node old = server;

	POST(&client, SEND, .address = to_server, FROM_PATTERN(9, 8), .flags = CCI_FLAG_BLOCKING);
	POST(&client, RECV, .address = to_server, .context = CONTEXT(1));
	node_close(&server);
	EXPECT_NEXT(&client, MATCH, 1, CCI_ERR_DISCONNECTED);

	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	POST(&client, SEND, .address = to_server, FROM_PATTERN(2, LONG_BYTES));
	EXPECT_NEXT(&client, SEND, 2, CCI_ETIMEDOUT);

	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, PATIENCE_MS * 1000);
	POST(&client, RECV, .address = to_server, INTO_SCRATCH(6, 8));
	for (uint32_t number = 3; number <= 5; number++)
		POST(&client, SEND, .address = to_server, FROM_PATTERN(number, 8));
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(4)));
	EXPECT_SOON(&client, SEND, 4, CCI_ECANCELED);
	server = node_open_addressed(service_of(&old));
	for (uint32_t number = 3; number <= 5; number += 2) {
		POST(&server, RECV, INTO_SCRATCH(number, 8));
		EXPECT_MATCH(&server, number, number, 8);
		EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
	}
	POST(&server, SEND, .address = address_insert(&server, client.uri), FROM_PATTERN(6, 8),
	     .flags = CCI_FLAG_BLOCKING);
	EXPECT_MATCH(&client, 6, 6, 8);
}

static void removal_ends_the_peers_work_and_frees_its_address(void)
{
	cci_address_t to_client = address_insert(&server, client.uri);

	POST(&server, SEND, .address = to_client, FROM_PATTERN(1, LONG_BYTES));
	POST(&server, SEND, .address = to_client, FROM_PATTERN(2, 8), .flags = CCI_FLAG_BLOCKING);
	POST(&client, RECV, .address = to_server, .context = CONTEXT(3), .tag = 3);
	EXPECT_OK(cci_address_remove(client.endpoint, to_server));
	EXPECT_NEXT(&client, MATCH, 3, CCI_ERR_DISCONNECTED);
	EXPECT_NEXT(&server, SEND, 1, CCI_ERR_DISCONNECTED);
	EXPECT_STATUS(try_peek(&client, OP(RECV, ANY_TAG)), CCI_ENOMSG);
	EXPECT_STATUS(TRY_POST(&client, SEND, .address = to_server), CCI_EINVAL);
	EXPECT_STATUS(cci_address_remove(client.endpoint, to_server), CCI_EINVAL);

	to_server = address_insert(&client, server.uri);
	POST(&server, RECV, INTO_SCRATCH(4, 8));
	POST(&client, SEND, .address = to_server, FROM_PATTERN(4, 8), .flags = CCI_FLAG_BLOCKING);
	ck_assert_uint_eq(EXPECT_MATCH(&server, 4, 4, 8).details.address, to_client);
}

START_TEST(address_connects_again_after_any_failure)
{
	peer_without_the_flag_refuses_and_sees_nothing();
	operations_wait_for_a_peer_that_restarts();
	removal_ends_the_peers_work_and_frees_its_address();
}
END_TEST

void add_address_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "addresses", setup_addresses);

	tcase_add_test(topic, address_connects_at_first_use_and_tells_the_receiver_who_sent);
	tcase_add_test(topic, peers_that_start_at_once_both_keep_their_order);
	tcase_add_test(topic, address_connects_again_after_any_failure);
}
