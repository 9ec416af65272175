/* fi_getinfo: what is offered, and how hints narrow it. */
#ifndef LIBFABRIC_INFO_H
#define LIBFABRIC_INFO_H

#include "libfabric/name.h"

int info_get(uint32_t version, const char *node, const char *service, uint64_t flags,
	     const struct fi_info *hints, struct fi_info **list);

void info_fabric_name(cci_device_t *device, char name[FI_PATH_MAX]);
/* Replaces the address by a copy of the name. False without memory. */
bool info_set_address(const struct naming *naming, const union name *name, void **address,
		      size_t *length);

/* Fills in all that an endpoint of the type can do. */
void offer_fill(struct fi_info *info, enum fi_ep_type type, uint32_t version);
/* Narrows that to what the hints ask for. False if they ask for more. */
bool offer_narrow(struct fi_info *info, const struct fi_info *hints);
/* The capabilities of an info that is covered, with what they imply. */
uint64_t offer_caps(const struct fi_info *info);
/* Whether a program's own info asks for nothing more. */
bool offer_covers(const struct fi_info *info);

#endif
