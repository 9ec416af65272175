#include "support/child.h"
#include "support/region.h"
#include "support/usage.h"
#include "system.h"

#include <fcntl.h>
#include <unistd.h>

START_TEST(the_file_is_closed_on_exec_and_by_the_last_finalize)
{
	library_start(&sock_device, NULL);
	library_init();
	EXPECT_OK(cci_finalize());

	struct id_list open = usage_new_descriptors();

	ck_assert_uint_eq(open.count, 1);
	ck_assert_int_eq(fcntl(open.ids[0], F_GETFD), FD_CLOEXEC);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(a_failed_init_logs_its_cause_and_closes_the_file)
{
	uint32_t caps = 0;

	config_add("test", &sock_device, "port = 77100");
	EXPECT_STATUS(cci_init(CCI_ABI_VERSION, 0, &caps), CCI_EINVAL);
	EXPECT_TEXT(log_of(getpid()), "port = 77100 is out of range");
}
END_TEST

static void become_daemon(int channel, const void *unused)
{
	(void)channel;
	(void)unused;
	EXPECT_SYSCALL(chdir("/"));
	EXPECT_STATUS(cci_disconnect(NULL), CCI_EINVAL);
	EXPECT_OK(cci_finalize());
}

START_TEST(a_forked_child_has_a_file_of_its_own)
{
	setenv("CCI_DEBUG", "func", 1);
	library_start(&sock_device, NULL);

	struct child child = child_start(become_daemon, NULL);

	child_join(&child);
	EXPECT_STATUS(cci_reject(NULL), CCI_EINVAL);
	EXPECT_OK(cci_finalize());
	EXPECT_TEXT(log_of(child.pid), "func: status 22: the connection is NULL\n");
	EXPECT_NO_TEXT(log_of(child.pid), "the event is NULL");
	EXPECT_TEXT(log_of(getpid()), "the event is NULL");
	EXPECT_NO_TEXT(log_of(getpid()), "the connection is NULL");
}
END_TEST

static void warn_often_and_exit(int channel, const void *unused)
{
	(void)channel;
	(void)unused;
	library_start(&sock_device, "bufsize = 1 GiB");
	for (int i = 0; i < 8; i++) {
		struct node node = node_open();

		node_close(&node);
	}
	exit(EXIT_SUCCESS);
}

START_TEST(a_program_that_never_finalizes_still_gets_its_counts)
{
	struct child child = child_start(warn_often_and_exit, NULL);

	child_join(&child);
	EXPECT_TEXT(log_of(child.pid), "warning: suppressed 3 more of: device test: bufsize");
}
END_TEST

static const struct {
	const char *class;
	const char *parts[3];
} traces[] = {
	{"msg", {" queues 81 bytes, context 0x2a", " receives 77 bytes", "0x2a with status 0"}},
	{"mem", {" registered 4096 bytes at ", " more events", " frees its buffers: "}},
	{"func", {"cci_connect: endpoint ", "cci_accept: ", "context 0x2a, flags 0"}},
};

START_TEST(each_class_traces_its_own_subject)
{
	setenv("CCI_DEBUG", traces[_i].class, 1);
	library_start(&sock_device, NULL);

	struct node client = node_open();
	struct node server = node_open();
	struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	region_open(&server, 4096, 1, READ_AND_WRITE);
	EXPECT_OK(send_numbered(pair.client, 42, 77, 0));
	expect_message(&server, 42, 77);
	expect_completion(&client, 42, CCI_SUCCESS);
	EXPECT_OK(cci_finalize());

	const char *log = log_of(getpid());

	for (size_t i = 0; i < COUNT_OF(traces); i++)
		for (size_t j = 0; j < COUNT_OF(traces[i].parts); j++)
			REQUIRE(!strstr(log, traces[i].parts[j]) == (i != (size_t)_i),
				"\"%s\" is wrong about \"%s\"", log, traces[i].parts[j]);
}
END_TEST

void add_logging_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "logging");

	tcase_add_test(topic, the_file_is_closed_on_exec_and_by_the_last_finalize);
	tcase_add_test(topic, a_failed_init_logs_its_cause_and_closes_the_file);
	tcase_add_test(topic, a_forked_child_has_a_file_of_its_own);
	tcase_add_test(topic, a_program_that_never_finalizes_still_gets_its_counts);
	tcase_add_loop_test(topic, each_class_traces_its_own_subject, 0, COUNT_OF(traces));
}
