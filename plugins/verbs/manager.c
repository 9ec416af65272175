#include "verbs/manager.h"

#include "sys/address.h"
#include "verbs/datagrams.h"
#include "verbs/events.h"
#include "verbs/groups.h"
#include "verbs/peer.h"
#include "verbs/site.h"

enum {
	BACKLOG = 1024,
	RESOLVE_TIMEOUT_MS = 2000,
	MOST_RETRIES = 7
};

static cci_status_t fail_to_listen(int error, uint16_t port)
{
	if (error == EADDRINUSE || (error == EADDRNOTAVAIL && port))
		return core->fail(CCI_EBUSY, "RDMA port %u is in use; choose another", port);
	if (error == EACCES)
		return core->fail(CCI_EINVAL,
				  "RDMA port %u needs privileges; choose one from 1024 up", port);
	return fail_to("listen for RDMA connections", error);
}

/* The site's address for a loopback one, of the same family if it has both. */
static union cci_ctp_address stand_in(const struct site *site, const union cci_ctp_address *address)
{
	union cci_ctp_address own = site->v4.any.sa_family ? site->v4 : site->v6;

	if (!address_is_loopback(address))
		return *address;
	if (address->any.sa_family == AF_INET6 && site->v6.any.sa_family)
		own = site->v6;
	address_set_port(&own, address_port(address));
	return own;
}

cci_status_t manager_listen(struct verbs *verbs, const struct cci_ctp_binding *binding)
{
	union cci_ctp_address address = stand_in(&verbs->site, &binding->address);
	int one_family = 0;

	verbs->is_loopback = address_is_loopback(&binding->address);
	if (rdma_create_id(verbs->manager, &verbs->listener, NULL, RDMA_PS_TCP) != 0)
		return fail_to_listen(errno, 0);
	if (address.any.sa_family == AF_INET6 && address_is_wildcard(&address))
		(void)rdma_set_option(verbs->listener, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY,
				      &one_family, sizeof(one_family));
	if (rdma_bind_addr(verbs->listener, &address.any) != 0 ||
	    rdma_listen(verbs->listener, BACKLOG) != 0)
		return fail_to_listen(errno, address_port(&address));
	verbs->endpoint->port = ntohs(rdma_get_src_port(verbs->listener));
	return CCI_SUCCESS;
}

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

static bool is_group(const union cci_ctp_address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_MULTICAST(&address->v6.sin6_addr);
	return IN_MULTICAST(ntohl(address->v4.sin_addr.s_addr));
}

cci_status_t manager_connect(struct cci_ctp_endpoint *endpoint,
			     struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint32_t data_len)
{
	struct verbs *verbs = endpoint->state;
	union cci_ctp_address plain = address_unmapped(address);
	union cci_ctp_address target = stand_in(&verbs->site, &plain);
	union cci_ctp_address source =
		target.any.sa_family == AF_INET ? verbs->site.v4 : verbs->site.v6;
	bool multicast = connection->attribute > CCI_CONN_ATTR_UU;
	struct peer *peer = NULL;

	(void)data;
	(void)data_len;
	if (multicast != is_group(&target))
		return core->fail(CCI_EINVAL,
				  multicast ? "a multicast connection needs a group's address"
					    : "a group's address needs UU_MC_TX or UU_MC_RX");
	if (!source.any.sa_family)
		return core->fail(CCI_EADDRNOTAVAIL, "%s has no address of the peer's family",
				  verbs->site.device);

	cci_status_t status = peer_new(verbs, &peer);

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

static struct rdma_conn_param terms(const struct peer *peer, uint8_t bytes[OFFER_BYTES])
{
	struct offer offer = {.segment_bytes = peer->verbs->segment_bytes};

	datagrams_offer(peer, &offer);
	offer_write(bytes, &offer);
	return (struct rdma_conn_param){.private_data = bytes,
					.private_data_len = OFFER_BYTES,
					.responder_resources = peer->verbs->max_reads_in,
					.initiator_depth = peer->verbs->max_reads_out,
					.retry_count = MOST_RETRIES,
					.rnr_retry_count = MOST_RETRIES,
					.srq = 1,
					.qp_num = peer->queue_pair->qp_num};
}

static int request(struct peer *peer)
{
	uint8_t bytes[OFFER_BYTES];
	int error = peer_make_queue_pair(peer);

	if (error) {
		peer->verdict = fail_to("make a queue pair", error);
		core->log(CCI_CTP_LOG_WARN, "verbs: cannot make a queue pair: %s; see ulimit -l",
			  strerror(error));
		return error;
	}
	if (peer->connection->attribute == CCI_CONN_ATTR_UU)
		datagrams_enrol(peer);

	struct rdma_conn_param ours = terms(peer, bytes);

	if (rdma_connect(peer->id, &ours) != 0)
		return errno;
	peer->state = PEER_CONNECTING;
	return 0;
}

static enum offer_reading read_offer(const struct rdma_cm_event *event, struct offer *offer)
{
	return offer_read(event->param.conn.private_data, event->param.conn.private_data_len,
			  offer);
}

static void agree(struct peer *peer, const struct offer *theirs)
{
	peer->segment_bytes = min_u32(peer->verbs->segment_bytes, theirs->segment_bytes);
	datagrams_agree(peer, theirs);
}

/* An event gives the depths of reads as they apply to this side. */
static int start(struct peer *peer, const struct rdma_conn_param *theirs,
		 struct rdma_conn_param *ours)
{
	ours->responder_resources =
		(uint8_t)min_u32(peer->verbs->max_reads_in, theirs->responder_resources);
	ours->initiator_depth =
		(uint8_t)min_u32(peer->verbs->max_reads_out, theirs->initiator_depth);
	return peer_start_queue_pair(peer, ours->responder_resources, ours->initiator_depth);
}

static int take_answer(struct peer *peer, const struct rdma_cm_event *event)
{
	struct rdma_conn_param ours;
	struct offer theirs;

	if (read_offer(event, &theirs) != OFFER_VALID) {
		peer->verdict = CCI_ECONNREFUSED;
		return EPROTO;
	}
	agree(peer, &theirs);
	/* An iWARP device has started the queue pair itself. */
	if (event->event == RDMA_CM_EVENT_CONNECT_RESPONSE) {
		int error = start(peer, &event->param.conn, &ours);

		if (error || rdma_establish(peer->id) != 0)
			return error ? error : errno;
	}
	datagrams_start(peer);
	peer->state = PEER_OPEN;
	core->stream_writable(peer->connection);
	return 0;
}

/* With an offer, the client gives up. Without one, it tries again. */
static void reject(struct verbs *verbs, struct rdma_cm_id *id, bool is_final)
{
	uint8_t bytes[OFFER_BYTES];

	offer_write(bytes, &(struct offer){.segment_bytes = verbs->segment_bytes});
	(void)rdma_reject(id, bytes, is_final ? OFFER_BYTES : 0);
}

static bool accept_pipe(struct peer *peer, const struct rdma_cm_event *event,
			const struct offer *theirs)
{
	uint8_t bytes[OFFER_BYTES];

	if (theirs->datagram_bytes)
		datagrams_enrol(peer);
	agree(peer, theirs);

	struct rdma_conn_param ours = terms(peer, bytes);

	if (start(peer, &event->param.conn, &ours) != 0)
		return false;
	peer->connection = core->stream_accepted(peer->verbs->endpoint);
	if (!peer->connection)
		return false;
	peer->connection->state = peer;
	peer->state = PEER_ACCEPTED;
	datagrams_start(peer);
	if (rdma_accept(peer->id, &ours) != 0)
		peer_fail(peer, strerror(errno));
	return true;
}

static bool is_welcome(const struct verbs *verbs, struct rdma_cm_id *id)
{
	union cci_ctp_address from;
	union cci_ctp_address to;

	if (!site_has(&verbs->site, id))
		return false;
	return !verbs->is_loopback || (address_from_sockaddr(rdma_get_peer_addr(id), &from) &&
				       address_from_sockaddr(rdma_get_local_addr(id), &to) &&
				       address_same_host(&from, &to));
}

static void take_request(struct verbs *verbs, const struct rdma_cm_event *event)
{
	cci_stats_t *stats = verbs->endpoint->stats;
	cci_status_t status = CCI_ECONNREFUSED;
	struct peer *peer = NULL;
	struct offer theirs;

	if (read_offer(event, &theirs) != OFFER_VALID) {
		stats->dropped_malformed++;
	} else if (!is_welcome(verbs, event->id)) {
		stats->dropped_stray++;
	} else {
		status = peer_new(verbs, &peer);
		stats->dropped_no_room += !peer;
	}
	if (!peer) {
		core->log(CCI_CTP_LOG_PEER, "verbs: turned a client away, for its version, its way "
					    "in, max_peers or the locked-memory limit");
		reject(verbs, event->id, status != CCI_EAGAIN);
		(void)rdma_destroy_id(event->id);
		return;
	}
	peer->id = event->id;
	peer->id->context = peer;

	int error = peer_make_queue_pair(peer);

	stats->dropped_no_room += error != 0;
	if (error || !accept_pipe(peer, event, &theirs)) {
		reject(verbs, event->id, error != 0);
		peer_free(peer);
	}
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
		if (peer->state == PEER_CONNECTING && read_offer(event, &theirs) != OFFER_FOREIGN)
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

	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL) {
		events_fail_device(verbs, "it was removed");
	} else if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		take_request(verbs, event);
	} else if (peer && peer->state < PEER_FAILED) {
		int error = advance(peer, event);

		if (error)
			peer_fail(peer, strerror(error));
	}
}
