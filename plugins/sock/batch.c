#include "sock/batch.h"

void batch_flush(struct batch *batch)
{
	if (!batch->count)
		return;

	struct udp_outcome outcome =
		udp_send(batch->udp, batch->trains + batch->first, batch->count - batch->first);

	batch->first += outcome.finished;
	batch->stats->send_errors += outcome.refused;
	batch->device_gone |= outcome.device_gone;
	batch->blocked = batch->first < batch->count;
	if (!batch->blocked) {
		batch->first = 0;
		batch->count = 0;
		batch->used = 0;
	}
}

uint8_t *batch_reserve(struct batch *batch, size_t room)
{
	if (!batch->blocked && (batch->count == UDP_MAX_TRAINS || batch->used + room > BATCH_BYTES))
		batch_flush(batch);
	return batch->blocked ? NULL : batch->bytes + batch->used;
}

static bool can_extend(const struct batch *batch, const struct train *train,
		       const struct path *path, size_t length)
{
	return length <= train->segment_bytes && batch->last_segments < UDP_MAX_SEGMENTS &&
	       train->length == batch->last_segments * train->segment_bytes &&
	       train->length + length <= WIRE_LARGEST_DATAGRAM && path_equal(&train->path, path);
}

void batch_commit(struct batch *batch, const struct path *path, size_t length)
{
	if (!batch->count || !can_extend(batch, &batch->trains[batch->count - 1], path, length)) {
		batch->trains[batch->count++] = (struct train){.path = *path,
							       .bytes = batch->bytes + batch->used,
							       .segment_bytes = (uint32_t)length};
		batch->last_segments = 0;
	}

	struct train *train = &batch->trains[batch->count - 1];

	train->length += (uint32_t)length;
	batch->used += (uint32_t)length;
	batch->last_segments++;
	batch->stats->packets_sent++;
	batch->stats->bytes_sent += length;
	/* A full train leaves while it is still in the cache, and the peer starts on it sooner. */
	if (train->length + train->segment_bytes > WIRE_LARGEST_DATAGRAM)
		batch_flush(batch);
}
