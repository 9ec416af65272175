#include "support/usage.h"
#include "system.h"

#include <netinet/in.h>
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

START_TEST(a_closed_port_that_another_has_taken_is_refused_in_the_end)
{
	cci_endpoint_t *endpoint = NULL;

	library_start(&sock_device, NULL);

	struct node node = node_open();
	struct sockaddr_in name = {AF_INET, htons((uint16_t)strtoul(uri_port(node.uri), NULL, 10)),
				   .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int other = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	node_close(&node);
	/* It may fail only because yet another has the port. */
	REQUIRE(bind(other, (struct sockaddr *)&name, sizeof(name)) == 0 || errno == EADDRINUSE,
		"bind: %s", strerror(errno));
	EXPECT_STATUS(cci_create_endpoint_at(NULL, uri_port(node.uri), 0, &endpoint, NULL),
		      CCI_EBUSY);
	EXPECT_TEXT(cci_last_error(), "is in use");
	close(other);
	EXPECT_OK(cci_finalize());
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
	tcase_add_test(topic, a_closed_port_that_another_has_taken_is_refused_in_the_end);
}
