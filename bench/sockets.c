/* Requests on plain blocking sockets, to run with and without cci-run. */
#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "peer.h"

/* Far more than it takes the shim to move a connection. */
#define PINGS_BEFORE_REST 100000

static int listen_at(const struct job *job)
{
	struct sockaddr_in address = peer_address(job);
	int fd = (int)peer_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");

	peer_require(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), "reuse");
	peer_require(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	peer_require(listen(fd, SOMAXCONN), "listen");
	peer_ready(NULL);
	return fd;
}

static int connect_to(const struct job *job)
{
	struct sockaddr_in address = peer_address(job);
	int fd = (int)peer_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");

	if (job->workload.size != PING_SIZE)
		errx(EXIT_FAILURE, "a request has %d bytes", PING_SIZE);
	peer_require(connect(fd, (struct sockaddr *)&address, sizeof(address)), "connect");
	return fd;
}

/* Says whether there was a request. */
static bool answer(int fd)
{
	uint8_t request[PING_SIZE];
	long length = peer_require(recv(fd, request, sizeof(request), MSG_WAITALL), "receive");

	return length && peer_require(send(fd, request, (size_t)length, 0), "send");
}

static void ask(int fd, const struct job *job, uint64_t index)
{
	uint8_t reply[PING_SIZE];

	peer_require(send(fd, pattern_block(&job->pattern, index), PING_SIZE, 0), "send");
	if (peer_require(recv(fd, reply, sizeof(reply), MSG_WAITALL), "receive") != PING_SIZE)
		errx(EXIT_FAILURE, "the server has closed");
	peer_check(&job->pattern, index, reply, sizeof(reply));
}

static void serve_one(struct job *job)
{
	int fd = (int)peer_require(accept(listen_at(job), NULL, NULL), "accept");

	while (answer(fd))
		continue;
	close(fd);
}

static void ping_and_rest(struct job *job)
{
	int fd = connect_to(job);

	for (uint64_t i = 0; i < PINGS_BEFORE_REST; i++)
		ask(fd, job, i);
	peer_ready(NULL);
	peer_await_start();
	ask(fd, job, 0);
	close(fd);
}

static void serve_each_once(struct job *job)
{
	for (int listener = listen_at(job);;) {
		int fd = (int)peer_require(accept(listener, NULL, NULL), "accept");

		answer(fd);
		close(fd);
	}
}

/* The server closes first, so that no port of the client's is left in TIME_WAIT. */
static void reconnect(struct job *job)
{
	for (peer_start(job); meter_begin(&job->meter); meter_end(&job->meter)) {
		int fd = connect_to(job);

		ask(fd, job, job->meter.ended);
		if (peer_require(recv(fd, &(char){0}, 1, 0), "receive"))
			errx(EXIT_FAILURE, "the server sent too much");
		close(fd);
	}
	peer_report(job);
}

const struct mode peer_modes[] = {
	{"idle", TEST_WAIT, BLOCKING, serve_one, ping_and_rest},
	{"connect", TEST_WAIT, BLOCKING, serve_each_once, reconnect},
	{0},
};
