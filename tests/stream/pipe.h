/* Reliable pipes between simulated hosts, which delay, fill up and get cut. */
#ifndef STREAM_PIPE_H
#define STREAM_PIPE_H

#include "host.h"

enum parcel_kind {
	PARCEL_OPEN,
	PARCEL_BYTES,
	PARCEL_RMA,
	PARCEL_RESULT, /* of an RMA, with a read's bytes */
	PARCEL_END
};

struct parcel {
	struct parcel *next;
	enum parcel_kind kind;
	uint64_t due_ns;
	struct cci_ctp_rma rma;
	uint32_t local_key;
	bool granted;
	uint32_t length, taken;
	uint8_t bytes[];
};

struct parcels {
	struct parcel *head, *tail;
};

/* Parcels on their way to one end, in order. */
struct track {
	struct appointment arrival;
	struct parcels parcels;
	struct end *to;
};

struct end {
	struct pipe *pipe;
	struct end *other;
	struct host *host;
	bool is_raw; /* a test reads and writes it, and no library */
	bool is_open, is_closed;
	bool is_cut; /* what it sends vanishes */
	struct track wire, results;
	struct parcels unread, finished;
	uint64_t unread_by_other;
	struct appointment wake;
	bool is_blocked, has_room_again;
	struct list member, news; /* of its station */

	/* The transport's. */
	struct cci_ctp_connection *connection;
	uint8_t *output;
	size_t output_sent, output_length;
	struct cci_ctp_loan loan; /* what is left of it */
	uint32_t rma_count;
	bool awaits_rma;
};

struct pipe {
	struct pipe *next;
	struct end client, server;
	void *context; /* of the client's connect */
};

/* One host's part. */
struct station {
	bool is_listening;
	bool is_raw;
	struct list ends, news, pins;
};

enum coverage {
	PATH_BLOCKED,
	PATH_LOAN,
	PATH_LATER_PEEK,
	PATH_DESTINATION,
	PATH_FETCH,
	PATH_FAILED_FETCH,
	PATH_STALE_EPOCH,
	PATH_REWIND,
	PATH_FULL_STASH,
	PATH_STALL,
	PATH_HARDWARE_READ,
	PATH_HARDWARE_WRITE,
	PATH_REVOKED_UNDER_HARDWARE,
	PATH_UNPINNED_BESIDE_PINNED,
	PATH_DEREGISTERED_UNDER_HARDWARE,
	PATH_NOBODY_THERE,
	PATH_REFUSED_PIPE,
	PATH_CUT,
	PATH_DEATH,
	PATH_COUNT
};

/* How pipes and their transport behave. The doubles are chances. */
struct pipes {
	uint64_t delay_ns;
	uint64_t hardware_ns;	 /* the most by which an RMA's result is later still */
	uint64_t loss_notice_ns; /* the longest that a cut goes unnoticed */
	uint64_t capacity;	 /* of each direction */
	uint32_t output_bytes;	 /* the transport's buffer */
	uint32_t least_loan;	 /* 0 for no loans */
	uint32_t most_loan;
	uint32_t fetch_bytes;
	uint32_t rma_limit;
	double cutting; /* that a send or a read is short */
	double blocking, refusing;
	double placing; /* that it asks for a destination */
	double failing_fetch;

	/* Either may be NULL. A pipe has failed, or RMA on it may have changed memory. */
	void (*on_fault)(const struct pipe *pipe);
	void (*on_change)(const struct pipe *pipe);

	struct pipe *latest;
};

extern struct pipes pipes;
/* How often each path was taken, since the process began. */
extern uint64_t reached[PATH_COUNT];

/* Sound pipes with no options. */
void pipes_reset(void);
void pipes_clear(void);
struct station *station_of(const struct host *host);

/* The client's end stays blocked until the server's host has taken the pipe. */
struct pipe *pipe_open(struct host *client, struct host *server);
/* Both directions lose what is on its way from some byte on, and then end. */
void pipe_cut(struct pipe *pipe);

struct parcel *parcel_new(enum parcel_kind kind, const void *bytes, size_t length);
struct parcel *parcels_pop(struct parcels *parcels);
void parcels_push(struct parcels *parcels, struct parcel *parcel);
void track_send(struct track *track, struct parcel *parcel, uint64_t delay_ns);

void end_send(struct end *end, struct parcel *parcel);
/* The next bytes that were unread have been taken. */
void end_take(struct end *end, size_t length);
/* Has its host look at it. */
void end_announce(struct end *end);
void end_wake_later(struct end *end);
/* Nothing more of what it has sent arrives. */
void end_sever(struct end *end);
void end_close(struct end *end);

#endif
