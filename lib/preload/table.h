/* What each of the process's descriptors is. Anyone may read it, and most entries are NULL. */
#ifndef PRELOAD_TABLE_H
#define PRELOAD_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	TABLE_SIZE = 1 << 20
};

enum entry_kind {
	ENTRY_SOCKET,
	ENTRY_POLLER,
	ENTRY_OWN /* the shim's or the library's */
};

/* Starts what it stands for. That is recycled but never freed, so a stale pointer can be read. */
struct entry {
	enum entry_kind kind; /* never changes */
	int fd;		      /* one that refers to it */
	uint32_t descriptors; /* of the program's */
};

extern struct entry *_Atomic table_entries[TABLE_SIZE];

static inline struct entry *table_get(int fd)
{
	return fd >= 0 && fd < TABLE_SIZE ? table_entries[fd] : NULL;
}

static inline bool table_has(int fd, enum entry_kind kind)
{
	const struct entry *entry = table_get(fd);

	return entry && entry->kind == kind;
}

/* The descriptor is within the table. */
void table_set(int fd, struct entry *entry);
/* Above every descriptor that has had an entry. */
int table_end(void);
/* The lowest descriptor with that entry, or -1. */
int table_find(const struct entry *entry);

#endif
