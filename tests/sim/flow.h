/* A scripted connection that streams numbered messages one way and checks each on arrival. */
#ifndef SIM_FLOW_H
#define SIM_FLOW_H

#include "network.h"

struct flow {
	struct host *from, *to;
	cci_connection_t *sender, *receiver;
	cci_status_t outcome; /* of the connect; EAGAIN until it is known */
	uint32_t message_bytes;
	uint32_t in_flight; /* the most */
	uint64_t goal;	    /* the messages to send in all */
	uint64_t sent, completed, received;
	uint32_t keepalive_events;
	cci_status_t failure; /* the first, of a send */
};

/* Starts a world with this network, and opens an endpoint on every host. */
struct host *stage_open(uint32_t host_count, struct network conditions);
void stage_close(void);

/* Starts to connect. The flow must stay where it is until the stage is closed. */
void flow_start(struct flow *flow, struct host *from, struct host *to, uint32_t message_bytes,
		uint64_t goal);

/* Takes the host's events, and refills the windows of the flows that it sends. */
void flow_serve(struct host *host);

/* Runs the world, serving the flows' hosts, until they are done or the time has passed. */
bool flows_run(struct flow *flows, uint32_t count, uint64_t duration_ns);

cci_stats_t flow_stats(cci_connection_t *connection);

#endif
