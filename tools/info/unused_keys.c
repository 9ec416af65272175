#include "unused_keys.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_used(cci_device_t *device, const char *key)
{
	cci_setting_t *const *settings = NULL;

	cci_get_settings(device, &settings);
	for (; settings && *settings; settings++)
		if (strcasecmp((*settings)->key, key) == 0)
			return strcmp((*settings)->origin, "default") != 0;
	return false;
}

static bool is_repeated(const char *const *arguments, size_t index, size_t key_length)
{
	for (size_t i = 0; i < index; i++)
		if (strncmp(arguments[i], arguments[index], key_length + 1) == 0)
			return true;
	return false;
}

void unused_keys_visit(cci_device_t *device, void (*visit)(const char *key, void *context),
		       void *context)
{
	for (size_t i = 0; device->conf_argv[i]; i++) {
		size_t length = strcspn(device->conf_argv[i], "=");
		char *key = strndup(device->conf_argv[i], length);

		if (key && !is_used(device, key) && !is_repeated(device->conf_argv, i, length))
			visit(key, context);
		free(key);
	}
}
