/* ZeroMQ over TCP. It always sleeps, since a caller that spins would starve its I/O thread. */
#include <arpa/inet.h>
#include <stdio.h>
#include <zmq.h>

#include "link.h"

enum {
	/* It would otherwise queue a thousand blocks of any size. */
	QUEUE_BYTES = 64 << 20,
	QUEUE_BLOCKS = 4096,
	/* From this size, lending a block is cheaper than having it copied. */
	LENT_BYTES = 8 << 10
};

struct link {
	const struct link_spec *spec;
	void *socket;
	zmq_msg_t message;
};

static void set_option(struct link *link, int option, const void *value, size_t size)
{
	peer_require(zmq_setsockopt(link->socket, option, value, size), "set an option");
}

/* A routing id must not start with 0. */
static uint8_t routing_id(uint32_t peer)
{
	return (uint8_t)(peer + 1);
}

struct link *link_open(const struct link_spec *spec, struct link_name *name)
{
	struct link *link = link_allocate(sizeof(*link));
	const size_t fitting = QUEUE_BYTES / spec->pattern->block_size + 2;
	const int window = fitting < QUEUE_BLOCKS ? (int)fitting : QUEUE_BLOCKS;

	link->spec = spec;
	link->socket = zmq_socket(zmq_ctx_new(), spec->peers > 1 ? ZMQ_ROUTER : ZMQ_DEALER);
	peer_require(link->socket ? zmq_msg_init(&link->message) : -1, "open a ZeroMQ socket");
	set_option(link, ZMQ_SNDHWM, &window, sizeof(window));
	set_option(link, ZMQ_RCVHWM, &window, sizeof(window));
	set_option(link, ZMQ_ROUTING_ID, &(uint8_t){routing_id(spec->number)}, 1);
	if (spec->serves) {
		snprintf(name->bytes, sizeof(name->bytes), "tcp://%s:*", inet_ntoa(spec->address));
		peer_require(zmq_bind(link->socket, name->bytes), "bind");
		peer_require(zmq_getsockopt(link->socket, ZMQ_LAST_ENDPOINT, name->bytes,
					    &(size_t){sizeof(name->bytes)}),
			     "get the port");
	}
	return link;
}

void link_join(struct link *link, uint32_t peer, const struct link_name *name)
{
	(void)peer;
	if (!link->spec->serves)
		peer_require(zmq_connect(link->socket, name->bytes), "connect");
}

void link_send(struct link *link, uint32_t peer, uint64_t index)
{
	const struct pattern *pattern = link->spec->pattern;

	if (link->spec->peers > 1)
		peer_require(zmq_send(link->socket, &(uint8_t){routing_id(peer)}, 1, ZMQ_SNDMORE),
			     "send");
	peer_require((pattern->block_size < LENT_BYTES ? zmq_send : zmq_send_const)(
			     link->socket, pattern_block(pattern, index), pattern->block_size, 0),
		     "send");
}

struct message link_receive(struct link *link)
{
	uint8_t id = routing_id(0);

	if (link->spec->peers > 1)
		peer_require(zmq_recv(link->socket, &id, 1, 0), "receive");
	peer_require(zmq_msg_recv(&link->message, link->socket, 0), "receive");
	return (struct message){id - 1U, zmq_msg_data(&link->message),
				zmq_msg_size(&link->message)};
}

void link_progress(struct link *link)
{
	(void)link;
}
