/* What a new endpoint on a device starts with. */
#ifndef INFO_ENDPOINT_LIMITS_H
#define INFO_ENDPOINT_LIMITS_H

#include <cci.h>

struct endpoint_limits {
	uint32_t send_buffers;
	uint32_t receive_buffers;
	uint32_t send_timeout_us;
	uint32_t keepalive_timeout_us;
	char failure[1024]; /* why they are unknown, or "" */
};

/* Opens an endpoint for a moment, which sends nothing. */
void endpoint_limits_read(cci_device_t *device, struct endpoint_limits *limits);

#endif
