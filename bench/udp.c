/*
 * Bare UDP: the kernel's floor. For round trips the socket is unconnected, as a server of many
 * peers needs, except in the mode that shows what that costs. Nothing is resent.
 */
#include <err.h>
#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "peer.h"

enum {
	SEGMENT_BYTES = 1472,
	TRAIN_BYTES = 44 * SEGMENT_BYTES,
	SOCKET_BUFFER_BYTES = 4 << 20
};

struct channel {
	int fd;
	enum style style;
	bool connected;
	struct sockaddr_in peer;
	uint8_t datagram[65536];
};

static void channel_open(struct channel *channel, const struct job *job)
{
	channel->fd = (int)peer_require(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), "open UDP");
	channel->style = job->style;
	channel->connected = false;
	channel->peer = peer_address(job);
}

static void channel_send(struct channel *channel, const void *data, size_t length)
{
	const struct sockaddr *peer = (const struct sockaddr *)&channel->peer;

	if (channel->style == CONNECTED && !channel->connected) {
		peer_require(connect(channel->fd, peer, sizeof(channel->peer)), "connect");
		channel->connected = true;
	}
	peer_require(channel->connected
			     ? send(channel->fd, data, length, 0)
			     : sendto(channel->fd, data, length, 0, peer, sizeof(channel->peer)),
		     "send");
}

static size_t channel_receive(struct channel *channel)
{
	struct pollfd readable = {.fd = channel->fd, .events = POLLIN};
	struct sockaddr *source = channel->connected ? NULL : (struct sockaddr *)&channel->peer;

	for (;;) {
		socklen_t source_size = sizeof(channel->peer);

		/* With a timeout as in cci-perf, since the timer has its cost. */
		if (channel->style == BLOCKING)
			peer_require(poll(&readable, 1, 1000), "poll");

		ssize_t length = recvfrom(channel->fd, channel->datagram, sizeof(channel->datagram),
					  0, source, source ? &source_size : NULL);

		if (length >= 0 || errno != EAGAIN)
			return (size_t)peer_require(length, "receive");
	}
}

static void echo(struct job *job)
{
	struct channel channel;

	channel_open(&channel, job);
	peer_require(bind(channel.fd, (struct sockaddr *)&channel.peer, sizeof(channel.peer)),
		     "bind");
	peer_ready(NULL);
	for (uint64_t index = 0;; index++) {
		size_t length = channel_receive(&channel);

		channel_send(&channel, channel.datagram, length);
		peer_check(&job->pattern, index, channel.datagram, length);
	}
}

static void ping(struct job *job)
{
	struct channel channel;

	channel_open(&channel, job);
	peer_start(job);
	for (uint64_t index = 0; meter_begin(&job->meter); index++) {
		channel_send(&channel, pattern_block(&job->pattern, index), job->workload.size);
		peer_check(&job->pattern, index, channel.datagram, channel_receive(&channel));
		meter_end(&job->meter);
	}
	peer_report(job);
}

static void set_option(const struct channel *channel, int level, int name, int value)
{
	peer_require(setsockopt(channel->fd, level, name, &value, sizeof(value)),
		     "set a socket option");
}

static void swallow(struct job *job)
{
	struct channel channel;

	channel_open(&channel, job);
	set_option(&channel, SOL_UDP, UDP_GRO, 1);
	set_option(&channel, SOL_SOCKET, SO_RCVBUF, SOCKET_BUFFER_BYTES);
	peer_require(bind(channel.fd, (struct sockaddr *)&channel.peer, sizeof(channel.peer)),
		     "bind");
	peer_ready(NULL);
	for (;;)
		channel_receive(&channel);
}

/* What the kernel alone charges for bulk UDP: no headers, acks or checks, and all that is sent
 * counts. */
static void flood(struct job *job)
{
	struct channel channel;

	channel_open(&channel, job);
	set_option(&channel, SOL_UDP, UDP_SEGMENT, SEGMENT_BYTES);
	set_option(&channel, SOL_SOCKET, SO_SNDBUF, SOCKET_BUFFER_BYTES);
	peer_start(job);
	for (uint64_t index = 0; meter_begin(&job->meter); index++) {
		const uint8_t *block = pattern_block(&job->pattern, index);

		for (size_t at = 0; at < job->workload.size; at += TRAIN_BYTES)
			channel_send(&channel, block + at,
				     job->workload.size - at < TRAIN_BYTES ? job->workload.size - at
									   : TRAIN_BYTES);
		meter_end(&job->meter);
	}
	peer_report(job);
}

const struct mode peer_modes[] = {
	{"flood", TEST_WRITE, CONNECTED, swallow, flood},
	{"polled", TEST_LAT, POLLED, echo, ping},
	{"connected", TEST_LAT, CONNECTED, echo, ping},
	{"blocking", TEST_WAIT, BLOCKING, echo, ping},
	{0},
};
