/* Messages that no receive has matched yet, within the endpoint's limit. Lock held. */
#ifndef PROTO_POSTED_UNEXPECTED_H
#define PROTO_POSTED_UNEXPECTED_H

#include "proto/posted/receive.h"

struct unexpected {
	struct in_line by_tag, by_source, by_channel; /* a claimed one is in the first only */
	struct table_entry by_offer;
	struct list member;
	struct list with_source;
	struct connection *connection; /* kept allocated, and its source with it */
	struct envelope envelope;
	uint64_t offer; /* the sender's id for a long one, and otherwise 0 */
	uint8_t *bytes; /* of a short one */
};

/* NULL if the connection must wait. At the limit, that is until the program makes room. */
struct unexpected *unexpected_new(struct office *office, struct connection *connection,
				  const struct envelope *envelope, uint64_t offer);
/* The same whatever the limit. NULL without memory. */
struct unexpected *unexpected_make(struct office *office, struct connection *connection,
				   const struct envelope *envelope, uint64_t offer);
void unexpected_free(struct office *office, struct unexpected *message);
/* For an endpoint whose connections are gone. */
void unexpected_free_all(struct office *office);

/* It has arrived whole, and can be found from now on. */
void unexpected_enter(struct office *office, struct unexpected *message, struct source *source);

/* The oldest that matches, or NULL. */
struct unexpected *unexpected_find(const struct office *office, const struct filter *filter);

/* NULL if it has been matched, claimed or dropped. */
struct unexpected *unexpected_find_offer(const struct office *office,
					 const struct connection *connection, uint64_t offer);

/* From now on it can be found only by the number that this returns. */
uint64_t unexpected_claim(struct office *office, struct unexpected *message);
struct unexpected *unexpected_find_claimed(const struct office *office, uint64_t claim);

#endif
