/*
 * Who an endpoint is, and how it shows that.
 *
 * An endpoint has a secret for each address, which it gives only to whoever it calls there. Its
 * proof to a peer is a keyed hash of the two secrets that they have for each other. A callee
 * works out its caller's proof from the call, and answers with its own. So a call and an answer
 * have the same proof only if they are from one endpoint, and neither helps at a third.
 */
#ifndef PROTO_POSTED_IDENTITY_H
#define PROTO_POSTED_IDENTITY_H

#include "proto/posted/name.h"

struct identity_keys {
	struct siphash_key secrets[2], fingerprints;
};

struct identity_keys identity_draw_keys(struct endpoint *endpoint);
/* For the name's address, whatever its id. */
struct siphash_key identity_secret(const struct identity_keys *own, const uint8_t *name);
uint64_t identity_proof(const struct siphash_key *provers, const struct siphash_key *verifiers);
/* The id may be shown to anyone, since the proof cannot be had from it. */
struct peer_id identity_of_peer(const struct identity_keys *own, uint64_t identity, uint64_t proof);

static inline uint32_t identity_issuer(const struct endpoint *endpoint)
{
	return (uint32_t)(endpoint->identity >> 32);
}

#endif
