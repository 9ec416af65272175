/* The connect data of an address vector's connections. Lock held. */
#ifndef PROTO_POSTED_CALL_H
#define PROTO_POSTED_CALL_H

#include "core/ping_request.h"
#include "proto/posted/office.h"

/* How long a caller's messages wait for its inquiry. A later answer counts from then on. */
#define HOLD_NS (2 * SECOND)

/* How a call looks from where it arrives. */
struct sighting {
	uint32_t reference; /* the callee's address in the caller's vector */
	union cci_ctp_address from;
};

struct call {
	uint8_t flags;
	uint64_t identity;
	uint64_t wanted; /* the callee's identity, or 0 for any */
	struct siphash_key secret;
	/* An inquiry's is of the call that it is about. Any other has only its own reference. */
	struct sighting sighting;
};

/* Calls the name. The caller flushes. The connection has an exchange. */
cci_status_t call_start(struct office *office, const uint8_t *name, uint8_t flags,
			const struct sighting *sighting, struct connection **made);
/* For a request that has the mark. False if it is malformed. The name is the caller's claim. */
bool call_read(struct endpoint *endpoint, const struct cci_ctp_request *request, struct call *call,
	       struct name *name);
uint64_t inquiry_timeout_ns(const struct endpoint *endpoint);

#endif
