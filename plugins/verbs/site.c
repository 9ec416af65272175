#include "verbs/site.h"

#include "sys/address.h"
#include "sys/host_addresses.h"

#include <limits.h>
#include <net/if.h>
#include <stdlib.h>

/* The vendor ids of the kernel's emulations. */
enum {
	VENDOR_RXE = 0xffffff,
	VENDOR_SIW = 0x626d74
};

static cci_status_t fail_for(enum cci_ctp_resource resource, const char *action, int error)
{
	char what[128];

	(void)snprintf(what, sizeof(what), "cannot %s", action);
	return core->fail_resource(error, resource, what);
}

cci_status_t fail_to(const char *action, int error)
{
	return fail_for(CCI_CTP_ANY_RESOURCE, action, error);
}

cci_status_t fail_to_pin(const char *action, int error)
{
	return fail_for(CCI_CTP_LOCKED_MEMORY, action, error);
}

cci_status_t site_probe(void)
{
	int count = 0;
	struct ibv_device **devices = ibv_get_device_list(&count);

	if (devices)
		ibv_free_device_list(devices);
	if (!count)
		return core->fail(CCI_ENODEV, "this host has no RDMA device; see rdma link, and "
					      "check that the device's provider is installed");

	struct rdma_event_channel *channel = rdma_create_event_channel();

	if (!channel && (errno == EMFILE || errno == ENFILE)) {
		(void)fail_to("open the connection manager", errno);
		return CCI_ENODEV;
	}
	if (!channel)
		return core->fail(CCI_ENODEV, "cannot open /dev/infiniband/rdma_cm; check its "
					      "permissions, and that rdma_ucm is loaded");
	rdma_destroy_event_channel(channel);
	if (ibv_is_fork_initialized() == IBV_FORK_DISABLED && ibv_fork_init() != 0)
		core->log(CCI_CTP_LOG_WARN, "verbs: memory was registered before cci_init, so a "
					    "fork is unsafe on this kernel; set RDMAV_FORK_SAFE");
	return CCI_SUCCESS;
}

union cci_ctp_address site_stand_in(const struct site *site, const union cci_ctp_address *address)
{
	union cci_ctp_address own = site->v4.any.sa_family ? site->v4 : site->v6;

	if (!address_is_loopback(address))
		return *address;
	if (address->any.sa_family == AF_INET6 && site->v6.any.sa_family)
		own = site->v6;
	address_set_port(&own, address_port(address));
	return own;
}

bool site_has(const struct site *site, const struct rdma_cm_id *id)
{
	return id->verbs && id->port_num == site->port &&
	       strcmp(id->verbs->device->name, site->device) == 0;
}

/* Takes the address if it has a device, and the same one as any taken before. Returns an errno. */
static int adopt(struct rdma_event_channel *channel, union cci_ctp_address address,
		 struct site *site)
{
	union cci_ctp_address *own = address.any.sa_family == AF_INET ? &site->v4 : &site->v6;
	struct rdma_cm_id *id = NULL;

	if (own->any.sa_family && !address_is_link_local(own))
		return 0;
	if (rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) != 0)
		return errno;
	address_set_port(&address, 0);

	int error = rdma_bind_addr(id, &address.any) == 0 ? 0 : errno;

	if (!error && id->verbs && !site->device[0]) {
		memcpy(site->device, id->verbs->device->name, sizeof(site->device));
		site->port = id->port_num;
		site->partition = id->route.addr.addr.ibaddr.pkey;
	}
	if (!error && site_has(site, id))
		*own = address;
	(void)rdma_destroy_id(id);
	return error == ENOMEM || error == EMFILE || error == ENFILE ? error : 0;
}

/* Index 0 stands for every interface. */
static int adopt_interface(struct rdma_event_channel *channel, uint32_t index, struct site *site)
{
	struct host_addresses all;
	int error = host_addresses_read(&all);

	for (size_t i = 0; i < all.count && !error; i++) {
		const struct host_address *one = &all.list[i];

		if (one->address.any.sa_family != AF_UNSPEC && one->flags & IFF_UP &&
		    (!index || if_nametoindex(one->interface) == index))
			error = adopt(channel, one->address, site);
	}
	free(all.list);
	return error;
}

static cci_status_t fail_without_device(const struct cci_ctp_binding *binding)
{
	char name[IF_NAMESIZE] = "";

	(void)if_indextoname(binding->interface_index, name);
	return core->fail(CCI_EADDRNOTAVAIL, "interface %s has no RDMA device; see rdma link",
			  name);
}

cci_status_t site_find(const struct cci_ctp_binding *binding, struct site *site)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	int error = 0;

	*site = (struct site){0};
	if (!channel)
		return fail_to("open the connection manager", errno);
	if (address_is_loopback(&binding->address))
		error = adopt_interface(channel, 0, site);
	else if (address_is_wildcard(&binding->address))
		error = adopt_interface(channel, binding->interface_index, site);
	else
		error = adopt(channel, binding->address, site);
	rdma_destroy_event_channel(channel);
	if (error)
		return fail_to("find the RDMA device", error);
	return site->device[0] ? CCI_SUCCESS : fail_without_device(binding);
}

cci_status_t site_open(const struct site *site, struct ibv_context **context)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	int error = devices ? ENODEV : errno;

	*context = NULL;
	for (size_t i = 0; devices && devices[i]; i++) {
		if (strcmp(devices[i]->name, site->device) == 0) {
			*context = ibv_open_device(devices[i]);
			error = errno;
			break;
		}
	}
	if (devices)
		ibv_free_device_list(devices);
	return *context ? CCI_SUCCESS : fail_to("open the RDMA device", error);
}

/* Both attributes are single bits. Speeds are a lane's data rate in Mbit/s, from SDR to NDR. */
static uint64_t rate_of(const struct ibv_port_attr *port)
{
	static const uint8_t lanes[8] = {1, 4, 8, 12, 2};
	static const uint32_t speeds[8] = {2000, 4000, 8000, 10000, 13636, 25000, 50000, 100000};

	if (!port->active_width || !port->active_speed)
		return 0;
	return UINT64_C(1000000) * lanes[__builtin_ctz(port->active_width)] *
	       speeds[__builtin_ctz(port->active_speed)];
}

/* The link ends in a name such as 0000:3b:00.1. A software device keeps its interface's. */
static void find_pci_address(const struct ibv_device *device, struct cci_ctp_facts *facts)
{
	char link[IBV_SYSFS_PATH_MAX + sizeof("/device")];
	char path[PATH_MAX];
	uint32_t fields[4];

	(void)snprintf(link, sizeof(link), "%s/device", device->ibdev_path);

	char *at = realpath(link, path) ? strrchr(path, '/') : NULL;

	for (int i = 0; i < 4; i++) {
		if (!at || *at != "/::."[i])
			return;
		fields[i] = (uint32_t)strtoul(at + 1, &at, 16);
	}
	facts->pci_domain = fields[0];
	facts->pci_bus = fields[1];
	facts->pci_dev = fields[2];
	facts->pci_func = fields[3];
}

/* The estimates are nominal, for hardware that keeps up with its link. An emulation gets none. */
static void describe_abilities(struct ibv_context *context, const struct cci_ctp_binding *binding,
			       struct cci_ctp_facts *facts)
{
	struct ibv_device_attr device = {0};

	facts->capabilities = CCI_DEVICE_HARDWARE_RMA;
	if (ibv_query_device(context, &device) != 0)
		return;
	if (context->device->transport_type != IBV_TRANSPORT_IWARP && device.max_mcast_grp > 0 &&
	    binding->values[KEY_DATAGRAM_RECEIVES].number)
		facts->capabilities |= CCI_DEVICE_MULTICAST;
	if (device.vendor_id == VENDOR_RXE || device.vendor_id == VENDOR_SIW)
		return;
	facts->latency_ns = 2 * MICROSECOND;
	facts->bytes_per_second = facts->bits_per_second / CHAR_BIT;
}

static cci_status_t describe_port(struct ibv_context *context, const struct site *site,
				  struct cci_ctp_facts *facts)
{
	struct ibv_port_attr port = {0};
	struct ibv_device_attr device;
	int error = ibv_query_port(context, site->port, &port);
	const char *kind = port.link_layer == IBV_LINK_LAYER_ETHERNET ? "RoCE" : "InfiniBand";

	if (error)
		return fail_to("query the RDMA port", error);
	if (ibv_query_device(context, &device) == 0 && !device.max_srq)
		return core->fail(CCI_ENODEV, "%s has no shared receive queues", site->device);
	if (port.state != IBV_PORT_ACTIVE)
		return core->fail(CCI_ENETDOWN, "port %u of %s is not active; see rdma link",
				  site->port, site->device);
	if (context->device->transport_type == IBV_TRANSPORT_IWARP)
		kind = "iWARP";
	/* For Ethernet the port's figures only approximate the interface's. */
	if (port.link_layer != IBV_LINK_LAYER_ETHERNET || !facts->bits_per_second)
		facts->bits_per_second = rate_of(&port);
	find_pci_address(context->device, facts);
	(void)snprintf(facts->remark, sizeof(facts->remark), "%s port %u (%s)", site->device,
		       site->port, kind);
	return CCI_SUCCESS;
}

cci_status_t site_describe(const struct cci_ctp_binding *binding, struct cci_ctp_facts *facts)
{
	struct ibv_context *context = NULL;
	struct site site;

	if (address_is_loopback(&binding->address))
		return fail_without_device(binding);

	cci_status_t status = site_find(binding, &site);

	if (status == CCI_SUCCESS)
		status = site_open(&site, &context);
	if (context) {
		status = describe_port(context, &site, facts);
		describe_abilities(context, binding, facts);
		(void)ibv_close_device(context);
	}
	/* ENOMEM would fail cci_init, for the other transports too. */
	return status == CCI_ENOMEM ? CCI_ENODEV : status;
}
