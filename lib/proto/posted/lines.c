#include "proto/posted/lines.h"

static uint64_t hash_of(const struct lines *lines, struct line_key key)
{
	return key.tag + (uintptr_t)key.source * lines->source_factor +
	       key.channel * lines->channel_factor;
}

struct in_line *lines_first(const struct lines *lines, struct line_key key)
{
	for (struct table_entry *entry = table_find(&lines->table, hash_of(lines, key)); entry;
	     entry = table_find_next(entry)) {
		struct in_line *first = CONTAINER_OF(entry, struct in_line, entry);

		if (first->tag == key.tag && first->source == key.source &&
		    first->channel == key.channel)
			return first;
	}
	return NULL;
}

void lines_join(struct lines *lines, struct in_line *member, struct line_key key)
{
	struct in_line *first = lines_first(lines, key);

	member->entry.key = hash_of(lines, key);
	member->tag = key.tag;
	member->source = key.source;
	member->channel = key.channel;
	member->is_first = !first;
	if (first) {
		list_append(&first->ring, &member->ring);
	} else {
		list_init(&member->ring);
		table_insert(&lines->table, &member->entry);
	}
}

void lines_leave(struct lines *lines, struct in_line *member)
{
	struct in_line *heir = member->is_first ? lines_next(member) : NULL;

	if (member->is_first)
		table_remove(&lines->table, &member->entry);
	if (heir) {
		heir->is_first = true;
		table_insert(&lines->table, &heir->entry);
	}
	list_remove(&member->ring);
}
