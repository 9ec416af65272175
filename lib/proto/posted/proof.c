#include "proto/posted/proof.h"

#include "core/auto/members.h"
#include "core/route.h"
#include "proto/posted/peer_links.h"
#include "proto/posted/tagged_input.h"
#include "sys/address.h"
#include "sys/error.h"

#define REVIEW_NS (50 * MILLISECOND)

/* What the transport does not know has the port 0. */
struct ends {
	union cci_ctp_address local, remote;
};

static struct ends ends_of(struct connection *connection)
{
	struct cci_ctp_endpoint *transport = &connection->link->ctp;
	struct cci_ctp_peer peer = {0};
	union cci_ctp_address local = {0};

	transport->measured_peer = &peer;
	transport->measured_local = &local;
	(void)survey_connection(connection);
	transport->measured_peer = NULL;
	transport->measured_local = NULL;
	return (struct ends){address_unmapped(&local), address_unmapped(&peer.address)};
}

static bool same_place(const union cci_ctp_address *a, const union cci_ctp_address *b)
{
	return address_port(a) && address_port(a) == address_port(b) && address_same_host(a, b);
}

void proof_note_call(struct peer *peer, struct connection *connection, uint32_t reference)
{
	struct claim *claim = &peer->claim;

	claim->sighting = (struct sighting){reference, ends_of(connection).remote};
	claim->link = connection->link;
	if (!claim->is_presumed)
		return;
	claim->is_presumed = peer->source.is_proven = false;
	peer_update_address(office_of(connection->endpoint), peer);
}

/* Another transport's port of the same number may be another endpoint's. */
static bool came_by_a_route_to(struct office *office, const struct peer *peer,
			       cci_address_t address)
{
	struct connect_call call = {.attribute = CCI_CONN_ATTR_RO};
	char uri[URI_BYTES];

	name_format(addresses_name(&office->addresses, address), uri);
	if (route_find(office->endpoint, uri, &call) != CCI_SUCCESS)
		return false;
	for (uint32_t i = 0; i < call.ways.count; i++)
		if (call.ways.routes[i].link == peer->claim.link)
			return true;
	return false;
}

/*
 * A packet transport calls from the port at which it answers, and its handshake has shown that
 * the caller gets what is sent there. A stream's port says nothing.
 */
static bool is_proven_by_transport(struct office *office, const struct peer *peer,
				   cci_address_t address)
{
	const struct claim *claim = &peer->claim;
	union cci_ctp_address claimed = name_address(peer->site->name);

	return claim->link && !claim->link->transport->transmit &&
	       same_place(&claimed, &claim->sighting.from) &&
	       came_by_a_route_to(office, peer, address);
}

static void let_go(struct office *office, struct peer *peer)
{
	office->held_sources -= peer->source.is_held;
	peer->source.is_held = false;
	tagged_rematch(office, &peer->source);
	office_unblock_soon(office);
}

static void drop_inquiry(struct claim *claim)
{
	if (!claim->inquiry)
		return;
	exchange_of(claim->inquiry)->claimant = NULL;
	if (claim->inquiry->phase != CONNECTION_ENDED)
		connection_condemn(claim->inquiry, CCI_ERR_DISCONNECTED);
	connection_unreference(claim->inquiry);
	claim->inquiry = NULL;
}

/* May free the peer. */
static void conclude(struct office *office, struct peer *peer)
{
	peer->references += !list_is_linked(&peer->claim.member);
	list_remove(&peer->claim.member);
	if (list_is_empty(&office->claims))
		timers_set(&office->endpoint->timers, &office->endpoint->protocol_timer, NEVER);
	drop_inquiry(&peer->claim);
	let_go(office, peer);
	peer_release(office, peer);
}

void proof_grant(struct office *office, struct peer *peer)
{
	struct peer *earlier = peer->site->holder;

	if (earlier && earlier != peer)
		peer_displace(office, earlier);
	peer->site->holder = peer;
	peer->source.is_proven = true;
	peer->claim.is_presumed = false;
	peer_update_address(office, peer);
	if (peer_is_awaited(office, peer))
		(void)peer_await(peer);
	conclude(office, peer);
}

void proof_take_answer(struct office *office, struct exchange *inquiry, struct peer_id id)
{
	struct peer *peer = inquiry->claimant;

	office->answered_ns = office->endpoint->engine.now_ns;
	if (!peer->is_removed && source_admits(&peer->source, id))
		proof_grant(office, peer);
	else
		conclude(office, peer);
}

/* The waits between attempts double, up to a fraction of the hold. */
static void inquire(struct office *office, struct peer *peer, cci_address_t address)
{
	struct claim *claim = &peer->claim;
	uint64_t now_ns = office->endpoint->engine.now_ns;

	drop_inquiry(claim);
	(void)call_start(office, addresses_name(&office->addresses, address), CALL_INQUIRES,
			 &claim->sighting, &claim->inquiry);
	if (!claim->inquiry)
		return;
	claim->retry_ns = now_ns + min_u64(now_ns - claim->since_ns, HOLD_NS / 4);
	claim->inquiry->references++;
	exchange_of(claim->inquiry)->claimant = peer;
}

static void review_later(struct endpoint *endpoint)
{
	timers_set_lazily(&endpoint->timers, &endpoint->protocol_timer,
			  endpoint->engine.now_ns + REVIEW_NS);
}

static void start_checking(struct office *office, struct peer *peer, cci_address_t address)
{
	const struct peer *entry = peer_find_at(office, address);

	peer->references++;
	peer->claim.since_ns = peer->claim.retry_ns = office->endpoint->engine.now_ns;
	peer->claim.pinged_ns = peer->claim.held_ns = peer->claim.silent_ns = 0;
	list_append(&office->claims, &peer->claim.member);
	peer->source.is_held = true;
	office->held_sources++;
	review_later(office->endpoint);
	/* The answer to a call that is under way will probably do. */
	if (!entry || list_is_empty(&entry->exchanges))
		inquire(office, peer, address);
}

void proof_seek(struct office *office, struct peer *peer)
{
	cci_address_t address = peer_claimed_address(office, peer);

	if (!address || peer == peer->site->holder)
		return;

	/* This may be the program's thread, in a call that does not fail. */
	struct error_memo earlier = error_save();

	if (is_proven_by_transport(office, peer, address))
		proof_grant(office, peer);
	else if (!list_is_linked(&peer->claim.member))
		start_checking(office, peer, address);
	error_restore(&earlier);
}

/* A peer that is stopped cannot answer, so only the time in which it shows life counts. */
static void count_hold(struct office *office, struct peer *peer)
{
	struct claim *claim = &peer->claim;
	bool was_heard = false;

	LIST_FOR_EACH (node, &peer->exchanges)
		was_heard |= peer_connection_at(node)->ctp.heard_ns >= claim->pinged_ns;
	/* It has had no room for an inquiry, and those before it are making some. */
	if (!claim->inquiry && office->answered_ns >= claim->pinged_ns)
		claim->held_ns = 0;
	claim->held_ns += was_heard ? REVIEW_NS : 0;
	claim->silent_ns = was_heard ? 0 : claim->silent_ns + REVIEW_NS;
	if (claim->silent_ns > inquiry_timeout_ns(office->endpoint)) {
		LIST_FOR_EACH (node, &peer->exchanges)
			connection_condemn(peer_connection_at(node), CCI_ETIMEDOUT);
	}
	claim->pinged_ns = office->endpoint->engine.now_ns;
	peer_ping(peer);
}

static bool found_nobody(const struct claim *claim)
{
	return claim->inquiry && claim->inquiry->dial && claim->inquiry->dial->rounds;
}

/*
 * One that has gone cannot answer. If it called by shared memory and the name is free, it could as
 * well have taken that. It does not become the holder, so it is sent nothing.
 */
static void presume_if_local(struct office *office, struct peer *peer, cci_address_t address)
{
	if (peer->source.is_proven ||
	    peer->claim.link != link_named(office->endpoint, member_name(MEMBER_SM)) ||
	    !came_by_a_route_to(office, peer, address))
		return;
	peer->claim.is_presumed = peer->source.is_proven = true;
	peer_update_address(office, peer);
}

static void review(struct office *office, struct peer *peer)
{
	const struct claim *claim = &peer->claim;
	cci_address_t address = peer_claimed_address(office, peer);
	uint64_t now_ns = office->endpoint->engine.now_ns;
	uint64_t waited_ns = now_ns - claim->since_ns;
	bool is_gone = list_is_empty(&peer->exchanges);

	if (address && is_gone && found_nobody(claim))
		presume_if_local(office, peer, address);
	if (!address || claim->is_presumed ||
	    (is_gone ? list_is_empty(&peer->source.messages) || waited_ns >= HOLD_NS
		     : !peer->source.is_held &&
			       waited_ns >= inquiry_timeout_ns(office->endpoint))) {
		conclude(office, peer);
		return;
	}
	if (peer->source.is_held && (is_gone ? found_nobody(claim) : claim->held_ns >= HOLD_NS))
		let_go(office, peer);
	else if (peer->source.is_held)
		count_hold(office, peer);
	if ((!claim->inquiry || claim->inquiry->phase == CONNECTION_ENDED) &&
	    now_ns >= claim->retry_ns)
		inquire(office, peer, address);
}

void proofs_review(struct endpoint *endpoint)
{
	struct office *office = office_of(endpoint);
	struct error_memo earlier = error_save();

	LIST_FOR_EACH (node, &office->claims)
		review(office, CONTAINER_OF(node, struct peer, claim.member));
	error_restore(&earlier);
	if (!list_is_empty(&office->claims))
		review_later(endpoint);
}

/*
 * The inquirer may have been called by another name than its own, such as a mapped port. It then
 * sees the call come from where it left, and would not if someone were passing the call on. A
 * process on this host can choose such a port for itself, but cannot listen at the inquirer's.
 */
static bool is_the_call(struct connection *call, const struct exchange *inquiry)
{
	struct ends ends = ends_of(call);
	bool is_local =
		address_is_loopback(&ends.remote) || address_same_host(&ends.remote, &ends.local);

	return same_place(&inquiry->call.sighting.from, &ends.local) &&
	       (!is_local || address_port(&ends.remote) == inquiry->callers_port);
}

uint64_t proof_for_inquiry(struct office *office, const struct exchange *inquiry)
{
	const struct peer *entry = peer_find_at(office, inquiry->call.sighting.reference);

	if (!entry || !entry->sender || !exchange_of(entry->sender)->called ||
	    !is_the_call(entry->sender, inquiry))
		return inquiry->proof;

	struct siphash_key secret = identity_secret(&office->keys, entry->site->name);

	return identity_proof(&secret, &inquiry->call.secret);
}
