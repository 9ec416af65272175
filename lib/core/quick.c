#include "core/quick.h"

#include "sys/clock.h"

enum {
	QUICK_TICKS = 32768,
	/* The longest that those can take. */
	QUICK_NS = QUICK_TICKS,
	/* Sending this many one by one costs less than setting the alarm to hold them back. */
	LONGEST_BURST = 32,
	TAKES_PER_LOOK = 128
};

static struct link *link_in_memory(struct endpoint *endpoint)
{
	struct link *link =
		waiters_handle_is_live(&endpoint->waiters) ? NULL : link_in_use(endpoint);

	return link && link->transport->glance ? link : NULL;
}

void quick_begin(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;

	engine->quick_link = link_in_memory(endpoint);
	engine->quick_takes = 0;
	engine->quick_is_prolonged = false;
	if (engine->quick_link)
		engine->quick_ticks = clock_ticks();
}

static bool is_recent(const struct engine *engine)
{
	return clock_ticks() - engine->quick_ticks < QUICK_TICKS;
}

void quick_prolong(struct connection *connection)
{
	struct engine *engine = &connection->endpoint->engine;

	if (connection->link != engine->quick_link || engine->quick_is_prolonged)
		return;
	engine->quick_is_prolonged = true;
	(void)engine_clock(connection->endpoint);
	engine->quick_ticks = clock_ticks();
}

bool quick_poll(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;
	struct link *link = engine->quick_link;

	if (!link || engine->flush_due_ns != NEVER || !is_recent(engine))
		return false;
	engine->run = 0;
	if (!list_is_empty(&link->streams.lagging) || !list_is_empty(&link->streams.ready))
		streams_transmit(link, true);
	endpoint->events.has_answer = false;
	if (!link->transport->glance(&link->ctp))
		return true;
	link->heard_ns = engine->now_ns;
	link->is_stirred = true;
	/* As in a turn, reports wait only for a reply that may follow. */
	if (!list_is_empty(&link->streams.ready) || !events_invite_reply(&endpoint->events))
		streams_transmit(link, !events_invite_reply(&endpoint->events));
	return true;
}

APART static void send_at_once(struct connection *connection, bool follows_others)
{
	struct engine *engine = &connection->endpoint->engine;

	stream_transmit_data_first(connection);
	connection->link->is_stirred = true;
	engine->run++;
	engine->flushed_ns = engine->now_ns;
	if (follows_others)
		return;
	/* It may make the send timeout late, but never early. */
	connection->progress_ns =
		is_recent(engine) ? engine->now_ns + QUICK_NS : engine_clock(connection->endpoint);
	liveness_schedule(connection);
}

bool quick_send(struct connection *connection, int flags, bool follows_others)
{
	const struct engine *engine = &connection->endpoint->engine;

	if (connection->link != engine->quick_link || flags & (CCI_FLAG_MORE | CCI_FLAG_BLOCKING) ||
	    engine->flush_due_ns != NEVER ||
	    engine->run >= (engine_has_held_lately(engine) ? SENDS_BEFORE_A_RUN : LONGEST_BURST))
		return false;
	send_at_once(connection, follows_others);
	return true;
}

APART static void keep_up(struct endpoint *endpoint)
{
	endpoint->engine.quick_takes = 0;
	if (link_in_memory(endpoint))
		engine_keep_up(endpoint);
	else if (!endpoint->engine.listening)
		engine_keep_alarm_away(endpoint);
}

void quick_note_taken(struct endpoint *endpoint, uint32_t count)
{
	endpoint->engine.quick_takes += count;
	if (endpoint->engine.quick_takes >= TAKES_PER_LOOK)
		keep_up(endpoint);
}
