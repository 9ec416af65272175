/*
 * Peers that are reached by address. Lock held.
 *
 * A peer whose id has a fingerprint is one endpoint. Any other is only an entry of the vector, and
 * stands for the endpoint that answers at its address. So up to three entries name one endpoint.
 */
#ifndef PROTO_POSTED_PEER_H
#define PROTO_POSTED_PEER_H

#include "proto/posted/exchange.h"

enum {
	PEER_MAX_ENTRIES = 3
};

/* An address in the network, for as long as any peer has it or claims it. */
struct site {
	struct table_entry by_name;
	struct list member; /* of the office's */
	struct list peers;
	struct peer *holder; /* the endpoint that last answered there, or NULL */
	uint8_t name[];
};

/* An endpoint's word that it is at its site, which proof.c checks. */
struct claim {
	struct list member; /* of those that are being checked */
	struct connection *inquiry;
	uint64_t since_ns, retry_ns, pinged_ns;
	uint64_t held_ns, silent_ns; /* durations, counted in reviews */
	struct sighting sighting;    /* of its latest call */
	const struct link *link;     /* that call's */
	bool is_presumed;	     /* taken for proven while it has no connection */
};

/* It exists from the first use of its address, or from its first call or answer. */
struct peer {
	struct table_entry by_fingerprint;
	struct table_entry by_address; /* 0 while it is not in the vector */
	struct site *site;
	struct list at_site;
	struct source source;
	struct claim claim;
	struct list exchanges;
	struct connection *sender; /* that carries all that goes to its address, or NULL */
	cci_address_t address;	/* that details give: its own, or that of an entry that names it */
	uint32_t references;	/* its address's, its claim's, and its connections' */
	cci_status_t unflushed; /* as an office's */
	bool was_reached;	/* and has not been reported as gone since */
	bool is_removed;	/* whatever comes from its endpoint now is another peer's */
	char uri[URI_WITH_ID_BYTES];
};

/* The peer with that id at the name's address, which is made if need be. NULL without memory. */
struct peer *peer_named(struct office *office, const uint8_t *name, struct peer_id id);
/* These give NULL if there is none. */
struct peer *peer_with_id(const struct office *office, const struct site *site, struct peer_id id);
struct peer *peer_find_at(const struct office *office, cci_address_t address);
struct site *site_find(const struct office *office, const uint8_t *name);

/* Gives EINVAL if the address is not in use. */
cci_status_t peer_at(struct office *office, cci_address_t address, struct peer **found);
void peer_release(struct office *office, struct peer *peer);
/* The endpoint's connections are gone. */
void peers_free(struct office *office);

/* The address that names the peer if it answers at its site, or 0. */
cci_address_t peer_claimed_address(const struct office *office, const struct peer *peer);
/* After a change of the vector or of what is proven. */
void peer_update_address(struct office *office, struct peer *peer);
/* Lists the peer, and then the entries in use that name it if it is proven. Gives the count. */
uint32_t peer_entries(const struct office *office, struct peer *peer,
		      struct peer *entries[PEER_MAX_ENTRIES]);

static inline struct connection *peer_connection_at(const struct list *node)
{
	return CONTAINER_OF(node, struct exchange, with_peer)->connection;
}

/* The endpoint that an entry stands for at present, or NULL. */
static inline struct peer *peer_behind(struct peer *entry)
{
	struct peer *holder = entry->site->holder;

	if (entry->source.id.fingerprint)
		return entry;
	return holder && source_names(&entry->source, &holder->source) ? holder : NULL;
}

#endif
