/* This host's interfaces and their addresses, also for a process that may not use netlink. */
#ifndef SYS_HOST_ADDRESSES_H
#define SYS_HOST_ADDRESSES_H

#include <cci/ctp.h>
#include <net/if.h>

struct host_address {
	char interface[IF_NAMESIZE];
	unsigned flags;		       /* the interface's IFF_ bits */
	union cci_ctp_address address; /* AF_UNSPEC in an entry for the interface alone */
};

struct host_addresses {
	struct host_address *list;
	size_t count;
};

/* Gives 0 or an errno. The caller frees the list in either case. */
int host_addresses_read(struct host_addresses *addresses);

/* A socket for ioctls about interfaces, or -1 and errno. */
int host_open_control_socket(void);

#endif
