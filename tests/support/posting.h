/* Posting operations in a line, and taking their events. */
#ifndef SUPPORT_POSTING_H
#define SUPPORT_POSTING_H

#include "support/node.h"

/* The kind is SEND, RECV and so on. The rest are designated members of cci_op_t. */
#define OP(name, ...) (&(cci_op_t){.size = sizeof(cci_op_t), .kind = CCI_OP_##name, __VA_ARGS__})
#define TRY_POST(node, name, ...) cci_post((node)->endpoint, OP(name, __VA_ARGS__))
#define POST(node, name, ...) EXPECT_OK(TRY_POST(node, name, __VA_ARGS__))
#define PART(bytes, length) .parts = &(struct iovec){(void *)(bytes), (length)}, .part_count = 1

#define TIMEOUT(duration_ms) (&(struct timeval){(duration_ms) / 1000, (duration_ms) % 1000 * 1000L})

/* A copy of an event that has been returned. */
struct outcome {
	cci_event_type_t type;
	cci_status_t status;
	cci_connection_t *connection;
	uint32_t number;
	cci_details_t details; /* without the uri, which follows */
	char uri[NODE_URI_BYTES];
};

/* Returns the event. Of one that has no status, only the type and the details are kept. */
struct outcome outcome_of(cci_event_t *event);

/* The node's next event must be this one. */
#define EXPECT_NEXT(node, type, number, status)                                                    \
	expect_outcome_at(__FILE__, __LINE__, true, node, CCI_EVENT_##type, number, status)
/* This event must come. Those that come before it are set aside for later expectations. */
#define EXPECT_SOON(node, type, number, status)                                                    \
	expect_outcome_at(__FILE__, __LINE__, false, node, CCI_EVENT_##type, number, status)
struct outcome expect_outcome_at(const char *file, int line, bool is_next, const struct node *node,
				 cci_event_type_t type, uint32_t number, cci_status_t status);
void expect_nothing_set_aside(void);

/* Tries again for as long as the queue is full. */
void post_when_room(const struct node *node, const cci_op_t *op);

cci_counter_t *counter_open(const struct node *node);
/* The counts come to exactly these. */
#define EXPECT_COUNTS(counter, successes, errors)                                                  \
	expect_counts_at(__FILE__, __LINE__, counter, successes, errors)
void expect_counts_at(const char *file, int line, cci_counter_t *counter, uint64_t successes,
		      uint64_t errors);

cci_address_t address_insert(const struct node *node, const char *uri);

#endif
