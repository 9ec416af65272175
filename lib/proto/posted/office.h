/* An endpoint's state for posted operations, which is made when it is first needed. Lock held. */
#ifndef PROTO_POSTED_OFFICE_H
#define PROTO_POSTED_OFFICE_H

#include "core/endpoint.h"
#include "proto/posted/addresses.h"
#include "proto/posted/identity.h"
#include "proto/posted/lines.h"
#include "proto/posted/source.h"

struct office {
	struct endpoint *endpoint;
	uint64_t last_serial; /* receives, claims and offers are numbered in one series */

	struct lines receives;
	struct list posted; /* the same, oldest first */
	uint32_t masked_receives, directed_receives;
	uint32_t receive_places; /* taken from the post until the event's return */
	struct event *room;	 /* raised when one is free again */

	struct lines messages;
	struct list unexpected; /* the same, and those that are claimed */
	struct table offered;	/* the long ones among them that are not claimed */
	uint64_t unexpected_bytes;
	struct list blocked; /* connections */

	struct table offers;
	cci_status_t
		unflushed; /* why a connection ended under work that no flush has answered for */

	struct address_vector addresses;
	struct identity_keys keys;
	struct table sites_by_name, peers_by_fingerprint, peers_by_address;
	struct list sites;
	struct list claims;   /* that are being checked */
	uint64_t answered_ns; /* when an inquiry last was */
	uint32_t held_sources;
};

static inline struct office *office_of(const struct endpoint *endpoint)
{
	return endpoint->protocol_state;
}

struct office *office_make(struct endpoint *endpoint);

/* NULL without memory. */
static inline struct office *office_get(struct endpoint *endpoint)
{
	return endpoint->protocol_state ? endpoint->protocol_state : office_make(endpoint);
}

/* Fails every posted receive. */
void office_fail(struct endpoint *endpoint, cci_status_t status);

/* The endpoint's events and connections are gone. */
void office_free(struct endpoint *endpoint);

/* Gives the connections that were held up another try. Not from an upcall. */
void office_unblock(struct office *office);
/* The same, at the next turn, which is safe anywhere. */
void office_unblock_soon(struct office *office);

#endif
