/*
 * A client's connection. It works in rounds, and a round ends only when each of its operations has
 * completed and the session has confirmed it. So whatever is lost shows as a round that stalls.
 */
#ifndef SOAK_VISIT_H
#define SOAK_VISIT_H

#include "content.h"
#include "soak.h"

enum {
	VISIT_MAX_TAGGED = 2
};

#define VISIT_LIFELONG UINT32_MAX

/* Zeroed is closed. */
struct visit {
	enum role role;
	bool is_open;
	cci_endpoint_t *endpoint;
	cci_connection_t *connection;
	uint32_t seed;
	uint32_t rounds_left;
	uint32_t rounds;
	uint64_t round_ms; /* when the last one began */

	uint8_t *buffer;
	cci_rma_handle_t *local;
	struct cci_rma_handle remote;

	uint32_t completions_due;
	uint32_t answers_due;
	uint32_t sent[ITEM_COUNT];
	uint32_t answered[ITEM_COUNT];
	uint32_t calls; /* of cci_send and cci_rma, which complete in order on RO */
	uint32_t calls_completed;
	uint64_t additions;
	uint64_t fetched;
};

void visit_open(struct visit *visit, cci_endpoint_t *endpoint, const char *uri,
		cci_conn_attribute_t attribute, uint32_t seed, uint32_t rounds);
/* Starts the next round if it is time, or closes after the last. */
void visit_advance(struct visit *visit);
bool visit_is_idle(const struct visit *visit);
/* Starts no more rounds, unless it has had none. */
void visit_wind_down(struct visit *visit);
void visit_handle(struct visit *visit, cci_event_t *event);

#endif
