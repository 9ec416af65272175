/* What every call does with wrong arguments. */
#include "conformance.h"

#define EXPECT_INVALID(call) EXPECT_STATUS(call, CCI_EINVAL)

enum {
	UNDEFINED_FLAGS = 1 << 2 | 1 << 7 | 1 << 29
};

START_TEST(null_handles_are_invalid)
{
	struct region region = region_open(&client, 8, 1, READ_AND_WRITE);
	cci_rma_handle_t *handle = &region.handle;
	struct iovec piece = {region.bytes, 8};
	cci_event_t *event = NULL;
	uint32_t value = 1;
	cci_stats_t stats;

	EXPECT_INVALID(cci_destroy_endpoint(NULL));
	EXPECT_INVALID(cci_connect(NULL, server.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL));
	EXPECT_INVALID(cci_accept(NULL, NULL));
	EXPECT_INVALID(cci_reject(NULL));
	EXPECT_INVALID(cci_disconnect(NULL));
	EXPECT_INVALID(cci_get_event(NULL, &event));
	EXPECT_INVALID(cci_return_event(NULL));
	EXPECT_INVALID(cci_arm_os_handle(NULL, 0));
	EXPECT_INVALID(cci_set_opt(NULL, CCI_OPT_ENDPT_SEND_TIMEOUT, &value));
	EXPECT_INVALID(cci_get_opt(NULL, CCI_OPT_CONN_SEND_TIMEOUT, &value));
	EXPECT_INVALID(cci_send(NULL, "x", 1, NULL, 0));
	EXPECT_INVALID(cci_sendv(NULL, &piece, 1, NULL, 0));
	EXPECT_INVALID(cci_rma(NULL, NULL, 0, handle, 0, handle, 0, 8, NULL, CCI_FLAG_READ));
	EXPECT_INVALID(cci_rma(pair.client, NULL, 0, NULL, 0, handle, 0, 8, NULL, CCI_FLAG_READ));
	EXPECT_INVALID(cci_rma(pair.client, NULL, 0, handle, 0, NULL, 0, 8, NULL, CCI_FLAG_READ));
	EXPECT_INVALID(cci_rma_deregister(NULL, handle));
	EXPECT_INVALID(cci_rma_deregister(client.endpoint, NULL));
	EXPECT_INVALID(cci_rma_register(NULL, region.bytes, 8, READ_AND_WRITE, &handle));
	EXPECT_INVALID(cci_wait_event(NULL, &event, NULL));
	EXPECT_INVALID(cci_get_events(NULL, &event, 1, &value));
	EXPECT_INVALID(cci_get_endpoint_stats(NULL, &stats, sizeof(stats)));
	EXPECT_INVALID(cci_get_connection_stats(NULL, &stats, sizeof(stats)));
}
END_TEST

START_TEST(null_outputs_are_invalid)
{
	cci_event_t *event = NULL;
	uint32_t value = 0;

	EXPECT_INVALID(cci_get_devices(NULL));
	EXPECT_INVALID(cci_create_endpoint(NULL, 0, NULL, NULL));
	EXPECT_INVALID(cci_create_endpoint_at(NULL, "0", 0, NULL, NULL));
	EXPECT_INVALID(cci_get_event(client.endpoint, NULL));
	EXPECT_INVALID(cci_get_opt(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, NULL));
	EXPECT_INVALID(cci_rma_register(client.endpoint, &value, 4, READ_AND_WRITE, NULL));
	EXPECT_INVALID(cci_wait_event(client.endpoint, NULL, NULL));
	EXPECT_INVALID(cci_get_events(client.endpoint, NULL, 1, &value));
	EXPECT_INVALID(cci_get_events(client.endpoint, &event, 1, NULL));
	EXPECT_INVALID(cci_get_transports(NULL));
	EXPECT_INVALID(cci_get_settings(client.endpoint->device, NULL));
	EXPECT_INVALID(cci_get_endpoint_stats(client.endpoint, NULL, sizeof(cci_stats_t)));
	EXPECT_INVALID(cci_get_connection_stats(pair.client, NULL, sizeof(cci_stats_t)));
}
END_TEST

START_TEST(null_inputs_are_invalid_and_start_nothing)
{
	cci_endpoint_t *endpoint = client.endpoint;

	EXPECT_INVALID(cci_connect(endpoint, NULL, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL));
	EXPECT_INVALID(cci_connect(endpoint, server.uri, NULL, 1, CCI_CONN_ATTR_RO, NULL, 0, NULL));
	EXPECT_INVALID(cci_set_opt(endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, NULL));
	EXPECT_INVALID(cci_send(pair.client, NULL, 1, NULL, 0));
	EXPECT_INVALID(cci_sendv(pair.client, NULL, 1, NULL, 0));
	EXPECT_INVALID(cci_return_events(NULL, 1));
	expect_no_event(&client);
	expect_no_event(&server);
}
END_TEST

START_TEST(unknown_attributes_and_options_are_invalid)
{
	cci_conn_attribute_t attribute = CCI_CONN_ATTR_UU_MC_RX + 1;
	uint32_t value = 1;

	EXPECT_INVALID(cci_connect(client.endpoint, server.uri, NULL, 0, attribute, NULL, 0, NULL));
	EXPECT_INVALID(cci_get_opt(client.endpoint, (cci_opt_name_t)1000, &value));
	EXPECT_INVALID(cci_set_opt(client.endpoint, (cci_opt_name_t)1000, &value));
}
END_TEST

START_TEST(flags_that_mean_nothing_to_a_call_are_ignored)
{
	const int foreign = UNDEFINED_FLAGS | READ_AND_WRITE | CCI_FLAG_FENCE;
	cci_endpoint_t *endpoint = NULL;
	uint32_t caps = 0;

	EXPECT_OK(cci_init(CCI_ABI_VERSION, foreign, &caps));
	EXPECT_OK(cci_finalize());
	EXPECT_OK(cci_create_endpoint(NULL, foreign, &endpoint, NULL));
	EXPECT_OK(cci_connect(client.endpoint, server.uri, NULL, 0, CCI_CONN_ATTR_RO, CONTEXT(1),
			      foreign | CCI_FLAG_SILENT, NULL));
	pair = pair_accept(&client, &server, 1);

	EXPECT_OK(send_numbered(pair.client, 2, 8, foreign));
	expect_message(&server, 2, 8);
	expect_completion(&client, 2, CCI_SUCCESS);

	struct region local = region_open(&client, 64, 3, foreign);
	struct region remote = region_open(&server, 64, 4, foreign);

	EXPECT_OK(
		region_transfer(pair.client, &local, &remote, 5, UNDEFINED_FLAGS | CCI_FLAG_READ));
	expect_completion(&client, 5, CCI_SUCCESS);
	ck_assert(region_holds(&local, 4));
}
END_TEST

START_TEST(event_cannot_be_returned_twice)
{
	EXPECT_OK(send_numbered(pair.client, 1, 8, CCI_FLAG_BLOCKING));
	cci_event_t *event = expect_event(&server, CCI_EVENT_RECV);

	EXPECT_OK(cci_return_event(event));
	EXPECT_INVALID(cci_return_event(event));
	expect_delivery(pair.client, &server);
}
END_TEST

START_TEST(only_a_request_can_be_answered)
{
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
	cci_event_t *event = expect_event(&server, CCI_EVENT_RECV);

	EXPECT_INVALID(cci_accept(event, NULL));
	EXPECT_INVALID(cci_reject(event));
	EXPECT_OK(cci_return_event(event));
}
END_TEST

void add_argument_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "arguments", setup_pair, teardown_library);

	tcase_add_test(topic, null_handles_are_invalid);
	tcase_add_test(topic, null_outputs_are_invalid);
	tcase_add_test(topic, null_inputs_are_invalid_and_start_nothing);
	tcase_add_test(topic, unknown_attributes_and_options_are_invalid);
	tcase_add_test(topic, flags_that_mean_nothing_to_a_call_are_ignored);
	tcase_add_test(topic, event_cannot_be_returned_twice);
	tcase_add_test(topic, only_a_request_can_be_answered);
}
