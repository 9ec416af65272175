#include "support/usage.h"
#include "system.h"

#include <sched.h>
#include <unistd.h>

static int first_cpu, last_cpu;

/* As a job's launcher does. The other CPUs stay in the process's cpuset. */
static void pin_to_first_cpu(void)
{
	cpu_set_t cpus;

	EXPECT_SYSCALL(sched_getaffinity(0, sizeof(cpus), &cpus));
	for (int cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
		if (CPU_ISSET(cpu, &cpus))
			first_cpu = cpu;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			last_cpu = cpu;
	CPU_ZERO(&cpus);
	CPU_SET(first_cpu, &cpus);
	EXPECT_SYSCALL(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static bool is_only_on(int thread, int cpu)
{
	cpu_set_t cpus;

	EXPECT_SYSCALL(sched_getaffinity(thread, sizeof(cpus), &cpus));
	return CPU_COUNT(&cpus) == 1 && CPU_ISSET(cpu, &cpus);
}

static void expect_threads_on(int cpu)
{
	node_open();

	struct id_list threads = usage_new_threads();

	ck_assert_uint_eq(threads.count, 2);
	ck_assert(is_only_on(threads.ids[0], cpu) && is_only_on(threads.ids[1], cpu));
	ck_assert(is_only_on(0, first_cpu));
	EXPECT_OK(cci_finalize());
}

START_TEST(threads_run_where_their_creator_does_unless_told_otherwise)
{
	char text[16];

	pin_to_first_cpu();
	library_start(&(struct device_spec){"auto", "127.0.0.1", NULL}, NULL);
	expect_threads_on(first_cpu);
	snprintf(text, sizeof(text), "%d", last_cpu);
	setenv("CCI_AUTO_PROGRESS_CPUS", text, 1);
	library_init();
	expect_threads_on(last_cpu);
	EXPECT_NO_TEXT(log_of(getpid()), "progress_cpus");
}
END_TEST

START_TEST(cpus_that_cannot_be_used_are_left_out_with_a_warning)
{
	char text[64];

	pin_to_first_cpu();
	snprintf(text, sizeof(text), "progress_cpus = %d,8190-8191", last_cpu);
	library_start(&sock_device, text);
	expect_threads_on(last_cpu);
	EXPECT_TEXT(log_of(getpid()), text);
	snprintf(text, sizeof(text), "cpuset; using %d\n", last_cpu);
	EXPECT_TEXT(log_of(getpid()), text);
}
END_TEST

START_TEST(a_list_with_no_usable_cpu_gives_no_endpoint)
{
	cci_endpoint_t *endpoint = NULL;

	library_start(&sock_device, "progress_cpus = 8191");
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_EINVAL);
	EXPECT_TEXT(cci_last_error(), ":4: progress_cpus = 8191 has no CPU that is online");
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_affinity_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "affinity");

	tcase_add_test(topic, threads_run_where_their_creator_does_unless_told_otherwise);
	tcase_add_test(topic, cpus_that_cannot_be_used_are_left_out_with_a_warning);
	tcase_add_test(topic, a_list_with_no_usable_cpu_gives_no_endpoint);
}
