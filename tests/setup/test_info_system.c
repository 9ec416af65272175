/* cci-info --system, on a host whose settings the test makes up in namespaces of its own. */
#include "namespace.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define BOOT_ID "01234567-89ab-cdef-0123-456789abcdef"

static void set_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	ck_assert_int_eq(getrlimit(resource, &limit), 0);
	limit.rlim_cur = value;
	ck_assert_int_eq(setrlimit(resource, &limit), 0);
}

static void make_tuned_host(void)
{
	static const char *const directories[] = {"s/net",
						  "s/net/core",
						  "s/kernel",
						  "s/kernel/yama",
						  "s/kernel/random",
						  "k/mm",
						  "k/mm/transparent_hugepage",
						  "c/infiniband"};

	make_typical_host();
	cover_directory("/proc/sys", "s");
	cover_directory("/sys/kernel", "k");
	cover_directory("/sys/class", "c");
	for (int i = 0; i < COUNT(directories); i++)
		ck_assert_int_eq(mkdir(directories[i], 0755), 0);
	write_text("s/net/core/rmem_max", "4194304\n");
	write_text("s/net/core/wmem_max", "8388608\n");
	write_text("s/kernel/yama/ptrace_scope", "0\n");
	write_text("s/kernel/random/boot_id", BOOT_ID "\n");
	write_text("k/mm/transparent_hugepage/enabled", "always [madvise] never\n");
	set_limit(RLIMIT_NOFILE, 4096);
	set_limit(RLIMIT_MEMLOCK, 64 << 10);
	ck_assert_int_eq(prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK), 0);
}

static const char *text_report(void)
{
	ck_assert_int_eq(run_program((const char *[]){CCI_INFO, "--system", NULL}), 0);
	return read_text("stdout");
}

/* Python parses the JSON strictly, and runs the statements with it as "host". */
static void check_json(const char *statements)
{
	char script[2048];

	ck_assert_int_eq(run_program((const char *[]){CCI_INFO, "--json", "--system", NULL}), 0);
	ck_assert_int_eq(rename("stdout", "host.json"), 0);
	snprintf(script, sizeof(script), "import json, os\nhost = json.load(open('host.json'))\n%s",
		 statements);
	write_text("check.py", script);
	if (run_program((const char *[]){PYTHON, "check.py", NULL}) != 0)
		ck_abort_msg("%.1500s", read_text("stderr"));
}

static void expect_no_warning(void)
{
	assert_contains(text_report(), "\nWarnings\n  none\n");
}

static void expect_only_warning(const char *problem, const char *remedy)
{
	const char *warnings = strstr(text_report(), "\nWarnings\n");

	assert_contains(warnings, problem);
	assert_contains(warnings, remedy);
	ck_assert_ptr_null(strstr(strstr(warnings, "Remedy: ") + 1, "Remedy: "));
}

START_TEST(the_text_has_the_facts_and_needs_no_valid_config)
{
	make_tuned_host();
	setenv("CCI_CONFIG", "absent.ini", 1);

	const char *text = text_report();

	assert_contains(text, "  boot id             " BOOT_ID "\n");
	assert_contains(text, "  huge pages          madvise\n");
	assert_contains(text, "  locked memory       64 KiB\n");
	assert_contains(text, "  wmem_max            8 MiB\n");
	assert_contains(text, "Interface eth0 (up, default route)\n");
	assert_contains(text, "  link speed          10000 Mbit/s\n  MTU                 9000\n");
	assert_contains(text, "Interface bridge0 (up)\n");
}
END_TEST

START_TEST(the_json_has_the_same_facts_and_warnings)
{
	make_tuned_host();
	set_limit(RLIMIT_NOFILE, 1024);
	check_json("assert host['boot_id'] == '" BOOT_ID "' and len(host['host_id']) == 16\n"
		   "for kind in 'net', 'pid', 'mnt', 'user':\n"
		   "  assert host['namespaces'][kind] == os.stat('/proc/self/ns/' + kind).st_ino\n"
		   "assert host['process_cpus'].startswith(str(min(os.sched_getaffinity(0))))\n"
		   "assert host['ptrace_scope'] == 0 and host['huge_page_bytes'] is None\n"
		   "assert host['limits']['descriptors'] == 1024\n"
		   "assert host['limits']['rmem_max'] == 4194304\n"
		   "eth0, = [i for i in host['interfaces'] if i['default_route']]\n"
		   "assert (eth0['name'], eth0['mtu'], eth0['rate']) == ('eth0', 9000, 10**10)\n"
		   "assert (eth0['ipv4'], eth0['ipv6']) == ('192.0.2.10', '2001:db8::10')\n"
		   "assert eth0['offloads']['tx-tcp-segmentation'] == 'on'\n"
		   "warning, = host['warnings']\n"
		   "assert warning['topic'] == 'descriptors' and '1024' in warning['problem']\n"
		   "assert 'ulimit -n' in warning['remedy']\n");
}
END_TEST

START_TEST(a_devices_facts_follow_the_host)
{
	make_tuned_host();
	write_text("test.ini", "[a]\ntransport = tcp\ninterface = eth0\n[b]\ntransport = sm\n");
	setenv("CCI_CONFIG", "test.ini", 1);
	setenv("CCI_SM_PATH", "sm", 1);
	unsetenv("CCI_PLUGIN_PATH");
	ck_assert_int_eq(run_program((const char *[]){CCI_INFO, NULL}), 0);
	assert_contains(read_text("stdout"), "  capabilities        messages and RMA only\n");
	/* What its link of 10 Gbit/s can carry. */
	assert_contains(read_text("stdout"), "  bandwidth           about 1250 MB/s");
	assert_contains(read_text("stdout"), "  capabilities        RMA with one copy, this host");
	write_text("s/kernel/yama/ptrace_scope", "1\n");
	ck_assert_int_eq(run_program((const char *[]){CCI_INFO, NULL}), 0);
	assert_contains(read_text("stdout"), "  capabilities        this host only\n");
}
END_TEST

START_TEST(a_host_that_hides_its_settings_is_still_described)
{
	cover_directory("/proc/sys", "s");
	cover_directory("/sys/kernel", "k");
	check_json(
		"assert host['boot_id'] is None and host['host_id'] is None\n"
		"assert host['huge_pages'] == 'unsupported' and host['ptrace_scope'] is None\n"
		"assert host['limits']['rmem_max'] > 0 and host['limits']['mappings'] is None\n");
}
END_TEST

START_TEST(each_slow_setting_has_a_warning_until_it_is_mended)
{
	static const struct {
		const char *file, *slow, *problem, *remedy;
	} settings[] = {
		{"s/net/core/rmem_max", "212992\n", "capped at 208 KiB", "core.rmem_max=4194304"},
		{"s/net/core/wmem_max", "4194303\n", "at 4194303 bytes", "core.wmem_max=4194304"},
		{"s/kernel/yama/ptrace_scope", "1\n", "scope of 1", "sysctl -w kernel.yama"},
		{"s/kernel/yama/ptrace_scope", "3\n", "scope of 3", "boot with kernel.yama"},
		{"k/mm/transparent_hugepage/enabled", "always madvise [never]\n",
		 "huge pages are off", "echo madvise"},
	};

	make_tuned_host();
	for (int i = 0; i < COUNT(settings); i++) {
		const char *fast = read_text(settings[i].file);

		write_text(settings[i].file, settings[i].slow);
		expect_only_warning(settings[i].problem, settings[i].remedy);
		write_text(settings[i].file, fast);
		expect_no_warning();
	}
}
END_TEST

START_TEST(locked_memory_matters_only_with_an_rdma_device)
{
	make_tuned_host();
	expect_no_warning();
	write_text("c/infiniband/mlx5_0", "");
	expect_only_warning("Only 64 KiB can be locked", "ulimit -l unlimited");
}
END_TEST

START_TEST(the_remedy_for_an_offload_works)
{
	const char *command[] = {"ethtool", "-K", "eth0", "tx-udp-segmentation", "off", NULL};

	make_tuned_host();
	ck_assert_int_eq(run_program(command), 0);
	expect_only_warning("eth0 has tx-udp-segmentation off",
			    "ethtool -K eth0 tx-udp-segmentation on");
	command[4] = "on";
	ck_assert_int_eq(run_program(command), 0);
	expect_no_warning();
}
END_TEST

int main(void)
{
	const TTest *const tests[] = {
		the_text_has_the_facts_and_needs_no_valid_config,
		the_json_has_the_same_facts_and_warnings,
		a_devices_facts_follow_the_host,
		a_host_that_hides_its_settings_is_still_described,
		each_slow_setting_has_a_warning_until_it_is_mended,
		locked_memory_matters_only_with_an_rdma_device,
		the_remedy_for_an_offload_works,
	};

	return namespace_run("info_system", tests, COUNT(tests));
}
