#include "proto/rma_target.h"

#include "proto/envelope.h"
#include "proto/posted/exchange.h"
#include "proto/reply.h"

/* A NULL region sends no data. */
static void reply(struct connection *connection, enum lane request_lane, bool granted,
		  struct region *region, uint64_t offset, uint32_t length)
{
	uint8_t *header = region ? reply_append(connection, REPLY_HEADER_BYTES,
						region->start + offset, length, &region->loans)
				 : reply_append(connection, REPLY_HEADER_BYTES, NULL, 0, NULL);
	struct writer writer = writer_of(header, REPLY_HEADER_BYTES);

	if (header)
		reply_write_header(&writer, request_lane,
				   granted ? VERDICT_GRANTED : VERDICT_REFUSED,
				   region ? length : 0);
}

/* Each request names all that is left of its operation, so the first is refused for the whole. */
struct region *rma_grant(const struct connection *connection, uint64_t key, int rights,
			 uint64_t offset, uint64_t remaining)
{
	struct region *region = region_find(&connection->endpoint->regions, key);

	return region && (region->rights & rights) == rights &&
			       region_holds(region, offset, remaining)
		       ? region
		       : NULL;
}

enum frame_verdict rma_write_begin(struct connection *connection, enum lane lane,
				   struct reader *fields, uint32_t length)
{
	struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];
	uint64_t key = read_u64(fields);
	uint64_t offset = read_u64(fields);
	uint64_t remaining = read_u64(fields);
	uint8_t flags = read_u8(fields);

	if (length > remaining || length > RMA_CHUNK_BYTES)
		return FRAME_INVALID;
	if (!reply_has_room(connection))
		return FRAME_WAIT;

	const struct region *region = rma_grant(connection, key, CCI_FLAG_WRITE, offset, remaining);

	if (flags & WRITE_FIRST)
		*sink = (struct write_sink){.key = key, .region_key = region ? region->key : 0};
	sink->offset = offset;
	sink->length += length;
	sink->last = flags & WRITE_LAST;
	if (!region || region->key != sink->region_key || flags & WRITE_ABANDONED ||
	    sink->length > region->length)
		sink->failed = true;
	return FRAME_BEGUN;
}

/* Checked for every piece, because the region may have been deregistered since the last. */
uint8_t *rma_write_place(struct connection *connection, enum lane lane, uint32_t done,
			 uint32_t *length) /* NOLINT(readability-non-const-parameter): a handler */
{
	struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];

	const struct region *region =
		sink->failed ? NULL
			     : rma_grant(connection, sink->region_key, CCI_FLAG_WRITE, sink->offset,
					 done + *length);

	sink->failed = !region;
	return region ? region->start + sink->offset + done : NULL;
}

void rma_write_end(struct connection *connection, enum lane lane)
{
	const struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];

	if (!sink->last)
		return;

	const struct region *region =
		sink->failed ? NULL : region_find(&connection->endpoint->regions, sink->region_key);

	if (region && region->counter)
		counter_add(region->counter, CCI_SUCCESS);
	reply(connection, lane, !sink->failed, NULL, 0, 0);
}

enum frame_verdict rma_notice_begin(struct connection *connection, enum lane lane,
				    struct reader *fields, uint32_t length)
{
	const struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];
	struct endpoint *endpoint = connection->endpoint;
	struct envelope envelope = {.tag = sink->key, .has_data = true};

	envelope.channel = read_u32(fields);
	envelope.data = read_u64(fields);
	envelope.length = read_u64(fields);
	if (length || !sink->last || (!sink->failed && envelope.length != sink->length))
		return FRAME_INVALID;
	if (sink->failed || !(endpoint->events.notices & CCI_NOTICE_WRITTEN) ||
	    connection->phase != CONNECTION_OPEN)
		return FRAME_BEGUN;
	if (endpoint->events.receives >= endpoint->events.receive_limit ||
	    (exchange_of(connection) && exchange_of(connection)->source->is_held))
		return FRAME_WAIT;

	struct event *event = event_new(endpoint, CCI_EVENT_WRITTEN, NULL);

	if (!event)
		return FRAME_WAIT;
	event->buffer = pool_get(&endpoint->pool, sizeof(envelope));
	if (!event->buffer) {
		event_free(event);
		return FRAME_WAIT;
	}
	*(struct envelope *)event->buffer = envelope;
	endpoint->events.receives++;
	endpoint->events.has_answer = true;
	event_attach(event, connection);
	event->public.send.context = connection->public.context;
	event_queue(event);
	return FRAME_BEGUN;
}

void rma_notice_free(const struct event *event)
{
	pool_put(&event->endpoint->pool, event->buffer, sizeof(struct envelope));
	event->endpoint->events.receives--;
}

enum frame_verdict rma_read_begin(struct connection *connection, enum lane lane,
				  struct reader *fields, uint32_t length)
{
	uint64_t key = read_u64(fields);
	uint64_t offset = read_u64(fields);
	uint64_t remaining = read_u64(fields);

	if (length || !remaining)
		return FRAME_INVALID;
	if (!reply_has_room(connection))
		return FRAME_WAIT;

	struct region *region = rma_grant(connection, key, CCI_FLAG_READ, offset, remaining);

	reply(connection, lane, region != NULL, region, offset,
	      (uint32_t)min_u64(remaining, RMA_CHUNK_BYTES));
	return FRAME_BEGUN;
}
