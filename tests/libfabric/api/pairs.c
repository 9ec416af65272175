#include "pairs.h"

struct listener listener_open(void)
{
	struct listener listener = {.eq = eq_open(FI_WAIT_FD)};

	SUCCEEDS(fi_passive_ep(site.fabric, site.info, &listener.pep, NULL));
	keep(&listener.pep->fid);
	SUCCEEDS(fi_pep_bind(listener.pep, &listener.eq->fid, 0));
	SUCCEEDS(fi_listen(listener.pep));
	listener.name = name_of(&listener.pep->fid);
	return listener;
}

/* fi_endpoint(3) has connecting and accepting enable an endpoint, but sockets must be told. */
static void enable_for_sockets(const struct side *side)
{
	if (!on_cci())
		SUCCEEDS(fi_enable(side->ep));
}

void start_connect(const struct side *client, const struct listener *listener, const void *data,
		   size_t length)
{
	enable_for_sockets(client);
	SUCCEEDS(fi_connect(client->ep, &listener->name, data, length));
}

void start_accept(const struct side *server, const void *data, size_t length)
{
	enable_for_sockets(server);
	SUCCEEDS(fi_accept(server->ep, data, length));
}

struct cm_event expect_cm_event(struct fid_eq *eq, uint32_t type, const struct fid *object)
{
	uint8_t bytes[sizeof(struct fi_eq_cm_entry) + MAX_PRIVATE_BYTES];
	struct fi_eq_cm_entry entry;
	struct cm_event event = {0};
	uint32_t actual_type = 0;
	ssize_t length = fi_eq_sread(eq, &actual_type, bytes, sizeof(bytes), PATIENCE_MS, 0);

	REQUIRE(length >= (ssize_t)sizeof(entry), "waiting for event %u gave %zd", type, length);
	memcpy(&entry, bytes, sizeof(entry));
	EXPECT_EQUAL(actual_type, type);
	EXPECT(entry.fid == object);
	if (type == FI_CONNREQ)
		event.info = keep_info(entry.info);
	event.length = (size_t)length - sizeof(entry);
	memcpy(event.data, bytes + sizeof(entry), event.length);
	return event;
}

struct fi_info *request_connection(const struct side *client, const struct listener *listener)
{
	start_connect(client, listener, NULL, 0);
	return expect_cm_event(listener->eq, FI_CONNREQ, &listener->pep->fid).info;
}

void accept_connection(const struct side *client, const struct side *server)
{
	start_accept(server, NULL, 0);
	expect_cm_event(server->eq, FI_CONNECTED, &server->ep->fid);
	expect_cm_event(client->eq, FI_CONNECTED, &client->ep->fid);
}

void pair_prepare(struct side_spec spec)
{
	struct fi_info *info = site.info;

	sender = side_prepare(info, spec);
	if (!site.av) {
		struct listener listener = listener_open();

		info = request_connection(&sender, &listener);
	}
	receiver = side_prepare(info, spec);
}

void pair_start(void)
{
	if (site.av) {
		side_start(&sender);
		side_start(&receiver);
	} else {
		accept_connection(&sender, &receiver);
	}
}

void pair_open_with(enum fi_ep_type type, struct side_spec spec)
{
	site_open(type);
	pair_prepare(spec);
	pair_start();
}

void pair_open_plain(enum fi_ep_type type)
{
	pair_open_with(type, (struct side_spec){0});
}
