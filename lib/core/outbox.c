#include "core/outbox.h"

#include "core/endpoint.h"

enum {
	SMALLEST_SEGMENT = 256,
	LARGEST_SHARED_SEGMENT = 64 << 10,
	SMALLEST_LOAN = 2048
};

/* Adjoining bytes of a lane: whole frames or headers in its own storage, or one lent payload. */
struct segment {
	struct segment *next;
	const uint8_t *bytes;
	uint64_t start;
	uint32_t length;
	uint32_t capacity; /* of the storage; 0 for a loan */
	struct list loan;
	const struct event *operation; /* that has lent it, or NULL */
	struct connection *connection;
	uint8_t *copy; /* of a recalled loan */
	uint8_t storage[];
};

APART static struct segment *segment_new(struct connection *connection, size_t capacity)
{
	struct segment *segment =
		pool_get(&connection->endpoint->pool, sizeof(*segment) + capacity);

	if (segment)
		*segment = (struct segment){.bytes = segment->storage,
					    .capacity = (uint32_t)capacity,
					    .connection = connection};
	return segment;
}

static void segment_free(struct segment *segment)
{
	list_remove(&segment->loan);
	if (segment->copy)
		free(segment->copy);
	pool_put(&segment->connection->endpoint->pool, segment,
		 sizeof(*segment) + segment->capacity);
}

static void link_segment(struct connection *connection, enum lane lane, struct segment *segment)
{
	struct outbox *outbox = &connection->outboxes[lane];

	segment->start = connection->ctp.queued[lane];
	if (outbox->tail)
		outbox->tail->next = segment;
	else
		outbox->head = segment;
	outbox->tail = segment;
	outbox->segment_count++;
}

/* Sizes double while a lane stays busy, so one small message never pins a large block. */
static size_t next_capacity(const struct segment *tail, size_t length)
{
	size_t grown = tail ? 2 * (sizeof(*tail) + tail->capacity) : 0;
	size_t wanted = max_u64(clamp_u64(grown, SMALLEST_SEGMENT, LARGEST_SHARED_SEGMENT),
				sizeof(*tail) + length);

	return pool_block_size(wanted) - sizeof(*tail);
}

uint8_t *outbox_append(struct connection *connection, enum lane lane, size_t length)
{
	struct segment *tail = connection->outboxes[lane].tail;

	if (!tail || tail->length + length > tail->capacity) {
		tail = segment_new(connection, next_capacity(tail, length));
		if (!tail)
			return NULL;
		link_segment(connection, lane, tail);
	}

	uint8_t *space = tail->storage + tail->length;

	tail->length += (uint32_t)length;
	connection->ctp.queued[lane] += length;
	return space;
}

APART uint8_t *outbox_append_loan(struct connection *connection, enum lane lane,
				  size_t header_bytes, const void *payload, uint32_t length,
				  struct lender lender)
{
	if (length < SMALLEST_LOAN) {
		uint8_t *frame = outbox_append(connection, lane, header_bytes + length);

		if (frame && length)
			memcpy(frame + header_bytes, payload, length);
		return frame;
	}

	struct segment *segment = segment_new(connection, 0);

	if (!segment)
		return NULL;

	uint8_t *header = outbox_append(connection, lane, header_bytes);

	if (!header) {
		segment_free(segment);
		return NULL;
	}
	segment->bytes = payload;
	segment->length = length;
	segment->operation = lender.operation;
	if (lender.loans)
		list_append(lender.loans, &segment->loan);
	link_segment(connection, lane, segment);
	connection->ctp.queued[lane] += length;
	return header;
}

static bool recall(struct segment *segment)
{
	const struct cci_ctp *transport = segment->connection->link->transport;

	segment->copy = malloc(segment->length);
	if (!segment->copy)
		return false;
	if (transport->recall)
		transport->recall(&segment->connection->ctp);
	segment->bytes = memcpy(segment->copy, segment->bytes, segment->length);
	segment->operation = NULL;
	list_remove(&segment->loan);
	return true;
}

void outbox_recall(struct list *lender)
{
	while (!list_is_empty(lender)) {
		struct segment *segment = CONTAINER_OF(lender->next, struct segment, loan);
		struct endpoint *endpoint = segment->connection->endpoint;

		if (recall(segment))
			continue;
		(void)engine_clock(endpoint);
		connection_break(segment->connection, CCI_ENOMEM);
		engine_flush(endpoint);
	}
}

bool outbox_recall_operation(const struct event *operation)
{
	for (enum lane lane = LANE_ORDERED; lane < LANE_REPLY; lane++)
		for (struct segment *at = operation->connection->outboxes[lane].head; at;
		     at = at->next)
			if (at->operation == operation && !recall(at))
				return false;
	return true;
}

static const struct segment *segment_at(struct outbox *outbox, uint64_t offset)
{
	bool is_resend = outbox->cursor && offset < outbox->cursor->start;
	struct segment **cursor = is_resend ? &outbox->resend_cursor : &outbox->cursor;
	struct segment *segment = *cursor && offset >= (*cursor)->start ? *cursor : outbox->head;

	while (offset >= segment->start + segment->length)
		segment = segment->next;
	*cursor = segment;
	return segment;
}

bool outbox_is_lent(struct outbox *outbox, uint64_t offset)
{
	return !segment_at(outbox, offset)->capacity;
}

size_t outbox_peek(struct outbox *outbox, uint64_t offset, const uint8_t **bytes)
{
	const struct segment *segment = segment_at(outbox, offset);

	*bytes = segment->bytes + (offset - segment->start);
	return segment->start + segment->length - offset;
}

size_t outbox_whole_frames(struct outbox *outbox, uint64_t offset, size_t room)
{
	uint64_t end = outbox->tail->start + outbox->tail->length;
	size_t total = 0;

	while (offset + total < end) {
		struct reader prefix = {0};

		prefix.left = outbox_peek(outbox, offset + total, &prefix.at);

		size_t frame_bytes = FRAME_PREFIX_BYTES + frame_read_length(&prefix);

		if (total && total + frame_bytes > room)
			break;
		total += frame_bytes;
	}
	return total;
}

void outbox_trim(struct connection *connection, enum lane lane, uint64_t offset)
{
	struct outbox *outbox = &connection->outboxes[lane];

	while (outbox->head && outbox->head->start + outbox->head->length <= offset) {
		struct segment *segment = outbox->head;

		outbox->head = segment->next;
		if (outbox->cursor == segment)
			outbox->cursor = NULL;
		if (outbox->resend_cursor == segment)
			outbox->resend_cursor = NULL;
		outbox->segment_count--;
		segment_free(segment);
	}
	if (!outbox->head)
		outbox->tail = NULL;
}
