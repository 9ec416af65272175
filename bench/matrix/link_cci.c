/*
 * The calls of CCI 2. A block that is too large for a message is written by RMA into a slot, with a
 * message of one byte. An empty message gives the slot back.
 */
#include <cci.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "link.h"
#include "port.h"
#include "workload.h"

enum {
	/* One send in so many has an event, on which a sender with a full queue can sleep. */
	EVENT_STRIDE = 64,
	/* While a link waits to send, each peer's one request may come. */
	WAITING_MAX = LINK_MAX_PEERS
};

struct name {
	struct cci_rma_handle slots;
	char uri[256];
};

struct peer {
	cci_connection_t *connection;
	struct cci_rma_handle slots;
	uint64_t written, freed; /* blocks in its slots */
	uint64_t received;
};

struct link {
	const struct link_spec *spec;
	struct port port;
	uint32_t slots_each;
	uint8_t *slots; /* NULL if blocks go as messages */
	cci_rma_handle_t *source;
	cci_event_t *held;
	cci_event_t *waiting[WAITING_MAX];
	uint32_t arrived, taken;
	uint32_t joining;
	struct peer peers[LINK_MAX_PEERS];
};

static cci_rma_handle_t *expose(struct link *link, void *bytes, size_t length)
{
	cci_rma_handle_t *handle = NULL;

	require(cci_rma_register(link->port.endpoint, bytes, length, CCI_FLAG_READ | CCI_FLAG_WRITE,
				 &handle),
		"register memory");
	return handle;
}

struct link *link_open(const struct link_spec *spec, struct link_name *name)
{
	struct link *link = link_allocate(sizeof(*link));
	const size_t size = spec->pattern->block_size;
	struct name own = {0};

	link->spec = spec;
	link->port = port_open(site_open(NULL, NULL), spec->sleeps ? PORT_BLOCKING : PORT_POLLED);
	link->slots_each = spec->slots / spec->peers;
	if (size > link->port.endpoint->device->max_send_size) {
		link->slots = allocate_resident(spec->slots * size);
		link->source = expose(link, spec->pattern->bytes, spec->pattern->length);
		own.slots = *expose(link, link->slots, spec->slots * size);
	}

	char *uri = port_uri(link->port);

	snprintf(own.uri, sizeof(own.uri), "%s", uri);
	free(uri);
	memcpy(name->bytes, &own, sizeof(own));
	return link;
}

static void take_event(struct link *link, bool sleeps)
{
	struct peer *joining = &link->peers[link->joining];
	cci_event_t *event = port_poll(link->port);

	if (!event) {
		if (sleeps)
			peer_require(poll(&(struct pollfd){link->port.handle, POLLIN, 0}, 1, -1),
				     "poll");
		return;
	}
	if (event->type == CCI_EVENT_RECV && event->recv.len) {
		link->waiting[link->arrived++ % WAITING_MAX] = event;
		return;
	}
	if (event->type == CCI_EVENT_RECV) {
		((struct peer *)event->recv.connection->context)->freed++;
	} else if (event->type == CCI_EVENT_SEND) {
		require((int)event->send.status, "send");
	} else if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		require(cci_accept(event, joining), "accept");
	} else if (event->type == CCI_EVENT_ACCEPT) {
		require((int)event->accept.status, "accept");
		joining->connection = event->accept.connection;
	} else if (event->type == CCI_EVENT_CONNECT) {
		require((int)event->connect.status, "connect");
		joining->connection = event->connect.connection;
	} else {
		errx(EXIT_FAILURE, "unexpected event: %s", cci_event_type_str(event->type));
	}
	require(cci_return_event(event), "return an event");
}

void link_join(struct link *link, uint32_t peer, const struct link_name *name)
{
	struct name theirs;

	memcpy(&theirs, name->bytes, sizeof(theirs));
	link->joining = peer;
	link->peers[peer].slots = theirs.slots;
	if (!link->spec->serves)
		require(cci_connect(link->port.endpoint, theirs.uri, NULL, 0, CCI_CONN_ATTR_RO,
				    &link->peers[peer], 0, NULL),
			"connect");
	while (!link->peers[peer].connection)
		take_event(link, link->spec->sleeps);
}

static size_t slot_start(const struct link *link, uint32_t peer, uint64_t index)
{
	return ((size_t)peer * link->slots_each + index % link->slots_each) *
	       link->spec->pattern->block_size;
}

static void write_block(struct link *link, struct peer *peer, uint64_t index)
{
	while (peer->written - peer->freed == link->slots_each)
		take_event(link, link->spec->sleeps);
	require(cci_rma(peer->connection, ".", 1, link->source, pattern_offset(index), &peer->slots,
			slot_start(link, link->spec->number, peer->written++),
			link->spec->pattern->block_size, NULL, CCI_FLAG_WRITE | CCI_FLAG_SILENT),
		"write");
}

void link_send(struct link *link, uint32_t peer, uint64_t index)
{
	const struct pattern *pattern = link->spec->pattern;
	int status = CCI_SUCCESS;

	if (link->slots) {
		write_block(link, &link->peers[peer], index);
		return;
	}
	while ((status = cci_send(link->peers[peer].connection, pattern_block(pattern, index),
				  (uint32_t)pattern->block_size, NULL,
				  index % EVENT_STRIDE ? CCI_FLAG_SILENT : 0)) == CCI_ENOBUFS)
		take_event(link, link->spec->sleeps);
	require(status, "send");
}

struct message link_receive(struct link *link)
{
	if (link->held && link->slots)
		require(cci_send(link->held->recv.connection, NULL, 0, NULL, CCI_FLAG_SILENT),
			"give a slot back");
	if (link->held)
		require(cci_return_event(link->held), "return an event");
	while (link->taken == link->arrived)
		take_event(link, link->spec->sleeps);
	link->held = link->waiting[link->taken++ % WAITING_MAX];

	struct peer *peer = link->held->recv.connection->context;
	const uint32_t number = (uint32_t)(peer - link->peers);

	if (!link->slots)
		return (struct message){number, link->held->recv.ptr, link->held->recv.len};
	return (struct message){number, link->slots + slot_start(link, number, peer->received++),
				link->spec->pattern->block_size};
}

void link_progress(struct link *link)
{
	if (link->taken == link->arrived)
		take_event(link, false);
}
