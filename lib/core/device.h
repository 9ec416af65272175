/* A device: a transport, a place on the network and settings. Constant once made. */
#ifndef CORE_DEVICE_H
#define CORE_DEVICE_H

#include "core/auto/members.h"

#include <cci/ctp.h>

struct device_limits {
	uint32_t max_connections;
	uint32_t max_pending; /* requests that are unanswered, or accepted but not yet confirmed */
	uint64_t reassembly_bytes;
};

/* One of an auto device's transports. */
struct device_part {
	const struct cci_ctp *transport; /* NULL if it is unavailable */
	const struct cci_ctp_value *values;
};

struct device {
	struct cci_device public;	 /* first, so that a cci_device_t * converts */
	const struct cci_ctp *transport; /* NULL if it is unavailable, and the device is down */
	struct cci_ctp_binding binding;
	union cci_ctp_address advertised; /* the host in its URIs; never a wildcard */
	bool is_placed_by_variable; /* discovered, but with an ip or interface from the environment
				     */
	bool mtu_is_configured;
	bool bufsize_is_configured;
	const char *progress_cpus; /* a valid list, or NULL */
	const char *progress_cpus_origin;
	const struct cci_ctp_crypto *crypto; /* NULL unless it has a key */
	const char *key_path;
	cci_device_facts_t facts;
	uint64_t connect_timeout_ns; /* 0 means for ever */
	uint64_t linger_ns;
	struct device_limits limits;
	cci_setting_t *const *settings;
	bool is_auto;
	struct device_part parts[MEMBER_COUNT];
};

/* Not so for a loopback address, in whose place an endpoint's service may name any other. */
static inline bool device_stays_on_host(const struct device *device)
{
	return device->facts.capabilities & CCI_DEVICE_SAME_HOST_ONLY &&
	       device->transport->names_itself;
}

#endif
