/* Finding peers by name, id and address. */
#include "proto/posted/peer.h"

#include "sys/error.h"

struct site *site_find(const struct office *office, const uint8_t *name)
{
	struct name plain = name_key(name, (struct peer_id){0});

	for (struct table_entry *entry = table_find(
		     &office->sites_by_name, name_hash(&office->addresses.secret, plain.bytes));
	     entry; entry = table_find_next(entry)) {
		struct site *site = CONTAINER_OF(entry, struct site, by_name);

		if (name_same(site->name, plain.bytes))
			return site;
	}
	return NULL;
}

static struct site *site_new(struct office *office, const uint8_t *name)
{
	struct name plain = name_key(name, (struct peer_id){0});
	struct site *site = calloc(1, sizeof(*site) + plain.length);

	if (!site)
		return NULL;
	memcpy(site->name, plain.bytes, plain.length);
	list_init(&site->peers);
	list_append(&office->sites, &site->member);
	site->by_name.key = name_hash(&office->addresses.secret, site->name);
	table_insert(&office->sites_by_name, &site->by_name);
	return site;
}

struct peer *peer_with_id(const struct office *office, const struct site *site, struct peer_id id)
{
	for (struct table_entry *entry = table_find(&office->peers_by_fingerprint, id.fingerprint);
	     entry; entry = table_find_next(entry)) {
		struct peer *peer = CONTAINER_OF(entry, struct peer, by_fingerprint);

		if (peer->site == site && peer->source.id.identity == id.identity &&
		    !peer->is_removed)
			return peer;
	}
	return NULL;
}

struct peer *peer_find_at(const struct office *office, cci_address_t address)
{
	struct table_entry *entry = table_find(&office->peers_by_address, address);

	return entry ? CONTAINER_OF(entry, struct peer, by_address) : NULL;
}

static cci_address_t address_with(const struct office *office, const struct peer *peer,
				  struct peer_id id)
{
	struct name key = name_key(peer->site->name, id);

	return addresses_find(&office->addresses, key.bytes);
}

cci_address_t peer_claimed_address(const struct office *office, const struct peer *peer)
{
	if (peer->is_removed || !peer->source.id.fingerprint)
		return 0;

	cci_address_t plain = address_with(office, peer, (struct peer_id){0});

	return plain ? plain
		     : address_with(office, peer,
				    (struct peer_id){.identity = peer->source.id.identity});
}

void peer_update_address(struct office *office, struct peer *peer)
{
	cci_address_t own = peer->is_removed ? 0 : address_with(office, peer, peer->source.id);
	cci_address_t claimed = peer->source.is_proven ? peer_claimed_address(office, peer) : 0;

	if (own && !peer->by_address.key) {
		peer->by_address.key = own;
		peer->references++;
		table_insert(&office->peers_by_address, &peer->by_address);
	}
	peer->address = claimed ? claimed : own;
}

uint32_t peer_entries(const struct office *office, struct peer *peer,
		      struct peer *entries[PEER_MAX_ENTRIES])
{
	const struct peer_id wider[] = {{0}, {.identity = peer->source.id.identity}};
	uint32_t count = 0;

	entries[count++] = peer;
	if (peer->is_removed || !peer->source.id.fingerprint)
		return count;
	for (size_t i = 0; i < sizeof(wider) / sizeof(*wider); i++) {
		entries[count] = peer_find_at(office, address_with(office, peer, wider[i]));
		count += entries[count] != NULL;
	}
	return count;
}

struct peer *peer_named(struct office *office, const uint8_t *name, struct peer_id id)
{
	struct site *site = site_find(office, name);
	struct peer *peer = peer_with_id(office, site, id);

	if (peer)
		return peer;
	peer = calloc(1, sizeof(*peer));
	if (peer)
		peer->site = site ? site : site_new(office, name);
	if (!peer || !peer->site) {
		free(peer);
		return NULL;
	}
	list_append(&peer->site->peers, &peer->at_site);
	list_init(&peer->exchanges);
	source_init(&peer->source);
	peer->source.line = peer->site;
	peer->source.id = id;
	name_format(name, peer->uri);
	if (id.identity)
		uri_id_append(peer->uri, (struct uri_id){id, identity_issuer(office->endpoint)});
	peer->by_fingerprint.key = id.fingerprint;
	if (id.fingerprint)
		table_insert(&office->peers_by_fingerprint, &peer->by_fingerprint);
	peer_update_address(office, peer);
	return peer;
}

void peer_release(struct office *office, struct peer *peer)
{
	struct site *site = peer->site;

	if (--peer->references)
		return;
	if (site->holder == peer)
		site->holder = NULL;
	table_remove(&office->peers_by_fingerprint, &peer->by_fingerprint);
	list_remove(&peer->at_site);
	free(peer);
	if (!list_is_empty(&site->peers))
		return;
	table_remove(&office->sites_by_name, &site->by_name);
	list_remove(&site->member);
	free(site);
}

cci_status_t peer_at(struct office *office, cci_address_t address, struct peer **found)
{
	*found = peer_find_at(office, address);
	if (*found)
		return CCI_SUCCESS;

	const uint8_t *name = addresses_name(&office->addresses, address);

	if (!name)
		return addresses_not_in_use(address);
	*found = peer_named(office, name, name_id(name));
	return *found ? CCI_SUCCESS : error_set(CCI_ENOMEM, "out of memory for a peer");
}

void peers_free(struct office *office)
{
	LIST_FOR_EACH (node, &office->sites) {
		struct site *site = CONTAINER_OF(node, struct site, member);

		for (struct list *at = site->peers.next, *next = at->next; at != &site->peers;
		     at = next, next = at->next)
			free(CONTAINER_OF(at, struct peer, at_site));
		free(site);
	}
}
