#include "core/privacy.h"

#include "sys/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file is read again later, when the program may have changed directory. */
static const char *absolute(struct arena *arena, const char *path)
{
	char directory[PATH_MAX];

	return *path == '/' || !getcwd(directory, sizeof(directory))
		       ? path
		       : arena_printf(arena, "%s/%s", directory, path);
}

static cci_status_t keep_sm_to_one_user(struct device_part *sm, struct arena *arena)
{
	size_t index = sm->transport ? keys_find(sm->transport, "any_user") : KEY_UNKNOWN;

	if (index == KEY_UNKNOWN)
		return CCI_SUCCESS;

	struct cci_ctp_value *values =
		arena_alloc(arena, sm->transport->key_count, sizeof(*values));

	if (!values)
		return CCI_ENOMEM;
	memcpy(values, sm->values, sm->transport->key_count * sizeof(*values));
	values[index - CORE_KEY_COUNT] = (struct cci_ctp_value){"no", false};
	sm->values = values;
	return CCI_SUCCESS;
}

static cci_status_t check_key(struct device *device, struct loader *loader)
{
	struct cci_ctp_keyring *keyring = NULL;

	if (!device->transport->takes_key)
		return error_set(CCI_EINVAL,
				 "%s cannot encrypt; key_file is for sock, tcp and auto",
				 device->transport->name);
	device->crypto = loader_crypto(loader);
	if (!device->crypto)
		return CCI_ERR_NOT_IMPLEMENTED;

	cci_status_t status = device->crypto->open(loader->core, device->key_path, &keyring);

	if (status == CCI_SUCCESS)
		device->crypto->close(keyring);
	return status;
}

/* A key that is given in place of its file must not be repeated in a message. */
static bool looks_like_a_key(const char *text)
{
	for (; *text; text++)
		if (strspn(text, "0123456789abcdefABCDEF") >= 64)
			return true;
	return false;
}

cci_status_t privacy_apply(struct device *device, const struct config *config,
			   struct loader *loader)
{
	const char *path = config->values[KEY_KEY_FILE].text;
	const char *origin = config->origins[KEY_KEY_FILE];

	if (!path)
		return CCI_SUCCESS;
	if (looks_like_a_key(path) && access(path, F_OK) != 0)
		return error_set(CCI_EINVAL,
				 "%s: key_file takes the path of a file, and not the key", origin);
	device->key_path = absolute(config->arena, path);

	cci_status_t status = check_key(device, loader);

	if (status != CCI_SUCCESS)
		return error_set(status, "%s: %s", origin, error_last());
	if (!config->values[KEY_CLEAR_VERBS].number)
		device->parts[MEMBER_VERBS].transport = NULL;
	return keep_sm_to_one_user(&device->parts[MEMBER_SM], config->arena);
}

static const char *why_clear(const struct device *device, const char *key_variable,
			     struct arena *arena)
{
	if (!secure_getenv(key_variable))
		return "a privileged program takes no settings from the environment";
	if (!device->transport->takes_key)
		return arena_printf(arena, "%s cannot encrypt", device->transport->name);
	return "gives it no key; " CONFIG_KEY_VARIABLE " keys every device";
}

bool privacy_take_down_if_clear(struct device *device, const char *key_variable,
				struct arena *arena)
{
	if (!device->public.up || device->crypto || device_stays_on_host(device))
		return false;
	device->public.up = false;
	device->public.info = arena_printf(arena, "%s is set, but %s", key_variable,
					   why_clear(device, key_variable, arena));
	device->facts = (cci_device_facts_t){.transports = ""};
	return true;
}
