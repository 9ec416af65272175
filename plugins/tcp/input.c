#include "tcp/input.h"

#include "tcp/pipe.h"
#include "tcp/sockets.h"

enum {
	READS_PER_TURN = 16,
	BYTES_PER_TURN = 1 << 20,
	/* Enough for the headers between two large payloads, and for little of the second. */
	HEADER_READ_BYTES = 512,
	/* A read that takes in the packet from the socket's own backlog still gives EAGAIN. */
	TRIES_FOR_A_REPLY = 3
};

/* What one read asks for: bytes that go to their own place, then bytes for the shared buffer. */
struct plan {
	uint8_t *place;
	size_t placed_bytes, buffered_bytes;
};

static struct plan plan_read(struct pipe *pipe)
{
	const struct settings *settings = &pipe->tcp->settings;
	struct plan plan = {.buffered_bytes = settings->receive_segment_bytes};

	plan.placed_bytes = core->stream_destination(pipe->connection, &plan.place);
	if (plan.placed_bytes < settings->zero_copy_bytes && !pipe->expects_bulk)
		plan.placed_bytes = 0;
	if (plan.placed_bytes || pipe->expects_bulk)
		plan.buffered_bytes = min_u64(plan.buffered_bytes, HEADER_READ_BYTES);
	return plan;
}

/* In a poller's exchange of small messages, freeing the packet can wait until after the reply. */
static ssize_t peek_at_reply(struct pipe *pipe, size_t room)
{
	ssize_t count = -1;

	for (int i = 0; i < TRIES_FOR_A_REPLY && count < 0 && (i == 0 || errno == EAGAIN); i++)
		count = recv(pipe->fd, pipe->tcp->input, room, MSG_PEEK);
	if (count > 0)
		pipe->peeked_bytes = (uint32_t)count;
	return count;
}

/* Returns whether they are gone. */
static bool drop_peeked(struct pipe *pipe)
{
	ssize_t count = recv(pipe->fd, pipe->tcp->input, pipe->peeked_bytes, MSG_TRUNC);

	if (count > 0)
		pipe->peeked_bytes -= (uint32_t)count;
	return !pipe->peeked_bytes;
}

static ssize_t receive(struct pipe *pipe, const struct plan *plan)
{
	struct iovec vectors[] = {{plan->place, plan->placed_bytes},
				  {pipe->tcp->input, plan->buffered_bytes}};

	if (pipe->peeked_bytes && !drop_peeked(pipe))
		return 0;
	if (!plan->placed_bytes && pipe == pipe->tcp->detached && pipe->has_written &&
	    pipe->heard_little)
		return peek_at_reply(pipe, plan->buffered_bytes);
	if (!plan->placed_bytes)
		return recv(pipe->fd, pipe->tcp->input, plan->buffered_bytes, 0);
	return recvmsg(pipe->fd, &(struct msghdr){.msg_iov = vectors, .msg_iovlen = 2}, 0);
}

static void deliver(struct pipe *pipe, const struct plan *plan, size_t count)
{
	struct cci_ctp_connection *connection = pipe->connection;
	size_t placed = min_u64(count, plan->placed_bytes);

	if (placed)
		core->stream_input(connection, plan->place, placed);
	if (count > placed)
		core->stream_input(connection, pipe->tcp->input, count - placed);
	pipe->has_written = false;
	pipe->heard_little = count < HEADER_READ_BYTES && !placed;
	if (plan->placed_bytes >= pipe->tcp->settings.zero_copy_bytes)
		pipe->expects_bulk = true;
	else if (count == plan->placed_bytes + plan->buffered_bytes)
		pipe->expects_bulk = false;
	if (pipe->awaits_answer && connection->is_answered) {
		socket_set(pipe->fd, SOL_SOCKET, SO_KEEPALIVE, 0);
		pipe->awaits_answer = false;
	}
	if (pipe->phase == PIPE_SILENT && connection->has_requested)
		pipe_set_phase(pipe, PIPE_OPEN);
}

enum input_outcome input_read(struct pipe *pipe)
{
	size_t total = 0;

	for (int i = 0; i < READS_PER_TURN && total < BYTES_PER_TURN; i++) {
		struct plan plan = plan_read(pipe);

		/* A segment of small messages is work enough for the program. */
		if (total >= LEAST_INPUT_BYTES && !plan.placed_bytes)
			break;

		ssize_t count = receive(pipe, &plan);

		if (count == 0 || (count < 0 && errno != EAGAIN))
			return INPUT_ENDED;
		if (count < 0)
			break;
		deliver(pipe, &plan, (size_t)count);
		total += (size_t)count;
		if ((size_t)count < plan.placed_bytes + plan.buffered_bytes)
			break;
	}
	return total ? INPUT_TAKEN : INPUT_NONE;
}
