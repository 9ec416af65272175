/* Config text, as far as typed values. It stops before the network is looked at. */
#include "core/config.h"
#include "core/value.h"
#include "sys/error.h"
#include "sys/log.h"
#include "target.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct cci_ctp_key keys[] = {
	{"label", CCI_CTP_KEY_TEXT, 0, 0, NULL, "Free text"},
	{"huge", CCI_CTP_KEY_SIZE, 0, UINT64_MAX, "1K", "Any size"},
	{"delay", CCI_CTP_KEY_TIME, 0, UINT64_MAX, "1ms", "Any time"},
};

static const struct cci_ctp transport = {
	.name = "sock", .keys = keys, .key_count = sizeof(keys) / sizeof(keys[0])};

/* In place of the real one, which would flood stderr. It still reads every argument. */
void log_write(enum cci_ctp_log_class log_class, const char *format, ...)
{
	va_list arguments;

	(void)log_class;
	va_start(arguments, format);
	vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
}

static void require(bool promise)
{
	if (!promise)
		abort();
}

/* What cci-info shows for a key must give the same number when it is pasted into a file. */
static void check_settings(const struct config *config)
{
	cci_setting_t *const *settings = config_settings(config);

	for (size_t i = 0; i < keys_count(&transport); i++) {
		struct cci_ctp_value again;

		if (!settings[i]->value)
			continue;
		require(value_parse(keys_at(&transport, i), settings[i]->value, &again) ==
			CCI_SUCCESS);
		require(again.number == config->values[i].number);
	}
}

static cci_status_t check_section(struct arena *arena, const struct ini_section *section)
{
	struct config config;
	const char *name;
	cci_status_t status = config_section_transport(arena, section, &name);

	if (status == CCI_SUCCESS)
		status = config_start(arena, &transport, &config);
	if (status == CCI_SUCCESS)
		status = config_apply_section(&config, section);
	if (status != CCI_SUCCESS)
		return status;
	for (size_t i = 0; i < section->entry_count; i++)
		require(strchr(config.conf_argv[i], '=') && !strpbrk(config.conf_argv[i], "\r\n"));
	require(!config.conf_argv[section->entry_count]);
	check_settings(&config);
	return CCI_SUCCESS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct ini ini;
	cci_status_t status = ini_parse(&arena, "fuzz.ini", (const char *)data, size, &ini);

	for (const struct ini_section *section = ini.sections; section && status == CCI_SUCCESS;
	     section = section->next)
		status = check_section(&arena, section);
	if (status != CCI_SUCCESS)
		require(status == CCI_EINVAL && strstr(error_last(), "fuzz.ini:") == error_last());
	arena_free(&arena);
	return 0;
}
