#include "tcp/output.h"

#include "tcp/pipe.h"

#include <string.h>

#define MEMORY_RETRY_NS (10 * MILLISECOND)

enum {
	/* A transmit stops once it has passed this, so that input and other pipes get a turn. */
	TRANSMIT_BYTES = 1 << 20,
	WRITES_PER_TRANSMIT = 64,
	/* Room for the reports of every lane, or for a verdict. */
	LAST_WORDS_BYTES = 128,
	MAX_FAREWELL_BYTES = 32 << 20
};

struct piece {
	const uint8_t *bytes; /* a loan's are NULL once the operation that took it is over */
	uint32_t length;
	bool is_loan;
	uint8_t lane;
	uint64_t offset;
};

/* The output for one write. The copied bytes follow the room for the pieces. */
struct batch {
	size_t size; /* of the block */
	size_t unsent_bytes;
	uint32_t first, count;
	bool is_farewell;
	struct piece pieces[];
};

static struct batch *batch_new(struct tcp *tcp, size_t pieces, size_t bytes)
{
	size_t size = sizeof(struct batch) + pieces * sizeof(struct piece) + bytes;
	struct batch *batch = pool_get(&tcp->pool, size);

	if (batch)
		*batch = (struct batch){.size = size};
	return batch;
}

bool output_reserve(struct tcp *tcp)
{
	if (!tcp->spare)
		tcp->spare =
			batch_new(tcp, tcp->settings.max_iov, tcp->settings.send_segment_bytes);
	return tcp->spare != NULL;
}

static void add_piece(struct batch *batch, struct piece piece)
{
	batch->unsent_bytes += piece.length;
	if (!piece.is_loan && batch->count && !batch->pieces[batch->count - 1].is_loan)
		batch->pieces[batch->count - 1].length += piece.length;
	else
		batch->pieces[batch->count++] = piece;
}

/* Returns whether the connection may have more. */
static bool gather(struct pipe *pipe, struct batch *batch)
{
	const struct settings *settings = &pipe->tcp->settings;
	uint8_t *copies = (uint8_t *)(batch->pieces + settings->max_iov);
	size_t room = settings->send_segment_bytes;
	struct cci_ctp_loan loan = {.least = settings->zero_copy_bytes, .most = TRANSMIT_BYTES};

	*batch = (struct batch){.size = batch->size};
	while (room >= CCI_CTP_MIN_OUTPUT && batch->count + 2 <= settings->max_iov &&
	       batch->unsent_bytes < TRANSMIT_BYTES) {
		size_t length = core->stream_output(pipe->connection, copies, room, &loan);

		if (!length)
			return false;
		add_piece(batch, (struct piece){.bytes = copies, .length = (uint32_t)length});
		if (loan.length)
			add_piece(batch, (struct piece){loan.bytes, loan.length, true,
							(uint8_t)loan.lane, loan.offset});
		copies += length;
		room -= length;
	}
	return true;
}

/* Finds the start of a piece. There is none if the peer has reported bytes that it never got. */
static size_t locate(const struct pipe *pipe, const struct piece *piece, const uint8_t **bytes)
{
	*bytes = piece->bytes;
	if (piece->bytes)
		return piece->length;
	return min_u64(core->peek(pipe->connection, piece->lane, piece->offset, bytes),
		       piece->length);
}

static void advance(struct batch *batch, size_t sent)
{
	batch->unsent_bytes -= sent;
	while (sent) {
		struct piece *piece = &batch->pieces[batch->first];
		uint32_t part = (uint32_t)min_u64(sent, piece->length);

		if (piece->bytes)
			piece->bytes += part;
		piece->offset += part;
		piece->length -= part;
		batch->first += !piece->length;
		sent -= part;
	}
}

/* Points the vectors at the batch, up to the first loan that has since been cut into parts. */
static size_t aim(const struct pipe *pipe, const struct batch *batch, size_t *total)
{
	size_t count = 0;

	for (uint32_t i = batch->first; i < batch->count; i++) {
		const uint8_t *bytes = NULL;
		size_t length = locate(pipe, &batch->pieces[i], &bytes);

		if (length)
			pipe->tcp->vectors[count++] = (struct iovec){(void *)bytes, length};
		*total += length;
		if (length < batch->pieces[i].length)
			break;
	}
	return count;
}

static ssize_t write_vectors(int fd, struct iovec *vectors, size_t count)
{
	if (count == 1)
		return send(fd, vectors->iov_base, vectors->iov_len, MSG_NOSIGNAL);
	return sendmsg(fd, &(struct msghdr){.msg_iov = vectors, .msg_iovlen = count}, MSG_NOSIGNAL);
}

/* Returns whether all of it has gone. If not, the pipe awaits room or is broken. */
static bool write_batch(struct pipe *pipe, struct batch *batch)
{
	while (batch->unsent_bytes) {
		size_t total = 0;
		size_t count = aim(pipe, batch, &total);

		if (!count) {
			core->log(CCI_CTP_LOG_PEER,
				  "a peer reported bytes that were not yet sent; disconnecting");
			pipe->tcp->endpoint->stats->dropped_malformed++;
			pipe_break(pipe);
			return false;
		}

		ssize_t sent = write_vectors(pipe->fd, pipe->tcp->vectors, count);

		if (sent < 0 && errno != EAGAIN && errno != ENOBUFS && errno != ENOMEM) {
			pipe_break(pipe);
			return false;
		}
		if (sent > 0)
			advance(batch, (size_t)sent);
		pipe->has_written = true;
		if (sent != (ssize_t)total) {
			pipe_await_room(pipe, true);
			return false;
		}
	}
	return true;
}

static void keep_as_backlog(struct pipe *pipe, struct batch *batch)
{
	for (uint32_t i = batch->first; i < batch->count; i++)
		if (batch->pieces[i].is_loan)
			batch->pieces[i].bytes = NULL;
	pipe->backlog = batch;
	pipe->tcp->spare = NULL;
}

bool output_transmit(struct cci_ctp_connection *connection)
{
	struct pipe *pipe = connection->state;
	struct tcp *tcp = pipe->tcp;
	size_t sent = 0;

	if (pipe->awaits_room || pipe->is_broken || pipe->phase == PIPE_EVICTED)
		return false;
	/* Output cannot be given back, so the place to keep it comes first. */
	if (!output_reserve(tcp)) {
		tcp->transmit_again_ns =
			min_u64(tcp->transmit_again_ns, tcp->now_ns + MEMORY_RETRY_NS);
		return false;
	}
	for (int i = 0; i < WRITES_PER_TRANSMIT && sent < TRANSMIT_BYTES; i++) {
		bool has_more = gather(pipe, tcp->spare);

		sent += tcp->spare->unsent_bytes;
		if (!write_batch(pipe, tcp->spare)) {
			if (!pipe->is_broken)
				keep_as_backlog(pipe, tcp->spare);
			return false;
		}
		if (!has_more)
			return false;
	}
	return true;
}

bool output_resume(struct pipe *pipe)
{
	if (!write_batch(pipe, pipe->backlog))
		return false;
	output_drop_backlog(pipe);
	return true;
}

/* Returns whether all of it was still there. */
static bool copy_out(const struct pipe *pipe, struct batch *batch, uint8_t *destination)
{
	while (batch->unsent_bytes) {
		const uint8_t *bytes = NULL;
		size_t length = locate(pipe, &batch->pieces[batch->first], &bytes);

		if (!length)
			return false;
		destination = mempcpy(destination, bytes, length);
		advance(batch, length);
	}
	return true;
}

void output_make_farewell(struct pipe *pipe)
{
	struct tcp *tcp = pipe->tcp;
	size_t length = pipe->backlog->unsent_bytes;
	struct batch *farewell = tcp->farewell_bytes + length <= MAX_FAREWELL_BYTES
					 ? batch_new(tcp, 1, length + LAST_WORDS_BYTES)
					 : NULL;
	uint8_t *bytes = farewell ? (uint8_t *)(farewell->pieces + 1) : NULL;
	bool is_whole = farewell && copy_out(pipe, pipe->backlog, bytes);

	output_drop_backlog(pipe);
	if (!farewell)
		return;
	farewell->is_farewell = true;
	tcp->farewell_bytes += farewell->size;
	pipe->backlog = farewell;
	if (!is_whole) {
		output_drop_backlog(pipe);
		return;
	}
	length += core->stream_output(pipe->connection, bytes + length, LAST_WORDS_BYTES, NULL);
	add_piece(farewell, (struct piece){.bytes = bytes, .length = (uint32_t)length});
}

void output_drop_backlog(struct pipe *pipe)
{
	struct batch *backlog = pipe->backlog;

	if (!backlog)
		return;
	if (backlog->is_farewell)
		pipe->tcp->farewell_bytes -= backlog->size;
	pool_put(&pipe->tcp->pool, backlog, backlog->size);
	pipe->backlog = NULL;
}

void output_close(struct tcp *tcp)
{
	if (tcp->spare)
		pool_put(&tcp->pool, tcp->spare, tcp->spare->size);
	pool_destroy(&tcp->pool);
}
