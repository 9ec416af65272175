#include "support/usage.h"
#include "system.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
	NOBODY = 65534
};

static const struct device_spec devices[] = {
	{"sock", "127.0.0.1", NULL},
	{"auto", "127.0.0.1", NULL},
	{"tcp", "127.0.0.1", NULL},
	{"sm", NULL, NULL},
};

static int try_to_open(void)
{
	cci_endpoint_t *endpoint = NULL;
	cci_os_handle_t handle;
	uint32_t caps = 0;
	int status = cci_init(CCI_ABI_VERSION, 0, &caps);

	if (status != CCI_SUCCESS)
		return status;
	status = cci_create_endpoint(NULL, 0, &endpoint, &handle);
	cci_finalize();
	return status;
}

START_TEST(running_out_of_descriptors_at_any_step_names_the_limit)
{
	int lowest = dup(STDERR_FILENO);
	int limit = lowest + 1;

	close(lowest);
	unsetenv("CCI_LOG_FILE");
	config_add("test", &devices[_i], NULL);
	for (;; limit++) {
		rlim_t before = usage_set_limit(RLIMIT_NOFILE, (rlim_t)limit);
		int status = try_to_open();
		char sentence[80];

		usage_set_limit(RLIMIT_NOFILE, before);
		if (status == CCI_SUCCESS)
			break;
		snprintf(sentence, sizeof(sentence),
			 "the descriptor limit is %d; raise it with ulimit -n", limit);
		EXPECT_TEXT(cci_last_error(), sentence);
		expect_nothing_left_open();
	}
	ck_assert_int_gt(limit, lowest + 5);
}
END_TEST

START_TEST(running_out_of_threads_names_the_limit)
{
	bool is_root = geteuid() == 0;
	cci_endpoint_t *endpoint = NULL;

	library_start(&sock_device, NULL);

	rlim_t before = usage_set_limit(RLIMIT_NPROC, 1);

	if (is_root)
		EXPECT_SYSCALL(setresuid(NOBODY, NOBODY, 0));

	int status = cci_create_endpoint(NULL, 0, &endpoint, NULL);

	if (is_root)
		EXPECT_SYSCALL(setresuid(0, 0, 0));
	usage_set_limit(RLIMIT_NPROC, before);
	EXPECT_STATUS(status, CCI_ENOMEM);
	EXPECT_TEXT(cci_last_error(), "the user's thread limit is 1; raise it with ulimit -u");
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(running_out_of_shared_memory_names_the_limit)
{
	cci_endpoint_t *endpoint = NULL;

	library_start(&(struct device_spec){"sm", NULL, NULL}, NULL);

	rlim_t before = usage_set_limit(RLIMIT_FSIZE, 16);
	int status = cci_create_endpoint(NULL, 0, &endpoint, NULL);

	usage_set_limit(RLIMIT_FSIZE, before);
	EXPECT_STATUS(status, CCI_ENOMEM);
	EXPECT_TEXT(cci_last_error(), "shared-memory) limit is 16 bytes; raise it with ulimit -f");
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(a_bufsize_that_is_capped_gets_a_warning_and_one_that_fits_none)
{
	config_add("test", &devices[_i], "bufsize = 65537");
	EXPECT_OK(try_to_open());
	EXPECT_NO_TEXT(log_of(getpid()), "bufsize");
	config_add("huge", &devices[_i], "bufsize = 1 GiB\ndefault = yes");
	EXPECT_OK(try_to_open());
	EXPECT_TEXT(log_of(getpid()),
		    "warning: device huge: bufsize is 1 GiB, but the socket buffer limit is ");
	EXPECT_TEXT(log_of(getpid()), "sysctl -w net.core.rmem_max=1073741824\n");
	EXPECT_TEXT(log_of(getpid()), "sysctl -w net.core.wmem_max=1073741824\n");
}
END_TEST

void add_limit_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "limits");

	tcase_add_loop_test(topic, running_out_of_descriptors_at_any_step_names_the_limit, 0,
			    COUNT_OF(devices));
	tcase_add_test(topic, running_out_of_threads_names_the_limit);
	tcase_add_test(topic, running_out_of_shared_memory_names_the_limit);
	tcase_add_loop_test(topic, a_bufsize_that_is_capped_gets_a_warning_and_one_that_fits_none,
			    0, 2);
}
