#include "lanes.h"

#include "core/connection.h"
#include "sock/peer.h"
#include "world.h"

static const struct cci_ctp_core *real;

/* No lane has been used yet, and the other end starts at the same offsets. */
static void on_established(struct cci_ctp_connection *ctp, uint32_t max_message)
{
	struct connection *connection = CONTAINER_OF(ctp, struct connection, ctp);
	struct peer *peer = ctp->state;

	for (int lane = 0; lane < CCI_CTP_LANES; lane++) {
		uint64_t start = world.lane_starts[lane];

		ctp->queued[lane] += start;
		connection->outboxes[lane].consumed += start;
		connection->inboxes[lane].consumed += start;
		peer->sender.lanes[lane].sent += start;
		peer->sender.lanes[lane].consumed += start;
		peer->sender.lanes[lane].limit += start;
	}
	connection->recent_start += world.lane_starts[LANE_ORDERED];
	real->established(ctp, max_message);
}

static void on_reported(struct cci_ctp_connection *ctp, uint32_t lane,
			const struct cci_ctp_report *report)
{
	const struct connection *connection = CONTAINER_OF(ctp, struct connection, ctp);

	if (connection_is_reliable(connection) &&
	    connection->outboxes[lane].consumed < LANES_BOUNDARY &&
	    report->consumed >= LANES_BOUNDARY)
		world.lane_crossings[lane]++;
	real->reported(ctp, lane, report);
}

const struct cci_ctp_core *lanes_intercept(const struct cci_ctp_core *upcalls)
{
	static struct cci_ctp_core intercepted;

	real = upcalls;
	intercepted = *upcalls;
	intercepted.established = on_established;
	intercepted.reported = on_reported;
	return &intercepted;
}
