#include "sock/congestion.h"

/* The queueing that batching at the two hosts causes by itself. */
#define HOST_SLACK_NS (150 * MICROSECOND)
/* On shorter paths acks clock the sender better than its timers could. */
#define SHORTEST_PACED_RTT_NS (400 * MICROSECOND)
#define BASE_RTT_LIFE_NS (250 * MILLISECOND)
#define MAX_WINDOW (32 * MIB)

enum {
	INITIAL_PACKETS = 10,
	MIN_PACKETS = 4,
	/* Jumbo datagrams do not earn a larger share. */
	STANDARD_PACKET_BYTES = 1472,
	BASE_RTT_LIFE_ROUNDS = 200,
	FIRST_DRAIN_ROUNDS = 64,
	DRAIN_ROUNDS = 2,
	CALM_ROUNDS = 16,
	/* Every flow adds the same each round, which is what evens out their shares. */
	GAIN_PACKETS = 2,
	CROWDED_ROUNDS = 8,
	LOSS_SAMPLE_PACKETS = 128,
	HEAVY_LOSS_DIVISOR = 8
};

static uint64_t step(const struct congestion *congestion)
{
	return min_u64(congestion->packet_bytes, STANDARD_PACKET_BYTES);
}

static void set_window(struct congestion *congestion, uint64_t window)
{
	uint64_t least =
		max_u64(MIN_PACKETS * step(congestion), UINT64_C(2) * congestion->packet_bytes);

	congestion->window = (uint32_t)clamp_u64(window, least, MAX_WINDOW);
}

void congestion_init(struct congestion *congestion, uint32_t packet_bytes)
{
	*congestion = (struct congestion){.packet_bytes = packet_bytes,
					  .base_rtt_ns = NEVER,
					  .round_rtt_ns = NEVER,
					  .starting = true};
	set_window(congestion, INITIAL_PACKETS * step(congestion));
}

void congestion_restart(struct congestion *congestion)
{
	congestion->undo_window = max_u32(congestion->window, congestion->undo_window);
	congestion->undo_losses = congestion->round_lost;
	congestion->starting = true;
	congestion->drain_rounds = 0;
	set_window(congestion, 0);
}

void congestion_on_loss(struct congestion *congestion, uint64_t number)
{
	if (number < congestion->recovery_number) {
		congestion->undo_losses += congestion->undo_losses != 0;
		return;
	}
	congestion->round_lost++;
	congestion->recent_lost++;
}

void congestion_on_spurious_loss(struct congestion *congestion)
{
	congestion->recent_lost -= congestion->recent_lost != 0;
	congestion->round_lost -= congestion->round_lost != 0;
	if (congestion->undo_losses && --congestion->undo_losses == 0)
		set_window(congestion, max_u64(congestion->window, congestion->undo_window));
}

/* More than a bad link would cause. */
static bool loss_is_heavy(struct congestion *congestion)
{
	uint64_t sample = (uint64_t)congestion->recent_acked + congestion->recent_lost;
	bool heavy =
		congestion->recent_lost > max_u64(sample, LOSS_SAMPLE_PACKETS) / HEAVY_LOSS_DIVISOR;

	if (heavy || sample >= LOSS_SAMPLE_PACKETS) {
		congestion->recent_acked = 0;
		congestion->recent_lost = 0;
	}
	return heavy;
}

static uint64_t target_rtt_ns(const struct congestion *congestion)
{
	return congestion->base_rtt_ns * 9 / 4 + HOST_SLACK_NS;
}

/* Until a queue appears, every ack widens the window. */
static bool is_doubling(const struct congestion *congestion, uint64_t rtt_ns)
{
	return congestion->starting && rtt_ns < congestion->base_rtt_ns * 3 / 2 + HOST_SLACK_NS;
}

/* The window at which the round trip would be the given one. */
static uint64_t window_for(const struct congestion *congestion, uint64_t rtt_ns)
{
	return congestion->window * min_u64(rtt_ns * 256 / congestion->round_rtt_ns, 512) / 256;
}

static void back_off(struct congestion *congestion, uint64_t window, uint64_t next_number)
{
	congestion->undo_window = congestion->window;
	congestion->undo_losses = congestion->round_marked ? 0 : congestion->round_lost;
	congestion->recovery_number = next_number;
	congestion->starting = false;
	congestion->calm_rounds = 0;
	set_window(congestion, max_u64(window, congestion->window * 7 / 10));
}

/* In proportion to the loss, or a competitor that ignores light loss would take everything. */
static uint64_t window_after_loss(const struct congestion *congestion)
{
	uint64_t window = congestion->window;

	return window - clamp_u64(UINT64_C(2) * congestion->round_lost * congestion->packet_bytes,
				  window / 32, window);
}

/* Growth starts gently after a back-off, because that size was about right. */
static void grow(struct congestion *congestion, uint64_t fitting)
{
	uint64_t window = congestion->window;
	uint64_t most = window + window * (1U + congestion->calm_rounds) / 64;

	congestion->crowded_rounds = 0;
	if (!congestion->round_limited || is_doubling(congestion, congestion->round_rtt_ns))
		return;
	if (congestion->calm_rounds < (congestion->round_lost ? CALM_ROUNDS / 4 : CALM_ROUNDS))
		congestion->calm_rounds++;
	set_window(congestion, min_u64(fitting, most) + GAIN_PACKETS * step(congestion));
}

static void shrink(struct congestion *congestion, uint64_t fitting)
{
	uint64_t window = congestion->window;

	congestion->starting = false;
	if (fitting > window - window / 8 && congestion->crowded_rounds < CROWDED_ROUNDS)
		congestion->crowded_rounds = 0;
	/* A queue that stays although we shrink is someone else's, and yielding would starve us. */
	if (congestion->crowded_rounds < CROWDED_ROUNDS) {
		congestion->crowded_rounds++;
		window = max_u64(fitting, window - window / 4);
	}
	set_window(congestion, window + GAIN_PACKETS * step(congestion));
}

/* Now and then our own queue is emptied, to see the path's round trip without it. */
static void start_drain(struct congestion *congestion)
{
	congestion->saved_window = congestion->window;
	congestion->drain_rounds = DRAIN_ROUNDS;
	congestion->undo_losses = 0;
	set_window(congestion, congestion->window / 4);
}

static uint64_t base_life_ns(const struct congestion *congestion)
{
	return max_u64(BASE_RTT_LIFE_NS, BASE_RTT_LIFE_ROUNDS * congestion->round_rtt_ns);
}

static void continue_drain(struct congestion *congestion, uint64_t now_ns)
{
	if (--congestion->drain_rounds)
		return;
	/* A competitor's queue is not the path, so the base rises only by steps. */
	congestion->base_rtt_ns =
		min_u64(congestion->round_rtt_ns, congestion->base_rtt_ns * 5 / 4);
	congestion->drain_ns = now_ns + base_life_ns(congestion);
	if (congestion->round_rtt_ns <= target_rtt_ns(congestion))
		congestion->crowded_rounds = 0;
	set_window(congestion, congestion->saved_window);
}

static void adjust(struct congestion *congestion, const struct congestion_signal *signal)
{
	uint64_t base_ns = congestion->base_rtt_ns;
	uint64_t unqueued = window_for(congestion, base_ns + base_ns / 8 + HOST_SLACK_NS);
	uint64_t fitting = window_for(congestion, target_rtt_ns(congestion));

	if (loss_is_heavy(congestion) || congestion->round_marked)
		back_off(congestion, 0, signal->next_number);
	else if (congestion->round_lost && unqueued < congestion->window)
		back_off(congestion,
			 max_u64(unqueued - unqueued / 16, window_after_loss(congestion)),
			 signal->next_number);
	else if (congestion->round_limited && signal->now_ns >= congestion->drain_ns)
		start_drain(congestion);
	else if (fitting >= congestion->window)
		grow(congestion, fitting);
	else if (congestion->round_limited)
		shrink(congestion, fitting);
}

static void end_round(struct congestion *congestion, const struct congestion_signal *signal)
{
	if (congestion->drain_rounds)
		continue_drain(congestion, signal->now_ns);
	else
		adjust(congestion, signal);
	congestion->round_end_number = signal->next_number;
	congestion->round_rtt_ns = NEVER;
	congestion->round_lost = 0;
	congestion->round_limited = false;
	congestion->round_marked = false;
}

void congestion_on_ack(struct congestion *congestion, const struct congestion_signal *signal)
{
	congestion->recent_acked += signal->acked_packets;
	congestion->round_marked |=
		signal->marked && signal->highest_number >= congestion->recovery_number;
	if (!signal->rtt_ns)
		return;
	congestion->round_rtt_ns = min_u64(congestion->round_rtt_ns, signal->rtt_ns);
	/* A newcomer may have met a queue, so its first drain comes early. */
	if (congestion->base_rtt_ns == NEVER)
		congestion->drain_ns =
			signal->now_ns + FIRST_DRAIN_ROUNDS * (signal->rtt_ns + HOST_SLACK_NS);
	congestion->base_rtt_ns = min_u64(congestion->base_rtt_ns, signal->rtt_ns);
	if (congestion->round_limited && !congestion->drain_rounds &&
	    is_doubling(congestion, signal->rtt_ns))
		set_window(congestion, congestion->window + signal->acked_bytes);
	if (signal->highest_number >= congestion->round_end_number)
		end_round(congestion, signal);
}

static bool is_paced(const struct congestion *congestion)
{
	return congestion->base_rtt_ns != NEVER && congestion->base_rtt_ns >= SHORTEST_PACED_RTT_NS;
}

/* The time over which a window's worth is spread. */
static uint64_t pacing_span_ns(const struct congestion *congestion, const struct rtt *rtt)
{
	return congestion->starting ? rtt->smoothed_ns * 2 / 5 : rtt->smoothed_ns * 4 / 5;
}

uint64_t congestion_pacing_allowance(const struct congestion *congestion, const struct rtt *rtt,
				     uint64_t now_ns)
{
	if (!is_paced(congestion))
		return UINT64_MAX;
	if (now_ns < congestion->next_send_ns)
		return 0;
	return max_u64(congestion->window * (250 * MICROSECOND) / pacing_span_ns(congestion, rtt),
		       UINT64_C(2) * congestion->packet_bytes);
}

void congestion_on_sent(struct congestion *congestion, const struct rtt *rtt, uint64_t bytes,
			bool limited, uint64_t now_ns)
{
	congestion->round_limited |= limited;
	if (!is_paced(congestion))
		return;

	/* Timers come late, so a little unused time can be made up. */
	uint64_t credit_ns = min_u64(congestion->base_rtt_ns / 4, 2 * MILLISECOND);

	congestion->next_send_ns =
		max_u64(congestion->next_send_ns, now_ns - min_u64(now_ns, credit_ns)) +
		bytes * pacing_span_ns(congestion, rtt) / congestion->window;
}
