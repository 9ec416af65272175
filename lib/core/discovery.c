#include "core/discovery.h"

#include "sys/address.h"

enum group {
	GROUP_DEFAULT_ROUTE,
	GROUP_OTHER,
	GROUP_LOOPBACK,
	GROUP_UNUSABLE
};

static enum group group_of(const struct interface *interface, const struct interface *preferred)
{
	const union cci_ctp_address *address = interface_address(interface, AF_UNSPEC);

	if (!interface->up || !address)
		return GROUP_UNUSABLE;
	if (interface->loopback)
		return GROUP_LOOPBACK;
	if (interface == preferred)
		return GROUP_DEFAULT_ROUTE;
	/* Every bridge port and container link has a link-local address and nothing else. */
	return address_is_link_local(address) ? GROUP_UNUSABLE : GROUP_OTHER;
}

/*
 * A transport whose ip or interface the environment sets has that one device, which the pass
 * with no interface adds.
 */
static cci_status_t add_device(struct arena *arena, const struct cci_ctp *transport,
			       const struct interfaces *interfaces,
			       const struct interface *interface, struct device_list *list)
{
	struct config config;
	cci_status_t status = config_start(arena, transport, &config);

	if (status == CCI_SUCCESS)
		status = config_apply_environment(&config);
	if (status != CCI_SUCCESS)
		return status;

	bool placed = transport->names_itself || config.values[KEY_IP].text ||
		      config.values[KEY_INTERFACE].text;

	if (placed == (interface != NULL))
		return CCI_SUCCESS;
	config_set_discovered(&config, KEY_TRANSPORT, transport->name, 0);
	if (interface)
		config_set_discovered(&config, KEY_INTERFACE, interface->name, 0);
	return device_list_add(list, &config, interfaces);
}

static cci_status_t add_devices(const struct loader *loader, bool names_itself,
				const struct interfaces *interfaces,
				const struct interface *interface, struct device_list *list)
{
	cci_status_t status = CCI_SUCCESS;

	for (const struct plugin *plugin = loader->plugins; plugin && status == CCI_SUCCESS;
	     plugin = plugin->next)
		if (plugin->transport && plugin->transport->names_itself == names_itself)
			status = add_device(loader->arena, plugin->transport, interfaces, interface,
					    list);
	return status;
}

cci_status_t discovery_list_devices(struct loader *loader, const struct interfaces *interfaces,
				    struct device_list *list)
{
	const struct interface *preferred = interfaces_find_default(interfaces, AF_UNSPEC);
	size_t capacity = 0;
	cci_status_t status;

	for (const struct plugin *plugin = loader->plugins; plugin; plugin = plugin->next)
		capacity += interfaces->count + 1;
	status = device_list_start(loader, capacity, list);
	if (status == CCI_SUCCESS)
		status = add_devices(loader, false, interfaces, NULL, list);
	for (enum group group = GROUP_DEFAULT_ROUTE; group < GROUP_UNUSABLE; group++)
		for (size_t i = 0; i < interfaces->count && status == CCI_SUCCESS; i++)
			if (group_of(&interfaces->list[i], preferred) == group)
				status = add_devices(loader, false, interfaces,
						     &interfaces->list[i], list);
	return status == CCI_SUCCESS ? add_devices(loader, true, interfaces, NULL, list) : status;
}
