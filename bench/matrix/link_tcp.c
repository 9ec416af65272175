/* Kernel TCP. Each block is one write. A stream has Nagle's algorithm, and is read in bulk. */
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/epoll.h>

#include "link.h"
#include "pipe.h"
#include "workload.h"

enum {
	STREAM_READ_BYTES = 256 << 10
};

struct link {
	const struct link_spec *spec;
	int listener, epoll;
	struct pipe pipes[LINK_MAX_PEERS];
	uint8_t *buffer; /* holds whole blocks, so none wraps */
	size_t capacity, filled, taken;
	bool may_hold_bytes;
};

static int open_socket(void)
{
	return (int)peer_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");
}

static void set_nodelay(int fd, int value)
{
	peer_require(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &value, sizeof(value)),
		     "set a socket option");
}

struct link *link_open(const struct link_spec *spec, struct link_name *name)
{
	struct link *link = link_allocate(sizeof(*link));
	const size_t size = spec->pattern->block_size;
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = spec->address};
	struct sockaddr *any = (struct sockaddr *)&address;

	link->spec = spec;
	link->capacity = size + (spec->streams ? STREAM_READ_BYTES / size * size : 0);
	link->buffer = allocate_resident(link->capacity);
	if (spec->peers > 1)
		link->epoll = (int)peer_require(epoll_create1(0), "make an epoll set");
	if (spec->serves) {
		link->listener = open_socket();
		peer_require(bind(link->listener, any, sizeof(address)), "bind");
		peer_require(listen(link->listener, 1), "listen");
		peer_require(getsockname(link->listener, any, &(socklen_t){sizeof(address)}),
			     "get the port");
		memcpy(name->bytes, &address, sizeof(address));
	}
	return link;
}

void link_join(struct link *link, uint32_t peer, const struct link_name *name)
{
	const struct link_spec *spec = link->spec;
	const int fd = spec->serves
			       ? (int)peer_require(accept(link->listener, NULL, NULL), "accept")
			       : open_socket();

	if (!spec->serves)
		peer_require(connect(fd, (const void *)name->bytes, sizeof(struct sockaddr_in)),
			     "connect");
	set_nodelay(fd, !spec->streams);
	link->pipes[peer] = pipe_open(fd, spec->serves);
	if (!spec->sleeps)
		peer_require(fcntl(fd, F_SETFL, O_NONBLOCK), "stop blocking");
	if (spec->peers > 1)
		peer_require(epoll_ctl(link->epoll, EPOLL_CTL_ADD, fd,
				       &(struct epoll_event){EPOLLIN, {.u32 = peer}}),
			     "watch a socket");
}

void link_send(struct link *link, uint32_t peer, uint64_t index)
{
	const struct pattern *pattern = link->spec->pattern;
	const uint8_t *block = pattern_block(pattern, index);

	link->may_hold_bytes = link->spec->streams;
	for (size_t sent = 0; sent < pattern->block_size;)
		sent += pipe_write(link->pipes[peer], block + sent, pattern->block_size - sent);
}

static uint32_t await_peer(const struct link *link)
{
	struct epoll_event event = {0};

	while (link->spec->peers > 1 &&
	       !peer_require(epoll_wait(link->epoll, &event, 1, link->spec->sleeps ? -1 : 0),
			     "wait"))
		continue;
	return event.data.u32;
}

struct message link_receive(struct link *link)
{
	const size_t size = link->spec->pattern->block_size;
	const uint32_t peer = await_peer(link);

	if (link->taken == link->filled)
		link->taken = link->filled = 0;
	while (link->filled - link->taken < size)
		link->filled += pipe_read(link->pipes[peer], link->buffer + link->filled,
					  link->capacity - link->filled);
	link->taken += size;
	return (struct message){peer, link->buffer + link->taken - size, size};
}

/* The end of a stream would otherwise wait for a delayed ack. */
void link_progress(struct link *link)
{
	if (!link->may_hold_bytes)
		return;
	link->may_hold_bytes = false;
	set_nodelay(link->pipes->fd, true);
	set_nodelay(link->pipes->fd, false);
}
