/* Whom a message is from, or whom a receive names: a connection of the program's, or a peer. */
#ifndef PROTO_POSTED_SOURCE_H
#define PROTO_POSTED_SOURCE_H

#include "core/uri_id.h"
#include "util/list.h"

struct source {
	struct list receives; /* that name it */
	struct list messages; /* unexpected, and not claimed */
	const void *line;     /* in the keys of lines; all that share an address share it */
	struct peer_id id;
	bool is_proven; /* it has answered at its address */
	bool is_held;	/* its messages match nothing, until it is known whose they are */
};

static inline void source_init(struct source *source)
{
	list_init(&source->receives);
	list_init(&source->messages);
	source->line = source;
}

static inline const void *source_line(const struct source *source)
{
	return source ? source->line : NULL;
}

/* Whether what names the one means the other, provided that it answers at their address. */
static inline bool source_admits(const struct source *named, struct peer_id id)
{
	return (!named->id.identity || named->id.identity == id.identity) &&
	       (!named->id.fingerprint || named->id.fingerprint == id.fingerprint);
}

static inline bool source_names(const struct source *named, const struct source *sender)
{
	return named == sender || (named->line == sender->line && sender->is_proven &&
				   source_admits(named, sender->id));
}

#endif
