#include "namespace.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	EXIT_SKIPPED = 77
};

static bool unshare_host(void)
{
	return unshare(CLONE_NEWNET | CLONE_NEWNS) == 0 &&
	       mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0;
}

static bool can_unshare(void)
{
	int status = 1;
	pid_t child = fork();

	if (child == 0)
		_exit(unshare_host() ? 0 : 1);
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void replace_file(const char *path, const char *copy, const char *text)
{
	write_text(copy, text);
	if (access(path, F_OK) == 0)
		ck_assert_int_eq(mount(copy, path, "none", MS_BIND, NULL), 0);
}

static void enter_namespaces(void)
{
	ck_assert(unshare_host());
	replace_file("/etc/nsswitch.conf", "nsswitch.conf", "hosts: files\n");
	replace_file("/etc/host.conf", "host.conf", "multi on\n");
	replace_file("/etc/hosts", "hosts",
		     "127.0.0.1 localhost\n2001:db8::10 dual\n192.0.2.10 dual\n"
		     "198.51.100.1 elsewhere\n");
}

int namespace_run(const char *name, const TTest *const *tests, int count)
{
	TCase *test_case;

	if (!can_unshare()) {
		printf("Skipped %d tests: only root can make network namespaces\n", count);
		return EXIT_SKIPPED;
	}
	test_case = load_case(name);
	tcase_add_checked_fixture(test_case, enter_namespaces, NULL);
	for (int i = 0; i < count; i++)
		tcase_add_test(test_case, tests[i]);
	return fixture_run(name, test_case);
}

void cover_directory(const char *path, const char *name)
{
	ck_assert_int_eq(mkdir(name, 0755), 0);
	ck_assert_int_eq(mount(name, path, "none", MS_BIND, NULL), 0);
}

void ip(const char *commands)
{
	write_text("commands", commands);
	if (run_program((const char *[]){"ip", "-batch", "commands", NULL}) != 0)
		ck_abort_msg("ip failed: %s", read_text("stderr"));
}

void make_typical_host(void)
{
	ip("link set lo up\n"
	   "link add bridge0 type veth peer name port0\n"
	   "link add eth0 mtu 9000 type veth peer name port1\n"
	   "link set eth0 addrgenmode none\n"
	   "address add 172.17.0.1/16 dev bridge0\n"
	   "address add 192.0.2.10/24 dev eth0\n"
	   "address add 192.0.2.11/24 dev eth0\n"
	   "address add fe80::10/64 dev eth0 nodad\n"
	   "address add 2001:db8::10/64 dev eth0 nodad\n"
	   "address add fe80::20/64 dev port0 nodad\n"
	   "address add fe80::20/64 dev port1 nodad\n"
	   "link set bridge0 up\n"
	   "link set port0 up\n"
	   "link set eth0 up\n"
	   "link set port1 up\n"
	   "route add default via 192.0.2.1 metric 100\n");
}
