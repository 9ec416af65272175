#include "util/table.h"

#include <stdlib.h>

enum {
	INITIAL_BITS = 6
};

static struct table_entry **bucket_of(const struct table *table, uint64_t key)
{
	return &table->buckets[(key * table->multiplier) >> (64 - table->bits)];
}

static void link_entry(struct table *table, struct table_entry *entry)
{
	struct table_entry **bucket = bucket_of(table, entry->key);

	entry->next = *bucket;
	*bucket = entry;
}

static bool resize(struct table *table, uint32_t bits)
{
	struct table_entry **old = table->buckets;
	size_t old_count = old ? (size_t)1 << table->bits : 0;
	struct table_entry **buckets = calloc((size_t)1 << bits, sizeof(struct table_entry *));

	if (!buckets)
		return false;
	table->buckets = buckets;
	table->bits = bits;
	for (size_t i = 0; i < old_count; i++) {
		while (old[i]) {
			struct table_entry *entry = old[i];

			old[i] = entry->next;
			link_entry(table, entry);
		}
	}
	free(old);
	return true;
}

bool table_init(struct table *table, uint64_t secret)
{
	*table = (struct table){.multiplier = secret | 1};
	return resize(table, INITIAL_BITS);
}

void table_destroy(struct table *table)
{
	free(table->buckets);
}

void table_insert(struct table *table, struct table_entry *entry)
{
	if (++table->count > (size_t)1 << table->bits)
		(void)resize(table, table->bits + 1);
	link_entry(table, entry);
}

void table_remove(struct table *table, struct table_entry *entry)
{
	for (struct table_entry **at = bucket_of(table, entry->key); *at; at = &(*at)->next) {
		if (*at == entry) {
			*at = entry->next;
			table->count--;
			return;
		}
	}
}

static struct table_entry *first_match(struct table_entry *entry, uint64_t key)
{
	while (entry && entry->key != key)
		entry = entry->next;
	return entry;
}

struct table_entry *table_find(const struct table *table, uint64_t key)
{
	return first_match(*bucket_of(table, key), key);
}

struct table_entry *table_find_next(const struct table_entry *entry)
{
	return first_match(entry->next, entry->key);
}
