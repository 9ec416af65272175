/* The client's end of one test. Any failure, and any wrong byte, ends the program. */
#ifndef PERF_FLOW_H
#define PERF_FLOW_H

#include <cci/ext.h>

#include "buffers.h"
#include "meter.h"
#include "port.h"

struct flow {
	struct port port;
	cci_connection_t *connection; /* its context is the flow */
	const char *transport;
	struct workload workload;
	uint32_t window;
	struct buffers buffers;
	struct cci_rma_handle remote_region;
	uint64_t remote_key;
	uint64_t issued; /* one behind the meter while an operation waits for room */
	uint64_t completed;
	cci_stats_t counters; /* set by flow_finish */
	struct meter meter;
};

/* These two need the endpoint's other flows to be at rest. */
struct flow *flow_open(struct port port, const char *uri, struct workload workload);
void flow_finish(struct flow *flow); /* gets the server's verdict, and stops the meter */

void flow_close(struct flow *flow);

/* Measures a flow that has the endpoint to itself, and finishes it. */
void flow_run(struct flow *flow, double seconds);

/* The steps of flow_run, for flows that share an endpoint. */
void flow_fill_window(struct flow *flow);
void flow_dispatch(cci_event_t *event); /* to the flow that it is for; returns the event */

static inline bool flow_is_drained(const struct flow *flow)
{
	return flow->meter.expired && flow->meter.ended == flow->meter.begun &&
	       flow->completed == flow->meter.begun;
}

#endif
