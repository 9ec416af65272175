/* A snapshot of this host's network interfaces. Taking one sends nothing. */
#ifndef SYS_INTERFACES_H
#define SYS_INTERFACES_H

#include "sys/host_addresses.h"

struct interface {
	char name[IF_NAMESIZE];
	uint32_t index;
	uint32_t mtu;
	bool up; /* enabled, and with a carrier */
	bool loopback;
	bool default_v4, default_v6; /* whether it has that family's default route */
	/* Its first address of each family, link-local only for want of another; or AF_UNSPEC. */
	union cci_ctp_address v4, v6;
};

struct interfaces {
	struct interface *list;
	size_t count;
	struct host_addresses addresses;
	int control_socket;
};

struct interface_hardware {
	uint64_t bits_per_second;	 /* 0 if unknown */
	uint32_t domain, bus, dev, func; /* on the PCI bus, or all ones */
};

cci_status_t interfaces_read(struct interfaces *interfaces);
void interfaces_free(struct interfaces *interfaces);

/* These give NULL if there is none. Letter case counts only between names that differ by it. */
const struct interface *interfaces_find_name(const struct interfaces *interfaces, const char *name);
const struct interface *interfaces_find_address(const struct interfaces *interfaces,
						const union cci_ctp_address *address);
/* The default route's, else any, else loopback: up, with an address of the family or AF_UNSPEC. */
const struct interface *interfaces_find_default(const struct interfaces *interfaces,
						sa_family_t family);

/* Its address of the family, or NULL. AF_UNSPEC prefers IPv4. */
const union cci_ctp_address *interface_address(const struct interface *interface,
					       sa_family_t family);

/* Runs an ethtool command. */
bool interfaces_ask_driver(const struct interfaces *interfaces, const char *name, void *command);

/* A NULL interface has no hardware. */
struct interface_hardware interfaces_hardware(const struct interfaces *interfaces,
					      const struct interface *interface);

#endif
