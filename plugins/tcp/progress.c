#include "tcp/progress.h"

#include "tcp/address.h"
#include "tcp/input.h"
#include "tcp/listener.h"
#include "tcp/output.h"
#include "tcp/pipe.h"

/* A pipe is no longer the busiest after this much silence. */
#define BUSY_NS MILLISECOND
/* How often a poller asks the set: for pipes beside the busiest, or for the listener alone. */
#define OTHER_PIPES_NS (3 * MICROSECOND)
#define LISTENER_NS (50 * MICROSECOND)

enum {
	INPUTS_BEFORE_DETACHING = 32
};

/* One that has input twice running is the busiest, until another has any. */
static void note_input(struct pipe *pipe)
{
	struct tcp *tcp = pipe->tcp;

	tcp->busiest = tcp->latest == pipe && pipe->phase == PIPE_OPEN ? pipe : NULL;
	tcp->streak = tcp->busiest ? min_u32(tcp->streak + 1, INPUTS_BEFORE_DETACHING) : 0;
	tcp->latest = pipe;
	tcp->busiest_heard_ns = tcp->now_ns;
}

/* Returns whether anything happened, in which case the pipe may be gone. */
static bool read_pipe(struct pipe *pipe)
{
	enum input_outcome outcome = input_read(pipe);

	if (outcome == INPUT_ENDED)
		pipe_lose(pipe);
	else if (outcome == INPUT_TAKEN)
		note_input(pipe);
	return outcome != INPUT_NONE;
}

static void use_room(struct pipe *pipe)
{
	if (pipe->phase == PIPE_CONNECTING)
		pipe_set_phase(pipe, PIPE_OPEN);
	if (pipe->backlog && !output_resume(pipe))
		return;
	pipe_await_room(pipe, false);
	core->stream_writable(pipe->connection);
}

static void serve_pipe(struct pipe *pipe, uint32_t events)
{
	if (pipe->phase == PIPE_EVICTED)
		return;
	if (pipe->phase == PIPE_LINGERING) {
		pipe_linger(pipe);
		return;
	}
	if ((events & (EPOLLOUT | EPOLLERR | EPOLLHUP)) == EPOLLOUT)
		use_room(pipe);
	if (events & ~(uint32_t)EPOLLOUT)
		(void)read_pipe(pipe);
}

static bool poll_set(struct tcp *tcp)
{
	int count = epoll_wait(tcp->epoll_fd, tcp->ready, (int)tcp->settings.poll_batch, 0);

	tcp->set_polled_ns = tcp->now_ns;
	for (int i = 0; i < count; i++) {
		void *source = tcp->ready[i].data.ptr;

		if (source == &tcp->listener)
			listener_accept(tcp);
		else if (source == &tcp->address_watch)
			address_take_news(tcp);
		else
			serve_pipe(source, tcp->ready[i].events);
	}
	return count > 0;
}

static uint64_t set_interval_ns(const struct tcp *tcp, enum cci_ctp_haste haste, bool arrived)
{
	/* A message in hand goes first, but cannot keep the others waiting for long. */
	if (arrived && haste != CCI_CTP_HASTE_NONE)
		return LISTENER_NS;
	if (haste != CCI_CTP_HASTE_POLLED)
		return 0;
	if (!tcp->busiest)
		return tcp->pipe_count ? 0 : LISTENER_NS;
	return tcp->pipe_count > 1 || tcp->busiest->awaits_room ? OTHER_PIPES_NS : LISTENER_NS;
}

/* Every packet for a socket in the set takes the set's lock, which a poller has no use for. */
static void review_detachment(struct tcp *tcp)
{
	struct pipe *busiest = tcp->busiest;

	if (!tcp->detached) {
		if (busiest && tcp->streak == INPUTS_BEFORE_DETACHING && !busiest->awaits_room &&
		    !tcp->endpoint->watched)
			pipe_detach(busiest);
	} else if ((tcp->detached != busiest || busiest->awaits_room) && !pipe_attach(tcp)) {
		serve_pipe(tcp->detached,
			   tcp->detached->awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
	}
}

static bool receive(struct tcp *tcp, enum cci_ctp_haste haste)
{
	if (tcp->now_ns > tcp->busiest_heard_ns + BUSY_NS)
		tcp->busiest = NULL;
	review_detachment(tcp);
	if (haste == CCI_CTP_HASTE_NONE && !tcp->detached)
		return poll_set(tcp);

	bool arrived = tcp->busiest && read_pipe(tcp->busiest);

	if (tcp->now_ns >= tcp->set_polled_ns + set_interval_ns(tcp, haste, arrived))
		arrived |= poll_set(tcp);
	return arrived;
}

static uint64_t next_deadline_ns(const struct tcp *tcp)
{
	const struct pipe *lingerer = pipe_oldest(tcp, PIPE_LINGERING);

	if (pipe_oldest(tcp, PIPE_EVICTED))
		return tcp->now_ns;
	return min_u64(min_u64(tcp->listen_again_ns, tcp->address_check_ns),
		       min_u64(tcp->transmit_again_ns, lingerer ? lingerer->linger_end_ns : NEVER));
}

static void run_timers(struct tcp *tcp)
{
	LIST_FOR_EACH (node, &tcp->pipes[PIPE_EVICTED])
		pipe_lose(CONTAINER_OF(node, struct pipe, member));
	LIST_FOR_EACH (node, &tcp->pipes[PIPE_LINGERING]) {
		struct pipe *pipe = CONTAINER_OF(node, struct pipe, member);

		if (pipe->linger_end_ns > tcp->now_ns)
			break;
		pipe_free(pipe);
	}
	if (tcp->now_ns >= tcp->transmit_again_ns) {
		tcp->transmit_again_ns = NEVER;
		LIST_FOR_EACH (node, &tcp->pipes[PIPE_OPEN])
			core->stream_writable(CONTAINER_OF(node, struct pipe, member)->connection);
	}
	if (tcp->now_ns >= tcp->listen_again_ns)
		listener_resume(tcp);
	if (tcp->now_ns >= tcp->address_check_ns)
		address_check(tcp);
}

bool progress_run(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, enum cci_ctp_haste haste)
{
	struct tcp *tcp = endpoint->state;

	tcp->now_ns = now_ns;

	bool arrived = receive(tcp, haste);

	if (next_deadline_ns(tcp) <= now_ns)
		run_timers(tcp);
	return arrived;
}

void progress_set_deadline(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle)
{
	struct tcp *tcp = endpoint->state;

	(void)idle;
	tcp->now_ns = now_ns;
	endpoint->deadline_ns = next_deadline_ns(tcp);
}

bool progress_arm(struct cci_ctp_endpoint *endpoint)
{
	return pipe_attach(endpoint->state);
}
