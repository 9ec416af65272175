/* Bare UDP, connected where there is one peer. Nothing is resent, so it suits only clean pings. */
#include <errno.h>
#include <string.h>

#include "link.h"

struct link {
	const struct link_spec *spec;
	int fd;
	struct sockaddr_in peers[LINK_MAX_PEERS];
	uint8_t datagram[65536];
};

struct link *link_open(const struct link_spec *spec, struct link_name *name)
{
	struct link *link = link_allocate(sizeof(*link));
	const struct sockaddr_in server = {
		.sin_family = AF_INET, .sin_port = htons(1), .sin_addr = spec->address};
	const struct sockaddr_in any_port = {.sin_family = AF_INET, .sin_addr = spec->address};

	link->spec = spec;
	link->fd = (int)peer_require(
		socket(AF_INET, SOCK_DGRAM | (spec->sleeps ? 0 : SOCK_NONBLOCK), 0), "open UDP");
	/* Connecting sends nothing, and gives a client the address of its route to the server. */
	peer_require(spec->serves ? bind(link->fd, (const void *)&any_port, sizeof(any_port))
				  : connect(link->fd, (const void *)&server, sizeof(server)),
		     "get an address");
	peer_require(getsockname(link->fd, (void *)name->bytes, &(socklen_t){sizeof(server)}),
		     "get the port");
	return link;
}

void link_join(struct link *link, uint32_t peer, const struct link_name *name)
{
	memcpy(&link->peers[peer], name->bytes, sizeof(link->peers[peer]));
	if (link->spec->peers == 1)
		peer_require(connect(link->fd, (const void *)link->peers, sizeof(*link->peers)),
			     "connect");
}

void link_send(struct link *link, uint32_t peer, uint64_t index)
{
	const struct pattern *pattern = link->spec->pattern;
	const void *address = link->spec->peers > 1 ? &link->peers[peer] : NULL;

	peer_require(sendto(link->fd, pattern_block(pattern, index), pattern->block_size, 0,
			    address, address ? sizeof(*link->peers) : 0),
		     "send");
}

struct message link_receive(struct link *link)
{
	struct sockaddr_in source = *link->peers;
	void *address = link->spec->peers > 1 ? &source : NULL;
	socklen_t address_bytes = sizeof(source);
	ssize_t length = 0;
	uint32_t peer = 0;

	do
		length = recvfrom(link->fd, link->datagram, sizeof(link->datagram), 0, address,
				  address ? &address_bytes : NULL);
	while (length < 0 && errno == EAGAIN);
	while (peer < link->spec->peers && link->peers[peer].sin_port != source.sin_port)
		peer++;
	return (struct message){peer, link->datagram, (size_t)peer_require(length, "receive")};
}

void link_progress(struct link *link)
{
	(void)link;
}
