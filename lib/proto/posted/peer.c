/* Finding peers by name and by address. */
#include "proto/posted/peer.h"

#include "sys/error.h"

static struct peer *find_named(const struct office *office, const uint8_t *name, bool is_removed)
{
	for (struct table_entry *entry =
		     table_find(&office->peers_by_name, name_hash(&office->addresses.secret, name));
	     entry; entry = table_find_next(entry)) {
		struct peer *peer = CONTAINER_OF(entry, struct peer, by_name);

		if (peer->is_removed == is_removed && name_compare(peer->identity, name) == 0)
			return peer;
	}
	return NULL;
}

static struct peer *find_at(const struct office *office, cci_address_t address)
{
	struct table_entry *entry = table_find(&office->peers_by_address, address);

	return entry ? CONTAINER_OF(entry, struct peer, by_address) : NULL;
}

static void give_address(struct office *office, struct peer *peer, cci_address_t address)
{
	if (!address || peer->by_address.key)
		return;
	peer->by_address.key = address;
	peer->references++;
	table_insert(&office->peers_by_address, &peer->by_address);
}

struct peer *peer_named(struct office *office, const uint8_t *name)
{
	struct peer *peer = find_named(office, name, false);

	if (peer)
		return peer;
	peer = calloc(1, sizeof(*peer) + name_identity_bytes(name));
	if (!peer)
		return NULL;
	memcpy(peer->identity, name, name_identity_bytes(name));
	name_format(name, peer->uri);
	source_init(&peer->source);
	list_init(&peer->exchanges);
	peer->by_name.key = name_hash(&office->addresses.secret, name);
	table_insert(&office->peers_by_name, &peer->by_name);
	give_address(office, peer, addresses_find(&office->addresses, name));
	return peer;
}

bool peer_has_predecessor(const struct office *office, const struct peer *peer)
{
	return find_named(office, peer->identity, true) != NULL;
}

void peer_release(struct office *office, struct peer *peer)
{
	if (--peer->references)
		return;
	table_remove(&office->peers_by_name, &peer->by_name);
	free(peer);
}

static cci_status_t not_in_use(cci_address_t address)
{
	return error_set(CCI_EINVAL, "the endpoint's vector has no address %u", address);
}

cci_status_t peer_at(struct office *office, cci_address_t address, struct peer **found)
{
	*found = find_at(office, address);
	if (*found)
		return CCI_SUCCESS;

	const uint8_t *name = addresses_name(&office->addresses, address);

	if (!name)
		return not_in_use(address);
	*found = peer_named(office, name);
	return *found ? CCI_SUCCESS : error_set(CCI_ENOMEM, "out of memory for a peer");
}

cci_status_t peers_insert(struct office *office, const struct name *name, cci_address_t *address)
{
	cci_status_t status = addresses_insert(&office->addresses, name, address);
	struct peer *peer = status == CCI_SUCCESS ? find_named(office, name->bytes, false) : NULL;

	if (peer)
		give_address(office, peer, *address);
	return status;
}

cci_status_t peers_remove(struct office *office, cci_address_t address)
{
	struct peer *peer = find_at(office, address);

	if (!addresses_name(&office->addresses, address))
		return not_in_use(address);
	addresses_remove(&office->addresses, address);
	if (!peer)
		return CCI_SUCCESS;
	peer->is_removed = true;
	table_remove(&office->peers_by_address, &peer->by_address);
	peer->by_address.key = 0;
	peer->sender = NULL;
	LIST_FOR_EACH (node, &peer->exchanges)
		connection_wind_down(CONTAINER_OF(node, struct exchange, with_peer)->connection);
	source_disown(office, &peer->source);
	office_unblock(office);
	peer_release(office, peer);
	return CCI_SUCCESS;
}

void peers_free(struct office *office)
{
	for (cci_address_t address = 1; office->peers_by_address.count; address++) {
		struct peer *peer = find_at(office, address);

		if (peer) {
			table_remove(&office->peers_by_address, &peer->by_address);
			free(peer);
		}
	}
}
