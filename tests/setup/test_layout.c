/* The library finds its plugins wherever it lies. */
#include "fixture.h"

#include <cci/ext.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CALL(library, function) ((__typeof__(function) *)dlsym(library, #function))

static void install_plugins(const char *directory)
{
	install_stub("sock", directory, "cci_ctp_sock.so");
	install_stub("progress", directory, "cci_progress.so");
}

static void copy_library(void)
{
	ck_assert_int_eq(mkdir("lib", 0700), 0);
	ck_assert_int_eq(run_program((const char *[]){"cp", LIBCCI, "lib/libcci.so.2", NULL}), 0);
}

/* Opens the library by a relative name, and leaves the directory before cci_init. */
static void assert_sock_is_at(const char *library_path, const char *plugin_path)
{
	void *library = dlopen(library_path, RTLD_NOW);
	cci_transport_t *const *transports;
	uint32_t capabilities;

	ck_assert_msg(library, "%s", dlerror());
	ck_assert_int_eq(mkdir("elsewhere", 0700) || chdir("elsewhere"), 0);
	setenv("CCI_CONFIG", SOURCE_ROOT "/config.ini.sample", 1);
	ck_assert_int_eq(CALL(library, cci_init)(CCI_ABI_VERSION, 0, &capabilities), CCI_SUCCESS);
	ck_assert_int_eq(CALL(library, cci_get_transports)(&transports), CCI_SUCCESS);
	assert_contains(transports[1]->path, plugin_path);
	ck_assert_ptr_null(transports[2]);
	ck_assert_int_eq(CALL(library, cci_finalize)(), CCI_SUCCESS);
}

START_TEST(a_build_tree_has_its_plugins_in_a_sibling_directory)
{
	copy_library();
	install_plugins("plugins");
	assert_sock_is_at("./lib/libcci.so.2", "/plugins/cci_ctp_sock.so");
}
END_TEST

START_TEST(an_installed_library_looks_only_in_its_own_directory)
{
	copy_library();
	install_plugins("lib/cci");
	install_stub("other", "plugins", "cci_ctp_other.so");
	assert_sock_is_at("./lib/libcci.so.2", "/lib/cci/cci_ctp_sock.so");
}
END_TEST

START_TEST(a_link_to_the_library_leads_to_its_plugins)
{
	copy_library();
	install_plugins("lib/cci");
	ck_assert_int_eq(symlink("lib/libcci.so.2", "libcci.so"), 0);
	assert_sock_is_at("./libcci.so", "/lib/cci/cci_ctp_sock.so");
}
END_TEST

START_TEST(cci_plugin_path_comes_first)
{
	copy_library();
	install_plugins("lib/cci");
	install_stub("sock", "mine", "cci_ctp_sock.so");
	setenv("CCI_PLUGIN_PATH", "../mine", 1);
	assert_sock_is_at("./lib/libcci.so.2", "/mine/cci_ctp_sock.so");
}
END_TEST

int main(void)
{
	TCase *tests = fixture_case("layout");

	tcase_add_test(tests, a_build_tree_has_its_plugins_in_a_sibling_directory);
	tcase_add_test(tests, an_installed_library_looks_only_in_its_own_directory);
	tcase_add_test(tests, a_link_to_the_library_leads_to_its_plugins);
	tcase_add_test(tests, cci_plugin_path_comes_first);
	return fixture_run("layout", tests);
}
