/* ZeroMQ's message rate over TCP. Both ends block: spinning would starve their own I/O threads. */
#include <stdio.h>
#include <zmq.h>

#include "peer.h"

struct channel {
	void *context;
	void *socket;
};

static struct channel channel_open(const struct job *job, int (*attach)(void *, const char *))
{
	const int window = RATE_WINDOW;
	struct channel channel = {.context = zmq_ctx_new()};
	char uri[64];

	channel.socket = channel.context ? zmq_socket(channel.context, ZMQ_DEALER) : NULL;
	peer_require(channel.socket ? 0 : -1, "open a ZeroMQ socket");
	peer_require(zmq_setsockopt(channel.socket, ZMQ_SNDHWM, &window, sizeof(window)),
		     "set the window");
	peer_require(zmq_setsockopt(channel.socket, ZMQ_RCVHWM, &window, sizeof(window)),
		     "set the window");
	snprintf(uri, sizeof(uri), "tcp://%s:%d", job->address, PEER_PORT);
	peer_require(attach(channel.socket, uri), "bind or connect");
	return channel;
}

/* An empty message asks how many others have arrived. */
static uint64_t ask_count(struct channel channel)
{
	uint64_t count = 0;

	peer_require(zmq_send(channel.socket, "", 0, 0), "send");
	peer_require(zmq_recv(channel.socket, &count, sizeof(count), 0), "receive");
	return count;
}

static void sink(struct job *job)
{
	struct channel channel = channel_open(job, zmq_bind);
	zmq_msg_t message;
	uint64_t count = 0;

	zmq_msg_init(&message);
	peer_ready(NULL);
	for (;;) {
		long length = peer_require(zmq_msg_recv(&message, channel.socket, 0), "receive");

		if (length > 0)
			peer_check(&job->pattern, count++, zmq_msg_data(&message), (size_t)length);
		else
			peer_require(zmq_send(channel.socket, &count, sizeof(count), 0), "send");
	}
}

static void source(struct job *job)
{
	struct channel channel = channel_open(job, zmq_connect);

	/* The first answer shows that the connection is up. */
	peer_check_count(ask_count(channel), 0);
	peer_start(job);
	for (uint64_t index = 0; meter_begin(&job->meter); index++) {
		peer_require(zmq_send(channel.socket, pattern_block(&job->pattern, index),
				      job->workload.size, 0),
			     "send");
		meter_end(&job->meter);
	}
	peer_check_count(ask_count(channel), job->meter.ended);
	peer_report(job);
	peer_require(zmq_close(channel.socket), "close");
	peer_require(zmq_ctx_term(channel.context), "close");
}

const struct mode peer_modes[] = {
	{"rate", TEST_RATE, BLOCKING, sink, source},
	{0},
};
