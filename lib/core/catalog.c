#include "core/catalog.h"

#include "core/discovery.h"
#include "core/privacy.h"
#include "sys/error.h"
#include "sys/log.h"

#include <stdlib.h>
#include <string.h>

struct catalog {
	struct arena arena;
	struct loader loader;
	struct device_list list;
	cci_transport_t **transports;
};

static void warn_if_name_is_taken(const struct ini *ini, const struct ini_section *section)
{
	const struct ini_section *first = ini->sections;

	while (strcmp(first->name, section->name) != 0)
		first = first->next;
	if (first != section)
		log_write(CCI_CTP_LOG_WARN,
			  "%s:%u: line %u also has a device %.80s; they stay two, so rename one",
			  section->path, section->line, first->line, section->name);
}

/* Such a device is never skipped, or one with no key might take its place. */
static bool has_key(const struct ini_section *section)
{
	for (const struct ini_entry *entry = section->entries; entry; entry = entry->next)
		if (keys_find(NULL, entry->key) == KEY_KEY_FILE)
			return true;
	return false;
}

static cci_status_t add_section(struct catalog *catalog, const struct ini_section *section,
				const struct interfaces *interfaces)
{
	const struct plugin *plugin;
	struct config config;
	const char *name;
	cci_status_t status = config_section_transport(&catalog->arena, section, &name);

	if (status != CCI_SUCCESS)
		return status;
	plugin = loader_require(&catalog->loader, name);
	if (!plugin || catalog->arena.exhausted)
		return CCI_ENOMEM;
	if (!plugin->transport && has_key(section))
		return error_set(CCI_EINVAL,
				 "%s:%u: device %.80s has a key_file, and transport %.80s is "
				 "unavailable: %s",
				 section->path, section->line, section->name, name,
				 plugin->public.unavailable_reason);
	if (!plugin->transport && config_section_is_default(&catalog->arena, section, name))
		return device_list_add_missing_default(
			&catalog->list, section->name, &plugin->public,
			arena_printf(&catalog->arena, "%s:%u", section->path, section->line));
	if (!plugin->transport) {
		log_write(CCI_CTP_LOG_WARN,
			  "%s:%u: skipping device %.80s, as transport %.80s is unavailable: %s",
			  section->path, section->line, section->name, name,
			  plugin->public.unavailable_reason);
		return CCI_SUCCESS;
	}
	status = config_start(&catalog->arena, plugin->transport, &config);
	if (status == CCI_SUCCESS)
		status = config_apply_section(&config, section);
	if (status == CCI_SUCCESS)
		status = config_apply_environment(&config);
	if (status == CCI_SUCCESS)
		status = device_list_add(&catalog->list, &config, interfaces);
	return status;
}

static cci_status_t read_devices(struct catalog *catalog, const char *path,
				 const struct interfaces *interfaces)
{
	struct ini ini;
	cci_status_t status = ini_read(&catalog->arena, path, &ini);

	if (status != CCI_SUCCESS)
		return status;
	if (ini.section_count == 0)
		return error_set(CCI_EINVAL,
				 "%s: has no device; add a [name] line and transport = sock, or "
				 "unset CCI_CONFIG to discover the devices",
				 path);
	status = device_list_start(&catalog->loader, ini.section_count, &catalog->list);
	for (const struct ini_section *section = ini.sections; section && status == CCI_SUCCESS;
	     section = section->next) {
		warn_if_name_is_taken(&ini, section);
		status = add_section(catalog, section, interfaces);
	}
	return status;
}

static bool has_device_of(const struct device_list *list, const char *transport)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->devices[i]->transport, transport) == 0)
			return true;
	return false;
}

/* A variable that asks for a transport with no device must not leave the traffic to any network. */
static cci_status_t discover_devices(struct catalog *catalog, const struct interfaces *interfaces)
{
	struct device_list *list = &catalog->list;
	cci_status_t status = discovery_list_devices(&catalog->loader, interfaces, list);

	if (status != CCI_SUCCESS || !list->count || device_list_has_asked_default(list) ||
	    device_stays_on_host((const struct device *)list->devices[0]))
		return status;
	for (const struct plugin *plugin = catalog->loader.plugins; plugin; plugin = plugin->next) {
		const char *name = plugin->public.name;
		const char *variable = config_variable_asking_for(&catalog->arena, name);

		if (variable && !has_device_of(list, name))
			return device_list_add_missing_default(list, name, &plugin->public,
							       variable);
	}
	return CCI_SUCCESS;
}

/* It follows the choice of the default, which therefore does not move to another network. */
static cci_status_t take_down_clear_devices(struct catalog *catalog, bool are_discovered)
{
	const char *variable = NULL;
	cci_status_t status = config_find_key_variable(&catalog->arena, &variable);

	for (size_t i = 0; status == CCI_SUCCESS && variable && i < catalog->list.count; i++) {
		struct device *device = (struct device *)catalog->list.devices[i];

		if (privacy_take_down_if_clear(device, variable, &catalog->arena) &&
		    are_discovered && i == 0)
			status = error_set(
				CCI_EINVAL, "the default device, %s (%s), would be in clear: %s",
				device->public.name, device->public.transport, device->public.info);
	}
	return status;
}

static cci_status_t find_devices(struct catalog *catalog)
{
	const char *path = secure_getenv("CCI_CONFIG");
	struct interfaces interfaces;
	cci_status_t status = interfaces_read(&interfaces);

	if (status != CCI_SUCCESS)
		return status;
	if (path && *path)
		status = read_devices(catalog, path, &interfaces);
	else
		status = discover_devices(catalog, &interfaces);
	interfaces_free(&interfaces);
	if (status != CCI_SUCCESS)
		return status;
	device_list_finish(&catalog->list);
	return take_down_clear_devices(catalog, !path || !*path);
}

static cci_status_t list_transports(struct catalog *catalog)
{
	size_t count = 0;

	for (const struct plugin *plugin = catalog->loader.plugins; plugin; plugin = plugin->next)
		count++;
	catalog->transports = arena_alloc(&catalog->arena, count + 1, sizeof(cci_transport_t *));
	if (!catalog->transports)
		return CCI_ENOMEM;
	count = 0;
	for (const struct plugin *plugin = catalog->loader.plugins; plugin; plugin = plugin->next) {
		catalog->transports[count++] = &plugin->public;
		if (plugin->transport && config_check_environment(plugin->transport) != CCI_SUCCESS)
			return CCI_EINVAL;
	}
	return CCI_SUCCESS;
}

/* Having no device is not a failure, so that a program can still ask why. */
static void report_default(const struct catalog *catalog)
{
	cci_device_t *device = catalog->list.devices[0];

	if (device && !device->up)
		log_write(CCI_CTP_LOG_WARN, "the default device, %.80s, is down: %s", device->name,
			  device->info);
	else if (device)
		log_write(CCI_CTP_LOG_INFO, "the default device is %s (%s): %s", device->name,
			  device->transport, device->info);
	else
		log_write(CCI_CTP_LOG_WARN,
			  "there is no device, which takes an available transport "
			  "and an interface that is up; see cci-info");
}

static cci_status_t fill(struct catalog *catalog, const struct cci_ctp_core *core)
{
	cci_status_t status = loader_load(&catalog->loader, &catalog->arena, core);

	if (status == CCI_SUCCESS)
		status = find_devices(catalog);
	if (status == CCI_SUCCESS)
		status = list_transports(catalog);
	return catalog->arena.exhausted ? CCI_ENOMEM : status;
}

cci_status_t catalog_load(const struct cci_ctp_core *core, struct catalog **catalog)
{
	struct catalog *loaded = calloc(1, sizeof(*loaded));
	/* A skipped plugin or a device that is down sets a sentence, but is no failed call. */
	struct error_memo earlier = error_save();
	cci_status_t status;

	*catalog = NULL;
	status = loaded ? fill(loaded, core) : CCI_ENOMEM;
	if (status != CCI_SUCCESS) {
		if (status == CCI_ENOMEM)
			error_set(status, "out of memory while loading the plugins and devices");
		log_write(CCI_CTP_LOG_ERR, "%s", error_last());
		catalog_free(loaded);
		return status;
	}
	report_default(loaded);
	*catalog = loaded;
	error_restore(&earlier);
	return CCI_SUCCESS;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	loader_unload(&catalog->loader);
	arena_free(&catalog->arena);
	free(catalog);
}

cci_device_t *const *catalog_devices(const struct catalog *catalog)
{
	return catalog->list.devices;
}

cci_transport_t *const *catalog_transports(const struct catalog *catalog)
{
	return catalog->transports;
}

const struct progress_plugin *catalog_progress(const struct catalog *catalog)
{
	return catalog->loader.progress;
}
