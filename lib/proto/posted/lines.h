/* Many first-in, first-out lines, each found by its key. A line takes no memory but its members'.
 */
#ifndef PROTO_POSTED_LINES_H
#define PROTO_POSTED_LINES_H

#include "util/list.h"
#include "util/table.h"

struct line_key {
	uint64_t tag;
	const void *source;
	uint32_t channel;
};

struct in_line {
	struct table_entry entry; /* only the first of a line is in the table */
	struct list ring;
	uint64_t tag;
	const void *source;
	uint32_t channel;
	bool is_first;
};

struct lines {
	struct table table;
	uint64_t source_factor, channel_factor; /* odd, and unknown to peers */
};

void lines_join(struct lines *lines, struct in_line *member, struct line_key key);
void lines_leave(struct lines *lines, struct in_line *member);
/* These give NULL if there is none. */
struct in_line *lines_first(const struct lines *lines, struct line_key key);

static inline struct in_line *lines_next(const struct in_line *member)
{
	struct in_line *next = CONTAINER_OF(member->ring.next, struct in_line, ring);

	return next->is_first ? NULL : next;
}

#endif
