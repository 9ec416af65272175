#include "verbs/manager.h"

#include "common/binding.h"
#include "verbs/datagrams.h"
#include "verbs/events.h"
#include "verbs/groups.h"
#include "verbs/listener.h"
#include "verbs/peer.h"
#include "verbs/site.h"
#include "verbs/terms.h"

enum {
	RESOLVE_TIMEOUT_MS = 2000
};

static cci_status_t resolve(struct peer *peer, union cci_ctp_address *source,
			    union cci_ctp_address *target)
{
	if (rdma_create_id(peer->verbs->manager, &peer->id, peer, RDMA_PS_TCP) != 0)
		return fail_to("start a connection", errno);
	if (rdma_resolve_addr(peer->id, &source->any, &target->any, RESOLVE_TIMEOUT_MS) == 0)
		return CCI_SUCCESS;
	if (errno == ENOMEM)
		return fail_to("start a connection", errno);
	/* The route, or our own address, may come back. */
	core->log(CCI_CTP_LOG_CONN, "verbs: cannot reach a peer: %s", strerror(errno));
	return CCI_EAGAIN;
}

cci_status_t manager_connect(struct cci_ctp_endpoint *endpoint,
			     struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint32_t data_len)
{
	struct verbs *verbs = endpoint->state;
	union cci_ctp_address plain = address_unmapped(address);
	union cci_ctp_address target = site_stand_in(&verbs->site, &plain);
	union cci_ctp_address source =
		target.any.sa_family == AF_INET ? verbs->site.v4 : verbs->site.v6;
	bool multicast = connection->attribute > CCI_CONN_ATTR_UU;
	cci_status_t status = binding_check_peer(core, multicast, &target);
	struct peer *peer = NULL;

	(void)data;
	(void)data_len;
	if (status != CCI_SUCCESS)
		return status;
	if (!source.any.sa_family)
		return core->fail(CCI_EADDRNOTAVAIL, "%s has no address of the peer's family",
				  verbs->site.device);
	status = peer_new(verbs, &peer);
	if (!peer)
		return status;
	peer->connection = connection;
	status = multicast ? groups_join(peer, &source, &target) : resolve(peer, &source, &target);
	if (status != CCI_SUCCESS) {
		peer_free(peer);
		return status;
	}
	connection->state = peer;
	events_expect(verbs);
	return CCI_SUCCESS;
}

static int request(struct peer *peer)
{
	uint8_t bytes[OFFER_BYTES];
	int error = peer_make_queue_pair(peer);

	if (error) {
		peer->verdict = fail_to_pin("make a queue pair", error);
		core->log(CCI_CTP_LOG_WARN, "verbs: %s", core->last_error());
		return error;
	}
	if (peer->connection->attribute == CCI_CONN_ATTR_UU)
		datagrams_enrol(peer);

	struct rdma_conn_param ours = terms_propose(peer, bytes);

	if (rdma_connect(peer->id, &ours) != 0)
		return errno;
	peer->state = PEER_CONNECTING;
	peer->awaits_reply = peer->verbs->is_iwarp;
	return 0;
}

static int take_answer(struct peer *peer, const struct rdma_cm_event *event)
{
	struct rdma_conn_param ours;
	struct offer theirs;

	if (terms_read(event, &theirs) != OFFER_VALID) {
		peer->verdict = CCI_ECONNREFUSED;
		return EPROTO;
	}
	terms_agree(peer, &theirs);
	/* An iWARP device has started the queue pair itself. */
	if (event->event == RDMA_CM_EVENT_CONNECT_RESPONSE) {
		int error = terms_start(peer, &event->param.conn, &ours);

		if (error || rdma_establish(peer->id) != 0)
			return error ? error : errno;
	}
	datagrams_start(peer);
	peer->state = PEER_OPEN;
	core->stream_writable(peer->connection);
	return 0;
}

static int take_address(struct peer *peer)
{
	if (!site_has(&peer->verbs->site, peer->id))
		return ENETUNREACH;
	return rdma_resolve_route(peer->id, RESOLVE_TIMEOUT_MS) == 0 ? 0 : errno;
}

/* Returns an errno. */
static int advance(struct peer *peer, const struct rdma_cm_event *event)
{
	struct offer theirs;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		return take_address(peer);
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		return request(peer);
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
	case RDMA_CM_EVENT_ESTABLISHED:
		return peer->state == PEER_CONNECTING ? take_answer(peer, event) : 0;
	case RDMA_CM_EVENT_MULTICAST_JOIN:
		return groups_take_join(peer, &event->param.ud);
	case RDMA_CM_EVENT_REJECTED:
		if (peer->state == PEER_CONNECTING && terms_read(event, &theirs) != OFFER_FOREIGN)
			peer->verdict = CCI_ECONNREFUSED;
		return ECONNREFUSED;
	case RDMA_CM_EVENT_ADDR_CHANGE:
		return 0;
	default:
		peer_fail(peer, rdma_event_str(event->event));
		return 0;
	}
}

void manager_take_event(struct verbs *verbs, const struct rdma_cm_event *event)
{
	struct peer *peer = event->id->context;

	if (peer && peer->awaits_reply) {
		peer->awaits_reply = false;
		if (peer->state == PEER_DYING)
			peer_kill(peer);
	}
	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL) {
		events_fail_device(verbs, "it was removed");
	} else if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		listener_take_request(verbs, event);
	} else if (peer && peer->state < PEER_FAILED) {
		int error = advance(peer, event);

		if (error)
			peer_fail(peer, strerror(error));
	}
}
