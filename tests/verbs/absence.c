/* A host with no RDMA device. */
#include "verbs.h"

static void setup_config(void)
{
	config_add("fabric", &device, "priority = 100");
	config_add("local", &(struct device_spec){"sock", .ip = "127.0.0.1"}, NULL);
}

START_TEST(rest_of_the_library_works)
{
	cci_device_t *const *devices = NULL;

	library_init();
	EXPECT_OK(cci_get_devices(&devices));
	ck_assert_str_eq(devices[0]->name, "local");
	ck_assert_ptr_null(devices[1]);
	client = node_open();
	server = node_open();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(cci_info_says_why_verbs_is_absent)
{
	static const char path[] = BUILD_ROOT "/tools/info/cci-info";
	static struct program info;

	config_share();
	program_run(&info, ARGV("sh", "-c", "\"$0\" | grep -x -A 3 'Transport verbs'", path), 0);
	assert_contains(info.out, "this host has no RDMA device; see rdma link");
}
END_TEST

void add_absence_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "absence", setup_config, NULL);

	tcase_add_test(topic, rest_of_the_library_works);
	tcase_add_test(topic, cci_info_says_why_verbs_is_absent);
}
