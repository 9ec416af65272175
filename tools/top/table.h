/* A snapshot as lines of text: each endpoint, its totals, and its connections, busiest first. */
#ifndef TOP_TABLE_H
#define TOP_TABLE_H

#include "snapshot.h"

enum {
	/* They stay in place when the rest scrolls. */
	TABLE_HEADING_LINES = 2
};

struct view {
	size_t first_line, line_count; /* of those below the heading */
	size_t columns;		       /* lines are cut there */
	bool hides_connections;
	const char *hint;
	const char *line_start; /* what a terminal needs before each line but the first */
};

size_t table_line_count(const struct snapshot *snapshot, const struct view *view);
/* No newline follows the last line. */
void table_write(const struct snapshot *snapshot, const struct view *view);

#endif
