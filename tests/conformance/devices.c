/* Devices, and the config keys that every transport has. */
#include "conformance.h"

static cci_device_t *const *init_and_list(void)
{
	cci_device_t *const *devices = NULL;

	library_init();
	EXPECT_OK(cci_get_devices(&devices));
	return devices;
}

static bool has_argument(cci_device_t *described, const char *argument)
{
	for (const char *const *line = described->conf_argv; *line; line++)
		if (strcmp(*line, argument) == 0)
			return true;
	return false;
}

static cci_setting_t *find_setting(cci_setting_t *const *settings, const char *key)
{
	while (*settings && strcmp((*settings)->key, key) != 0)
		settings++;
	REQUIRE(*settings, "there is no setting %s", key);
	return *settings;
}

START_TEST(device_describes_itself)
{
	config_add("mine", &device, NULL);
	cci_device_t *const *devices = init_and_list();

	ck_assert_str_eq(devices[0]->name, "mine");
	ck_assert_str_eq(devices[0]->transport, device.transport);
	ck_assert_ptr_nonnull(devices[0]->info);
	ck_assert_uint_ne(devices[0]->up, 0);
	ck_assert_uint_eq(devices[0]->max_send_size, MAX_MESSAGE_BYTES);
	ck_assert_ptr_null(devices[1]);
}
END_TEST

START_TEST(default_device_comes_first_and_the_rest_by_priority)
{
	config_add("low", &device, "priority = 49");
	config_add("chosen", &device, "priority = 0\ndefault = 1");
	config_add("plain", &device, NULL);
	config_add("high", &device, "priority = 51");
	cci_device_t *const *devices = init_and_list();

	ck_assert_str_eq(devices[0]->name, "chosen");
	ck_assert_str_eq(devices[1]->name, "high");
	ck_assert_str_eq(devices[2]->name, "plain");
	ck_assert_str_eq(devices[3]->name, "low");
	ck_assert_ptr_null(devices[4]);
	ck_assert_ptr_eq(node_open().endpoint->device, devices[0]);
	ck_assert_ptr_eq(node_open_at(devices[2], NULL).endpoint->device, devices[2]);
}
END_TEST

START_TEST(unknown_and_repeated_keys_reach_conf_argv)
{
	config_add("test", &device, "priority = 7\nflavour = sweet\nflavour = sour");
	cci_device_t *described = init_and_list()[0];

	ck_assert(has_argument(described, "priority=7"));
	ck_assert(has_argument(described, "flavour=sweet"));
	ck_assert(has_argument(described, "flavour=sour"));
}
END_TEST

START_TEST(device_of_an_unavailable_transport_is_skipped)
{
	config_add("absent", &(struct device_spec){.transport = "pigeon"}, "priority = 100");
	config_add("present", &device, NULL);
	cci_device_t *const *devices = init_and_list();

	ck_assert_str_eq(devices[0]->name, "present");
	ck_assert_ptr_null(devices[1]);
}
END_TEST

START_TEST(connection_takes_the_smaller_mss_of_its_ends)
{
	config_add("narrow", &device, "mss = 300\npriority = 60");
	config_add("wide", &device, NULL);
	cci_device_t *const *devices = init_and_list();

	ck_assert_uint_eq(devices[0]->max_send_size, 300);
	client = node_open_at(devices[_i], NULL);
	server = node_open_at(devices[1 - _i], NULL);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	ck_assert_uint_eq(pair.client->max_send_size, 300);
	ck_assert_uint_eq(pair.server->max_send_size, 300);

	EXPECT_STATUS(send_numbered(pair.client, 1, 301, 0), CCI_EMSGSIZE);
	EXPECT_OK(send_numbered(pair.client, 2, 300, 0));
	expect_message(&server, 2, 300);
}
END_TEST

START_TEST(connect_timeout_key_stands_in_for_a_null_timeout)
{
	library_start(&device, "connect_timeout = 200ms");
	client = node_open();
	server = node_open();
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&client, 1, CCI_ETIMEDOUT);
}
END_TEST

START_TEST(settings_give_their_value_and_origin)
{
	cci_setting_t *const *settings = NULL;

	config_add("test", &device, "priority = 7");
	EXPECT_OK(cci_get_settings(init_and_list()[0], &settings));
	cci_setting_t *priority = find_setting(settings, "priority");

	ck_assert_str_eq(priority->type, "number");
	ck_assert_str_eq(priority->value, "7");
	ck_assert_str_eq(priority->default_value, "50");
	ck_assert_ptr_nonnull(strstr(priority->origin, "/proc/self/fd/"));
	ck_assert_str_eq(find_setting(settings, "max_pending")->origin, "default");
}
END_TEST

START_TEST(transport_in_use_is_listed_as_available_with_help_for_its_keys)
{
	cci_transport_t *const *transports = NULL;

	library_start(&device, NULL);
	EXPECT_OK(cci_get_transports(&transports));
	while (*transports && strcmp((*transports)->name, device.transport) != 0)
		transports++;
	REQUIRE(*transports, "%s is not listed", device.transport);
	ck_assert_int_eq((*transports)->path == NULL, traits.chooses);
	ck_assert_ptr_null((*transports)->unavailable_reason);
	ck_assert_str_ne(find_setting((*transports)->settings, "mss")->help, "");
}
END_TEST

void add_device_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "devices", NULL, teardown_library);

	tcase_add_test(topic, device_describes_itself);
	tcase_add_test(topic, default_device_comes_first_and_the_rest_by_priority);
	tcase_add_test(topic, unknown_and_repeated_keys_reach_conf_argv);
	tcase_add_test(topic, device_of_an_unavailable_transport_is_skipped);
	tcase_add_loop_test(topic, connection_takes_the_smaller_mss_of_its_ends, 0, 2);
	tcase_add_test(topic, connect_timeout_key_stands_in_for_a_null_timeout);
	tcase_add_test(topic, settings_give_their_value_and_origin);
	tcase_add_test(topic, transport_in_use_is_listed_as_available_with_help_for_its_keys);
}
