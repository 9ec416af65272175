/*
 * What makes a server raise a request once, however often its client repeats it. The server hands a
 * ticket to whoever greets it, and raises one request for each. The client shows each server only
 * the first ticket that it got from there.
 */
#ifndef UTIL_TICKETS_H
#define UTIL_TICKETS_H

#include "util/bytes.h"
#include "util/siphash.h"

enum {
	/* The latest this many are told apart exactly. */
	TICKET_WINDOW = 1 << 20,
	TICKET_WORDS = TICKET_WINDOW / 64,
	MAX_HELD_TICKETS = 8
};

#define TOO_MANY_ISSUERS "%d servers in turn took a request at one address, and none answered it"

struct ticket {
	uint64_t serial;
	uint32_t issuer; /* the same in all of one server's */
	uint32_t tag;
};

/* A server's. Zeroed, with a random key, is new. */
struct tickets {
	struct siphash_key key;
	uint64_t issued;
	/* Serials go round the words in laps. Each word is of the last lap that spent any of it. */
	uint32_t laps[TICKET_WORDS];
	uint64_t spent[TICKET_WORDS];
};

/* A connect's, one from each server that has answered it. Zeroed is empty. */
struct held_tickets {
	uint32_t count;
	struct ticket tickets[MAX_HELD_TICKETS];
};

uint32_t tickets_issuer(const struct tickets *tickets);
struct ticket tickets_issue(struct tickets *tickets);
/* True too if a later lap has taken its word, since it may have been. */
bool tickets_is_spent(const struct tickets *tickets, uint64_t serial);
/* Whether it was issued here and is not spent. */
bool tickets_is_valid(const struct tickets *tickets, struct ticket ticket);
void tickets_spend(struct tickets *tickets, uint64_t serial);

/* Replaces the ticket by the first from its issuer. False if that is one issuer too many. */
bool tickets_hold(struct held_tickets *held, struct ticket *ticket);

static inline void ticket_write(struct writer *writer, struct ticket ticket)
{
	write_u64(writer, ticket.serial);
	write_u32(writer, ticket.issuer);
	write_u32(writer, ticket.tag);
}

static inline struct ticket ticket_read(struct reader *reader)
{
	struct ticket ticket;

	ticket.serial = read_u64(reader);
	ticket.issuer = read_u32(reader);
	ticket.tag = read_u32(reader);
	return ticket;
}

#endif
