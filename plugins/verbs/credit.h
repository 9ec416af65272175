/*
 * Flow control for many connections over one shared receive queue. It does no I/O.
 *
 * A connection owns two receives: one behind its first credit, and one for the answer to its ask.
 * The rest of its window is borrowed from the pool. A send spends a credit unless it is an answer.
 * A sender asks when it runs low, and has at most one ask open. So a sender with no credit is
 * always owed an answer, which needs no credit and calls for nothing in return.
 */
#ifndef VERBS_CREDIT_H
#define VERBS_CREDIT_H

#include "util/list.h"
#include "util/numbers.h"
#include "verbs/wire.h"

/* A borrower that has not asked for this long gives way to one that does. */
#define CREDIT_IDLE_NS (50 * MILLISECOND)

enum {
	CREDIT_OWN_RECEIVES = 2
};

struct credit_pool {
	uint32_t size, spare;
	uint32_t borrower_count;
	struct list borrowers; /* the one that asked longest ago first */
	struct list owing;     /* for which credit_needs_send may be true */
};

struct credit {
	/* As a sender. */
	uint32_t held;
	uint32_t peer_window;
	bool is_asking;

	/* As a receiver. */
	uint32_t window;
	uint32_t told_window;
	uint32_t promised; /* granted, and not yet seen spent or returned */
	bool owes_answer;
	uint64_t asked_ns;

	struct list borrower, owing;
};

void credit_pool_init(struct credit_pool *pool, uint32_t size);
void credit_init(struct credit *credit);
/* Takes back what it borrowed. Nothing more can arrive for it. */
void credit_close(struct credit_pool *pool, struct credit *credit);

bool credit_can_send(const struct credit *credit);
/* Whether a header must leave even without data. If so, it can. */
bool credit_needs_send(const struct credit *credit);
void credit_note_if_owing(struct credit_pool *pool, struct credit *credit);
/* Accounts for a send, which must be possible, and gives its header. */
struct header credit_send(struct credit *credit);
/* Accounts for a send of the peer's. Returns false, and changes nothing, if it breaks the rules. */
bool credit_receive(struct credit_pool *pool, struct credit *credit, struct header header,
		    bool has_data, uint64_t now_ns);

#endif
