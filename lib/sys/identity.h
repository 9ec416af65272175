/* What tells this host from others, and a container from its neighbours. */
#ifndef SYS_IDENTITY_H
#define SYS_IDENTITY_H

#include <stdint.h>

enum {
	BOOT_ID_BYTES = 37
};

struct identity {
	char boot_id[BOOT_ID_BYTES]; /* empty if it cannot be read */
	uint64_t network_namespace;  /* the calling thread's; 0 if it cannot be read */
};

struct identity identity_read(void);

/*
 * Equal only for processes under one kernel that share their addresses and ports. Containers with
 * networks of their own are hosts of their own. 0 if unknown.
 */
uint64_t identity_host_id(const struct identity *identity);

#endif
