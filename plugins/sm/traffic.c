#include "sm/traffic.h"

#include "sm/attention.h"
#include "sm/fetch.h"
#include "sm/memory.h"
#include "sm/order.h"
#include "sm/pipe.h"

/* The peer may be asleep, and must then be told once. */
static void notify(const struct pipe *pipe)
{
	_Atomic uint32_t *wake = &pipe->out.ring->wake;

	if (atomic_load_explicit(wake, memory_order_relaxed) == WAKE_NONE)
		return;
	switch (atomic_exchange(wake, WAKE_NONE)) {
	case WAKE_NONE:
		break;
	case WAKE_BOARD:
		atomic_fetch_or(&pipe->peer_board->words[pipe->peer_bit / 64],
				UINT64_C(1) << pipe->peer_bit % 64);
		break;
	default:
		(void)core->now_ns(pipe->sm->endpoint);
		/* A full socket has woken the peer already. Nothing would repeat a lost byte. */
		if (send(pipe->fd, "", 1, MSG_NOSIGNAL) < 0 && errno != EAGAIN)
			(void)shutdown(pipe->fd, SHUT_RDWR);
	}
}

/* Without memory for more, the ring works as it is. */
static void grow(struct ring_writer *out)
{
	uint32_t bytes = 2 * (out->extent + RING_CONTROL_BYTES);

	if (bytes <= RING_BYTES && memory_commit(out->ring, bytes))
		out->extent = bytes - RING_CONTROL_BYTES;
}

static bool has_room(struct pipe *pipe)
{
	if (ring_room(&pipe->out))
		return true;
	if (!ring_refresh(&pipe->out))
		pipe->is_corrupt = true;
	return ring_room(&pipe->out);
}

static void set_blocked(struct pipe *pipe, bool is_blocked)
{
	pipe->is_blocked = is_blocked;
	atomic_store_explicit(&pipe->in.ring->wants_room, is_blocked, memory_order_relaxed);
}

bool traffic_transmit(struct cci_ctp_connection *connection)
{
	struct pipe *pipe = connection->state;
	struct ring_writer *out = &pipe->out;
	uint32_t total = 0;

	if (!out->ring || pipe->is_blocked)
		return false;
	connection->fetch_bytes = atomic_load_explicit(&out->ring->fetches, memory_order_relaxed)
					  ? FETCH_LEAST_BYTES
					  : 0;
	while (total < RING_BYTES) {
		if (!has_room(pipe)) {
			set_blocked(pipe, true);
			break;
		}

		uint32_t length = (uint32_t)core->stream_output(
			connection, ring_payload(out->ring, out->position), ring_room(out), NULL);

		if (!length)
			break;
		ORDER_GIVE();
		ring_commit(out, length);
		total += length;
	}
	if (total) {
		ORDER_FENCE();
		notify(pipe);
	}
	if (pipe->is_blocked || total > out->extent / 4)
		grow(out);
	/* An answer is likely. A hot pipe also looks for room again before it rests. */
	if (pipe->is_blocked || (total && !pipe->sm->endpoint->watched))
		attention_heat(pipe);
	return total >= RING_BYTES;
}

bool traffic_is_waiting(struct pipe *pipe)
{
	uint32_t header = 0;

	return ring_peek(&pipe->in, &header) || (pipe->is_blocked && has_room(pipe)) ||
	       pipe->is_corrupt;
}

static void give_back_room(struct pipe *pipe)
{
	if (!ring_publish(&pipe->in))
		return;
	ORDER_FENCE();
	if (atomic_load_explicit(&pipe->out.ring->wants_room, memory_order_relaxed))
		notify(pipe);
}

/* Returns false if the ring is corrupt. */
static bool take_input(struct pipe *pipe, uint32_t most_bytes)
{
	struct ring_reader *in = &pipe->in;
	uint32_t header = 0;

	pipe->has_fetched = false;
	for (uint32_t total = 0; total < most_bytes && ring_peek(in, &header);) {
		const uint8_t *bytes = ring_payload(in->ring, in->position);
		uint32_t length = ring_take(in, header);

		if (!length)
			return false;
		ORDER_TAKE();
		core->stream_input(pipe->connection, bytes, length);
		give_back_room(pipe);
		total += ring_chunk_end(0, length);
		/* That took long, and the program had better use the data while it is in the cache.
		 */
		if (pipe->has_fetched && most_bytes < RING_BYTES)
			break;
	}
	return true;
}

void traffic_serve(struct pipe *pipe, uint32_t most_bytes)
{
	if (!take_input(pipe, most_bytes) || pipe->is_corrupt) {
		(void)core->now_ns(pipe->sm->endpoint);
		pipe_refuse(pipe, "garbage in shared memory");
	} else if (pipe->is_blocked && has_room(pipe)) {
		set_blocked(pipe, false);
		core->stream_writable(pipe->connection);
	}
}

void traffic_say_farewell(struct pipe *pipe)
{
	if (!pipe->is_blocked)
		return;

	struct ring *ours = pipe->in.ring;
	size_t length =
		core->stream_output(pipe->connection, ours->farewell, RING_FAREWELL_BYTES, NULL);

	atomic_store_explicit(&ours->farewell_length, (uint32_t)length, memory_order_release);
}

void traffic_finish(struct pipe *pipe)
{
	struct ring *theirs = pipe->out.ring;
	uint32_t length = atomic_load_explicit(&theirs->farewell_length, memory_order_acquire);

	if (!take_input(pipe, RING_BYTES) || length > RING_FAREWELL_BYTES) {
		pipe_refuse(pipe, "garbage in shared memory");
		return;
	}
	if (length)
		core->stream_input(pipe->connection, theirs->farewell, length);
	pipe_lose(pipe);
}
