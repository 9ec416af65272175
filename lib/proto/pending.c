#include "proto/pending.h"

#include "proto/posted/offer.h"

static uint64_t message_bytes(const struct transfer *transfer)
{
	return transfer->has_message ? FRAME_PREFIX_BYTES + transfer->storage_bytes : 0;
}

static uint64_t unissued_bytes(const struct transfer *transfer)
{
	switch (transfer->kind) {
	case TRANSFER_WRITE:
		return WRITE_HEADER_BYTES + transfer->length - transfer->issued +
		       message_bytes(transfer);
	case TRANSFER_READ:
		return READ_HEADER_BYTES + message_bytes(transfer);
	case TRANSFER_MESSAGE:
		return message_bytes(transfer);
	default:
		return transfer->storage_bytes;
	}
}

/* A read's message follows its data, and what hardware writes is in no lane. */
static uint64_t active_bytes(const struct transfer_list *list)
{
	uint64_t total = 0;

	for (const struct transfer *at = list->head; at; at = at->next[ACTIVE]) {
		if (at->kind == TRANSFER_READ && !at->is_waiting)
			total += message_bytes(at);
		if (at->kind == TRANSFER_WRITE && at->is_native)
			total += at->issued - at->answered;
	}
	return total;
}

static uint64_t offered_bytes(const struct list *offers)
{
	uint64_t total = 0;

	LIST_FOR_EACH (node, offers) {
		const struct offer *offer = CONTAINER_OF(node, struct offer, member);

		total += offer->length - offer->issued;
	}
	return total;
}

uint64_t pending_bytes(struct connection *connection)
{
	const struct protocol_state *state = protocol_state_of(connection);
	uint64_t total = active_bytes(&state->native);

	for (enum lane lane = LANE_ORDERED; lane <= LANE_REPLY; lane++)
		total += connection->ctp.queued[lane] - connection->outboxes[lane].consumed;
	for (int lane = 0; lane < REQUEST_LANES; lane++)
		total += active_bytes(&state->active[lane]);
	for (const struct transfer *at = state->waiting.head; at; at = at->next[WAITING])
		total += unissued_bytes(at);
	if (state->exchange)
		total += offered_bytes(&state->exchange->offers) +
			 offered_bytes(&state->exchange->pulled);
	return total;
}

/* A loan may have left only its address there, and then what follows it depends on it. */
uint64_t pending_shared_bytes(struct connection *connection)
{
	uint64_t total = 0;

	if (!connection->stream || !connection->link->transport->glance)
		return 0;
	for (enum lane lane = LANE_ORDERED; lane <= LANE_REPLY; lane++) {
		struct outbox *outbox = &connection->outboxes[lane];
		uint64_t sent = stream_sent(connection, lane);
		uint64_t end = outbox->consumed;
		const uint8_t *bytes = NULL;

		while (end < sent && !outbox_is_lent(outbox, end))
			end += min_u64(outbox_peek(outbox, end, &bytes), sent - end);
		total += end - outbox->consumed;
	}
	return total;
}
