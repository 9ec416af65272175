/* Posted receives: finding the one for a message, and completing it. Lock held. */
#ifndef PROTO_POSTED_RECEIVE_H
#define PROTO_POSTED_RECEIVE_H

#include "proto/envelope.h"
#include "proto/posted/office.h"
#include "proto/scatter.h"

/* What a receive asks for. A NULL source is any. */
struct filter {
	uint64_t tag, ignore;
	struct source *source;
	uint32_t channel;
};

/* It is its event's buffer. A multi-receive has a child for each message. */
struct receive {
	struct event *event; /* NULL in a stand-in */
	struct in_line in_line;
	struct list member; /* of those that are posted, or of those that are pulling */
	struct list with_source;
	union {
		uint64_t serial; /* while it is posted */
		uint64_t offer;	 /* while it is pulling */
	};
	uint64_t capacity;
	uint64_t filled; /* by its children, or by what it has pulled */
	uint64_t min_room;
	union {
		struct { /* while it is posted */
			uint64_t tag, ignore;
			const struct source *source;
		};
		struct envelope envelope;
	};
	struct receive *parent;
	uint32_t holds; /* of a multi-receive: one while it is posted, and one for each child */
	cci_address_t address; /* that it named */
	uint16_t part_count;
	bool is_child;
	bool has_children;
	struct scatter scatter;
	struct iovec parts[];
};

static inline uint64_t receive_stored(const struct receive *receive)
{
	return min_u64(receive->envelope.length, receive->capacity);
}

static inline bool receive_is_posted(const struct receive *receive)
{
	return list_is_linked(&receive->in_line.ring);
}

cci_status_t receive_new(struct office *office, const cci_op_t *op, uint64_t capacity,
			 struct receive **made);
void receive_free(struct receive *receive);
/* Raises the receive queue's ROOM event, if it is due. */
void receives_announce_room(struct office *office);

void receive_post(struct office *office, struct receive *receive, const struct filter *filter);
/* Ends one that is posted. */
void receive_withdraw(struct office *office, struct receive *receive, cci_status_t status);
/* The same for all that name the source. */
void receives_fail(struct office *office, struct source *source, cci_status_t status);

/* The oldest posted one that matches, or NULL. */
struct receive *receives_find(const struct office *office, const struct envelope *envelope,
			      const struct source *source);

/*
 * Gives the message to the receive, and returns the one to fill: itself or a child. NULL if it was
 * a multi-receive that has ended instead.
 */
struct receive *receive_match(struct office *office, struct receive *receive,
			      const struct envelope *envelope, struct connection *connection);

/* The same for one that is not a multi-receive. */
void receive_match_whole(struct office *office, struct receive *receive,
			 const struct envelope *envelope, struct connection *connection);

/* For one that is matched. SUCCESS means that all that fits is in place. */
void receive_complete(struct receive *receive, cci_status_t status);

/* For a cancelled one that was pulling: it has no buffer, and counts off the data still to come. */
struct receive *receive_make_stand_in(const struct receive *receive);
void receive_free_stand_in(struct endpoint *endpoint, struct receive *stand_in);

/* Ends a hold on a multi-receive. */
void receive_release(struct receive *multi);

#endif
