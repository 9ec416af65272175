/* Which plugins are loaded, and why the others are not. */
#include "load.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static cci_transport_t *find_transport(const char *name)
{
	cci_transport_t *const *transport = catalog_transports(catalog);

	while (*transport && strcmp((*transport)->name, name) != 0)
		transport++;
	ck_assert_msg(*transport, "%s is not listed", name);
	return *transport;
}

START_TEST(a_sound_plugin_is_listed_with_its_keys_and_stays_private)
{
	cci_transport_t *sock;

	write_text("plugins/cci_ctp_sock.so.bak", "");
	write_text("plugins/cci_ctp_.so", "");
	load_quietly(LOOPBACK_DEVICE);
	sock = find_transport("sock");
	ck_assert_ptr_null(catalog_transports(catalog)[2]);
	ck_assert_str_eq(catalog_transports(catalog)[0]->name, "auto");
	ck_assert_ptr_null(sock->unavailable_reason);
	ck_assert_int_eq(sock->path[0], '/');
	ck_assert_str_eq(find_setting(sock->settings, "priority")->value, "50");
	ck_assert_str_eq(find_setting(sock->settings, "pause")->help, "A time");
	ck_assert_uint_eq(catalog_progress(catalog)->abi_version, PROGRESS_ABI_VERSION);
	ck_assert_ptr_null(dlsym(RTLD_DEFAULT, "cci_progress_plugin"));
	ck_assert_ptr_null(dlsym(RTLD_DEFAULT, "cci_ctp_plugin"));
}
END_TEST

static const struct {
	const char *stub, *name, *reason;
	bool warns;
} faults[] = {
	{"old", "old", "plugin ABI version 0, not 1", true},
	{"progress", "bare", "no symbol cci_ctp_plugin", true},
	{"partial", "partial", "lacks the operation flush", true},
	{"other", "renamed", "calls itself \"other\"", true},
	{"clash", "clash", "its key port is already defined", true},
	{"sloppy", "sloppy", "the default of its key depth is out of range (1-9)", true},
	{"needy", "needy", "libcci_absent.so", false},
	{"picky", "picky", "this host has no flux capacitor", false},
	{"dangling", "dangling", "not a regular file", false},
};

START_TEST(a_faulty_plugin_is_skipped_with_the_reason)
{
	char text[128];

	snprintf(text, sizeof(text), "cci_ctp_%s.so", faults[_i].name);
	install_stub(faults[_i].stub, "plugins", text);
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_SUCCESS);
	assert_contains(find_transport(faults[_i].name)->unavailable_reason, faults[_i].reason);
	ck_assert_ptr_nonnull(find_transport(faults[_i].name)->settings[0]);
	ck_assert_int_eq(*logged != '\0', faults[_i].warns);

	snprintf(text, sizeof(text), "[a]\ntransport = %s\n" LOOPBACK_DEVICE, faults[_i].name);
	ck_assert_int_eq(load_text(text), CCI_SUCCESS);
	ck_assert_str_eq(device_names(), "local");
	assert_contains(logged, "test.ini:1: skipping device a");
	assert_contains(logged, faults[_i].reason);
}
END_TEST

START_TEST(a_file_that_is_no_library_is_skipped)
{
	write_text("plugins/cci_ctp_text.so", "not a library");
	ck_assert_int_eq(mkfifo("plugins/cci_ctp_fifo.so", 0600), 0);
	load_quietly(LOOPBACK_DEVICE);
	assert_contains(find_transport("text")->unavailable_reason, "cannot be loaded");
	assert_contains(find_transport("fifo")->unavailable_reason, "not a regular file");
}
END_TEST

START_TEST(the_first_directory_with_a_name_wins)
{
	install_stub("sock", "first", "cci_ctp_sock.so");
	install_stub("other", "plugins", "cci_ctp_other.so");
	install_stub("old", ".", "cci_ctp_old.so");
	setenv("CCI_PLUGIN_PATH", ":absent:first::plugins:", 1);
	load_quietly(LOOPBACK_DEVICE);
	assert_contains(find_transport("sock")->path, "/first/cci_ctp_sock.so");
	assert_contains(find_transport("other")->path, "/plugins/cci_ctp_other.so");
	ck_assert_ptr_null(catalog_transports(catalog)[3]);
}
END_TEST

static const char *const selections[][2] = {
	{"", "a local"}, {"sock", "local"},   {" UDP , other", "a local"},
	{"^sock", "a"},	 {"^other,sock", ""}, {"^absent", "a local"},
	{"absent", ""},
};

START_TEST(cci_ctp_selects_or_skips_transports)
{
	install_stub("other", "plugins", "cci_ctp_other.so");
	setenv("CCI_CTP", selections[_i][0], 1);
	ck_assert_int_eq(load_text("[a]\ntransport=other\ninterface=lo\n" LOOPBACK_DEVICE),
			 CCI_SUCCESS);
	ck_assert_str_eq(device_names(), selections[_i][1]);
	if (!strstr(selections[_i][1], "local"))
		assert_contains(find_transport("sock")->unavailable_reason, "leaves it out");
}
END_TEST

START_TEST(a_mistake_in_cci_ctp_is_named)
{
	setenv("CCI_CTP", "sock,sokc", 1);
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_SUCCESS);
	assert_contains(logged, "CCI_CTP: transport sokc is unavailable: there is no");
	ck_assert_ptr_null(find_transport("sokc")->path);
	setenv("CCI_CTP", "sock,^other", 1);
	ck_assert_int_eq(load(), CCI_EINVAL);
	assert_contains(logged, "^ must come first");
}
END_TEST

START_TEST(nothing_loads_without_the_progress_plugin)
{
	install_stub("sock", "plugins", "cci_progress.so");
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_ERROR);
	assert_contains(logged, "cci_progress.so: it has no symbol cci_progress_plugin");
	ck_assert_int_eq(unlink("plugins/cci_progress.so"), 0);
	ck_assert_int_eq(load(), CCI_ERR_NOT_FOUND);
	assert_contains(logged, "there is no cci_progress.so in plugins:");
}
END_TEST

int main(void)
{
	TCase *tests = load_case("loader");

	tcase_add_test(tests, a_sound_plugin_is_listed_with_its_keys_and_stays_private);
	tcase_add_loop_test(tests, a_faulty_plugin_is_skipped_with_the_reason, 0, COUNT(faults));
	tcase_add_test(tests, a_file_that_is_no_library_is_skipped);
	tcase_add_test(tests, the_first_directory_with_a_name_wins);
	tcase_add_loop_test(tests, cci_ctp_selects_or_skips_transports, 0, COUNT(selections));
	tcase_add_test(tests, a_mistake_in_cci_ctp_is_named);
	tcase_add_test(tests, nothing_loads_without_the_progress_plugin);
	return fixture_run("loader", tests);
}
