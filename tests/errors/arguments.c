/* Bad arguments, which the core refuses before any transport sees them. */
#include "errors.h"

#define EXPECT_INVALID(call, cause) EXPECT_REFUSAL(call, CCI_EINVAL, cause)

static struct node client, server;
static struct pair pair;

static void open_pair(void)
{
	start_on_loopback();
	client = node_open_addressed(NULL);
	server = node_open();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

static void expect_no_harm(void)
{
	expect_delivery(pair.client, &server);
	expect_no_event(&client);
	finish();
}

START_TEST(sends_and_waits)
{
	cci_event_t *event = NULL;
	cci_group_t *group = NULL;
	uint32_t count = 1;

	EXPECT_INVALID(cci_send(pair.client, NULL, 1, NULL, 0), "the message");
	EXPECT_INVALID(cci_get_events(client.endpoint, &event, 0, &count), "capacity");
	ck_assert_uint_eq(count, 0);
	EXPECT_INVALID(cci_wait_event(client.endpoint, &event, &(struct timeval){-1, 0}),
		       "negative");
	EXPECT_INVALID(cci_wait_event(client.endpoint, &event, &(struct timeval){0, -1}),
		       "negative");
	EXPECT_OK(cci_group_open(&group, NULL));
	EXPECT_INVALID(cci_group_wait(group, NULL, NULL), "event");
}
END_TEST

START_TEST(peeks_and_details)
{
	cci_details_t details;

	EXPECT_INVALID(cci_peek(client.endpoint, OP(RECV, .tag = 1), NULL, sizeof(details)),
		       "details");
	EXPECT_INVALID(cci_peek(client.endpoint, OP(RECV, .flags = CCI_FLAG_CLAIM), &details, 1),
		       "too small");
	EXPECT_INVALID(TRY_POST(&client, RECV, .claim = 1, .connection = pair.client), "claim");

	EXPECT_OK(send_numbered(pair.client, 1, 1, 0));
	expect_message(&server, 1, 1);

	cci_event_t *event = expect_event(&client, CCI_EVENT_SEND);

	EXPECT_OK(cci_return_event(event));
	EXPECT_INVALID(cci_get_details(event, &details, sizeof(details)), "already returned");
}
END_TEST

static int expose(void *start, uint64_t length, int flags)
{
	const cci_region_t region = {
		.size = sizeof(region), .flags = flags, .start = start, .length = length, .key = 1};

	return cci_rma_expose(client.endpoint, &region, &(cci_rma_handle_t *){NULL});
}

START_TEST(regions)
{
	static uint8_t byte;

	EXPECT_INVALID(expose(&byte, 0, CCI_FLAG_READ), "empty");
	EXPECT_INVALID(expose(&byte, UINT64_MAX, CCI_FLAG_READ), "past the end");
	EXPECT_INVALID(expose(&byte, 1, CCI_FLAG_FENCE), "READ and WRITE");
	EXPECT_OK(expose(&byte, 1, CCI_FLAG_READ));
}
END_TEST

START_TEST(addresses)
{
	EXPECT_INVALID(cci_address_remove(NULL, 1), "endpoint");
	EXPECT_INVALID(cci_address_remove(server.endpoint, 1), "CCI_ENDPOINT_ADDRESSES");
	EXPECT_INVALID(
		cci_address_insert(client.endpoint, "tcp://127.0.0.1:1", &(cci_address_t){0}),
		"tcp");
}
END_TEST

START_TEST(every_event_type_has_a_name_of_its_own)
{
	for (cci_event_type_t type = CCI_EVENT_MATCH; type <= CCI_EVENT_ROOM; type++) {
		REQUIRE(strstr(cci_event_type_str(type), "CCI_EVENT_"), "type %d has no name",
			type);
		ck_assert_str_ne(cci_event_type_str(type), cci_event_type_str(type - 1));
	}
}
END_TEST

void add_argument_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "arguments", open_pair, expect_no_harm);

	tcase_add_test(topic, sends_and_waits);
	tcase_add_test(topic, peeks_and_details);
	tcase_add_test(topic, regions);
	tcase_add_test(topic, addresses);
	tcase_add_test(topic, every_event_type_has_a_name_of_its_own);
}
