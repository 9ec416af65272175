/* The counters and present values of an endpoint and its connections. */
#ifndef CORE_SURVEY_H
#define CORE_SURVEY_H

#include "core/connection.h"
#include "core/survey_page.h"

enum {
	SURVEY_BOOKMARKS = 16
};

/* Where a viewer's last page ended, since a walk to get there would have no bound. */
struct bookmark {
	struct list *node;
	uint32_t place;	  /* 0 if it is free */
	uint64_t used_ns; /* likewise */
};

/* Lock held. */
void survey_forget(const struct connection *connection);
cci_stats_t survey_endpoint(struct endpoint *endpoint);
cci_stats_t survey_connection(struct connection *connection);

/* Fills in a zeroed page from the connection at that place on. Takes the lock. */
void survey_fill_page(void *context, uint32_t place, struct survey_page *page);

#endif
