/*
 * A side has a lasting endpoint, which serves and visits, and a passing one, which only visits and
 * is replaced when its visits have ended. After each lap the sides rest, and read their gauges.
 */
#include "gauge.h"
#include "postcard.h"
#include "session.h"
#include "support/posting.h"
#include "visit.h"

#include <inttypes.h>
#include <time.h>

enum {
	ATTRIBUTES = 3, /* RO, RU and UU */
	MAX_BRIEF_ROUNDS = 10,
	/* Few enough that senders are stalled, and that a backlog cannot pass for a leak. */
	RECEIVE_BUFFERS = 48,
	TICK_MS = 5,
	EVENTS_PER_TICK = 256
};

struct tally tally;

static const struct side_spec *side;
static cci_group_t *group;
static cci_endpoint_t *lasting;
static cci_endpoint_t *passing;
static struct visit lifelong_visits[ATTRIBUTES];
static struct visit brief_visits[ATTRIBUTES];
static struct visit passing_visits[ATTRIBUTES];
static uint32_t visit_count;

#define SERVE_UNTIL(condition)                                                                     \
	for (uint64_t give_up_ms = now_ms() + STALL_MS; !(condition); serve())                     \
	REQUIRE(now_ms() < give_up_ms, "%s waited in vain for %s", side->name, #condition)

static cci_endpoint_t *endpoint_open(void)
{
	cci_endpoint_t *endpoint = NULL;
	int flags = CCI_ENDPOINT_ADDRESSES | (side->polls ? CCI_ENDPOINT_SINGLE_THREAD : 0);

	EXPECT_OK(cci_create_endpoint(NULL, flags, &endpoint, NULL));
	option_set(endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	option_set(endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, SEND_TIMEOUT_MS * 1000);
	option_set(endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, RECEIVE_BUFFERS);
	if (group)
		EXPECT_OK(cci_set_group(endpoint, group));
	tally.endpoints++;
	return endpoint;
}

static void *owner_of(cci_event_t *event)
{
	cci_connection_t *connection =
		event->type == CCI_EVENT_RECV ? event->recv.connection : event->send.connection;

	if (event->type == CCI_EVENT_CONNECT)
		return event->connect.context;
	if (event->type == CCI_EVENT_ACCEPT)
		return event->accept.context;
	return connection ? connection->context : NULL;
}

static void dispatch(cci_event_t *event)
{
	REQUIRE(event->type != CCI_EVENT_KEEPALIVE_TIMEDOUT &&
			event->type != CCI_EVENT_ENDPOINT_DEVICE_FAILED,
		"got %s", cci_event_type_str(event->type));
	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		session_accept(event);
		return;
	}
	void *owner = owner_of(event);

	if (!owner)
		postcard_handle(event);
	else if (*(const enum role *)owner == ROLE_VISIT)
		visit_handle(owner, event);
	else
		session_handle(owner, event);
}

/* NULL if there is none. It waits only for a tick's first. */
static cci_event_t *take_event(bool is_first)
{
	cci_event_t *event = NULL;

	if (group) {
		int status = cci_group_wait(group, &event, TIMEOUT(is_first ? TICK_MS : 0));

		REQUIRE(status == CCI_SUCCESS || status == CCI_ETIMEDOUT, "%s", cci_last_error());
		return status == CCI_SUCCESS ? event : NULL;
	}
	if (passing && cci_get_event(passing, &event) == CCI_SUCCESS)
		return event;
	if (cci_get_event(lasting, &event) != CCI_SUCCESS && is_first)
		sleep_ms(TICK_MS);
	return event;
}

static bool are_closed(const struct visit visits[ATTRIBUTES])
{
	for (size_t i = 0; i < ATTRIBUTES; i++)
		if (visits[i].is_open)
			return false;
	return true;
}

static void serve(void)
{
	cci_event_t *event = NULL;

	for (size_t i = 0; i < EVENTS_PER_TICK && (event = take_event(i == 0)); i++) {
		dispatch(event);
		EXPECT_OK(cci_return_event(event));
	}
	for (size_t i = 0; i < ATTRIBUTES; i++) {
		visit_advance(&lifelong_visits[i]);
		visit_advance(&brief_visits[i]);
		visit_advance(&passing_visits[i]);
	}
	if (passing && are_closed(passing_visits) && !postcard_is_under_way()) {
		EXPECT_OK(cci_destroy_endpoint(passing));
		passing = NULL;
	}
}

/* Some go to this side's own lasting endpoint, which auto reaches by another transport. */
static void open_brief(struct visit *visit, cci_endpoint_t *endpoint, size_t attribute)
{
	uint32_t seed = scramble(side->seed, ++visit_count);
	const struct board *host = visit_count % 4 == 0 ? side->own : side->other;

	visit_open(visit, endpoint, host->uri, (cci_conn_attribute_t)attribute, seed,
		   1 + seed % MAX_BRIEF_ROUNDS);
}

static void churn(void)
{
	for (size_t i = 0; i < ATTRIBUTES; i++)
		if (!brief_visits[i].is_open)
			open_brief(&brief_visits[i], lasting, i);
	if (passing)
		return;
	passing = endpoint_open();
	postcard_send(passing, side->other->uri);
	for (size_t i = 0; i < ATTRIBUTES; i++)
		open_brief(&passing_visits[i], passing, i);
}

static void wind_down(struct visit visits[ATTRIBUTES])
{
	for (size_t i = 0; i < ATTRIBUTES; i++)
		visit_wind_down(&visits[i]);
}

static void meet(void)
{
	unsigned step = ++side->own->step;

	SERVE_UNTIL(side->other->step >= step);
}

static void run_lap(uint64_t end_ms)
{
	do {
		churn();
		serve();
	} while (now_ms() < end_ms);
	wind_down(brief_visits);
	wind_down(passing_visits);
	SERVE_UNTIL(!passing && are_closed(brief_visits));
	meet();
	SERVE_UNTIL(sessions_open() == ATTRIBUTES);
}

static void open_side(void)
{
	char *uri = NULL;

	library_start(&side->device, NULL);
	if (!side->polls)
		EXPECT_OK(cci_group_open(&group, NULL));
	lasting = endpoint_open();
	EXPECT_OK(cci_get_opt(lasting, CCI_OPT_ENDPT_URI, (void *)&uri));
	snprintf(side->own->uri, sizeof(side->own->uri), "%s", uri);
	free(uri);
	postcard_await(lasting);
	meet();
	for (size_t i = 0; i < ATTRIBUTES; i++)
		visit_open(&lifelong_visits[i], lasting, side->other->uri, (cci_conn_attribute_t)i,
			   scramble(~side->seed, (uint32_t)i), VISIT_LIFELONG);
	SERVE_UNTIL(sessions_open() >= ATTRIBUTES);
	meet();
}

static void close_side(void)
{
	wind_down(lifelong_visits);
	SERVE_UNTIL(are_closed(lifelong_visits) && sessions_open() == 0);
	meet();
}

static void report(const struct reading readings[LAPS])
{
	cci_stats_t stats;

	EXPECT_OK(cci_get_endpoint_stats(lasting, &stats, sizeof(stats)));
	printf("The %s side checked %" PRIu64 " messages, %" PRIu64 " RMA, %" PRIu64
	       " tagged, %" PRIu64 " atomics, %" PRIu64 " MiB\n",
	       side->name, tally.messages, tally.rma, tally.tagged, tally.atomics,
	       tally.bytes >> 20);
	printf("  UU: %" PRIu64 " sent, %" PRIu64 " received. %" PRIu64 " connections (%" PRIu64
	       " by sm), %" PRIu64 " endpoints. %" PRIu64 " resends, %" PRIu64
	       " stalls. %.1f s of CPU.\n",
	       tally.datagrams_sent, tally.datagrams_received, tally.connections,
	       tally.connections_by_sm, tally.endpoints, stats.packets_resent, stats.rnr_sent,
	       (double)clock() / CLOCKS_PER_SEC);
	gauge_print(stdout, readings);
	fflush(stdout);
}

void side_run(const struct side_spec *spec)
{
	struct reading readings[LAPS];

	side = spec;
	open_side();
	uint64_t start_ms = now_ms();

	for (size_t lap = 0; lap < LAPS; lap++) {
		run_lap(start_ms + (lap + 1) * side->seconds * 1000 / LAPS);
		readings[lap] = gauge_read();
		/* A pipe stays open until its peer has seen it close. */
		for (uint64_t give_up_ms = now_ms() + PATIENCE_MS;
		     lap == LAPS - 1 && now_ms() < give_up_ms &&
		     readings[lap].descriptors > gauge_descriptors_after_warm_up(readings);
		     readings[lap] = gauge_read())
			serve();
		meet();
	}
	close_side();
	report(readings);
	meet();
	REQUIRE(tally.datagrams_received > 0, "no UU message got through");
	gauge_expect_flat(readings);
	EXPECT_OK(cci_finalize());
}
