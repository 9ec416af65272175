/* An intrusive hash table on 64-bit keys. Keys may repeat. */
#ifndef UTIL_TABLE_H
#define UTIL_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_entry {
	uint64_t key;
	struct table_entry *next;
};

struct table {
	struct table_entry **buckets;
	uint64_t multiplier;
	size_t count;
	uint32_t bits;
};

/* The secret keeps a peer that chooses keys from choosing buckets. */
bool table_init(struct table *table, uint64_t secret);
void table_destroy(struct table *table);

/* Never fails: a table that cannot grow gets slower. */
void table_insert(struct table *table, struct table_entry *entry);
/* Does nothing to an entry that is not in the table. */
void table_remove(struct table *table, struct table_entry *entry);

struct table_entry *table_find(const struct table *table, uint64_t key);
struct table_entry *table_find_next(const struct table_entry *entry);

#endif
