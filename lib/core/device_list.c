#include "core/device_list.h"

#include "core/auto/settings.h"
#include "core/facts.h"
#include "core/place.h"
#include "core/privacy.h"
#include "core/value.h"
#include "sys/address.h"
#include "sys/error.h"
#include "sys/log.h"

#include <string.h>

cci_status_t device_list_start(struct loader *loader, size_t capacity, struct device_list *list)
{
	struct arena *arena = loader->arena;

	*list = (struct device_list){
		.loader = loader,
		.devices = arena_alloc(arena, capacity + 1, sizeof(cci_device_t *)),
		.priorities = arena_alloc(arena, capacity + 1, sizeof(*list->priorities)),
	};
	return list->devices && list->priorities ? CCI_SUCCESS : CCI_ENOMEM;
}

static cci_status_t find_place(const struct config *config, const struct interfaces *interfaces,
			       struct place *place)
{
	const char *interface = config->values[KEY_INTERFACE].text;
	const char *ip = config->values[KEY_IP].text;
	struct host host;

	if (!ip)
		return place_at_interface(interfaces, interface, place);
	host_parse(ip, strlen(ip), &host);
	/* Several interfaces can have the same link-local address. */
	if (interface && !host.zone[0])
		(void)snprintf(host.zone, sizeof(host.zone), "%s", interface);
	return place_at_host(interfaces, &host, AF_INET, place);
}

/* So that the settings show what is in effect. */
static void record_place(struct config *config, const struct place *place)
{
	const char *interface = config->values[KEY_INTERFACE].text;
	char address[ADDRESS_TEXT_BYTES];
	char mtu[VALUE_TEXT_BYTES];

	if (!config->values[KEY_IP].text)
		config_set_discovered(config, KEY_IP, address_format(&place->bound, address), 0);
	if (!interface || strcmp(interface, place->interface->name) != 0)
		config_set_discovered(config, KEY_INTERFACE, place->interface->name, 0);
	if (!config->values[KEY_MTU].text)
		config_set_discovered(config, KEY_MTU,
				      value_format(CCI_CTP_KEY_SIZE, place->mtu, mtu), place->mtu);
}

static const char *describe_place(struct arena *arena, const struct place *place)
{
	const struct interface *interface = place->interface;
	char address[ADDRESS_TEXT_BYTES];

	return arena_printf(arena, "%s%s on %s%s",
			    address_is_wildcard(&place->bound) ? "all addresses, known as " : "",
			    address_format(&place->advertised, address), interface->name,
			    interface->default_v4 || interface->default_v6 ? " (default route)"
									   : "");
}

/* A discovered device is named after its interface, and reads as the section that would make it. */
static cci_status_t name_discovered(struct config *config)
{
	const char **arguments = arena_alloc(config->arena, 3, sizeof(*arguments));
	enum core_key key = config->values[KEY_INTERFACE].text ? KEY_INTERFACE : KEY_IP;

	if (!arguments)
		return CCI_ENOMEM;
	config->name = config->transport->names_itself ? config->transport->name
						       : config->values[key].text;
	arguments[0] = arena_printf(config->arena, "transport=%s", config->transport->name);
	if (!config->transport->names_itself)
		arguments[1] = arena_printf(config->arena, "%s=%s", keys_at(NULL, key)->name,
					    config->name);
	config->conf_argv = arguments;
	return CCI_SUCCESS;
}

static void fill_from_config(struct device *device, const struct config *config)
{
	const struct cci_ctp_value *values = config->values;

	device->public.name = config->name;
	device->public.transport = config->transport->name;
	device->public.conf_argv = config->conf_argv;
	device->public.max_send_size = (uint32_t)values[KEY_MSS].number;
	device->transport = config->transport;
	address_set_port(&device->binding.address, (uint16_t)values[KEY_PORT].number);
	if (values[KEY_MTU].text)
		device->binding.mtu = (uint32_t)values[KEY_MTU].number;
	device->binding.socket_buffer_bytes = (uint32_t)values[KEY_BUFSIZE].number;
	device->bufsize_is_configured = config->origins[KEY_BUFSIZE] != NULL;
	device->progress_cpus = values[KEY_PROGRESS_CPUS].text;
	device->progress_cpus_origin = config->origins[KEY_PROGRESS_CPUS];
	device->binding.values = values + CORE_KEY_COUNT;
	device->connect_timeout_ns = values[KEY_CONNECT_TIMEOUT].number;
	device->linger_ns = values[KEY_LINGER].number;
	device->limits.max_connections = (uint32_t)values[KEY_MAX_CONNECTIONS].number;
	device->limits.max_pending = (uint32_t)values[KEY_MAX_PENDING].number;
	device->limits.reassembly_bytes = values[KEY_REASSEMBLY_MEMORY].number;
	device->settings = config_settings(config);
}

static void fill_from_place(struct device *device, const struct place *place)
{
	device->binding.address = place->bound;
	device->binding.interface_index = place->interface ? place->interface->index : 0;
	device->binding.mtu = place->mtu;
	device->advertised = place->advertised;
}

/* Valid addresses for a device that has none, and on which no endpoint is made. */
static struct place nowhere(void)
{
	struct place place = {.mtu = PLACE_MIN_MTU};

	place.bound.v4.sin_family = AF_INET;
	place.bound.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	place.advertised = place.bound;
	return place;
}

static const char *place_origin(const struct config *config)
{
	if (config->origins[KEY_IP])
		return config->origins[KEY_IP];
	if (config->origins[KEY_INTERFACE])
		return config->origins[KEY_INTERFACE];
	return config->origins[KEY_TRANSPORT];
}

static cci_status_t build(struct device *device, struct config *config, struct loader *loader,
			  const struct interfaces *interfaces)
{
	struct place place = nowhere();
	bool is_placeless = config->transport->names_itself;
	cci_status_t status = is_placeless ? CCI_SUCCESS : find_place(config, interfaces, &place);

	if (status == CCI_ENOMEM)
		return status;
	device->mtu_is_configured = config->values[KEY_MTU].text != NULL;
	device->public.up = status == CCI_SUCCESS;
	if (!device->public.up)
		device->public.info = arena_printf(config->arena, "%s", error_last());
	else
		device->public.info =
			is_placeless ? "this host" : describe_place(config->arena, &place);
	if (place.interface)
		record_place(config, &place);
	if (!config->name && name_discovered(config) != CCI_SUCCESS)
		return CCI_ENOMEM;
	fill_from_place(device, &place);
	fill_from_config(device, config);
	status = device->settings ? auto_fill_device(device, config) : CCI_ENOMEM;
	if (status == CCI_SUCCESS)
		status = privacy_apply(device, config, loader);

	struct interface_hardware hardware = interfaces_hardware(interfaces, place.interface);

	return status == CCI_SUCCESS ? facts_gather(device, config->arena, &hardware) : status;
}

/* One with no key never stands in for one with a key. */
static bool can_stand_in(cci_device_t *device, cci_device_t *wanted)
{
	return device->up && privacy_is_on(device) >= privacy_is_on(wanted);
}

static void insert(struct device_list *list, cci_device_t *device, uint32_t priority,
		   bool is_marked)
{
	size_t at = list->count++;

	for (; at > 0 && list->priorities[at - 1] < priority; at--) {
		list->devices[at] = list->devices[at - 1];
		list->priorities[at] = list->priorities[at - 1];
	}
	list->devices[at] = device;
	list->priorities[at] = priority;
	if (is_marked &&
	    (!list->marked || (!list->marked->up && can_stand_in(device, list->marked))))
		list->marked = device;
}

static void warn_that_it_is_down(cci_device_t *device, const char *origin)
{
	log_write(CCI_CTP_LOG_WARN, "%s: device %.80s is down: %s", origin, device->name,
		  device->info);
}

cci_status_t device_list_add(struct device_list *list, struct config *config,
			     const struct interfaces *interfaces)
{
	struct device *device = arena_alloc(config->arena, 1, sizeof(*device));
	const char *origin = place_origin(config);
	bool was_asked_for = strcmp(origin, CONFIG_DISCOVERED) != 0;
	bool is_discovered = !config->conf_argv;
	cci_status_t status = device ? build(device, config, list->loader, interfaces) : CCI_ENOMEM;

	if (status != CCI_SUCCESS)
		return status;
	if (!device->public.up && !was_asked_for)
		return CCI_SUCCESS;
	if (!device->public.up)
		warn_that_it_is_down(&device->public, origin);
	device->is_placed_by_variable = is_discovered && was_asked_for;
	insert(list, &device->public, (uint32_t)config->values[KEY_PRIORITY].number,
	       config->values[KEY_DEFAULT].number);
	return CCI_SUCCESS;
}

cci_status_t device_list_add_missing_default(struct device_list *list, const char *name,
					     cci_transport_t *transport, const char *origin)
{
	static const char *const no_arguments[] = {NULL};
	static cci_setting_t *const no_settings[] = {NULL};
	struct arena *arena = list->loader->arena;
	struct device *device = arena_alloc(arena, 1, sizeof(*device));

	if (!device)
		return CCI_ENOMEM;
	device->public.name = name;
	device->public.transport = transport->name;
	device->public.conf_argv = no_arguments;
	device->public.info =
		arena_printf(arena, "transport %.80s is unavailable: %s", transport->name,
			     transport->unavailable_reason ? transport->unavailable_reason
							   : "it works on no interface");
	memset(&device->public.pci, UINT8_MAX, sizeof(device->public.pci));
	device->facts.transports = "";
	device->settings = no_settings;
	warn_that_it_is_down(&device->public, origin);
	insert(list, &device->public, 0, true);
	return CCI_SUCCESS;
}

static bool is_placed(cci_device_t *device)
{
	return ((const struct device *)device)->is_placed_by_variable;
}

bool device_list_has_asked_default(const struct device_list *list)
{
	return list->marked || (list->count && is_placed(list->devices[0]));
}

static bool is_default(const struct device_list *list, cci_device_t *device)
{
	if (list->marked)
		return device == list->marked;
	return can_stand_in(device, list->devices[0]) &&
	       is_placed(device) >= is_placed(list->devices[0]);
}

void device_list_finish(struct device_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		cci_device_t *device = list->devices[i];

		if (is_default(list, device)) {
			memmove(list->devices + 1, list->devices, i * sizeof(cci_device_t *));
			list->devices[0] = device;
			return;
		}
	}
}
