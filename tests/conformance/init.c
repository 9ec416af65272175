/* Starting and stopping the library, and the calls that need neither. */
#include "conformance.h"

#define EXPECT_NAMED_STATUS(status) ck_assert_str_eq(cci_strerror(NULL, status), #status)
#define EXPECT_NAMED_TYPE(type) ck_assert_str_eq(cci_event_type_str(type), #type)

static void expect_not_initialised(void)
{
	cci_device_t *const *devices = NULL;
	cci_endpoint_t *endpoint = NULL;

	EXPECT_STATUS(cci_get_devices(&devices), CCI_ENODEV);
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_ENODEV);
}

START_TEST(wrong_abi_version_or_null_caps_initialises_nothing)
{
	uint32_t caps = 0;

	EXPECT_STATUS(cci_init(CCI_ABI_VERSION - 1, 0, &caps), CCI_EINVAL);
	EXPECT_STATUS(cci_init(CCI_ABI_VERSION + 1, 0, &caps), CCI_EINVAL);
	EXPECT_STATUS(cci_init(CCI_ABI_VERSION, 0, NULL), CCI_EINVAL);
	expect_not_initialised();
}
END_TEST

START_TEST(only_the_last_finalize_closes_the_library)
{
	library_init();
	library_init();
	client = node_open();
	server = node_open();
	EXPECT_OK(cci_finalize());

	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	EXPECT_OK(cci_finalize());
	expect_not_initialised();
}
END_TEST

START_TEST(finalize_closes_whatever_is_open_and_init_works_again)
{
	if (traits.uses_rdma_core) {
		library_init();
		EXPECT_OK(cci_finalize());
	}
	usage_mark();
	for (int round = 0; round < 3; round++) {
		library_init();
		client = node_open();
		server = node_open();
		pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
		region_open(&server, KIB(4), 1, READ_AND_WRITE);
		send_series(pair.client, 10, 100, 0);
		expect_event(&server, CCI_EVENT_RECV);
		connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);

		EXPECT_OK(cci_finalize());
		expect_nothing_left_open();
	}
}
END_TEST

START_TEST(surplus_finalize_fails_and_does_no_harm)
{
	ck_assert_int_ne(cci_finalize(), CCI_SUCCESS);
	library_init();
	node_open();
	EXPECT_OK(cci_finalize());
	expect_not_initialised();
}
END_TEST

START_TEST(statuses_are_named_after_their_constants)
{
	EXPECT_NAMED_STATUS(CCI_SUCCESS);
	EXPECT_NAMED_STATUS(CCI_ERROR);
	EXPECT_NAMED_STATUS(CCI_ERR_DISCONNECTED);
	EXPECT_NAMED_STATUS(CCI_ERR_RNR);
	EXPECT_NAMED_STATUS(CCI_ERR_DEVICE_DEAD);
	EXPECT_NAMED_STATUS(CCI_ERR_RMA_HANDLE);
	EXPECT_NAMED_STATUS(CCI_ERR_RMA_OP);
	EXPECT_NAMED_STATUS(CCI_ERR_NOT_IMPLEMENTED);
	EXPECT_NAMED_STATUS(CCI_ERR_NOT_FOUND);
	EXPECT_NAMED_STATUS(CCI_EINVAL);
	EXPECT_NAMED_STATUS(CCI_ETIMEDOUT);
	EXPECT_NAMED_STATUS(CCI_ENOMEM);
	EXPECT_NAMED_STATUS(CCI_ENODEV);
	EXPECT_NAMED_STATUS(CCI_ENETDOWN);
	EXPECT_NAMED_STATUS(CCI_EBUSY);
	EXPECT_NAMED_STATUS(CCI_ERANGE);
	EXPECT_NAMED_STATUS(CCI_EAGAIN);
	EXPECT_NAMED_STATUS(CCI_ENOBUFS);
	EXPECT_NAMED_STATUS(CCI_EMSGSIZE);
	EXPECT_NAMED_STATUS(CCI_ENOMSG);
	EXPECT_NAMED_STATUS(CCI_EADDRNOTAVAIL);
	EXPECT_NAMED_STATUS(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(event_types_are_named_after_their_constants)
{
	EXPECT_NAMED_TYPE(CCI_EVENT_NONE);
	EXPECT_NAMED_TYPE(CCI_EVENT_SEND);
	EXPECT_NAMED_TYPE(CCI_EVENT_RECV);
	EXPECT_NAMED_TYPE(CCI_EVENT_CONNECT);
	EXPECT_NAMED_TYPE(CCI_EVENT_CONNECT_REQUEST);
	EXPECT_NAMED_TYPE(CCI_EVENT_ACCEPT);
	EXPECT_NAMED_TYPE(CCI_EVENT_KEEPALIVE_TIMEDOUT);
	EXPECT_NAMED_TYPE(CCI_EVENT_ENDPOINT_DEVICE_FAILED);
}
END_TEST

START_TEST(unknown_values_still_have_a_name)
{
	for (int value = -200; value < 200; value++) {
		REQUIRE(cci_strerror(NULL, (cci_status_t)value), "status %d has none", value);
		REQUIRE(cci_event_type_str((cci_event_type_t)value), "type %d has none", value);
	}
}
END_TEST

void add_init_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "init", setup_config, NULL);

	tcase_add_test(topic, wrong_abi_version_or_null_caps_initialises_nothing);
	tcase_add_test(topic, only_the_last_finalize_closes_the_library);
	tcase_add_test(topic, finalize_closes_whatever_is_open_and_init_works_again);
	tcase_add_test(topic, surplus_finalize_fails_and_does_no_harm);
	tcase_add_test(topic, statuses_are_named_after_their_constants);
	tcase_add_test(topic, event_types_are_named_after_their_constants);
	tcase_add_test(topic, unknown_values_still_have_a_name);
}
