/* Peers that are reached by address, and the connections that are managed for them. Lock held. */
#ifndef PROTO_POSTED_PEER_H
#define PROTO_POSTED_PEER_H

#include "proto/posted/exchange.h"

/* It exists from the first use of its address, or from its own first request. */
struct peer {
	struct table_entry by_name;
	struct table_entry by_address; /* 0 while it is not in the vector */
	struct source source;
	struct list exchanges;
	struct connection *sender; /* that carries all that goes to it, or NULL */
	uint32_t references;	   /* its address's, and one for each connection */
	cci_status_t unflushed;	   /* as an office's */
	bool was_reached;	   /* and has not been reported as gone since */
	bool is_removed;	   /* whatever comes from its name now is another peer's */
	char uri[URI_BYTES];
	uint8_t identity[];
};

cci_status_t peers_insert(struct office *office, const struct name *name, cci_address_t *address);
cci_status_t peers_remove(struct office *office, cci_address_t address);
/* The endpoint's connections are gone. */
void peers_free(struct office *office);

/* Gives EINVAL if the address is not in use. */
cci_status_t peer_at(struct office *office, cci_address_t address, struct peer **found);
void peer_release(struct office *office, struct peer *peer);

/* Whether a removed peer of the same name is still remembered. */
bool peer_has_predecessor(const struct office *office, const struct peer *peer);
/* Starts its sender. The caller flushes. */
cci_status_t peer_dial(struct office *office, struct peer *peer);
/* A receive names it. Returns whether a timer may have moved. */
bool peer_await(const struct peer *peer);
/* One of its connections has ended. Returns whether the peer is now gone. */
bool peer_lose(struct exchange *exchange, cci_status_t status);

/* For the protocol's table. */
bool peer_claim(struct connection *connection, const struct cci_ctp_request *request);
enum admission peer_admit(struct connection *connection);
void peer_opened(struct connection *connection);

/* For peer_links.c: the peer with that name, which is made if need be. NULL without memory. */
struct peer *peer_named(struct office *office, const uint8_t *name);

#endif
