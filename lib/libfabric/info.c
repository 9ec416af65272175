/* Which devices fi_getinfo lists, and with what addresses. */
#include "libfabric/info.h"

#include "libfabric/domain.h"
#include "util/stdio_guard.h"

#include <unistd.h>

struct inquiry {
	uint32_t version;
	const char *node, *service;
	uint64_t flags;
	const struct fi_info *hints; /* never NULL */
};

struct candidate {
	struct naming naming;
	union name source, destination;
	bool has_source; /* the inquiry names an address of this host */
	bool has_destination;
};

void info_fabric_name(cci_device_t *device, char name[FI_PATH_MAX])
{
	(void)snprintf(name, FI_PATH_MAX, "%s/%s", device->name, device->transport);
}

bool info_set_address(const struct naming *naming, const union name *name, void **address,
		      size_t *length)
{
	void *copy = malloc(naming->bytes);

	if (!copy)
		return false;
	free(*address);
	*address = memcpy(copy, name, naming->bytes);
	*length = naming->bytes;
	return true;
}

static bool is_named_by(const struct fi_info *hints, cci_device_t *device)
{
	const struct fi_fabric_attr *fabric = hints->fabric_attr;
	const struct fi_domain_attr *domain = hints->domain_attr;
	char name[FI_PATH_MAX];

	info_fabric_name(device, name);
	if (fabric &&
	    ((fabric->name && strcmp(fabric->name, name) != 0) ||
	     (fabric->fabric && (!fabric_is_ours(&fabric->fabric->fid) ||
				 ((struct fabric *)fabric->fabric)->naming.device != device))))
		return false;
	return !domain ||
	       ((!domain->name || strcmp(domain->name, device->name) == 0) &&
		(!domain->domain || (domain_is_ours(&domain->domain->fid) &&
				     ((struct domain *)domain->domain)->naming.device == device)));
}

static bool find_addresses(const struct inquiry *inquiry, struct candidate *candidate)
{
	const struct fi_info *hints = inquiry->hints;
	const struct naming *naming = &candidate->naming;
	bool is_given = inquiry->node || inquiry->service;
	bool gives_source = is_given && inquiry->flags & FI_SOURCE;

	candidate->source = naming->own;
	candidate->has_source = gives_source ? inquiry->node != NULL : hints->src_addr != NULL;
	candidate->has_destination = (is_given && !gives_source) || hints->dest_addr;
	if (is_given && !name_resolve(naming, inquiry->node, inquiry->service, inquiry->flags,
				      gives_source ? &candidate->source : &candidate->destination))
		return false;
	if (!gives_source && hints->src_addr &&
	    !name_read(naming, hints->src_addr, hints->src_addrlen, &candidate->source))
		return false;
	return (is_given && !gives_source) || !hints->dest_addr ||
	       name_read(naming, hints->dest_addr, hints->dest_addrlen, &candidate->destination);
}

static bool can_serve(const struct candidate *candidate)
{
	const union name *own = &candidate->naming.own;

	if (candidate->naming.format == TEXT_FORMAT || name_is_wildcard(own))
		return true;
	if (candidate->has_destination && name_is_loopback(own) &&
	    !name_is_loopback(&candidate->destination))
		return false;
	return name_is_wildcard(&candidate->source) || name_same_host(&candidate->source, own);
}

static bool consider(const struct inquiry *inquiry, cci_device_t *device,
		     struct candidate *candidate)
{
	uint32_t format = inquiry->hints->addr_format;

	if (!device->up || !is_named_by(inquiry->hints, device) ||
	    !naming_of(device, &candidate->naming))
		return false;
	if (format && format != candidate->naming.format &&
	    (format != FI_SOCKADDR || candidate->naming.format == TEXT_FORMAT))
		return false;
	return find_addresses(inquiry, candidate) && can_serve(candidate);
}

/* If not, it is only offered as a stand-in for the default. */
static bool is_asked_for(const struct fi_info *hints, const struct candidate *candidate)
{
	const struct fi_fabric_attr *fabric = hints->fabric_attr;
	const struct fi_domain_attr *domain = hints->domain_attr;

	return (fabric && (fabric->name || fabric->fabric)) ||
	       (domain && (domain->name || domain->domain)) ||
	       (candidate->has_source && !name_is_wildcard(&candidate->source));
}

static bool is_keyed(cci_device_t *device)
{
	cci_device_facts_t facts;

	return cci_get_device_facts(device, &facts, sizeof(facts)) == CCI_SUCCESS &&
	       facts.capabilities & CCI_DEVICE_KEYED;
}

/* Connecting a datagram socket sends nothing, and has the kernel choose a source. */
static bool is_on_the_route(const struct candidate *candidate)
{
	union name peer = candidate->destination;
	union name source;
	socklen_t length = sizeof(source);

	if (!candidate->has_destination || candidate->naming.format == TEXT_FORMAT ||
	    name_is_wildcard(&candidate->naming.own))
		return true;

	int probe = NEW_DESCRIPTOR(socket(peer.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
	bool is_found = probe >= 0 &&
			connect(probe, &peer.any, (socklen_t)candidate->naming.bytes) == 0 &&
			getsockname(probe, &source.any, &length) == 0;

	if (probe >= 0)
		(void)close(probe);
	return is_found && name_same_host(&source, &candidate->naming.own);
}

static bool name_entry(struct fi_info *info, const struct fi_info *hints,
		       const struct candidate *candidate)
{
	const struct naming *naming = &candidate->naming;
	char name[FI_PATH_MAX];

	info_fabric_name(naming->device, name);
	info->addr_format = naming->format;
	info->handle = hints->handle;
	info->fabric_attr->fabric = hints->fabric_attr ? hints->fabric_attr->fabric : NULL;
	info->domain_attr->domain = hints->domain_attr ? hints->domain_attr->domain : NULL;
	info->fabric_attr->prov_version = provider.version;
	info->fabric_attr->name = strdup(name);
	info->domain_attr->name = strdup(naming->device->name);
	return info->fabric_attr->name && info->domain_attr->name &&
	       (naming->format == TEXT_FORMAT ||
		info_set_address(naming, &candidate->source, &info->src_addr,
				 &info->src_addrlen)) &&
	       (!candidate->has_destination ||
		info_set_address(naming, &candidate->destination, &info->dest_addr,
				 &info->dest_addrlen));
}

/* Adds an entry for each type that the hints allow. Returns the list's new end, or NULL. */
static struct fi_info **add_entries(const struct inquiry *inquiry,
				    const struct candidate *candidate, struct fi_info **end)
{
	static const enum fi_ep_type types[] = {FI_EP_RDM, FI_EP_MSG, FI_EP_DGRAM};

	for (size_t i = 0; i < count_of(types); i++) {
		struct fi_info *info = fi_allocinfo();

		if (!info)
			return NULL;
		offer_fill(info, types[i], inquiry->version);
		if (candidate->naming.format == TEXT_FORMAT) {
			info->caps &= ~FI_REMOTE_COMM;
			info->domain_attr->caps &= ~FI_REMOTE_COMM;
		}
		if (!offer_narrow(info, inquiry->hints)) {
			fi_freeinfo(info);
			continue;
		}
		*end = info;
		end = &info->next;
		if (!name_entry(info, inquiry->hints, candidate))
			return NULL;
	}
	return end;
}

int info_get(uint32_t version, const char *node, const char *service, uint64_t flags,
	     const struct fi_info *hints, struct fi_info **list)
{
	const struct fi_info no_hints = {0};
	const struct inquiry inquiry = {version, node, service, flags, hints ? hints : &no_hints};
	cci_device_t *const *devices = NULL;
	struct fi_info *on_route = NULL;
	struct fi_info *others = NULL;
	struct fi_info **ends[] = {&others, &on_route};

	*list = NULL;
	/* Any other flag comes from a utility provider, whose layer on top would only cost time. */
	if (flags & ~(FI_SOURCE | FI_NUMERICHOST) || !provider_start() ||
	    cci_get_devices(&devices) != CCI_SUCCESS)
		return -FI_ENODATA;
	for (size_t i = 0; devices[i] && ends[0] && ends[1]; i++) {
		struct candidate candidate;

		if (consider(&inquiry, devices[i], &candidate) &&
		    (devices[0]->up || is_asked_for(inquiry.hints, &candidate))) {
			bool is_first = is_on_the_route(&candidate) &&
					is_keyed(devices[i]) >= is_keyed(devices[0]);

			ends[is_first] = add_entries(&inquiry, &candidate, ends[is_first]);
		}
	}
	if (!ends[0] || !ends[1]) {
		fi_freeinfo(on_route);
		fi_freeinfo(others);
		return -FI_ENOMEM;
	}
	*ends[1] = others;
	*list = on_route;
	return *list ? 0 : -FI_ENODATA;
}
