/* RMA by key and atomics: the memory that they work on, and what must be in it afterwards. */
#ifndef SIM_POSTED_ACCESS_H
#define SIM_POSTED_ACCESS_H

#include "book.h"

/* Exposes the cells that all peers add to. */
void access_open_cells(struct player *player);
/* Each addition must have been applied once, or at most once if it has not succeeded. */
void access_audit_cells(const struct player *player);

/* These complete a new operation whose peer is up. */
void access_plan_transfer(struct post *post, uint64_t length, uint32_t part_count);
void access_plan_atomic(struct post *post);
void access_on_started(struct post *post);
/* Deregisters and frees the region that it has to itself. */
void access_withdraw(struct post *post);

/* Requires that the write is in the peer's memory. */
void access_check_landed(struct post *post);
void access_on_completion(struct post *post);
void access_on_written(const struct host *host, const cci_details_t *details);

#endif
