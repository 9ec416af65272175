#include "sock/sender.h"

#define LONGEST_WAIT_NS SECOND

enum {
	FIRST_REORDER_PACKETS = 3,
	MAX_REORDER_PACKETS = 1024,
	PERSISTENT_TIMEOUTS = 6,
	MAX_BACKOFF = 20,
	/* How many lost records a lane keeps once they are resent. */
	MAX_REMEMBERED_LOSSES = 1024
};

void sender_init(struct sender *sender, struct pool *pool, uint16_t max_datagram,
		 uint64_t first_number)
{
	*sender = (struct sender){.pool = pool,
				  .next_number = first_number,
				  .loss_ns = NEVER,
				  .peer_window = UINT32_MAX,
				  .reorder_packets = FIRST_REORDER_PACKETS};
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		sender->lanes[lane].limit = CCI_CTP_MIN_CREDIT;
	congestion_init(&sender->congestion, max_datagram);
	mtu_init(&sender->mtu, max_datagram);
}

void sender_destroy(struct sender *sender)
{
	records_clear(&sender->flight, sender->pool);
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		records_clear(&sender->lanes[lane].lost, sender->pool);
}

/* What is left of a record's data after what the peer has consumed. */
static bool unconsumed_piece(const struct sender *sender, const struct record *record,
			     struct piece *piece)
{
	uint64_t start = max_u64(record->offset, sender->lanes[record->lane].consumed);
	uint64_t end = record->offset + record->length;

	if (record->acked || start >= end)
		return false;
	*piece = (struct piece){start, end - start, record->lane, true};
	return true;
}

static bool next_lost_piece(struct sender *sender, struct sender_lane *lane, struct piece *piece)
{
	for (; !lane->stalled && lane->resent < lane->lost.count; lane->resent++)
		if (unconsumed_piece(sender, records_at(&lane->lost, lane->resent), piece))
			return true;
	return false;
}

static uint8_t lane_after(uint8_t lane)
{
	return lane == CCI_CTP_LANES - 1 ? 0 : (uint8_t)(lane + 1);
}

bool sender_next_piece(struct sender *sender, const uint64_t queued[CCI_CTP_LANES],
		       struct piece *piece)
{
	uint8_t index = sender->next_lane;

	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		if (sender->lanes[lane].lost.count &&
		    next_lost_piece(sender, &sender->lanes[lane], piece))
			return true;
	for (int turn = 0; turn < CCI_CTP_LANES; turn++, index = lane_after(index)) {
		const struct sender_lane *lane = &sender->lanes[index];

		if (lane->sent < queued[index] && lane->sent < lane->limit && !lane->stalled) {
			*piece = (struct piece){lane->sent,
						min_u64(queued[index], lane->limit) - lane->sent,
						index, false};
			return true;
		}
	}
	return false;
}

void sender_take(struct sender *sender, const struct piece *piece, uint64_t length)
{
	struct sender_lane *lane = &sender->lanes[piece->lane];

	if (!piece->is_resend) {
		lane->sent += length;
		sender->next_lane = lane_after(piece->lane);
		return;
	}

	struct record *record = records_at(&lane->lost, lane->resent);

	record->offset = piece->offset + length;
	record->length = (uint16_t)(piece->length - length);
}

bool sender_probe_piece(struct sender *sender, struct piece *piece)
{
	uint8_t index = sender->next_lane;

	for (int turn = 0; turn < CCI_CTP_LANES; turn++, index = lane_after(index)) {
		const struct sender_lane *lane = &sender->lanes[index];

		if (!lane->stalled && lane->consumed < lane->sent) {
			*piece = (struct piece){lane->consumed, lane->sent - lane->consumed, index,
						true};
			sender->next_lane = lane_after(index);
			return true;
		}
	}
	return false;
}

uint64_t sender_room(const struct sender *sender)
{
	const struct congestion *congestion = &sender->congestion;
	uint64_t window = congestion->window;

	/* What is on the wire takes no room in the peer's socket. */
	if (window > sender->peer_window && sender->rtt.smoothed_ns) {
		uint64_t on_wire_ns = min_u64(congestion->base_rtt_ns, sender->rtt.smoothed_ns);

		window = min_u64(window, sender->peer_window + sender->flight_bytes * on_wire_ns /
								       sender->rtt.smoothed_ns);
	}
	return window - min_u64(window, sender->flight_bytes);
}

bool sender_ack_is_valid(const struct sender *sender, const struct wire_ack *ack)
{
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		if (ack->lanes >> lane & 1 &&
		    ack->reports[lane].consumed > sender->lanes[lane].sent)
			return false;
	return !ack->range_count || ack->ranges[0].end <= sender->next_number;
}

static uint64_t loss_delay_ns(const struct sender *sender)
{
	uint64_t rtt_ns = max_u64(sender->rtt.smoothed_ns, sender->rtt.latest_ns);

	return min_u64(rtt_ns + rtt_ns / 8 + sender->reorder_ns, LONGEST_WAIT_NS);
}

static bool declare_lost(struct sender *sender, const struct record *record, uint64_t now_ns)
{
	struct records *lost = &sender->lanes[record->lane].lost;

	if (record->length && !records_reserve(lost, sender->pool))
		return false;
	sender->flight_bytes -= record->size;
	if (record->probes_mtu) {
		mtu_end_probe(&sender->mtu, record->size, false, now_ns);
	} else if (!record->length) {
		sender->ping_lost = true;
	} else {
		records_push(lost, *record);
		congestion_on_loss(&sender->congestion, record->number);
		if (mtu_on_lost(&sender->mtu, record->number, record->size, sender->next_number))
			sender->congestion.packet_bytes = sender->mtu.size;
	}
	return true;
}

/* Clears the front of the flight of what is acked or lost, and says when to look again. */
static void detect_loss(struct sender *sender, uint64_t now_ns)
{
	struct records *flight = &sender->flight;

	sender->loss_ns = NEVER;
	for (; flight->count; records_pop(flight)) {
		const struct record *record = records_at(flight, 0);

		if (record->acked)
			continue;
		if (record->number >= sender->acked_above)
			return;

		uint64_t lost_ns = record->time_ns + loss_delay_ns(sender);

		if (now_ns < lost_ns &&
		    sender->acked_above - record->number <= sender->reorder_packets) {
			sender->loss_ns = lost_ns;
			return;
		}
		if (!declare_lost(sender, record, now_ns)) {
			sender->loss_ns = now_ns + MILLISECOND;
			return;
		}
	}
	records_clear(flight, sender->pool);
}

static void ack_flight(struct sender *sender, struct range range, struct congestion_signal *signal)
{
	const struct records *flight = &sender->flight;

	for (uint32_t i = records_find(flight, range.start); i < flight->count; i++) {
		struct record *record = records_at(flight, i);

		if (record->number >= range.end)
			break;
		if (record->acked)
			continue;
		record->acked = true;
		sender->flight_bytes -= record->size;
		signal->acked_bytes += record->size;
		signal->acked_packets++;
		/* An older packet may be acked late only because earlier acks were lost. */
		if (record->number >= sender->acked_above &&
		    (!signal->rtt_ns || record->number > signal->highest_number)) {
			signal->highest_number = record->number;
			signal->rtt_ns = max_u64(signal->now_ns - record->time_ns, 1);
		}
		if (record->probes_mtu) {
			mtu_end_probe(&sender->mtu, record->size, true, signal->now_ns);
			sender->congestion.packet_bytes = sender->mtu.size;
		}
		mtu_on_acked(&sender->mtu, record->number, record->size);
	}
}

/* The path reorders more than was allowed for. */
static void tolerate(struct sender *sender, const struct record *record)
{
	uint64_t distance = sender->acked_above - min_u64(sender->acked_above, record->number);

	sender->reorder_packets =
		(uint32_t)clamp_u64(distance, sender->reorder_packets, MAX_REORDER_PACKETS);
	sender->reorder_ns = (uint32_t)min_u64(sender->reorder_ns + sender->rtt.smoothed_ns / 8,
					       min_u64(sender->rtt.smoothed_ns, SECOND));
	congestion_on_spurious_loss(&sender->congestion);
}

static uint32_t ack_lost(struct sender *sender, const struct records *lost, struct range range)
{
	uint32_t spurious = 0;

	for (uint32_t i = records_find(lost, range.start); i < lost->count; i++) {
		struct record *record = records_at(lost, i);

		if (record->number >= range.end)
			break;
		if (!record->acked) {
			record->acked = true;
			tolerate(sender, record);
			spurious++;
		}
	}
	return spurious;
}

static void forget_old_losses(struct sender *sender, struct sender_lane *lane, uint64_t now_ns)
{
	uint64_t age_ns = 4 * rtt_probe_ns(&sender->rtt);

	while (lane->resent && (lane->resent > MAX_REMEMBERED_LOSSES ||
				records_at(&lane->lost, 0)->time_ns + age_ns < now_ns)) {
		records_pop(&lane->lost);
		lane->resent--;
	}
	if (!lane->lost.count)
		records_clear(&lane->lost, sender->pool);
}

static void take_reports(struct sender *sender, const struct wire_ack *ack)
{
	sender->peer_window = ack->window;
	sender->marks = ack->marks;
	for (int index = 0; index < CCI_CTP_LANES; index++) {
		struct sender_lane *lane = &sender->lanes[index];
		const struct cci_ctp_report *report = &ack->reports[index];

		if (!(ack->lanes >> index & 1) || report->consumed < lane->consumed)
			continue;
		if (report->consumed > lane->consumed)
			sender->polls = 0;
		lane->consumed = report->consumed;
		lane->limit = report->consumed + report->credit;
		lane->stalled = report->stalled;
	}
}

uint32_t sender_on_ack(struct sender *sender, const struct wire_ack *ack, uint64_t number,
		       uint64_t now_ns)
{
	struct congestion_signal signal = {.now_ns = now_ns, .next_number = sender->next_number};
	bool was_silent = sender->timeouts >= PERSISTENT_TIMEOUTS;
	uint32_t spurious = 0;

	if (number >= sender->report_above) {
		sender->report_above = number + 1;
		signal.marked = ack->marks != sender->marks;
		take_reports(sender, ack);
	}
	for (uint32_t i = 0; i < ack->range_count; i++)
		ack_flight(sender, ack->ranges[i], &signal);
	if (ack->range_count && ack->ranges[0].end > sender->acked_above) {
		sender->acked_above = ack->ranges[0].end;
		sender->timeouts = 0;
	}
	for (int index = 0; index < CCI_CTP_LANES; index++) {
		struct sender_lane *lane = &sender->lanes[index];

		if (!lane->lost.count)
			continue;
		for (uint32_t i = 0; i < ack->range_count; i++)
			spurious += ack_lost(sender, &lane->lost, ack->ranges[i]);
		forget_old_losses(sender, lane, now_ns);
	}
	if (signal.rtt_ns)
		rtt_add_sample(&sender->rtt, signal.rtt_ns);
	detect_loss(sender, now_ns);
	if (was_silent && !sender->timeouts && !signal.acked_packets &&
	    sender->congestion.round_lost)
		congestion_restart(&sender->congestion);
	congestion_on_ack(&sender->congestion, &signal);
	return spurious;
}

/* Its reports carry no promise of a resend, so a peer that owes one is asked again. */
static bool awaits_report(const struct sender *sender, const uint64_t queued[CCI_CTP_LANES])
{
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		if (sender->lanes[lane].consumed < queued[lane])
			return true;
	return false;
}

uint64_t sender_deadline_ns(const struct sender *sender, const uint64_t queued[CCI_CTP_LANES])
{
	if (sender->loss_ns != NEVER)
		return sender->loss_ns;
	if (!sender->flight.count && !awaits_report(sender, queued))
		return NEVER;

	uint64_t probe_ns = rtt_probe_ns(&sender->rtt);
	uint32_t backoff = sender->flight.count ? sender->timeouts : sender->polls + 2U;

	return sender->last_sent_ns +
	       min_u64(min_u64(probe_ns, LONGEST_WAIT_NS) << backoff, LONGEST_WAIT_NS);
}

/* With no data at stake, a silent peer is left alone. */
static void abandon_flight(struct sender *sender)
{
	for (uint32_t i = 0; i < sender->flight.count; i++) {
		const struct record *record = records_at(&sender->flight, i);

		if (record->probes_mtu && !record->acked)
			mtu_end_probe(&sender->mtu, record->size, false, sender->last_sent_ns);
	}
	records_clear(&sender->flight, sender->pool);
	sender->flight_bytes = 0;
	sender->timeouts = 0;
}

void sender_on_deadline(struct sender *sender, const uint64_t queued[CCI_CTP_LANES],
			uint64_t now_ns)
{
	if (sender->loss_ns != NEVER) {
		detect_loss(sender, now_ns);
		return;
	}

	if (sender->timeouts >= SENDER_PATIENT_TIMEOUTS && !awaits_report(sender, queued)) {
		abandon_flight(sender);
		return;
	}

	uint8_t *count = sender->flight.count ? &sender->timeouts : &sender->polls;

	if (*count < MAX_BACKOFF)
		++*count;
	sender->probes_due = sender->timeouts > 1 ? 2 : 1;
	sender->last_sent_ns = now_ns;
}
