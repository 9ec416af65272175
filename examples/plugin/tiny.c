/* The smallest useful transport: a TCP socket is the pipe. See docs/plugins.md. */
#include <cci/ctp.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
	BUFFER_BYTES = 16384,
	BATCH = 16,
	SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC
};

struct pipe {
	LIST_ENTRY(pipe) member;
	struct cci_ctp_connection *connection;
	int fd, epoll_fd;
	bool is_blocked;
	size_t sent, length; /* of the output */
	uint8_t output[BUFFER_BYTES];
};

struct tiny {
	int listener, epoll_fd;
	LIST_HEAD(, pipe) pipes;
};

static const struct cci_ctp_core *core;

static cci_status_t tiny_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return CCI_SUCCESS;
}

static int watch(int epoll_fd, int operation, int fd, bool for_room, struct pipe *pipe)
{
	struct epoll_event interest = {for_room ? EPOLLIN | EPOLLOUT : EPOLLIN, {.ptr = pipe}};

	return epoll_ctl(epoll_fd, operation, fd, &interest);
}

static void tiny_abandon(struct cci_ctp_endpoint *endpoint)
{
	const struct tiny *tiny = endpoint->state;

	for (const struct pipe *pipe = LIST_FIRST(&tiny->pipes); pipe;
	     pipe = LIST_NEXT(pipe, member))
		(void)close(pipe->fd);
	(void)close(tiny->listener);
	(void)close(tiny->epoll_fd);
}

static void tiny_close(struct cci_ctp_endpoint *endpoint)
{
	tiny_abandon(endpoint);
	free(endpoint->state);
}

static cci_status_t tiny_open(struct cci_ctp_endpoint *endpoint,
			      const struct cci_ctp_binding *binding)
{
	union cci_ctp_address address = binding->address;
	socklen_t length = sizeof(address);
	struct tiny *tiny = calloc(1, sizeof(*tiny));

	if (!tiny)
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");
	endpoint->state = tiny;
	tiny->listener = socket(address.any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0);
	tiny->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (setsockopt(tiny->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
	    bind(tiny->listener, &address.any, length) || listen(tiny->listener, SOMAXCONN) ||
	    getsockname(tiny->listener, &address.any, &length) ||
	    watch(tiny->epoll_fd, EPOLL_CTL_ADD, tiny->listener, false, NULL)) {
		cci_status_t status = core->fail(errno == EADDRINUSE ? CCI_EBUSY : CCI_ERROR,
						 "cannot listen: %s", strerror(errno));

		tiny_close(endpoint);
		return status;
	}
	endpoint->port = ntohs(address.v4.sin_port);
	endpoint->descriptors[endpoint->descriptor_count++] = tiny->epoll_fd;
	return CCI_SUCCESS;
}

/* Takes the socket, and closes it if it fails. */
static struct pipe *pipe_new(struct tiny *tiny, int fd)
{
	struct pipe *pipe = calloc(1, sizeof(*pipe));

	if (!pipe || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
	    watch(tiny->epoll_fd, EPOLL_CTL_ADD, fd, false, pipe)) {
		free(pipe);
		(void)close(fd);
		return NULL;
	}
	pipe->fd = fd;
	pipe->epoll_fd = tiny->epoll_fd;
	LIST_INSERT_HEAD(&tiny->pipes, pipe, member);
	return pipe;
}

static void pipe_free(struct pipe *pipe)
{
	LIST_REMOVE(pipe, member);
	/* A child that has just been forked may still hold the socket, and so keep it in the set.
	 */
	(void)epoll_ctl(pipe->epoll_fd, EPOLL_CTL_DEL, pipe->fd, NULL);
	(void)close(pipe->fd);
	free(pipe);
}

static cci_status_t tiny_connect(struct cci_ctp_endpoint *endpoint,
				 struct cci_ctp_connection *connection,
				 const union cci_ctp_address *peer, const void *data,
				 uint32_t data_len)
{
	(void)data;
	(void)data_len;
	if (connection->attribute > CCI_CONN_ATTR_UU)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED, "tiny has no multicast");

	int fd = CCI_CTP_NEW_DESCRIPTOR(core,
					socket(peer->any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0));
	struct pipe *pipe = pipe_new(endpoint->state, fd);

	if (!pipe)
		return core->fail(CCI_ENOMEM, "out of memory or descriptors for a connection");
	if (connect(pipe->fd, &peer->any, sizeof(*peer)) && errno != EINPROGRESS) {
		pipe_free(pipe);
		return CCI_EAGAIN;
	}
	pipe->connection = connection;
	connection->state = pipe;
	return CCI_SUCCESS;
}

static void tiny_release(struct cci_ctp_connection *connection)
{
	pipe_free(connection->state);
}

static bool tiny_transmit(struct cci_ctp_connection *connection)
{
	struct pipe *pipe = connection->state;

	for (int i = 0; i < BATCH && !pipe->is_blocked; i++) {
		if (pipe->sent == pipe->length) {
			pipe->sent = 0;
			pipe->length =
				core->stream_output(connection, pipe->output, BUFFER_BYTES, NULL);
		}
		if (!pipe->length)
			return false;

		ssize_t count = send(pipe->fd, pipe->output + pipe->sent, pipe->length - pipe->sent,
				     MSG_NOSIGNAL);

		if (count >= 0)
			pipe->sent += (size_t)count;
		else
			pipe->is_blocked =
				!watch(pipe->epoll_fd, EPOLL_CTL_MOD, pipe->fd, true, pipe);
	}
	return !pipe->is_blocked;
}

static void accept_pipe(struct cci_ctp_endpoint *endpoint)
{
	struct tiny *tiny = endpoint->state;
	int fd = CCI_CTP_NEW_DESCRIPTOR(core, accept4(tiny->listener, NULL, NULL, SOCKET_FLAGS));
	struct pipe *pipe = pipe_new(tiny, fd);

	if (!pipe)
		return;
	pipe->connection = core->stream_accepted(endpoint);
	if (pipe->connection)
		pipe->connection->state = pipe;
	else
		pipe_free(pipe);
}

static void serve_pipe(struct pipe *pipe, uint32_t events)
{
	struct cci_ctp_connection *connection = pipe->connection;
	uint8_t input[BUFFER_BYTES];
	ssize_t count = recv(pipe->fd, input, sizeof(input), 0);

	if (count == 0 || (count < 0 && errno != EAGAIN)) {
		pipe_free(pipe);
		core->stream_lost(connection);
		return;
	}
	if (count > 0)
		core->stream_input(connection, input, (size_t)count);
	if (events & EPOLLOUT) {
		pipe->is_blocked = watch(pipe->epoll_fd, EPOLL_CTL_MOD, pipe->fd, false, pipe);
		core->stream_writable(connection);
	}
}

static bool tiny_progress(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			  enum cci_ctp_haste haste)
{
	const struct tiny *tiny = endpoint->state;
	struct epoll_event ready[BATCH];
	int count = epoll_wait(tiny->epoll_fd, ready, BATCH, 0);

	(void)now_ns;
	(void)haste;
	for (int i = 0; i < count; i++) {
		if (ready[i].data.ptr)
			serve_pipe(ready[i].data.ptr, ready[i].events);
		else
			accept_pipe(endpoint);
	}
	return count > 0;
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "tiny",
	.probe = tiny_probe,
	.open = tiny_open,
	.close = tiny_close,
	.abandon = tiny_abandon,
	.connect = tiny_connect,
	.release = tiny_release,
	.transmit = tiny_transmit,
	.progress = tiny_progress,
};
