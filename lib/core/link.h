/* One transport that an endpoint has open. */
#ifndef CORE_LINK_H
#define CORE_LINK_H

#include "core/stream/stream.h"

struct link {
	struct cci_ctp_endpoint ctp;
	const struct cci_ctp *transport;
	const struct cci_ctp *carrier; /* of its lanes: the transport, or the stream layer */
	struct endpoint *endpoint;
	bool is_optional; /* the endpoint outlives its failure */
	bool has_failed;
	bool is_stirred;  /* it may have something to flush */
	bool hides_input; /* its last arm found some that its descriptors do not show */
	uint64_t heard_ns, quiet_until_ns;
	struct streams streams;
	struct cci_ctp_binding binding;
};

/* Every operation of the carrier but flush is called through this. Lock held. */
static inline const struct cci_ctp *link_stir(struct link *link)
{
	link->is_stirred = true;
	return link->carrier;
}

/* These are for an endpoint whose threads are not running. */
cci_status_t link_open(struct endpoint *endpoint, const struct cci_ctp *transport,
		       const struct cci_ctp_binding *binding);
void links_close(struct endpoint *endpoint);

/* Ignores letter case. NULL if there is none. It needs no lock. */
struct link *link_named(struct endpoint *endpoint, const char *name);

/* Lock held. Gives each transport that is due its progress. Returns whether anything arrived. */
bool links_receive(struct endpoint *endpoint, enum cci_ctp_haste haste, bool watched);
/* Lock held. The only one that is open or has had input lately, or NULL. */
struct link *link_in_use(struct endpoint *endpoint);
/* Lock held. The upcall device_failed. */
void link_fail(struct link *link);

/* Logs if the host gave smaller socket buffers than the device asks for. */
void link_note_buffers(const struct link *link, uint32_t receive_bytes, uint32_t send_bytes);

#endif
