/* The ledger of posted operations: who posted what and to whom, and what has become of it. */
#ifndef SIM_POSTED_BOOK_H
#define SIM_POSTED_BOOK_H

#include "content.h"
#include "workload.h"

#include <cci/ext.h>

enum {
	MAX_POSTS = 4096,
	MAX_ROUTES = 256,
	MAX_PARTS = 5,
	MAX_HELD = 32,
	CHANNELS = 2,
	CELLS = CCI_OP_INLINE_BYTES / sizeof(uint64_t),
	/* Each addition has two bits of every cell, so that a second application shows. */
	MAX_ADDITIONS = 32
};

/* Those that were refused for want of room, and the ROOM events that they are owed. */
struct room {
	uint32_t refusals;
	bool is_awaited;
};

/* One way to a peer: an end of a connection, or an address until it is removed. */
struct route {
	struct host *from, *to;
	cci_address_t address;
	cci_connection_t *connection;
	struct route *back; /* a connection's other end */
	bool is_ordered;
	bool awaits_outcome;
	bool gone;     /* given up by its program, or with its endpoint */
	bool troubled; /* a connection has had a cause to fail */
	bool closed;   /* a connection has raised CLOSED */
	bool has_been_used, has_completed;
	const struct post *trial; /* the latest, of an address that has had trouble */
	uint32_t trial_count;
	struct room room;
};

/* An iovec whose parts are allocations of their own, so that a sanitizer sees an overrun. */
struct vector {
	struct iovec parts[MAX_PARTS];
	uint32_t count;
	uint64_t length;
};

/* Memory that a peer has exposed for one operation. */
struct exposure {
	uint8_t *bytes;
	cci_rma_handle_t *handle; /* NULL once it is withdrawn */
};

/* What is known of a send at its receiver. */
struct delivery {
	struct post *receive; /* or the one that will name its claim */
	uint64_t seen_tick;   /* of its MATCH; 0 if there has been none */
	uint8_t *start;	      /* in a multi-receive's buffer */
	uint64_t stored;
	bool has_arrived;  /* the sender has been told so */
	bool may_be_lost;  /* the receiver has restarted */
	bool was_unproven; /* it had no address, and its sender may have been out of reach */
};

struct post {
	uint32_t id;
	cci_op_t op;
	struct host *host;
	struct route *route; /* NULL for all peers */
	struct vector local;
	/* A claim's receive is placed when it peeks, and started later. */
	uint64_t placed_tick, cancelled_tick, ended_tick;
	bool started;
	bool had_begun; /* when it was cancelled, so it may still take effect */
	bool is_late;	/* a receive that may start after the program's last step */
	bool abandoned; /* its endpoint has gone */
	cci_status_t status;
	const struct post *flush; /* the first after it */

	struct delivery delivery;

	struct exposure remote;
	bool is_addition; /* on the peer's shared cells */
	uint32_t field;	  /* which two bits of them */
	uint8_t *result;
	bool must_be_refused, may_be_refused;
	bool has_landed, was_announced;
};

/* What lasts as long as one endpoint. */
struct life {
	struct route *addresses[WORKLOAD_MAX_HOSTS];
	struct room receive_room;
	cci_counter_t *counter; /* shared by the operations that also raise an event */
	cci_counts_t counted;
	uint64_t cells[CELLS];
	uint64_t cells_key;
	cci_counter_t *cells_counter;
	struct post *additions[MAX_ADDITIONS];
	uint32_t addition_count;
	cci_event_t *held[MAX_HELD];
	uint32_t held_count;
	uint64_t wound_down_ns; /* when it began to */
	bool is_up, has_flushed;
	bool has_cut_a_receive; /* whose message then counts as unexpected, whatever the limit */
};

/* A host's program. The doubles are chances. */
struct player {
	struct host *host;
	uint32_t send_timeout_us, notices;
	uint32_t unexpected_bytes;
	uint32_t receive_buffers, send_buffers, posted_count; /* 0 for the default */
	double holding, receiving, addressing, lengthening;
	struct life life;
};

struct book {
	const struct host *closing; /* asleep in cci_destroy_endpoint, or NULL */
	struct player players[WORKLOAD_MAX_HOSTS];
	struct post *posts[MAX_POSTS];
	struct route *routes[MAX_ROUTES];
	uint32_t post_count, route_count;
	uint32_t first_open; /* every earlier post has ended */
	uint64_t tick;	     /* orders what the programs do and see */
	bool all_may_fail;
	/* By address, from the first host to the second: a cause to fail, and a removal. */
	bool troubled[WORKLOAD_MAX_HOSTS][WORKLOAD_MAX_HOSTS];
	bool removed[WORKLOAD_MAX_HOSTS][WORKLOAD_MAX_HOSTS];
	struct tally tally;
};

enum feat {
	FEAT_LONG_MATCH,
	FEAT_TRUNCATION,
	FEAT_MULTI_RECEIVE,
	FEAT_CLAIM,
	FEAT_STRANGER,
	FEAT_FULL_UNEXPECTED,
	FEAT_FAILED_RECEIVE,
	FEAT_FAILED_LONG_SEND,
	FEAT_CANCELLED_RECEIVE,
	FEAT_CANCELLED_OPERATION,
	FEAT_CANCELLED_IN_FLIGHT,
	FEAT_CANCELLED_IN_MID_MESSAGE,
	FEAT_CANCELLED_BY_PEER,
	FEAT_FLUSH,
	FEAT_FAILED_FLUSH,
	FEAT_ADDITION,
	FEAT_APPLIED_FAILURE,
	FEAT_REFUSAL,
	FEAT_WRITTEN,
	FEAT_COUNTER,
	FEAT_CLOSED,
	FEAT_ROOM,
	FEAT_BOTH_START,
	FEAT_RECONNECTION,
	FEAT_COUNT
};

extern struct book book;
/* How often each has happened, since the process began. */
extern uint64_t feats[FEAT_COUNT];

#define REQUIRE_OK(call) REQUIRE((call) == CCI_SUCCESS, "%s", cci_last_error())
/* Only one allocation fails, so a second try must work. */
#define INSIST(call)                                                                               \
	do {                                                                                       \
		int first_status = (call);                                                         \
                                                                                                   \
		REQUIRE_OK(world_planned_failure(first_status) ? (call) : first_status);           \
	} while (0)

static inline struct player *player_of(const struct host *host)
{
	return &book.players[host->index];
}

struct route *book_add_route(struct host *from, struct host *to);
bool route_may_fail(const struct route *route);
/* Whether its receiver has done something that drops the messages that wait. */
bool route_may_drop(const struct route *route);
void book_trouble(const struct host *one, const struct host *other);
/* Whether a route from or to the host has had a cause to fail. */
bool book_is_troubled(const struct host *host);

/* The parts are zeroed. */
void vector_open(struct vector *vector, uint64_t length, uint32_t part_count);
void vector_fill(const struct vector *vector, uint32_t tag);
/* Whether it starts with so much of that content, and is still zero beyond. */
bool vector_holds(const struct vector *vector, uint64_t length, uint32_t tag);
void vector_close(struct vector *vector);

struct post *book_add_post(struct host *host, struct route *route, cci_op_kind_t kind);
/* Frees its buffers. */
void post_release(struct post *post);
/* Takes back the newest, which the library did not accept. */
void post_discard(struct post *post);
bool post_is_rendezvous(const struct post *post);
/* Whether it completes before the peer has it. */
bool post_is_early(const struct post *post);
bool post_has_own_counter(const struct post *post);

/* Call it before the endpoint is destroyed, and again after. */
void book_on_host_gone(const struct host *host);
const char *book_awaited(void);
void book_clear(void);

#endif
