#include "core/engine.h"

#include "core/affinity.h"
#include "core/endpoint.h"
#include "core/quick.h"
#include "sys/clock.h"

#define LEASE_NS MILLISECOND
#define HOLD_NS (200 * MICROSECOND)
/* Sends further apart than this are not a run. */
#define RUN_GAP_NS (50 * MICROSECOND)

enum {
	/* Just under what one segmented send carries. */
	FULL_BATCH_BYTES = 60 << 10,
	/* There is no system call to share, and the reader may as well start. */
	FULL_MEMORY_BATCH_BYTES = 12 << 10,
	/* A send to another peer is another datagram, however short. */
	NEW_DATAGRAM_BYTES = 2 << 10,
	MAX_EXTRA_TURNS = 16,
	MAX_TIMERS_PER_TURN = 256
};

APART uint64_t engine_clock(struct endpoint *endpoint)
{
	engine_shield(&endpoint->engine);
	endpoint->engine.now_ns = clock_now_ns();
	return endpoint->engine.now_ns;
}

uint64_t engine_deadline_ns(const struct endpoint *endpoint)
{
	uint64_t deadline_ns = endpoint->device_lost ? 0 : timers_next_ns(&endpoint->timers);

	for (uint32_t i = 0; i < endpoint->link_count; i++)
		deadline_ns = min_u64(deadline_ns, endpoint->links[i].ctp.deadline_ns);
	return deadline_ns;
}

static void set_listening(struct engine *engine, bool listening)
{
	if (engine->listening != listening) {
		engine->listening = listening;
		engine->threads->listen(engine->progress, listening);
	}
}

static void set_alarm(struct engine *engine, uint64_t alarm_ns)
{
	if (engine->alarm_ns != alarm_ns) {
		engine->alarm_ns = alarm_ns;
		engine->threads->set_alarm(engine->progress, alarm_ns);
	}
}

/* While the lease holds, deadlines are the poller's job, and the alarm only notices it leaving. */
static uint64_t alarm_needed_ns(const struct endpoint *endpoint)
{
	const struct engine *engine = &endpoint->engine;
	bool leased = !engine->listening && !endpoint->waiters.leader_asleep;

	return min_u64(engine->flush_due_ns,
		       leased ? engine->lease_end_ns : engine_deadline_ns(endpoint));
}

/*
 * Setting the alarm is a system call and ringing it preempts the caller, so a busy caller pushes
 * it back only when it is about to ring. One that holds sends back keeps it near.
 */
static void schedule(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;
	uint64_t needed_ns = alarm_needed_ns(endpoint);
	uint64_t horizon_ns = engine_has_held_lately(engine) ? HOLD_NS : LEASE_NS;

	if (needed_ns < engine->alarm_ns)
		set_alarm(engine, needed_ns);
	else if (engine->alarm_ns < engine->now_ns + horizon_ns / 4)
		set_alarm(engine, horizon_ns == HOLD_NS
					  ? min_u64(needed_ns, engine->now_ns + HOLD_NS)
					  : needed_ns);
}

static bool is_watched(const struct endpoint *endpoint)
{
	return endpoint->engine.listening || endpoint->waiters.leader_asleep ||
	       waiters_handle_is_live(&endpoint->waiters);
}

static void arm(struct link *link)
{
	link->ctp.watched = is_watched(link->endpoint);
	link->hides_input =
		link->ctp.watched && link->transport->arm && !link->transport->arm(&link->ctp);
	if (link->hides_input)
		link->ctp.deadline_ns = link->endpoint->engine.now_ns;
}

void engine_arm(struct endpoint *endpoint)
{
	endpoint->engine.quick_link = NULL;
	for (uint32_t i = 0; i < endpoint->link_count; i++)
		arm(&endpoint->links[i]);
}

static void flush_links(struct endpoint *endpoint, bool idle)
{
	struct engine *engine = &endpoint->engine;

	engine->flush_due_ns = NEVER;
	engine->batch_bytes = 0;
	engine->promised_more = false;
	engine->acks_may_lag &= !idle;
	for (uint32_t i = 0; i < endpoint->link_count; i++) {
		struct link *link = &endpoint->links[i];

		if (!link->is_stirred)
			continue;
		link->carrier->flush(&link->ctp, engine->now_ns, idle);
		link->is_stirred = !idle;
		arm(link);
	}
}

static bool catch_up(struct endpoint *endpoint)
{
	bool any = false;

	for (uint32_t i = 0; i < endpoint->link_count; i++) {
		struct link *link = &endpoint->links[i];

		if (link->ctp.postponed) {
			link->transport->catch_up(&link->ctp);
			link->is_stirred = true;
			any = true;
		}
	}
	return any;
}

static void fire_timers(struct endpoint *endpoint)
{
	for (int i = 0; i < MAX_TIMERS_PER_TURN; i++) {
		struct timer *timer = timers_take_due(&endpoint->timers, endpoint->engine.now_ns);

		if (!timer)
			return;
		if (timer == &endpoint->protocol_timer)
			endpoint->protocol->review(endpoint);
		else
			liveness_review(CONTAINER_OF(timer, struct connection, timer));
	}
}

static void feed_starved(struct endpoint *endpoint)
{
	while (!list_is_empty(&endpoint->starved) &&
	       endpoint->events.receives < endpoint->events.receive_limit)
		inbox_resume(CONTAINER_OF(endpoint->starved.next, struct connection, starved));
}

/* A poller that is about to take messages may reply: acks in both directions wait for that. */
static bool turn(struct endpoint *endpoint, enum cci_ctp_haste haste)
{
	(void)catch_up(endpoint);
	endpoint->events.has_answer = false;

	bool arrived = links_receive(endpoint, haste, is_watched(endpoint));
	bool reply_may_follow =
		haste != CCI_CTP_HASTE_NONE && events_invite_reply(&endpoint->events);

	if (!reply_may_follow || endpoint->device_lost ||
	    timers_next_ns(&endpoint->timers) <= endpoint->engine.now_ns) {
		(void)catch_up(endpoint);
		fire_timers(endpoint);
	}
	if (endpoint->device_lost)
		endpoint_fail_device(endpoint);
	feed_starved(endpoint);
	endpoint->engine.acks_may_lag = reply_may_follow;
	flush_links(endpoint, !reply_may_follow);
	return arrived;
}

static enum cci_ctp_haste pollers_haste(const struct waiters *waiters)
{
	/* A sleeper may be waiting for the very work that would be put off. */
	if (waiters->leader_asleep || waiters->followers)
		return CCI_CTP_HASTE_NONE;
	return waiters_handle_is_live(waiters) ? CCI_CTP_HASTE_WATCHED : CCI_CTP_HASTE_POLLED;
}

/* Told that there is no event, a program sleeps, and what is left over might not wake it. */
static void turn_until_quiet(struct endpoint *endpoint, bool arrived, enum cci_ctp_haste haste)
{
	for (int i = 0; i < MAX_EXTRA_TURNS && !endpoint->events.queue.head; i++) {
		if (!arrived && engine_deadline_ns(endpoint) > endpoint->engine.now_ns)
			return;
		(void)engine_clock(endpoint);
		if (haste != CCI_CTP_HASTE_NONE)
			endpoint->engine.lease_end_ns = endpoint->engine.now_ns + LEASE_NS;
		arrived = turn(endpoint, haste);
	}
}

static void take_lease(struct endpoint *endpoint)
{
	endpoint->engine.lease_end_ns = engine_clock(endpoint) + LEASE_NS;
	set_listening(&endpoint->engine, false);
}

APART void engine_take_over(struct endpoint *endpoint)
{
	if (waiters_handle_is_live(&endpoint->waiters))
		return;
	take_lease(endpoint);
	schedule(endpoint);
}

APART bool engine_poll(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;
	bool arrived = true;

	take_lease(endpoint);
	engine->run = 0;
	/* Completions that came with the last message may be what its reply is waiting for. */
	if (catch_up(endpoint) && endpoint->events.queue.head) {
		flush_links(endpoint, false);
	} else {
		if (engine->acks_may_lag || engine->flush_due_ns != NEVER)
			flush_links(endpoint, true);
		arrived = turn(endpoint, pollers_haste(&endpoint->waiters));
		if (waiters_handle_is_live(&endpoint->waiters))
			turn_until_quiet(endpoint, arrived, pollers_haste(&endpoint->waiters));
	}
	schedule(endpoint);
	if (!endpoint->waiters.leader_asleep && !endpoint->waiters.followers) {
		lock_offer_bias(&engine->lock);
		quick_begin(endpoint);
	}
	return arrived;
}

APART void engine_help(struct endpoint *endpoint)
{
	(void)engine_clock(endpoint);
	(void)turn(endpoint, CCI_CTP_HASTE_NONE);
	schedule(endpoint);
}

void engine_before_sleep(struct endpoint *endpoint)
{
	(void)engine_clock(endpoint);
	turn_until_quiet(endpoint, true, CCI_CTP_HASTE_NONE);
	schedule(endpoint);
	set_alarm(&endpoint->engine,
		  min_u64(endpoint->engine.alarm_ns, engine_deadline_ns(endpoint)));
}

APART void engine_flush(struct endpoint *endpoint)
{
	(void)engine_clock(endpoint);
	flush_links(endpoint, false);
	schedule(endpoint);
}

static void hold(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;

	engine->held_ns = engine->now_ns;
	engine->flush_due_ns = engine->now_ns + HOLD_NS;
	schedule(endpoint);
}

static uint64_t full_batch_bytes(const struct engine *engine)
{
	return engine->quick_link ? FULL_MEMORY_BATCH_BYTES : FULL_BATCH_BYTES;
}

/* A whole turn, because acks that open the window may be waiting. */
static void send_full_batch(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;

	/* In memory these turns come so often that they are as good as polling. */
	if (engine->quick_link)
		engine->lease_end_ns = engine->now_ns + LEASE_NS;
	engine_help(endpoint);
	engine->flushed_ns = engine_clock(endpoint);
}

APART static void send_or_hold(const struct connection *connection, int flags, bool follows_others)
{
	struct endpoint *endpoint = connection->endpoint;
	struct engine *engine = &endpoint->engine;
	bool holding = engine->flush_due_ns != NEVER;
	bool promised = flags & CCI_FLAG_MORE;

	/* The first operation in line has just read the clock. */
	if (!holding && follows_others)
		(void)engine_clock(endpoint);
	if (!holding && engine->now_ns > engine->flushed_ns + RUN_GAP_NS)
		engine->run = 0;

	bool in_a_run = ++engine->run > SENDS_BEFORE_A_RUN &&
			(follows_others || !connection_is_reliable(connection));
	bool more = promised || (!engine->promised_more && (engine->events_remain || in_a_run));

	engine->promised_more = promised;
	if (!more || flags & CCI_FLAG_BLOCKING) {
		if (holding)
			(void)engine_clock(endpoint);
		flush_links(endpoint, false);
		schedule(endpoint);
		engine->flushed_ns = engine->now_ns;
	} else if (engine->batch_bytes >= full_batch_bytes(engine)) {
		send_full_batch(endpoint);
	} else if (!holding) {
		hold(endpoint);
	}
}

void engine_submit(const struct connection *connection, int flags, uint64_t bytes,
		   bool follows_others)
{
	struct engine *engine = &connection->endpoint->engine;

	engine->batch_bytes += bytes + (connection == engine->last_sender ? 0 : NEW_DATAGRAM_BYTES);
	engine->last_sender = connection;
	/* In the middle of a run, with room in its batch, there is nothing to decide. */
	if (engine->flush_due_ns == NEVER || engine->run < SENDS_BEFORE_A_RUN || !follows_others ||
	    flags & (CCI_FLAG_MORE | CCI_FLAG_BLOCKING) || engine->promised_more ||
	    engine->batch_bytes >= full_batch_bytes(engine))
		send_or_hold(connection, flags, follows_others);
}

void engine_keep_up(struct endpoint *endpoint)
{
	if (engine_clock(endpoint) + LEASE_NS / 2 > endpoint->engine.lease_end_ns) {
		(void)engine_poll(endpoint);
		return;
	}
	flush_links(endpoint, true);
	schedule(endpoint);
}

void engine_keep_alarm_away(struct endpoint *endpoint)
{
	const struct engine *engine = &endpoint->engine;
	uint64_t now_ns = engine_clock(endpoint);

	if (now_ns + LEASE_NS / 2 > engine->lease_end_ns) {
		(void)engine_poll(endpoint);
		return;
	}
	if (now_ns + HOLD_NS / 4 > engine->flush_due_ns)
		flush_links(endpoint, false);
	schedule(endpoint);
}

bool engine_has_held_lately(const struct engine *engine)
{
	return engine->now_ns < engine->held_ns + HOLD_NS;
}

APART void engine_feed_starved(struct endpoint *endpoint)
{
	if (endpoint->events.receives >= endpoint->events.receive_limit)
		return;
	(void)engine_clock(endpoint);
	feed_starved(endpoint);
	engine_flush_soon(endpoint);
}

void engine_flush_soon(struct endpoint *endpoint)
{
	if (endpoint->engine.flush_due_ns == NEVER)
		hold(endpoint);
}

static void background_turn(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;

	/* The process is going, and the libraries that a transport uses may have gone already. */
	if (atomic_load_explicit(&endpoint->ending.is_over, memory_order_relaxed)) {
		set_listening(engine, false);
		return;
	}
	(void)engine_clock(endpoint);
	engine->events_remain = false;
	/* Postponed work keeps the handle readable, and it must not flicker under the program. */
	for (uint32_t i = 0; i < endpoint->link_count; i++)
		if (endpoint->links[i].ctp.postponed)
			waiters_raise_handle(endpoint);
	(void)turn(endpoint, CCI_CTP_HASTE_NONE);
	/*
	 * A thread asleep in the library waits on the transport itself, and polls when it wakes. At
	 * exit it may be the one that a signal has interrupted.
	 */
	if (!engine->listening && engine->now_ns >= engine->lease_end_ns &&
	    (!endpoint->waiters.leader_asleep ||
	     atomic_load_explicit(&endpoint->ending.is_exiting, memory_order_relaxed))) {
		set_listening(engine, true);
		engine_arm(endpoint);
	}
	set_alarm(engine, alarm_needed_ns(endpoint));
}

static void on_alarm(void *context)
{
	struct endpoint *endpoint = context;

	lock_take_in_passing(&endpoint->engine.lock);
	/* The timer has been spent, whatever it was last set to. */
	endpoint->engine.alarm_ns = NEVER;
	ending_serve_exit(endpoint);
	background_turn(endpoint);
	endpoint_unlock_politely(endpoint);
}

static void on_readable(void *context)
{
	struct endpoint *endpoint = context;

	lock_take_in_passing(&endpoint->engine.lock);
	if (endpoint->engine.listening)
		background_turn(endpoint);
	endpoint_unlock_politely(endpoint);
}

cci_status_t engine_start(struct endpoint *endpoint)
{
	struct engine *engine = &endpoint->engine;
	struct progress_client client = {.descriptors = endpoint->descriptors,
					 .descriptor_count = endpoint->descriptor_count,
					 .context = endpoint,
					 .on_alarm = on_alarm,
					 .on_readable = on_readable,
					 .on_survey = survey_fill_page};

	endpoint_lock(endpoint);
	engine->listening = true;
	engine->alarm_ns = NEVER;
	engine->flush_due_ns = NEVER;
	engine_arm(endpoint);

	cci_status_t status = affinity_start_threads(endpoint->device, engine->threads, client,
						     &engine->progress);

	endpoint_unlock(endpoint);
	return status;
}

void engine_stop(struct endpoint *endpoint)
{
	if (endpoint->engine.progress)
		endpoint->engine.threads->stop(endpoint->engine.progress);
}
