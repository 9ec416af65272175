#include "tcp/listener.h"

#include "common/binding.h"
#include "tcp/input.h"
#include "tcp/pipe.h"
#include "tcp/sockets.h"

#include <limits.h>
#include <sys/resource.h>

/* Nothing announces that descriptors are back. */
#define PAUSE_NS (50 * MILLISECOND)

enum {
	ACCEPTS_PER_TURN = 16,
	STRANGERS_DIVISOR = 4
};

static int watch(struct tcp *tcp, int operation, uint32_t events)
{
	return epoll_ctl(tcp->epoll_fd, operation, tcp->listener,
			 &(struct epoll_event){events, {.ptr = &tcp->listener}});
}

static cci_status_t open_failure(int error, unsigned port)
{
	cci_status_t status = binding_blame(core, error, "TCP", port);

	if (status != CCI_SUCCESS)
		return status;
	return core->fail_resource(error, CCI_CTP_WATCHES, "cannot listen on a TCP socket");
}

cci_status_t listener_open(struct tcp *tcp, const union cci_ctp_address *address)
{
	union cci_ctp_address named = *address;
	socklen_t length = sizeof(named);

	tcp->listener = socket_new(tcp);
	/* The kernel cuts the backlog down to net.core.somaxconn. */
	if (tcp->listener < 0 || bind(tcp->listener, &address->any, address_length(address)) != 0 ||
	    listen(tcp->listener, INT_MAX) != 0 ||
	    getsockname(tcp->listener, &named.any, &length) != 0 ||
	    watch(tcp, EPOLL_CTL_ADD, EPOLLIN) != 0)
		return open_failure(errno, ntohs(address->v4.sin_port));
	tcp->endpoint->port = ntohs(named.v4.sin_port);
	return CCI_SUCCESS;
}

/* A client that is evicted before its request has been read tries again. */
bool listener_free_descriptor(struct tcp *tcp, int error)
{
	struct pipe *stranger = pipe_oldest(tcp, PIPE_SILENT);
	struct pipe *victim = stranger ? stranger : pipe_oldest(tcp, PIPE_LINGERING);

	if (!victim || (error != EMFILE && error != ENFILE))
		return false;
	tcp->endpoint->stats->dropped_no_room += victim == stranger;
	pipe_evict(victim);
	return true;
}

/* The clients wait in the kernel's queue, which would keep the listener readable. */
static void pause_listening(struct tcp *tcp, int error)
{
	if (!tcp->is_short_of_descriptors) {
		(void)core->fail_errno(error, "TCP clients must wait, as none can be accepted");
		core->log(CCI_CTP_LOG_WARN, "%s", core->last_error());
	}
	tcp->is_short_of_descriptors = true;
	tcp->listen_again_ns = tcp->now_ns + PAUSE_NS;
	(void)watch(tcp, EPOLL_CTL_MOD, 0);
}

void listener_resume(struct tcp *tcp)
{
	tcp->listen_again_ns = NEVER;
	(void)watch(tcp, EPOLL_CTL_MOD, EPOLLIN);
}

/* The program and the other transports need descriptors too, and cannot evict anyone. */
static void limit_strangers(struct tcp *tcp)
{
	struct rlimit limit;

	if (tcp->silent_count > 1 && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	    tcp->silent_count > limit.rlim_cur / STRANGERS_DIVISOR)
		(void)listener_free_descriptor(tcp, EMFILE);
}

static void admit(struct tcp *tcp, int fd)
{
	struct pipe *pipe = pipe_new(tcp, fd, PIPE_SILENT);

	if (!pipe) {
		(void)core->fail_resource(errno, CCI_CTP_WATCHES, "a TCP client is turned away");
		core->log(CCI_CTP_LOG_WARN, "%s", core->last_error());
		tcp->endpoint->stats->dropped_no_room++;
		return;
	}
	pipe->connection = core->stream_accepted(tcp->endpoint);
	if (!pipe->connection) {
		pipe_free(pipe);
		return;
	}
	pipe->connection->state = pipe;
	/* A request that is already here must not be taken for silence. */
	if (input_read(pipe) == INPUT_ENDED)
		pipe_lose(pipe);
}

/* The others concern only the client that was next in line. */
static bool stops_every_accept(int error)
{
	return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS ||
	       error == EPERM || error == EACCES;
}

static int accept_client(const struct tcp *tcp)
{
	return CCI_CTP_NEW_DESCRIPTOR(core, accept4(tcp->listener, NULL, NULL, SOCKET_FLAGS));
}

void listener_accept(struct tcp *tcp)
{
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		int fd = accept_client(tcp);

		/* It lacks a descriptor even if nobody waits, and only the first is known to. */
		if (fd < 0 && i == 0 && listener_free_descriptor(tcp, errno))
			fd = accept_client(tcp);
		if (fd >= 0) {
			admit(tcp, fd);
			limit_strangers(tcp);
			continue;
		}
		if (errno == EAGAIN)
			tcp->is_short_of_descriptors = false;
		else if (i == 0 && stops_every_accept(errno))
			pause_listening(tcp, errno);
		return;
	}
}
