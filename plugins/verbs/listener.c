#include "verbs/listener.h"

#include "common/binding.h"
#include "verbs/datagrams.h"
#include "verbs/peer.h"
#include "verbs/site.h"
#include "verbs/terms.h"

enum {
	BACKLOG = 1024
};

static cci_status_t fail_to_listen(int error, uint16_t port)
{
	/* It means that a wildcard and an address share the port. */
	if (error == EADDRNOTAVAIL && port)
		error = EADDRINUSE;
	if (error == EADDRINUSE || (error == EACCES && port && port < FIRST_UNPRIVILEGED_PORT))
		return binding_blame(core, error, "RDMA", port);
	return fail_to("listen for RDMA connections", error);
}

cci_status_t listener_open(struct verbs *verbs, const struct cci_ctp_binding *binding)
{
	union cci_ctp_address address = site_stand_in(&verbs->site, &binding->address);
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
	terms_agree(peer, theirs);

	struct rdma_conn_param ours = terms_propose(peer, bytes);

	if (terms_start(peer, &event->param.conn, &ours) != 0)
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

void listener_take_request(struct verbs *verbs, const struct rdma_cm_event *event)
{
	cci_stats_t *stats = verbs->endpoint->stats;
	const char *reason = "it came through another device, or from afar to loopback";
	cci_status_t status = CCI_ECONNREFUSED;
	struct peer *peer = NULL;
	struct offer theirs;

	if (terms_read(event, &theirs) != OFFER_VALID) {
		stats->dropped_malformed++;
		reason = "it speaks another protocol or version";
	} else if (verbs->is_dead) {
		reason = "the device has failed";
	} else if (!is_welcome(verbs, event->id)) {
		stats->dropped_stray++;
	} else {
		status = peer_new(verbs, &peer);
		stats->dropped_no_room += !peer;
		reason =
			status == CCI_EAGAIN ? "a connection has yet to close" : core->last_error();
	}
	if (!peer) {
		core->log(status == CCI_ENOMEM ? CCI_CTP_LOG_WARN : CCI_CTP_LOG_PEER,
			  "verbs: turned a client away: %s", reason);
		reject(verbs, event->id, status != CCI_EAGAIN);
		(void)rdma_destroy_id(event->id);
		return;
	}
	peer->id = event->id;
	peer->id->context = peer;

	int error = peer_make_queue_pair(peer);

	if (error) {
		stats->dropped_no_room++;
		(void)fail_to_pin("make a queue pair", error);
		core->log(CCI_CTP_LOG_WARN, "verbs: turned a client away: %s", core->last_error());
	}
	if (error || !accept_pipe(peer, event, &theirs)) {
		reject(verbs, event->id, error != 0);
		peer_free(peer);
	}
}
