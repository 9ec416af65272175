/* Which limit a failure is blamed on, on a host whose settings the test makes up. */
#include "namespace.h"
#include "sys/limit.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
	NOBODY = 65534
};

static void make_up_host(void)
{
	static const char *const directories[] = {"s/fs",  "s/fs/epoll", "s/vm",      "s/kernel",
						  "s/net", "s/net/core", "s/net/ipv4"};

	umask(022);
	cover_directory("/proc/sys", "s");
	cover_directory("/sys/fs/cgroup", "groups");
	for (int i = 0; i < COUNT(directories); i++)
		ck_assert_int_eq(mkdir(directories[i], 0755), 0);
}

static void set_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	ck_assert_int_eq(getrlimit(resource, &limit), 0);
	limit.rlim_cur = value;
	ck_assert_int_eq(setrlimit(resource, &limit), 0);
}

static void expect_blame(int error, enum cci_ctp_resource resource, const char *sentence)
{
	ck_assert_int_eq(error_set_resource(error, resource, "cannot"), CCI_ENOMEM);
	assert_contains(error_last(), strerror(error));
	assert_contains(error_last(), sentence);
}

static void expect_no_blame(int error, enum cci_ctp_resource resource, cci_status_t status)
{
	ck_assert_int_eq(error_set_resource(error, resource, "cannot"), status);
	ck_assert_msg(!strstr(error_last(), "limit"), "%s", error_last());
}

START_TEST(the_hosts_descriptor_limit_is_named_even_if_no_file_can_be_read)
{
	make_up_host();
	expect_blame(ENFILE, CCI_CTP_ANY_RESOURCE, "is reached; raise it with sysctl fs.file-max");
	write_text("s/fs/file-max", "123456\n");
	limits_remember();
	ck_assert_int_eq(unlink("s/fs/file-max"), 0);
	expect_blame(ENFILE, CCI_CTP_ANY_RESOURCE, "is 123456; raise it with sysctl fs.file-max");
}
END_TEST

START_TEST(an_errno_of_many_meanings_is_blamed_only_for_its_resource)
{
	make_up_host();
	write_text("s/fs/epoll/max_user_watches", "77\n");
	write_text("s/net/core/optmem_max", "20480\n");
	expect_blame(ENOSPC, CCI_CTP_WATCHES, "77; raise it with sysctl fs.epoll.max_user_watches");
	expect_blame(ENOBUFS, CCI_CTP_MEMBERSHIPS, "20480; raise it with sysctl net.core.optmem");
	write_text("s/net/ipv4/igmp_max_memberships", "0\n");
	expect_blame(ENOBUFS, CCI_CTP_MEMBERSHIPS, "0; raise it with sysctl net.ipv4.igmp_max");
	expect_no_blame(ENOSPC, CCI_CTP_ANY_RESOURCE, CCI_ERROR);
	expect_no_blame(ENOBUFS, CCI_CTP_ANY_RESOURCE, CCI_ENOMEM);
	expect_no_blame(EPERM, CCI_CTP_MEMBERSHIPS, CCI_ERROR);
}
END_TEST

START_TEST(locked_memory_is_blamed_only_if_it_can_be_the_cause)
{
	ck_assert_int_eq(seteuid(NOBODY), 0);
	set_limit(RLIMIT_MEMLOCK, 64 << 10);
	expect_blame(ENOMEM, CCI_CTP_LOCKED_MEMORY,
		     "the locked-memory limit is 64 KiB; raise it with ulimit -l");
	expect_no_blame(EPERM, CCI_CTP_LOCKED_MEMORY, CCI_ERROR);
	set_limit(RLIMIT_MEMLOCK, 0);
	expect_blame(EPERM, CCI_CTP_LOCKED_MEMORY, "the locked-memory limit is 0 bytes");
	expect_no_blame(EPERM, CCI_CTP_ANY_RESOURCE, CCI_ERROR);
	ck_assert_int_eq(seteuid(0), 0);
}
END_TEST

START_TEST(memory_is_blamed_on_the_limit_that_is_set_or_near)
{
	make_up_host();
	write_text("s/vm/max_map_count", "65530\n");
	expect_no_blame(ENOMEM, CCI_CTP_ANY_RESOURCE, CCI_ENOMEM);
	write_text("s/vm/overcommit_memory", "2\n");
	expect_blame(ENOMEM, CCI_CTP_ANY_RESOURCE, "iB; raise it with sysctl vm.overcommit_ratio");
	set_limit(RLIMIT_AS, (rlim_t)1 << 50);
	expect_blame(ENOMEM, CCI_CTP_ANY_RESOURCE, "is 1048576 GiB; raise it with ulimit -v");
	write_text("s/vm/max_map_count", "20\n");
	expect_blame(ENOMEM, CCI_CTP_ANY_RESOURCE, "is 20; raise it with sysctl vm.max_map_count");
	set_limit(RLIMIT_FSIZE, 3 << 20);
	expect_blame(EFBIG, CCI_CTP_ANY_RESOURCE, "shared-memory) limit is 3 MiB; raise it with");
}
END_TEST

START_TEST(threads_are_blamed_on_a_control_group_only_if_it_is_full)
{
	make_up_host();
	write_text("s/kernel/threads-max", "4242\n");
	ck_assert_int_eq(mkdir("groups/pids", 0755), 0);
	write_text("groups/pids.max", "100\n");
	write_text("groups/pids/pids.max", "100\n");
	write_text("groups/pids.current", "50\n");
	error_set_resource(EAGAIN, CCI_CTP_THREADS, "cannot");
	assert_contains(error_last(), "thread limit is ");
	write_text("groups/pids.current", "100\n");
	write_text("groups/pids/pids.current", "100\n");
	expect_blame(EAGAIN, CCI_CTP_THREADS, "task limit is 100; raise it in /sys/fs/cgroup/pids");
}
END_TEST

int main(void)
{
	const TTest *const tests[] = {
		the_hosts_descriptor_limit_is_named_even_if_no_file_can_be_read,
		an_errno_of_many_meanings_is_blamed_only_for_its_resource,
		locked_memory_is_blamed_only_if_it_can_be_the_cause,
		memory_is_blamed_on_the_limit_that_is_set_or_near,
		threads_are_blamed_on_a_control_group_only_if_it_is_full,
	};

	return namespace_run("limit", tests, COUNT(tests));
}
