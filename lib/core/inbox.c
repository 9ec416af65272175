#include "core/inbox.h"

#include "core/endpoint.h"
#include "sys/log.h"

static const struct frame_handler *handler_for(const struct connection *connection, enum lane lane,
					       uint8_t type)
{
	const struct protocol *protocol = connection->endpoint->protocol;

	if (type >= protocol->type_count || !(protocol->handlers[type].lanes >> lane & 1) ||
	    (type != protocol->unreliable_type &&
	     (!connection_is_reliable(connection) || connection->is_ping)))
		return NULL;
	return &protocol->handlers[type];
}

static enum frame_verdict begin_frame(struct connection *connection, enum lane lane,
				      const struct frame_handler *handler, const uint8_t *header)
{
	struct inbox *inbox = &connection->inboxes[lane];
	struct reader fields = reader_of(header, handler->header_bytes);
	uint32_t length = frame_read_length(&fields);
	enum frame_verdict verdict = handler->begin(connection, lane, &fields, length);

	if (verdict == FRAME_BEGUN) {
		inbox->handler = handler;
		inbox->payload_done = 0;
		inbox->payload_left = length;
		inbox->header_length = 0;
	}
	return verdict;
}

/*
 * The bytes that complete a header are consumed only once the frame has begun. Otherwise an empty
 * message that is waiting for a buffer would be reported as delivered.
 */
static enum frame_verdict take_header(struct connection *connection, enum lane lane,
				      struct reader *input)
{
	struct inbox *inbox = &connection->inboxes[lane];
	uint8_t type = inbox->header_length ? inbox->header[0] : input->at[0];
	const struct frame_handler *handler = handler_for(connection, lane, type);

	if (!handler)
		return FRAME_INVALID;

	size_t missing = (size_t)(handler->header_bytes - inbox->header_length);
	size_t part = min_u64(missing, input->left);
	const uint8_t *header = input->at;
	enum frame_verdict verdict = FRAME_BEGUN;

	if (part < handler->header_bytes) {
		memcpy(inbox->header + inbox->header_length, input->at, part);
		/* The input may lie in memory that the peer can change. */
		inbox->header[0] = type;
		header = inbox->header;
	}
	if (part < missing)
		inbox->header_length = (uint8_t)(inbox->header_length + part);
	else
		verdict = begin_frame(connection, lane, handler, header);
	if (verdict == FRAME_BEGUN) {
		input->at += part;
		input->left -= part;
	}
	return verdict;
}

static void pass_payload(struct connection *connection, enum lane lane, uint32_t length)
{
	struct inbox *inbox = &connection->inboxes[lane];
	const struct frame_handler *handler = inbox->handler;

	inbox->payload_done += length;
	inbox->payload_left -= length;
	if (!inbox->payload_left) {
		inbox->handler = NULL;
		handler->end(connection, lane);
	}
}

static void take_payload(struct connection *connection, enum lane lane, struct reader *input)
{
	const struct inbox *inbox = &connection->inboxes[lane];
	uint32_t part = (uint32_t)min_u64(inbox->payload_left, input->left);
	uint8_t *destination =
		part ? inbox->handler->place(connection, lane, inbox->payload_done, &part) : NULL;

	if (destination && destination != input->at)
		memcpy(destination, input->at, part);
	input->at += part;
	input->left -= part;
	pass_payload(connection, lane, part);
}

uint32_t inbox_destination(struct connection *connection, enum lane lane, uint64_t offset,
			   uint32_t length, uint8_t **destination)
{
	const struct inbox *inbox = &connection->inboxes[lane];

	if (!inbox->handler || offset != inbox->consumed || connection->doom != CCI_SUCCESS)
		return 0;
	length = min_u32(length, inbox->payload_left);
	*destination = inbox->handler->place(connection, lane, inbox->payload_done, &length);
	return length;
}

void inbox_take_placed(struct connection *connection, enum lane lane, uint32_t length)
{
	pass_payload(connection, lane, length);
	connection->inboxes[lane].consumed += length;
	if (lane == LANE_REPLY)
		liveness_note_progress(connection);
}

static void stall(struct connection *connection, enum lane lane)
{
	connection->inboxes[lane].stalled = true;
	CONNECTION_COUNT(connection, rnr_sent);
	liveness_await_room(connection);
}

/* Feeds the next bytes of the lane to the handlers, until they run out or the lane stalls. */
static size_t consume(struct connection *connection, enum lane lane, const uint8_t *bytes,
		      size_t length)
{
	struct inbox *inbox = &connection->inboxes[lane];
	const struct protocol *protocol = connection->endpoint->protocol;
	struct reader input = reader_of(bytes, length);

	while (input.left && connection->doom == CCI_SUCCESS) {
		if (lane == LANE_ORDERED && !inbox->handler && !inbox->header_length) {
			size_t taken = protocol->take_messages(connection, input.at, input.left);

			input = reader_of(input.at + taken, input.left - taken);
			if (!input.left)
				break;
		}

		enum frame_verdict verdict =
			inbox->handler ? FRAME_BEGUN : take_header(connection, lane, &input);

		if (verdict == FRAME_WAIT) {
			stall(connection, lane);
			break;
		}
		if (verdict == FRAME_INVALID) {
			log_write(CCI_CTP_LOG_PEER, "a peer sent an invalid frame; disconnecting");
			CONNECTION_COUNT(connection, dropped_malformed);
			connection_condemn(connection, CCI_ERR_DISCONNECTED);
		} else if (inbox->handler) {
			take_payload(connection, lane, &input);
		}
	}
	inbox->consumed += length - input.left;
	if (inbox->handler && !connection->has_fragments && lane == LANE_ORDERED)
		liveness_note_fragments(connection);
	if (lane == LANE_REPLY)
		liveness_note_progress(connection);
	return length - input.left;
}

static void drain_stash(struct connection *connection, enum lane lane)
{
	struct inbox *inbox = &connection->inboxes[lane];
	const uint8_t *bytes = NULL;

	for (;;) {
		stash_trim(&inbox->stash, &connection->endpoint->stash_budget, inbox->consumed);
		if (!inbox->stash || inbox->stalled || connection->doom != CCI_SUCCESS)
			return;

		size_t length = stash_peek(inbox->stash, inbox->consumed, &bytes);

		if (!length)
			return;
		(void)consume(connection, lane, bytes, length);
	}
}

enum cci_ctp_delivery inbox_deliver(struct connection *connection, enum lane lane, uint64_t offset,
				    const uint8_t *bytes, size_t length)
{
	struct inbox *inbox = &connection->inboxes[lane];
	uint64_t end = saturating_add(offset, length);

	if (!length || end > inbox->consumed + LANE_WINDOW_BYTES)
		return CCI_CTP_INVALID;
	if (end <= inbox->consumed)
		return CCI_CTP_DUPLICATE;
	if (offset <= inbox->consumed && !inbox->stalled) {
		(void)consume(connection, lane, bytes + (inbox->consumed - offset),
			      end - inbox->consumed);
		if (inbox->stash)
			drain_stash(connection, lane);
		if (end <= inbox->consumed)
			return CCI_CTP_TAKEN;
	}

	struct stash_budget *budget = &connection->endpoint->stash_budget;
	uint64_t start = max_u64(offset, inbox->consumed);

	/* The program has not accepted it, so it gets little of the program's memory. */
	if (connection->is_ping && end > inbox->consumed + CCI_CTP_MIN_CREDIT)
		return CCI_CTP_NO_ROOM;
	/* Its first bytes are kept, so that it can use a buffer when its turn comes. */
	if (inbox->stalled && start > inbox->consumed &&
	    budget->bytes_left <= budget->reordering_reserve)
		return CCI_CTP_NO_ROOM;
	if (!inbox->stalled && !connection->has_fragments)
		liveness_note_fragments(connection);
	return stash_put(&inbox->stash, budget, start, bytes + (start - offset), end - start);
}

enum cci_ctp_delivery inbox_deliver_frames(struct connection *connection, const uint8_t *bytes,
					   size_t length)
{
	const struct protocol *protocol = connection->endpoint->protocol;
	struct reader input = reader_of(bytes, length);

	while (input.left) {
		uint8_t header[FRAME_PREFIX_BYTES];
		struct reader prefix = reader_of(header, sizeof(header));

		read_bytes(&input, header, sizeof(header));
		if (input.overrun || header[0] != protocol->unreliable_type ||
		    frame_read_length(&prefix) > input.left)
			return CCI_CTP_INVALID;
		if (begin_frame(connection, LANE_ORDERED, &protocol->handlers[header[0]], header) !=
		    FRAME_BEGUN)
			return CCI_CTP_INVALID;
		take_payload(connection, LANE_ORDERED, &input);
	}
	return CCI_CTP_TAKEN;
}

/* As many bytes as would fill the free receive buffers, going by the lane's recent traffic. */
static uint32_t message_credit(struct connection *connection)
{
	const struct events *events = &connection->endpoint->events;
	uint64_t consumed = connection->inboxes[LANE_ORDERED].consumed;
	uint64_t free_buffers =
		events->receive_limit - min_u32(events->receives, events->receive_limit);
	uint64_t bytes_each =
		(consumed - connection->recent_start) / (connection->recent_messages + UINT64_C(1));

	if (connection->recent_messages > 1024) {
		connection->recent_messages = 64;
		connection->recent_start = consumed - 64 * bytes_each;
	}
	return (uint32_t)clamp_u64(free_buffers * min_u64(bytes_each, LANE_WINDOW_BYTES),
				   CCI_CTP_MIN_CREDIT, LANE_WINDOW_BYTES);
}

void inbox_report(struct connection *connection, enum lane lane, struct cci_ctp_report *report)
{
	const struct inbox *inbox = &connection->inboxes[lane];

	*report = (struct cci_ctp_report){
		.consumed = inbox->held_until ? inbox->held_offset : inbox->consumed,
		.credit = lane == LANE_ORDERED ? message_credit(connection) : LANE_WINDOW_BYTES,
		.stalled = inbox->stalled};
}

void inbox_hold_reports(struct connection *connection, enum lane lane)
{
	struct inbox *inbox = &connection->inboxes[lane];

	if (!inbox->held_until)
		inbox->held_offset = inbox->consumed;
	inbox->held_until = NEVER;
}

void inbox_release_after_replies(struct connection *connection, enum lane lane)
{
	connection->inboxes[lane].held_until = connection->ctp.queued[LANE_REPLY];
}

void inbox_review_holds(struct connection *connection)
{
	for (enum lane lane = LANE_ORDERED; lane < LANE_REPLY; lane++) {
		struct inbox *inbox = &connection->inboxes[lane];

		if (!inbox->held_until ||
		    inbox->held_until > connection->outboxes[LANE_REPLY].consumed)
			continue;
		inbox->held_until = 0;
		if (inbox->consumed > inbox->held_offset)
			connection_notify(connection, CCI_CTP_WORK_REPORT);
	}
}

void inbox_resume(struct connection *connection)
{
	const struct events *events = &connection->endpoint->events;

	/* It keeps its place in the line until it has had its turn at a buffer. */
	if (events->receives < events->receive_limit)
		list_remove(&connection->starved);
	list_remove(&connection->blocked);
	for (enum lane lane = LANE_ORDERED; lane < LANE_REPLY; lane++) {
		struct inbox *inbox = &connection->inboxes[lane];
		uint64_t before = inbox->consumed;

		if (!inbox->stalled)
			continue;
		inbox->stalled = false;
		drain_stash(connection, lane);
		if (inbox->stash && !inbox->stalled && !connection->has_fragments)
			liveness_note_fragments(connection);
		if (!inbox->stalled || inbox->consumed != before)
			connection_notify(connection, CCI_CTP_WORK_REPORT);
	}
}

bool inbox_has_fragments(const struct connection *connection)
{
	for (enum lane lane = LANE_ORDERED; lane <= LANE_REPLY; lane++) {
		const struct inbox *inbox = &connection->inboxes[lane];

		if (!inbox->stalled && (inbox->stash || (lane == LANE_ORDERED && inbox->handler)))
			return true;
	}
	return false;
}

void inbox_clear(struct connection *connection)
{
	list_remove(&connection->starved);
	list_remove(&connection->blocked);
	for (enum lane lane = LANE_ORDERED; lane <= LANE_REPLY; lane++)
		stash_trim(&connection->inboxes[lane].stash, &connection->endpoint->stash_budget,
			   NEVER);
}
