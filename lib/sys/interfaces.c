#include "sys/interfaces.h"

#include "sys/address.h"
#include "sys/error.h"
#include "sys/routes.h"
#include "util/ascii.h"

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* ioctl rather than /sys, which shows the network namespace of whoever mounted it. */
static bool ask(const struct interfaces *interfaces, const char *name, unsigned long question,
		struct ifreq *request)
{
	(void)snprintf(request->ifr_name, sizeof(request->ifr_name), "%s", name);
	return ioctl(interfaces->control_socket, question, request) == 0;
}

static struct interface *find_exact(const struct interfaces *interfaces, const char *name)
{
	for (size_t i = 0; i < interfaces->count; i++)
		if (strcmp(interfaces->list[i].name, name) == 0)
			return &interfaces->list[i];
	return NULL;
}

/* Returns NULL if the interface has gone in the meantime. */
static struct interface *add_interface(struct interfaces *interfaces,
				       const struct host_address *entry)
{
	struct interface *interface = &interfaces->list[interfaces->count];
	struct ifreq index = {0};
	struct ifreq mtu = {0};

	if (!ask(interfaces, entry->interface, SIOCGIFINDEX, &index) ||
	    !ask(interfaces, entry->interface, SIOCGIFMTU, &mtu))
		return NULL;
	(void)snprintf(interface->name, sizeof(interface->name), "%s", entry->interface);
	interface->index = (uint32_t)index.ifr_ifindex;
	interface->mtu = (uint32_t)mtu.ifr_mtu;
	/* RUNNING can follow the carrier a second late. */
	interface->up = (entry->flags & IFF_UP) && (entry->flags & (IFF_RUNNING | IFF_LOWER_UP));
	interface->loopback = entry->flags & IFF_LOOPBACK;
	interfaces->count++;
	return interface;
}

static void add_address(struct interface *interface, const union cci_ctp_address *address)
{
	union cci_ctp_address *kept =
		address->any.sa_family == AF_INET ? &interface->v4 : &interface->v6;

	if (kept->any.sa_family == AF_UNSPEC ||
	    (address_is_link_local(kept) && !address_is_link_local(address)))
		*kept = *address;
}

static void fill_list(struct interfaces *interfaces)
{
	char default_v4[IF_NAMESIZE];
	char default_v6[IF_NAMESIZE];

	routes_find_default(AF_INET, default_v4);
	routes_find_default(AF_INET6, default_v6);
	for (size_t i = 0; i < interfaces->addresses.count; i++) {
		const struct host_address *entry = &interfaces->addresses.list[i];
		struct interface *interface = find_exact(interfaces, entry->interface);

		if (!interface)
			interface = add_interface(interfaces, entry);
		if (!interface)
			continue;
		interface->default_v4 = strcmp(interface->name, default_v4) == 0;
		interface->default_v6 = strcmp(interface->name, default_v6) == 0;
		if (entry->address.any.sa_family != AF_UNSPEC)
			add_address(interface, &entry->address);
	}
}

static cci_status_t fail_to_read(struct interfaces *interfaces)
{
	cci_status_t status = errno == ENOMEM || errno == ENOBUFS ? CCI_ENOMEM : CCI_ERROR;

	error_set_errno(errno, "cannot list the network interfaces");
	interfaces_free(interfaces);
	return status;
}

cci_status_t interfaces_read(struct interfaces *interfaces)
{
	*interfaces = (struct interfaces){.control_socket = -1};
	errno = host_addresses_read(&interfaces->addresses);
	if (errno)
		return fail_to_read(interfaces);
	interfaces->control_socket = host_open_control_socket();
	if (interfaces->control_socket < 0)
		return fail_to_read(interfaces);
	interfaces->list = calloc(interfaces->addresses.count + 1, sizeof(*interfaces->list));
	if (!interfaces->list)
		return fail_to_read(interfaces);
	fill_list(interfaces);
	return CCI_SUCCESS;
}

void interfaces_free(struct interfaces *interfaces)
{
	if (interfaces->control_socket >= 0)
		close(interfaces->control_socket);
	free(interfaces->addresses.list);
	free(interfaces->list);
	*interfaces = (struct interfaces){.control_socket = -1};
}

const struct interface *interfaces_find_name(const struct interfaces *interfaces, const char *name)
{
	const struct interface *found = find_exact(interfaces, name);

	for (size_t i = 0; !found && i < interfaces->count; i++)
		if (ascii_same(interfaces->list[i].name, name))
			found = &interfaces->list[i];
	return found;
}

static const struct interface *find_loopback(const struct interfaces *interfaces)
{
	for (size_t i = 0; i < interfaces->count; i++)
		if (interfaces->list[i].loopback)
			return &interfaces->list[i];
	return NULL;
}

const struct interface *interfaces_find_address(const struct interfaces *interfaces,
						const union cci_ctp_address *address)
{
	for (size_t i = 0; i < interfaces->addresses.count; i++) {
		const struct host_address *entry = &interfaces->addresses.list[i];

		if (entry->address.any.sa_family != AF_UNSPEC &&
		    address_same_host(&entry->address, address))
			return find_exact(interfaces, entry->interface);
	}
	if (address->any.sa_family == AF_INET &&
	    ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
		return find_loopback(interfaces);
	return NULL;
}

const union cci_ctp_address *interface_address(const struct interface *interface,
					       sa_family_t family)
{
	if (family != AF_INET6 && interface->v4.any.sa_family == AF_INET)
		return &interface->v4;
	if (family != AF_INET && interface->v6.any.sa_family == AF_INET6)
		return &interface->v6;
	return NULL;
}

static bool can_serve(const struct interface *interface, sa_family_t family)
{
	return interface && interface->up && interface_address(interface, family);
}

const struct interface *interfaces_find_default(const struct interfaces *interfaces,
						sa_family_t family)
{
	const struct interface *loopback = find_loopback(interfaces);
	const struct interface *by_v4 = NULL;
	const struct interface *by_v6 = NULL;

	for (size_t i = 0; i < interfaces->count; i++) {
		if (interfaces->list[i].default_v4)
			by_v4 = &interfaces->list[i];
		if (interfaces->list[i].default_v6)
			by_v6 = &interfaces->list[i];
	}
	if (family != AF_INET6 && can_serve(by_v4, family))
		return by_v4;
	if (family != AF_INET && can_serve(by_v6, family))
		return by_v6;
	/* A cluster's private network often has no default route. */
	for (size_t i = 0; i < interfaces->count; i++) {
		const struct interface *other = &interfaces->list[i];

		if (other != loopback && can_serve(other, family) &&
		    !address_is_link_local(interface_address(other, family)))
			return other;
	}
	return can_serve(loopback, family) ? loopback : NULL;
}

bool interfaces_ask_driver(const struct interfaces *interfaces, const char *name, void *command)
{
	struct ifreq request = {.ifr_data = command};

	return ask(interfaces, name, SIOCETHTOOL, &request);
}

/* Takes DOMAIN:BUS:DEV.FUNC; other buses name their devices differently. */
static void parse_pci(const char *text, struct interface_hardware *hardware)
{
	static const char separators[] = "::.";
	uint32_t parts[sizeof(separators)];

	for (size_t i = 0; i < sizeof(separators); i++) {
		char *end;

		parts[i] = (uint32_t)strtoul(text, &end, 16);
		if (end == text || *end != separators[i])
			return;
		text = end + 1;
	}
	hardware->domain = parts[0];
	hardware->bus = parts[1];
	hardware->dev = parts[2];
	hardware->func = parts[3];
}

struct interface_hardware interfaces_hardware(const struct interfaces *interfaces,
					      const struct interface *interface)
{
	struct interface_hardware hardware = {0, UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
	struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
	struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};

	if (!interface)
		return hardware;
	if (interfaces_ask_driver(interfaces, interface->name, &link)) {
		uint32_t megabits = (uint32_t)link.speed_hi << 16 | link.speed;

		if (megabits != (uint32_t)SPEED_UNKNOWN)
			hardware.bits_per_second = megabits * UINT64_C(1000000);
	}
	if (interfaces_ask_driver(interfaces, interface->name, &driver)) {
		driver.bus_info[sizeof(driver.bus_info) - 1] = '\0';
		parse_pci(driver.bus_info, &hardware);
	}
	return hardware;
}
