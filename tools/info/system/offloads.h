/* What an interface does for the kernel with batches of packets. */
#ifndef INFO_SYSTEM_OFFLOADS_H
#define INFO_SYSTEM_OFFLOADS_H

#include "sys/interfaces.h"

enum offload_state {
	OFFLOAD_UNAVAILABLE,
	OFFLOAD_OFF,
	OFFLOAD_ON
};

enum {
	OFFLOAD_COUNT = 3
};

struct offloads {
	enum offload_state states[OFFLOAD_COUNT];
};

/* As ethtool -K takes them. */
extern const char *const offload_names[OFFLOAD_COUNT];

struct offloads offloads_read(const struct interfaces *interfaces,
			      const struct interface *interface);
const char *offload_state_name(enum offload_state state);

#endif
