#include "proto/rma_target.h"

/* What a peer that asks faster than it takes replies can make us hold. */
enum {
	MAX_REPLY_BYTES = 2 * LANE_WINDOW_BYTES,
	MAX_REPLY_SEGMENTS = 16384
};

static uint64_t reply_backlog(const struct connection *connection)
{
	return connection->ctp.queued[LANE_REPLY] - connection->outboxes[LANE_REPLY].consumed;
}

static bool can_reply(const struct connection *connection)
{
	return reply_backlog(connection) < MAX_REPLY_BYTES &&
	       connection->outboxes[LANE_REPLY].segment_count < MAX_REPLY_SEGMENTS;
}

/* A NULL region sends no data. */
static void reply(struct connection *connection, enum lane request_lane, bool granted,
		  struct region *region, uint64_t offset, uint32_t length)
{
	bool starts_work = !connection->operations.head && !reply_backlog(connection);
	uint8_t *header =
		region ? outbox_append_loan(connection, LANE_REPLY, REPLY_HEADER_BYTES,
					    region->start + offset, length, &region->loans)
		       : outbox_append(connection, LANE_REPLY, REPLY_HEADER_BYTES);
	struct writer writer = writer_of(header, REPLY_HEADER_BYTES);

	if (!header) {
		connection_condemn(connection, CCI_ENOMEM);
		return;
	}
	frame_write_prefix(&writer, FRAME_REPLY, region ? length : 0);
	write_u8(&writer, (uint8_t)request_lane);
	write_u8(&writer, granted);
	if (starts_work) {
		liveness_note_progress(connection);
		liveness_schedule(connection);
	}
	connection_notify(connection, CCI_CTP_WORK_DATA);
}

/* Each request names all that is left of its operation, so the first is refused for the whole. */
static struct region *grant(const struct connection *connection, uint64_t key, int right,
			    uint64_t offset, uint64_t remaining)
{
	struct region *region = region_find(&connection->endpoint->regions, key);

	return region && region->rights & right && region_holds(region, offset, remaining) ? region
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
	if (!can_reply(connection))
		return FRAME_WAIT;
	*sink = (struct write_sink){
		.key = key,
		.offset = offset,
		.failed = (sink->failed && !(flags & WRITE_FIRST)) || flags & WRITE_ABANDONED ||
			  !grant(connection, key, CCI_FLAG_WRITE, offset, remaining),
		.last = flags & WRITE_LAST};
	return FRAME_BEGUN;
}

/* Checked for every piece, because the region may have been deregistered since the last. */
uint8_t *rma_write_place(struct connection *connection, enum lane lane, uint32_t done)
{
	struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];
	uint32_t length = done + connection->inboxes[lane].payload_left;
	const struct region *region =
		sink->failed ? NULL
			     : grant(connection, sink->key, CCI_FLAG_WRITE, sink->offset, length);

	sink->failed = !region;
	return region ? region->start + sink->offset + done : NULL;
}

void rma_write_end(struct connection *connection, enum lane lane)
{
	const struct write_sink *sink = &protocol_state_of(connection)->sinks[lane];

	if (sink->last)
		reply(connection, lane, !sink->failed, NULL, 0, 0);
}

enum frame_verdict rma_read_begin(struct connection *connection, enum lane lane,
				  struct reader *fields, uint32_t length)
{
	uint64_t key = read_u64(fields);
	uint64_t offset = read_u64(fields);
	uint64_t remaining = read_u64(fields);

	if (length || !remaining)
		return FRAME_INVALID;
	if (!can_reply(connection))
		return FRAME_WAIT;

	struct region *region = grant(connection, key, CCI_FLAG_READ, offset, remaining);

	reply(connection, lane, region != NULL, region, offset,
	      (uint32_t)min_u64(remaining, RMA_CHUNK_BYTES));
	return FRAME_BEGUN;
}
