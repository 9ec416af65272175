#include "proto/posted/vector.h"

#include "proto/posted/proof.h"
#include "proto/posted/receive.h"

cci_status_t vector_resolve(struct endpoint *endpoint, const char *uri, struct name *name)
{
	char buffer[URI_WITH_ID_BYTES];
	struct uri_id id;
	const char *plain = uri_id_split(uri, buffer, &id);
	bool is_own = id.peer.identity && id.issuer == identity_issuer(endpoint);
	/* A peer of this endpoint's need not be one that it could call. */
	cci_status_t status = is_own && name_parse(endpoint, plain, name)
				      ? CCI_SUCCESS
				      : name_resolve(endpoint, plain, name);

	if (status == CCI_SUCCESS)
		name_set_id(name, is_own ? id.peer : (struct peer_id){id.peer.identity, 0});
	return status;
}

/* The visit may free any peer, since messages hold the last references. */
static void visit_named(struct office *office, struct site *site, struct peer_id id,
			void (*visit)(struct office *, struct peer *))
{
	struct peer *peer = id.fingerprint ? peer_with_id(office, site, id)
					   : CONTAINER_OF(site->peers.next, struct peer, at_site);

	if (peer)
		peer->references++;
	while (peer) {
		struct peer *visited = peer;

		if (!peer->is_removed && (!id.identity || id.identity == peer->source.id.identity))
			visit(office, peer);
		peer = id.fingerprint || peer->at_site.next == &site->peers
			       ? NULL
			       : CONTAINER_OF(peer->at_site.next, struct peer, at_site);
		if (peer)
			peer->references++;
		peer_release(office, visited);
	}
}

/* One that has gone is not at its address any more, and a successor may come there. */
static cci_address_t address_of_connected(const struct office *office, const struct site *site,
					  struct peer_id id)
{
	const struct peer *peer = id.fingerprint ? peer_with_id(office, site, id) : site->holder;

	return peer && peer->source.id.identity == id.identity && !list_is_empty(&peer->exchanges)
		       ? peer->address
		       : 0;
}

static void check_claim(struct office *office, struct peer *peer)
{
	peer_update_address(office, peer);
	if (!peer->source.is_proven)
		proof_seek(office, peer);
}

cci_status_t vector_insert(struct office *office, const struct name *name, cci_address_t *address)
{
	struct peer_id id = name_id(name->bytes);
	struct site *site = addresses_find(&office->addresses, name->bytes)
				    ? NULL
				    : site_find(office, name->bytes);
	cci_address_t existing = site ? address_of_connected(office, site, id) : 0;

	if (existing) {
		*address = existing;
		return CCI_SUCCESS;
	}

	cci_status_t status = addresses_insert(&office->addresses, name, address);

	if (status != CCI_SUCCESS || !site)
		return status;
	(void)engine_clock(office->endpoint);
	visit_named(office, site, id, id.fingerprint ? peer_update_address : check_claim);
	engine_flush(office->endpoint);
	return CCI_SUCCESS;
}

static void retire_if_unnamed(struct office *office, struct peer *peer)
{
	bool was_named = peer->address != 0;

	peer_update_address(office, peer);
	if (!was_named || peer->address)
		return;
	peer->is_removed = true;
	if (peer->site->holder == peer)
		peer->site->holder = NULL;
	LIST_FOR_EACH (node, &peer->exchanges)
		connection_wind_down(peer_connection_at(node));
	source_disown(office, &peer->source);
}

cci_status_t vector_remove(struct office *office, cci_address_t address)
{
	const uint8_t *name = addresses_name(&office->addresses, address);

	if (!name)
		return addresses_not_in_use(address);

	struct peer_id id = name_id(name);
	struct site *site = site_find(office, name);
	struct peer *entry = peer_find_at(office, address);

	addresses_remove(&office->addresses, address);
	if (entry) {
		table_remove(&office->peers_by_address, &entry->by_address);
		entry->by_address.key = 0;
		entry->sender = NULL;
		entry->unflushed = CCI_SUCCESS;
		receives_fail(office, &entry->source, CCI_ERR_DISCONNECTED);
	}
	if (site)
		visit_named(office, site, id, retire_if_unnamed);
	office_unblock(office);
	if (entry)
		peer_release(office, entry);
	return CCI_SUCCESS;
}
