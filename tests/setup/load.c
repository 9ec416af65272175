#include "load.h"

#include "core/uri.h"
#include "sys/address.h"
#include "sys/log.h"

#include <stdlib.h>

static const struct cci_ctp_core core = {.log = log_write, .fail = error_set};

struct catalog *catalog;
const char *logged;

static void install_plugins(void)
{
	install_stub("sock", "plugins", "cci_ctp_sock.so");
	install_stub("progress", "plugins", "cci_progress.so");
	setenv("CCI_PLUGIN_PATH", "plugins", 1);
}

static void unload(void)
{
	catalog_free(catalog);
	catalog = NULL;
}

TCase *load_case(const char *name)
{
	TCase *tests = fixture_case(name);

	tcase_add_checked_fixture(tests, install_plugins, unload);
	return tests;
}

cci_status_t load(void)
{
	cci_status_t status;

	unload();
	capture_start();
	status = catalog_load(&core, &catalog);
	logged = capture_stop();
	if (status != CCI_SUCCESS)
		ck_assert_ptr_null(catalog);
	return status;
}

cci_status_t load_text(const char *text)
{
	write_text("test.ini", text);
	setenv("CCI_CONFIG", "test.ini", 1);
	return load();
}

const struct device *load_quietly(const char *text)
{
	cci_status_t status = load_text(text);

	ck_assert_msg(status == CCI_SUCCESS && !*logged, "%.1000s gave %.1000s", text, logged);
	return device_at(0);
}

const struct device *device_at(int index)
{
	for (int i = 0; i <= index; i++)
		ck_assert_ptr_nonnull(catalog_devices(catalog)[i]);
	return (const struct device *)catalog_devices(catalog)[index];
}

static void append(char *text, size_t size, const char *separator, const char *part)
{
	size_t length = strlen(text);

	snprintf(text + length, size - length, "%s%s", length > 0 ? separator : "", part);
}

const char *device_names(void)
{
	static char names[1024];

	names[0] = '\0';
	for (cci_device_t *const *device = catalog_devices(catalog); *device; device++)
		append(names, sizeof(names), " ", (*device)->name);
	return names;
}

const char *joined_arguments(const struct device *device)
{
	static char joined[1024];

	joined[0] = '\0';
	for (const char *const *argument = device->public.conf_argv; *argument; argument++)
		append(joined, sizeof(joined), "|", *argument);
	return joined;
}

cci_setting_t *find_setting(cci_setting_t *const *settings, const char *key)
{
	while (*settings && strcmp((*settings)->key, key) != 0)
		settings++;
	ck_assert_msg(*settings, "there is no setting %s", key);
	return *settings;
}

const char *uri_of(const union cci_ctp_address *address)
{
	static char uri[URI_BYTES];

	uri_format(uri, "sock", address, address_port(address));
	return uri;
}
