#include "system.h"

#include <unistd.h>

static cci_device_facts_t facts_at(size_t index)
{
	cci_device_t *const *devices = NULL;
	cci_device_facts_t facts;

	EXPECT_OK(cci_get_devices(&devices));
	EXPECT_OK(cci_get_device_facts(devices[index], &facts, sizeof(facts)));
	return facts;
}

START_TEST(facts_follow_the_devices_settings)
{
	config_add("fast", &sock_device, NULL);
	config_add("slow", &sock_device, "offload = no");
	config_add("down", &(struct device_spec){"sock", NULL, "interface = absent0"}, NULL);
	library_init();
	ck_assert_str_eq(facts_at(0).transports, "sock");
	ck_assert_uint_eq(facts_at(0).capabilities,
			  CCI_DEVICE_MULTICAST | CCI_DEVICE_SAME_HOST_ONLY);
	ck_assert_uint_gt(facts_at(0).latency_ns, 0);
	ck_assert_uint_gt(facts_at(0).bytes_per_second, facts_at(1).bytes_per_second);
	ck_assert_uint_eq(facts_at(2).capabilities | facts_at(2).bytes_per_second, 0);
	ck_assert_str_eq(facts_at(2).transports, "");
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(an_auto_device_has_the_facts_of_its_best_way_between_hosts)
{
	config_add("auto", &(struct device_spec){"auto", "127.0.0.1", "offload = no"}, NULL);
	config_add("sock", &sock_device, "offload = no");
	library_init();
	ck_assert_str_eq(facts_at(0).transports, "sm,sock,tcp");
	ck_assert_uint_eq(facts_at(0).capabilities, facts_at(1).capabilities);
	ck_assert_uint_eq(facts_at(0).latency_ns, facts_at(1).latency_ns);
	ck_assert_uint_eq(facts_at(0).bytes_per_second, facts_at(1).bytes_per_second);
	EXPECT_OK(cci_finalize());
	setenv("CCI_CTP", "^sock", 1);
	library_init();
	ck_assert_str_eq(facts_at(0).transports, "sm,tcp");
	ck_assert_uint_eq(facts_at(0).capabilities, CCI_DEVICE_SAME_HOST_ONLY);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(sm_has_one_copy_unless_the_key_or_the_host_forbids_it)
{
	const char *scope = "/proc/sys/kernel/yama/ptrace_scope";
	bool is_allowed = access(scope, R_OK) != 0 || file_text(scope)[0] == '0';

	config_add("one", &(struct device_spec){"sm", NULL, NULL}, NULL);
	config_add("two", &(struct device_spec){"sm", NULL, "one_copy = no"}, NULL);
	config_add("sock", &sock_device, NULL);
	library_init();
	ck_assert_uint_eq(facts_at(0).capabilities,
			  CCI_DEVICE_SAME_HOST_ONLY | (is_allowed ? CCI_DEVICE_ONE_COPY_RMA : 0));
	ck_assert_uint_eq(facts_at(1).capabilities, CCI_DEVICE_SAME_HOST_ONLY);
	ck_assert(facts_at(1).latency_ns && facts_at(1).latency_ns < facts_at(2).latency_ns);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(the_struct_may_be_older_or_newer_than_the_librarys)
{
	cci_device_facts_t two[2];

	EXPECT_STATUS(cci_get_device_facts(NULL, two, sizeof(two[0])), CCI_ENODEV);
	library_start(&sock_device, NULL);
	memset(two, 0xff, sizeof(two));
	EXPECT_OK(cci_get_device_facts(NULL, two, sizeof(uint64_t)));
	ck_assert_uint_eq(two[0].capabilities, facts_at(0).capabilities);
	ck_assert_uint_eq(two[0].latency_ns, UINT64_MAX);
	EXPECT_OK(cci_get_device_facts(NULL, two, sizeof(two)));
	ck_assert_uint_eq(two[0].latency_ns, facts_at(0).latency_ns);
	ck_assert_ptr_null(two[1].transports);
	EXPECT_STATUS(cci_get_device_facts(NULL, NULL, sizeof(two[0])), CCI_EINVAL);
	EXPECT_STATUS(cci_get_device_facts(&(struct cci_device){0}, two, sizeof(two)), CCI_EINVAL);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_fact_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "facts");

	tcase_add_test(topic, facts_follow_the_devices_settings);
	tcase_add_test(topic, an_auto_device_has_the_facts_of_its_best_way_between_hosts);
	tcase_add_test(topic, sm_has_one_copy_unless_the_key_or_the_host_forbids_it);
	tcase_add_test(topic, the_struct_may_be_older_or_newer_than_the_librarys);
}
