/* Whether a caller is the endpoint that answers at the address that it claims. Lock held. */
#ifndef PROTO_POSTED_PROOF_H
#define PROTO_POSTED_PROOF_H

#include "proto/posted/peer.h"

/* Not from an upcall. Notes what the transport knows about the peer's call. */
void proof_note_call(struct peer *peer, struct connection *connection, uint32_t reference);
/* Not from an upcall. Checks the claim if the vector has its address. The caller flushes. */
void proof_seek(struct office *office, struct peer *peer);
/* The peer has answered at its address. */
void proof_grant(struct office *office, struct peer *peer);
/* An inquiry has been answered. */
void proof_take_answer(struct office *office, struct exchange *inquiry, struct peer_id id);

/* Not from an upcall. What this endpoint answers an inquiry with. */
uint64_t proof_for_inquiry(struct office *office, const struct exchange *inquiry);

/* For the protocol's table. */
void proofs_review(struct endpoint *endpoint);

#endif
