#include "libfabric/connect.h"

#include "libfabric/drain.h"
#include "libfabric/eq.h"
#include "libfabric/passive.h"

#include <sys/random.h>

enum {
	/* For a peer's library to answer. Its program may take as long as it likes. */
	PATIENCE_S = 10
};

/* An odd context is an endpoint's id, and none has this one. */
#define NO_ENDPOINT ((const void *)1)

static time_t now_s(void)
{
	struct timespec now;

	(void)clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

static bool is_handshaking(const struct link *link)
{
	return link->state != LINK_UNUSED && link->state < LINK_OPEN;
}

static void hang_up(const struct port *port, struct link *link)
{
	if (link->connection) {
		/* A timeout of 0 would be none. */
		(void)cci_set_opt(link->connection, CCI_OPT_CONN_SEND_TIMEOUT,
				  &(uint32_t){max_u32(port_linger_us(port), 1)});
		(void)cci_disconnect(link->connection);
	}
	link->connection = NULL;
}

static void close_link(struct ep *ep)
{
	ep->port->handshakes -= is_handshaking(&ep->link);
	ep->link.state = LINK_CLOSED;
	hang_up(ep->port, &ep->link);
}

static void fail(struct ep *ep, int status, const void *data, size_t length)
{
	eq_add_error(ep->eq, &ep->handle.fid.fid, status, data, length);
	close_link(ep);
}

static void open_link(struct ep *ep)
{
	ep->port->handshakes--;
	ep->link.state = LINK_OPEN;
	eq_add_connection_event(ep->eq, FI_CONNECTED, &ep->handle.fid.fid, NULL, ep->link.data,
				ep->link.data_length);
}

static int own_name(const struct ep *ep, union name *name)
{
	const struct ep *named = ep->parent ? ep->parent : ep;

	if (name_from_uri(&ep->domain->naming, ep->port->uri,
			  named->shared[RECEIVE] ? named->slot : 0, name))
		return 0;
	FI_WARN(&provider, FI_LOG_EP_CTRL, "%s does not fit in a name\n", ep->port->uri);
	return -FI_EADDRNOTAVAIL;
}

/* A shorter FI_CCI_TIMEOUT applies to connects too. */
static struct timeval patience_of(const struct port *port)
{
	uint32_t timeout_us = 0;

	(void)cci_get_opt(port->endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, &timeout_us);

	uint64_t timeout_s = timeout_us / (SECOND / MICROSECOND);

	return (struct timeval){.tv_sec = timeout_s ? (time_t)min_u64(timeout_s, PATIENCE_S)
						    : PATIENCE_S};
}

static int call(struct ep *ep, const union name *peer, const struct greeting *greeting)
{
	const struct timeval patience = patience_of(ep->port);
	uint8_t bytes[GREETING_MAX_BYTES];
	char uri[URI_BYTES];

	name_to_uri(&ep->domain->naming, peer, uri);
	return cci_connect(ep->port->endpoint, uri, bytes,
			   greeting_write(&ep->domain->naming, greeting, bytes), CCI_CONN_ATTR_RO,
			   (const void *)ep->id, 0, &patience);
}

static void welcome(struct ep *ep)
{
	const struct greeting greeting = {.kind = GREETING_WELCOME,
					  .countersign = ep->link.countersign};
	uint8_t bytes[GREETING_MAX_BYTES];
	uint32_t limit = port_set_send_limit(ep->port, UINT32_MAX);
	int status = cci_send(ep->link.connection, bytes,
			      greeting_write(&ep->domain->naming, &greeting, bytes), NO_ENDPOINT,
			      CCI_FLAG_SILENT);

	(void)port_set_send_limit(ep->port, limit);
	if (status == CCI_SUCCESS)
		open_link(ep);
	else
		fail(ep, status, NULL, 0);
}

/* CONNECT and ACCEPT events have the same members. */
static void on_outcome(struct port *port, const cci_event_connect_t *event)
{
	struct ep *ep = port_find(port, (uintptr_t)event->context);

	if (!ep || !is_handshaking(&ep->link)) {
		if (event->connection)
			(void)cci_disconnect(event->connection);
		return;
	}
	ep->link.connection = event->connection;
	if (event->status != CCI_SUCCESS)
		fail(ep, (int)event->status, NULL, 0);
	else if (ep->link.state == LINK_ACCEPTING)
		welcome(ep);
}

static void on_welcome(struct ep *ep, const cci_event_recv_t *event)
{
	struct greeting greeting;

	if (greeting_read(&ep->domain->naming, event->ptr, event->len, &greeting) &&
	    greeting.kind == GREETING_WELCOME && greeting.countersign == ep->link.countersign)
		open_link(ep);
	else
		fail(ep, CCI_ECONNREFUSED, NULL, 0);
}

static void on_answer(struct port *port, const cci_event_recv_t *event)
{
	struct ep *ep = port_find(port, (uintptr_t)event->connection->context);
	struct greeting answer;

	if (ep && ep->link.state == LINK_JOINING && ep->link.connection == event->connection)
		on_welcome(ep, event);
	if (!ep || ep->link.state != LINK_ASKING)
		return;
	if (!greeting_read(&ep->domain->naming, event->ptr, event->len, &answer)) {
		fail(ep, CCI_ECONNREFUSED, NULL, 0);
		return;
	}
	if (answer.kind != GREETING_INVITE) {
		fail(ep, CCI_ECONNREFUSED, answer.data, answer.data_length);
		return;
	}
	hang_up(ep->port, &ep->link);
	ep->link.state = LINK_JOINING;
	ep->link.countersign = answer.countersign;
	ep->link.deadline_s = now_s() + 2 * (time_t)PATIENCE_S;
	ep->link.peer_queue = answer.queue;
	ep->link.data_length = (uint32_t)answer.data_length;
	memcpy(ep->link.data, answer.data, answer.data_length);

	int status = call(ep, &answer.name,
			  &(struct greeting){.kind = GREETING_JOIN,
					     .queue = ep->queue,
					     .id = answer.id,
					     .secret = answer.secret});

	if (status != CCI_SUCCESS)
		fail(ep, status, NULL, 0);
}

static void on_request(struct port *port, cci_event_t *event)
{
	struct greeting join;
	bool is_join = event->request.attribute == CCI_CONN_ATTR_RO &&
		       greeting_read(&port->domain->naming, event->request.data_ptr,
				     event->request.data_len, &join) &&
		       join.kind == GREETING_JOIN;
	struct ep *ep = is_join ? port_find(port, (uintptr_t)join.id) : NULL;

	if (!ep || ep->link.state != LINK_INVITING || ep->link.secret != join.secret ||
	    cci_accept(event, (const void *)ep->id) != CCI_SUCCESS) {
		(void)cci_reject(event);
		return;
	}
	ep->link.state = LINK_ACCEPTING;
	ep->link.peer_queue = join.queue;
}

/* The connection stays held, so that the messages that it brought can still be received. */
static void on_closed(struct port *port, const cci_event_send_t *event)
{
	struct ep *ep = event->connection ? port_find(port, (uintptr_t)event->context) : NULL;

	if (!ep || ep->link.connection != event->connection)
		return;
	if (ep->link.state == LINK_ASKING || ep->link.state == LINK_JOINING) {
		fail(ep, CCI_ECONNREFUSED, NULL, 0);
	} else if (ep->link.state == LINK_OPEN) {
		ep->link.state = LINK_CLOSED;
		eq_add_connection_event(ep->eq, FI_SHUTDOWN, &ep->handle.fid.fid, NULL, NULL, 0);
	}
}

APART void connect_on_event(struct port *port, cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT || event->type == CCI_EVENT_ACCEPT)
		on_outcome(port, &event->connect);
	else if (event->type == CCI_EVENT_RECV)
		on_answer(port, &event->recv);
	else if (event->type == CCI_EVENT_CONNECT_REQUEST)
		on_request(port, event);
	else if (event->type == CCI_EVENT_CLOSED)
		on_closed(port, &event->send);
}

void connect_expire(struct port *port)
{
	time_t time_s = now_s();

	for (uint32_t slot = 0; slot < port->slot_count; slot++) {
		struct ep *ep = port->slots[slot];

		if (ep && (ep->link.state == LINK_INVITING || ep->link.state == LINK_JOINING) &&
		    time_s > ep->link.deadline_s)
			fail(ep, CCI_ETIMEDOUT, NULL, 0);
	}
}

void connect_abandon(struct ep *ep)
{
	if (ep->link.invitation)
		(void)invitation_answer(ep->link.invitation,
					&(struct greeting){.kind = GREETING_REFUSE});
	ep->link.invitation = NULL;
	if (!ep->port || ep->type != FI_EP_MSG)
		return;
	lock_take(&ep->port->lock);
	close_link(ep);
	lock_release(&ep->port->lock);
}

/* On success, the port's lock is held. */
static int begin(struct ep *ep, enum link_state state, struct greeting *greeting)
{
	int result = ep->type == FI_EP_MSG ? ep_enable(ep) : -FI_ENOSYS;

	if (!result)
		result = own_name(ep, &greeting->name);
	if (result)
		return result;
	greeting->queue = ep->queue;
	lock_take(&ep->port->lock);
	result = ep->link.state == LINK_UNUSED && !ep->link.invitation == (state == LINK_ASKING)
			 ? port_begin_handshake(ep->port)
			 : -FI_EOPBADSTATE;
	if (result)
		lock_release(&ep->port->lock);
	else
		ep->link.state = state;
	return result;
}

static int connect_to(struct fid_ep *fid, const void *address, const void *data, size_t length)
{
	struct ep *ep = ep_of(fid);
	struct greeting ask = {.kind = GREETING_ASK, .data = data, .data_length = length};
	union name peer;

	if (ep->type == FI_EP_MSG &&
	    !name_read(&ep->domain->naming, address ? address : &ep->link.peer, SIZE_MAX, &peer))
		return -FI_EINVAL;

	int result = begin(ep, LINK_ASKING, &ask);

	if (result)
		return result;
	ep->link.peer = peer;

	int status = call(ep, &peer, &ask);

	if (status != CCI_SUCCESS) {
		result = provider_fail(status);
		close_link(ep);
	}
	lock_release(&ep->port->lock);
	return result;
}

static int accept_invitation(struct fid_ep *fid, const void *data, size_t length)
{
	struct ep *ep = ep_of(fid);
	struct greeting invite = {.kind = GREETING_INVITE, .data = data, .data_length = length};
	uint64_t secrets[2];
	int result = getrandom(secrets, sizeof(secrets), 0) < 0 ? -errno
								: begin(ep, LINK_INVITING, &invite);

	if (result)
		return result;
	invite.id = ep->id;
	ep->link.secret = invite.secret = secrets[0];
	ep->link.countersign = invite.countersign = secrets[1];
	ep->link.deadline_s = now_s() + 2 * (time_t)PATIENCE_S;
	if (!invitation_answer(ep->link.invitation, &invite))
		fail(ep, CCI_ERR_DISCONNECTED, NULL, 0);
	ep->link.invitation = NULL;
	lock_release(&ep->port->lock);
	return 0;
}

static enum link_state state_of(struct ep *ep)
{
	if (!ep->port)
		return LINK_UNUSED;
	lock_take(&ep->port->lock);

	enum link_state state = ep->link.state;

	lock_release(&ep->port->lock);
	return state;
}

static int shut_down(struct fid_ep *fid, uint64_t flags)
{
	struct ep *ep = ep_of(fid);

	if (ep->type != FI_EP_MSG)
		return -FI_ENOSYS;
	if (flags || state_of(ep) == LINK_UNUSED)
		return flags ? -FI_EBADFLAGS : -FI_ENOTCONN;
	drain_begin(ep, false);
	connect_abandon(ep);
	return drain_finish(ep);
}

static int get_name(fid_t fid, void *buffer, size_t *length)
{
	struct ep *ep = ep_of(fid);
	union name name;
	int result = ep->type == FI_EP_UNSPEC ? -FI_ENOSYS : ep_place(ep);

	if (!result)
		result = own_name(ep, &name);
	return result ? result : name_hand_over(&ep->domain->naming, &name, buffer, length);
}

/* One that shares its port has that port's address. */
static int set_name(fid_t fid, void *bytes, size_t length)
{
	struct ep *ep = ep_of(fid);
	union name name;

	if (ep->type == FI_EP_MSG || ep->type == FI_EP_UNSPEC || ep->parent ||
	    ep->context_counts[RECEIVE] == FI_SHARED_CONTEXT ||
	    ep->domain->naming.format == TEXT_FORMAT)
		return -FI_ENOSYS;
	if (ep->port)
		return -FI_EOPBADSTATE;
	if (!name_read(&ep->domain->naming, bytes, length, &name))
		return -FI_EINVAL;

	const union name earlier = ep->source;

	ep->source = name;

	int result = ep_place(ep);

	if (result)
		ep->source = earlier;
	return result;
}

static int get_peer(struct fid_ep *fid, void *buffer, size_t *length)
{
	struct ep *ep = ep_of(fid);

	if (ep->type != FI_EP_MSG)
		return -FI_ENOSYS;
	return state_of(ep) == LINK_OPEN
		       ? name_hand_over(&ep->domain->naming, &ep->link.peer, buffer, length)
		       : -FI_ENOTCONN;
}

struct fi_ops_cm connect_ops = {
	.size = sizeof(struct fi_ops_cm),
	.setname = set_name,
	.getname = get_name,
	.getpeer = get_peer,
	.connect = connect_to,
	REFUSED(fi_ops_cm, listen),
	.accept = accept_invitation,
	REFUSED(fi_ops_cm, reject),
	.shutdown = shut_down,
	REFUSED(fi_ops_cm, join),
};
