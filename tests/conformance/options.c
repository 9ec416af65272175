/* Reading, setting and inheriting options. What they do is tested with the topic they belong to. */
#include "conformance.h"

enum {
	MINUTE_US = 60000000
};

START_TEST(options_start_at_their_documented_defaults)
{
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT), 64000000);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT), 16384);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT), 32768);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT), 0);
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_SEND_TIMEOUT), 64000000);
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT), 0);
}
END_TEST

START_TEST(each_option_keeps_its_own_value)
{
	const struct {
		cci_opt_handle_t *handle;
		cci_opt_name_t name;
		uint32_t value;
	} options[] = {
		{client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, UINT32_MAX - 1},
		{client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, 100},
		{client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 100000},
		{client.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, MINUTE_US + 1},
		{pair.client, CCI_OPT_CONN_SEND_TIMEOUT, MINUTE_US + 2},
		{pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, MINUTE_US + 3},
	};

	for (size_t i = 0; i < COUNT_OF(options); i++)
		option_set(options[i].handle, options[i].name, options[i].value);
	for (size_t i = 0; i < COUNT_OF(options); i++)
		ck_assert_uint_eq(option_get(options[i].handle, options[i].name), options[i].value);
}
END_TEST

START_TEST(read_only_options_and_empty_pools_are_refused)
{
	const cci_alignment_t alignment = {0};
	const char *uri = server.uri;
	const uint32_t zero = 0;

	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_URI, &uri), CCI_EINVAL);
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_RMA_ALIGN, &alignment),
		      CCI_EINVAL);
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, &zero),
		      CCI_EINVAL);
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, &zero),
		      CCI_EINVAL);
}
END_TEST

START_TEST(rma_needs_no_alignment)
{
	const cci_alignment_t any = {0};
	cci_alignment_t alignment;

	memset(&alignment, 0xff, sizeof(alignment));
	EXPECT_OK(cci_get_opt(client.endpoint, CCI_OPT_ENDPT_RMA_ALIGN, &alignment));
	ck_assert_mem_eq(&alignment, &any, sizeof(any));
}
END_TEST

START_TEST(new_connections_inherit_the_endpoint_timeouts)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, MINUTE_US + 1);
	option_set(client.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, MINUTE_US + 2);
	option_set(server.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, MINUTE_US + 3);
	option_set(server.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, MINUTE_US + 4);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_SEND_TIMEOUT), MINUTE_US + 1);
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT), MINUTE_US + 2);
	ck_assert_uint_eq(option_get(pair.server, CCI_OPT_CONN_SEND_TIMEOUT), MINUTE_US + 3);
	ck_assert_uint_eq(option_get(pair.server, CCI_OPT_CONN_KEEPALIVE_TIMEOUT), MINUTE_US + 4);
}
END_TEST

START_TEST(only_the_keepalive_option_reaches_existing_connections)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, MINUTE_US);
	option_set(client.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, MINUTE_US);
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_SEND_TIMEOUT), 64000000);
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT), MINUTE_US);
}
END_TEST

void add_option_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "options", setup_pair, teardown_library);

	tcase_add_test(topic, options_start_at_their_documented_defaults);
	tcase_add_test(topic, each_option_keeps_its_own_value);
	tcase_add_test(topic, read_only_options_and_empty_pools_are_refused);
	tcase_add_test(topic, rma_needs_no_alignment);
	tcase_add_test(topic, new_connections_inherit_the_endpoint_timeouts);
	tcase_add_test(topic, only_the_keepalive_option_reaches_existing_connections);
}
