#include "core/auto/settings.h"

#include "core/value.h"
#include "sys/error.h"
#include "util/list.h"

#include <string.h>

struct auto_transport {
	struct cci_ctp public;
	const struct cci_ctp *members[MEMBER_COUNT];
};

static const struct cci_ctp *find_loaded(const struct loader *loader, const char *name)
{
	for (const struct plugin *plugin = loader->plugins; plugin; plugin = plugin->next)
		if (strcmp(plugin->public.name, name) == 0)
			return plugin->transport;
	return NULL;
}

/* sm's pid and id make names, and an auto endpoint's name there follows from its address. */
static bool is_shared(const struct cci_ctp *all, const struct cci_ctp_key *key)
{
	return keys_find(all, key->name) == KEY_UNKNOWN && strcmp(key->name, "pid") != 0 &&
	       strcmp(key->name, "id") != 0;
}

cci_status_t auto_make_transport(const struct loader *loader, const struct cci_ctp **transport)
{
	static const enum member listed[MEMBER_COUNT] = {MEMBER_SOCK, MEMBER_TCP, MEMBER_VERBS,
							 MEMBER_SM};
	struct auto_transport *all = arena_alloc(loader->arena, 1, sizeof(*all));
	size_t most_keys = 1;

	if (!all)
		return CCI_ENOMEM;
	for (enum member member = MEMBER_SM; member < MEMBER_COUNT; member++) {
		all->members[member] = find_loaded(loader, member_name(member));
		most_keys += all->members[member] ? all->members[member]->key_count : 0;
	}
	if (!all->members[MEMBER_SOCK] && !all->members[MEMBER_TCP])
		return error_set(CCI_ENODEV, "it needs sock or tcp, and neither is available");

	struct cci_ctp_key *keys = arena_alloc(loader->arena, most_keys, sizeof(*keys));

	if (!keys)
		return CCI_ENOMEM;
	all->public = (struct cci_ctp){.name = AUTO_NAME, .keys = keys, .takes_key = true};
	for (enum member member = MEMBER_SOCK; member <= MEMBER_TCP; member++)
		if (all->members[member] && !all->members[member]->takes_key)
			all->public.takes_key = false;
	for (size_t i = 0; i < MEMBER_COUNT; i++) {
		const struct cci_ctp *member = all->members[listed[i]];

		for (uint32_t key = 0; member && key < member->key_count; key++)
			if (is_shared(&all->public, &member->keys[key]))
				keys[all->public.key_count++] = member->keys[key];
	}
	*transport = &all->public;
	return CCI_SUCCESS;
}

/* Two members may have a key of one name, each with its own range and default. */
static cci_status_t fill_part(struct device_part *part, const struct config *config)
{
	const struct cci_ctp *member = part->transport;
	struct config own;

	if (config_start(config->arena, member, &own) != CCI_SUCCESS)
		return CCI_ENOMEM;
	part->values = own.values + CORE_KEY_COUNT;
	for (size_t i = CORE_KEY_COUNT; i < keys_count(member); i++) {
		const struct cci_ctp_key *key = keys_at(member, i);
		size_t index = keys_find(config->transport, key->name);

		if (index != KEY_UNKNOWN && config->origins[index] &&
		    value_parse(key, config->values[index].text, &own.values[i]) != CCI_SUCCESS)
			return error_set(CCI_EINVAL, "%s: for %s, %s = %.80s %s",
					 config->origins[index], member->name, key->name,
					 config->values[index].text, error_last());
	}
	return CCI_SUCCESS;
}

cci_status_t auto_fill_device(struct device *device, const struct config *config)
{
	cci_status_t status = CCI_SUCCESS;

	if (config->transport->open)
		return CCI_SUCCESS;

	const struct auto_transport *all =
		CONTAINER_OF(config->transport, struct auto_transport, public);

	device->is_auto = true;
	for (enum member member = MEMBER_SM; member < MEMBER_COUNT && status == CCI_SUCCESS;
	     member++) {
		device->parts[member].transport = all->members[member];
		if (all->members[member])
			status = fill_part(&device->parts[member], config);
	}
	return status;
}
