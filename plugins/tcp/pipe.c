#include "tcp/pipe.h"

#include "tcp/output.h"
#include "tcp/sockets.h"

#include <unistd.h>

#define LINGER_NS (5 * SECOND)

static int watch(struct pipe *pipe, int operation)
{
	struct epoll_event interest = {pipe->awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN,
				       {.ptr = pipe}};

	return epoll_ctl(pipe->tcp->epoll_fd, operation, pipe->fd, &interest);
}

struct pipe *pipe_new(struct tcp *tcp, int fd, enum pipe_phase phase)
{
	struct pipe *pipe = malloc(sizeof(*pipe));

	if (pipe)
		*pipe = (struct pipe){
			.tcp = tcp, .fd = fd, .awaits_room = phase == PIPE_CONNECTING};
	if (!pipe || watch(pipe, EPOLL_CTL_ADD) != 0) {
		int error = errno;

		free(pipe);
		(void)close(fd);
		errno = error;
		return NULL;
	}
	pipe_set_phase(pipe, phase);
	tcp->pipe_count++;
	return pipe;
}

void pipe_set_phase(struct pipe *pipe, enum pipe_phase phase)
{
	struct tcp *tcp = pipe->tcp;

	tcp->silent_count += phase == PIPE_SILENT;
	tcp->silent_count -= pipe->phase == PIPE_SILENT;
	pipe->phase = phase;
	list_remove(&pipe->member);
	list_append(&tcp->pipes[phase], &pipe->member);
	if (tcp->busiest == pipe)
		tcp->busiest = NULL;
	if (tcp->latest == pipe)
		tcp->latest = NULL;
}

void pipe_await_room(struct pipe *pipe, bool awaits)
{
	if (pipe->awaits_room == awaits)
		return;
	pipe->awaits_room = awaits;
	if (pipe == pipe->tcp->detached)
		(void)pipe_attach(pipe->tcp);
	else
		(void)watch(pipe, EPOLL_CTL_MOD);
}

void pipe_detach(struct pipe *pipe)
{
	if (watch(pipe, EPOLL_CTL_DEL) == 0)
		pipe->tcp->detached = pipe;
}

bool pipe_attach(struct tcp *tcp)
{
	if (tcp->detached && watch(tcp->detached, EPOLL_CTL_ADD) != 0)
		return false;
	tcp->detached = NULL;
	tcp->streak = 0;
	return true;
}

void pipe_break(struct pipe *pipe)
{
	pipe->is_broken = true;
	output_drop_backlog(pipe);
	(void)shutdown(pipe->fd, SHUT_RDWR);
}

void pipe_evict(struct pipe *pipe)
{
	/* A child that has just been forked may still hold the socket, which keeps it in the set.
	 */
	(void)epoll_ctl(pipe->tcp->epoll_fd, EPOLL_CTL_DEL, pipe->fd, NULL);
	(void)close(pipe->fd);
	pipe->fd = -1;
	if (pipe == pipe->tcp->detached)
		pipe->tcp->detached = NULL;
	output_drop_backlog(pipe);
	pipe_set_phase(pipe, PIPE_EVICTED);
}

void pipe_free(struct pipe *pipe)
{
	if (pipe->phase != PIPE_EVICTED)
		pipe_evict(pipe);
	list_remove(&pipe->member);
	pipe->tcp->pipe_count--;
	free(pipe);
}

void pipe_lose(struct pipe *pipe)
{
	struct cci_ctp_connection *connection = pipe->connection;

	pipe_free(pipe);
	if (connection)
		core->stream_lost(connection);
}

/* Input that meets a closed socket resets it, and the kernel then drops the output that it has. */
void pipe_release(struct pipe *pipe)
{
	struct tcp *tcp = pipe->tcp;

	if (pipe->backlog)
		output_make_farewell(pipe);
	pipe->connection = NULL;
	if (pipe->phase == PIPE_CONNECTING || pipe->phase == PIPE_EVICTED || pipe->is_broken ||
	    !socket_discard_input(tcp, pipe->fd) ||
	    (!pipe->backlog && !socket_has_output(pipe->fd))) {
		pipe_free(pipe);
		return;
	}
	pipe_set_phase(pipe, PIPE_LINGERING);
	pipe->linger_end_ns = core->now_ns(tcp->endpoint) + LINGER_NS;
	if (!pipe->backlog) {
		pipe_await_room(pipe, false);
		(void)shutdown(pipe->fd, SHUT_WR);
	}
}

void pipe_linger(struct pipe *pipe)
{
	if (pipe->backlog && output_resume(pipe)) {
		pipe_await_room(pipe, false);
		(void)shutdown(pipe->fd, SHUT_WR);
	}
	if (!socket_discard_input(pipe->tcp, pipe->fd))
		pipe_free(pipe);
}
