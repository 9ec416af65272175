#include "core/ending.h"

#include "core/endpoint.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "sys/log.h"

#include <errno.h>
#include <inttypes.h>

#define FIRST_EXIT_PAUSE_NS (50 * MICROSECOND)
#define LONGEST_EXIT_PAUSE_NS (5 * MILLISECOND)
/* A progress thread that is silent for this long needs a lock that an interrupted call holds. */
#define EXIT_SILENCE_NS (5 * SECOND)

static void give_up(struct connection *connection, cci_status_t status)
{
	/* A peer may need its answer before it takes what is still to be sent. */
	if (connection->phase == CONNECTION_ENDED || connection->is_inquiry)
		return;
	if (connection->is_ping ||
	    (connection->phase < CONNECTION_OPEN && !connection->operations.head)) {
		connection_break(connection, status);
		return;
	}
	if (!connection->is_unwanted)
		connection_wind_down(connection);
	liveness_note_progress(connection);
	liveness_review_soon(connection);
}

static void close_connections(struct endpoint *endpoint)
{
	if (endpoint->closing)
		return;
	endpoint->closing = true;
	(void)engine_clock(endpoint);
	connections_visit(endpoint, give_up, CCI_ERR_DISCONNECTED);
}

void ending_begin(struct endpoint *endpoint)
{
	endpoint_lock(endpoint);
	endpoint->ending.is_destroyed = true;
	endpoint->waiters.news = true;
	events_drop_arrivals(endpoint, NULL);
	close_connections(endpoint);
	engine_help(endpoint);
	endpoint_unlock(endpoint);
}

static bool has_no_live_connection(const void *endpoint)
{
	return ((const struct endpoint *)endpoint)->live_connections == 0;
}

static bool has_one_caller(const void *endpoint)
{
	return ((const struct endpoint *)endpoint)->waiters.callers == 1;
}

void ending_finish(struct endpoint *endpoint, struct losses *losses)
{
	const struct losses *own = &endpoint->ending.losses;

	endpoint_lock(endpoint);
	/* Each connection has a deadline of its own. Their ends end every blocking call. */
	(void)waiters_wait(endpoint, (struct wait){has_no_live_connection, endpoint, NEVER, false});
	(void)waiters_wait(endpoint, (struct wait){has_one_caller, endpoint, NEVER, false});
	connections_visit(endpoint, connection_break_if_live, CCI_ERR_DISCONNECTED);
	if (own->operations)
		*losses = (struct losses){losses->operations + own->operations,
					  losses->bytes + own->bytes, own->status};
	endpoint_unlock(endpoint);
	log_write(CCI_CTP_LOG_EP, "endpoint %s is closed", endpoint->uri);
}

static const char *cause_of(cci_status_t status)
{
	if (status == CCI_ERR_RNR)
		return "the peer had no room for them within the linger";
	return status == CCI_ETIMEDOUT ? "the peer did not take them within the linger"
				       : "the connection broke";
}

cci_status_t losses_report(const struct losses *losses)
{
	if (!losses->operations)
		return CCI_SUCCESS;
	return error_set(losses->status,
			 "dropped %" PRIu64 " unfinished operations, with %" PRIu64 " bytes: %s",
			 losses->operations, losses->bytes, cause_of(losses->status));
}

void ending_serve_exit(struct endpoint *endpoint)
{
	struct ending *ending = &endpoint->ending;

	if (!atomic_load_explicit(&ending->is_exiting, memory_order_relaxed) ||
	    atomic_load(&ending->is_over))
		return;
	close_connections(endpoint);
	atomic_fetch_add(&ending->answers, 1);
	if (endpoint->live_connections)
		return;
	/* No call is left to give the failure. */
	if (losses_report(&ending->losses) != CCI_SUCCESS)
		log_write(CCI_CTP_LOG_ERR, "at exit, endpoint %s %s", endpoint->uri, error_last());
	atomic_store(&ending->is_over, true);
}

static void ring_alarm(const struct endpoint *endpoint)
{
	endpoint->engine.threads->set_alarm(endpoint->engine.progress, 0);
}

void ending_begin_exit(struct endpoint *endpoint)
{
	/* The interrupted call has left the endpoint half changed, and will never let go of it. */
	if (lock_is_held_here(&endpoint->engine.lock))
		return;
	/* With nothing to wait for, its connections may as well last until the process is gone. */
	if (!endpoint->linger_us)
		return;
	atomic_store(&endpoint->ending.is_exiting, true);
	ring_alarm(endpoint);
}

void ending_finish_exit(struct endpoint *endpoint)
{
	struct ending *ending = &endpoint->ending;
	uint64_t pause_ns = FIRST_EXIT_PAUSE_NS;
	uint64_t silent_ns = 0;

	while (atomic_load(&ending->is_exiting) && !atomic_load(&ending->is_over) &&
	       silent_ns < EXIT_SILENCE_NS) {
		const unsigned answers = atomic_load(&ending->answers);
		struct timespec pause = clock_timespec(pause_ns);

		ring_alarm(endpoint);
		while (nanosleep(&pause, &pause) != 0 && errno == EINTR)
			;
		silent_ns += pause_ns;
		if (atomic_load(&ending->answers) != answers)
			silent_ns = 0;
		pause_ns = min_u64(2 * pause_ns, LONGEST_EXIT_PAUSE_NS);
	}
}
