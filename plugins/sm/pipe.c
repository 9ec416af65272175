#include "sm/pipe.h"

#include "sm/attention.h"
#include "sm/fetch.h"
#include "sm/hello.h"
#include "sm/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define ACCEPT_PAUSE_NS (50 * MILLISECOND)

enum {
	SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
	ACCEPT_BATCH = 16
};

/* Takes the socket. On failure it is closed, and errno is set. */
static struct pipe *pipe_new(struct sm *sm, int fd)
{
	struct pipe *pipe = calloc(1, sizeof(*pipe));
	struct epoll_event interest = {EPOLLIN, {.ptr = pipe}};

	if (!pipe || epoll_ctl(sm->epoll_fd, EPOLL_CTL_ADD, fd, &interest) != 0) {
		int error = pipe ? errno : ENOMEM;

		free(pipe);
		(void)close(fd);
		errno = error;
		return NULL;
	}
	pipe->sm = sm;
	pipe->fd = fd;
	pipe->bit = sm->next_bit++ % BOARD_BITS;
	pipe->token = core->random(sm->endpoint) | 1;
	list_append(&sm->pipes, &pipe->member);
	return pipe;
}

void pipe_free(struct pipe *pipe)
{
	if (pipe->in.ring)
		fetch_recall(pipe);
	attention_forget(pipe);
	list_remove(&pipe->member);
	/* A child that has just been forked may still hold the socket, so closing is not enough. */
	(void)epoll_ctl(pipe->sm->epoll_fd, EPOLL_CTL_DEL, pipe->fd, NULL);
	(void)shutdown(pipe->fd, SHUT_RDWR);
	(void)close(pipe->fd);
	memory_unmap(pipe->rings, sizeof(*pipe->rings));
	memory_unmap(pipe->peer_board, sizeof(*pipe->peer_board));
	explicit_bzero(&pipe->token, sizeof(pipe->token));
	free(pipe);
}

void pipe_lose(struct pipe *pipe)
{
	struct cci_ctp_connection *connection = pipe->connection;

	pipe_free(pipe);
	core->stream_lost(connection);
}

/* A client that tried again would only get the same answer. */
static void pipe_give_up(struct pipe *pipe)
{
	struct cci_ctp_connection *connection = pipe->connection;

	pipe_free(pipe);
	core->ended(connection, CCI_ECONNREFUSED);
}

void pipe_refuse(struct pipe *pipe, const char *what)
{
	core->log(CCI_CTP_LOG_PEER, "a peer sent %s; disconnecting", what);
	pipe->sm->endpoint->stats->dropped_malformed++;
	pipe->connection->stats.dropped_malformed++;
	(pipe->in.ring ? pipe_lose : pipe_give_up)(pipe);
}

/* Returns whether the peer's user is welcome. Its pid is 0 if it is in another namespace. */
static bool identify_peer(struct pipe *pipe, uid_t *user)
{
	struct ucred peer = {.uid = (uid_t)-1};
	socklen_t length = sizeof(peer);

	(void)getsockopt(pipe->fd, SOL_SOCKET, SO_PEERCRED, &peer, &length);
	*user = peer.uid;
	pipe->peer_pid = peer.uid == geteuid() && pipe->sm->one_copy ? peer.pid : 0;
	return peer.uid == geteuid() || pipe->sm->any_user;
}

static int say_hello(const struct pipe *pipe, enum hello_verdict verdict, int rings_fd)
{
	const int fds[HELLO_FD_COUNT] = {pipe->sm->board_fd, rings_fd};
	struct hello hello = {HELLO_MAGIC, HELLO_VERSION, verdict, pipe->bit, 0, 0};

	if (verdict != HELLO_WELCOME)
		return hello_send(pipe->fd, &hello, NULL, 0);
	if (pipe->peer_pid) {
		hello.token = pipe->token;
		hello.token_address = (uintptr_t)&pipe->token;
	}
	return hello_send(pipe->fd, &hello, fds, rings_fd < 0 ? 1 : HELLO_FD_COUNT);
}

static cci_status_t map_rings(struct pipe *pipe, int fd)
{
	cci_status_t status = memory_map(fd, sizeof(*pipe->rings), (void **)&pipe->rings);

	if (status == CCI_SUCCESS && !(memory_commit(&pipe->rings->of[0], RING_FIRST_BYTES) &&
				       memory_commit(&pipe->rings->of[1], RING_FIRST_BYTES)))
		return core->fail_errno(errno, "cannot get shared memory");
	return status;
}

static cci_status_t offer_rings(struct pipe *pipe)
{
	int fd = -1;
	cci_status_t status = memory_create("cci-rings", sizeof(*pipe->rings), &fd);

	if (status != CCI_SUCCESS)
		return status;
	status = map_rings(pipe, fd);

	int error = status == CCI_SUCCESS ? say_hello(pipe, HELLO_WELCOME, fd) : 0;

	(void)close(fd);
	/* The server has just gone, or too many descriptors are on their way to slow ones. */
	if (error == EPIPE || error == ECONNRESET || error == ETOOMANYREFS)
		return CCI_EAGAIN;
	return error ? core->fail_errno(error, "cannot send shared memory to a peer") : status;
}

/* A refusal is an event, so it waits for progress to find the socket shut. */
static cci_status_t forbid(struct pipe *pipe)
{
	core->log(CCI_CTP_LOG_WARN, "sm://%s belongs to another user; set any_user at both ends",
		  pipe->connection->peer_name);
	pipe->is_forbidden = true;
	(void)shutdown(pipe->fd, SHUT_RDWR);
	return CCI_SUCCESS;
}

static cci_status_t reach(struct pipe *pipe, const struct place *place)
{
	const char *name = pipe->connection->peer_name;
	int error = place_connect(place, pipe->fd);
	uid_t user = 0;

	if (error == ENOENT && place_is_elsewhere(place))
		return core->fail(CCI_EADDRNOTAVAIL, "sm://%s is not on this host", name);
	if (error == ENOENT || error == ECONNREFUSED || error == EAGAIN)
		return CCI_EAGAIN;
	/* A server that is open to all has the umask's mode for a moment. */
	if (error == EACCES)
		return pipe->sm->any_user ? CCI_EAGAIN : forbid(pipe);
	if (error == ENOTDIR || error == EPROTOTYPE)
		return core->fail(CCI_EADDRNOTAVAIL, "sm://%s is not an endpoint", name);
	if (error)
		return core->fail_errno(error, "cannot connect to a Unix socket");
	return identify_peer(pipe, &user) ? offer_rings(pipe) : forbid(pipe);
}

cci_status_t pipe_connect(struct sm *sm, struct cci_ctp_connection *connection)
{
	struct place place;
	cci_status_t status = place_parse(&place, connection->peer_name);

	if (status != CCI_SUCCESS)
		return status;

	int fd = CCI_CTP_NEW_DESCRIPTOR(core, socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0));
	struct pipe *pipe = fd < 0 ? NULL : pipe_new(sm, fd);

	if (!pipe)
		return core->fail_resource(errno, CCI_CTP_WATCHES, "cannot open a Unix socket");
	pipe->connection = connection;
	pipe->is_client = true;
	status = reach(pipe, &place);
	if (status == CCI_SUCCESS)
		connection->state = pipe;
	else
		pipe_free(pipe);
	return status;
}

static void watch_listener(struct sm *sm, uint32_t events)
{
	(void)epoll_ctl(sm->epoll_fd, EPOLL_CTL_MOD, sm->listener.fd,
			&(struct epoll_event){.events = events});
}

void pipes_resume_accepting(struct sm *sm)
{
	sm->accept_again_ns = NEVER;
	watch_listener(sm, EPOLLIN);
}

/* The cause has been given to core->fail. The client waits, or tries again. */
static void report_shortage(struct sm *sm)
{
	sm->endpoint->stats->dropped_no_room++;
	core->log(CCI_CTP_LOG_WARN, "a connection must wait: %s", core->last_error());
}

void pipes_accept(struct sm *sm, uint64_t now_ns)
{
	for (int i = 0; i < ACCEPT_BATCH; i++) {
		int fd = CCI_CTP_NEW_DESCRIPTOR(core,
						accept4(sm->listener.fd, NULL, NULL, SOCKET_FLAGS));
		struct pipe *pipe = fd < 0 ? NULL : pipe_new(sm, fd);

		if (!pipe && errno == EAGAIN)
			return;
		if (!pipe) {
			(void)core->fail_resource(errno, CCI_CTP_WATCHES,
						  "cannot accept on a Unix socket");
			report_shortage(sm);
			sm->accept_again_ns = now_ns + ACCEPT_PAUSE_NS;
			watch_listener(sm, 0);
			return;
		}
		pipe->connection = core->stream_accepted(sm->endpoint);
		if (pipe->connection)
			pipe->connection->state = pipe;
		else
			pipe_free(pipe);
	}
}

static void pipe_open(struct pipe *pipe, const struct hello *hello)
{
	pipe->in.ring = &pipe->rings->of[pipe->is_client];
	pipe->out.ring = &pipe->rings->of[!pipe->is_client];
	pipe->out.extent = RING_FIRST_BYTES - RING_CONTROL_BYTES;
	pipe->peer_bit = hello->bit % BOARD_BITS;
	fetch_probe(pipe, hello->token, hello->token_address);
	attention_heat(pipe);
	core->stream_writable(pipe->connection);
}

/* Says why, to the log and to a client, if the two cannot talk. */
static bool is_compatible(struct pipe *pipe, const struct hello *hello)
{
	enum cci_ctp_log_class log_class = pipe->is_client ? CCI_CTP_LOG_WARN : CCI_CTP_LOG_PEER;
	enum hello_verdict verdict = HELLO_OTHER_USER;
	uid_t user = 0;

	if (hello->version != HELLO_VERSION) {
		verdict = HELLO_OTHER_VERSION;
		core->log(log_class, "a peer speaks version %u of sm, and this is version %d",
			  hello->version, HELLO_VERSION);
	} else if (!identify_peer(pipe, &user) || hello->verdict != HELLO_WELCOME) {
		core->log(log_class, "a peer belongs to user %u; set any_user at both ends", user);
	} else {
		return true;
	}
	if (!pipe->is_client)
		(void)say_hello(pipe, verdict, -1);
	return false;
}

static void act_on_hello(struct pipe *pipe, const struct hello *hello, const int *fds)
{
	if (!is_compatible(pipe, hello)) {
		pipe_give_up(pipe);
		return;
	}

	cci_status_t status =
		memory_map(fds[HELLO_BOARD], sizeof(struct board), (void **)&pipe->peer_board);

	if (status == CCI_SUCCESS && !pipe->is_client)
		status = map_rings(pipe, fds[HELLO_RINGS]);
	if (status == CCI_ENOMEM) {
		report_shortage(pipe->sm);
		pipe_lose(pipe);
	} else if (status != CCI_SUCCESS) {
		pipe_refuse(pipe, "memory that is unsealed, unwritable or of the wrong size");
	} else if (!pipe->is_client && say_hello(pipe, HELLO_WELCOME, -1) != 0) {
		pipe_lose(pipe);
	} else {
		pipe_open(pipe, hello);
	}
}

void pipe_take_hello(struct pipe *pipe)
{
	struct hello hello = {0};
	int fds[HELLO_FD_COUNT];

	if (pipe->is_forbidden) {
		pipe_give_up(pipe);
		return;
	}
	core->hold_stdio();

	int error = hello_receive(pipe->fd, &hello, fds);

	(void)core->release_stdio(-1);
	if (error == EMFILE) {
		(void)core->fail_errno(error, "cannot receive shared memory");
		report_shortage(pipe->sm);
	}
	if (!error)
		act_on_hello(pipe, &hello, fds);
	else if (error == EPROTO)
		pipe_refuse(pipe, "bytes that are not this protocol");
	else if (error != EAGAIN)
		pipe_lose(pipe);
	for (int i = 0; i < HELLO_FD_COUNT; i++)
		if (fds[i] >= 0)
			(void)close(fds[i]);
}
