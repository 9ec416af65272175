#include "util/table.h"

#include "unit.h"

enum {
	ENTRIES = 1000,
	KEYS = 300
};

static struct table_entry entries[ENTRIES];
static bool present[ENTRIES];

static void check_key(const struct table *table, uint64_t key)
{
	bool found[ENTRIES] = {0};

	for (struct table_entry *at = table_find(table, key); at; at = table_find_next(at)) {
		REQUIRE(!found[at - entries], "an entry was found twice");
		found[at - entries] = true;
	}
	for (size_t i = 0; i < ENTRIES; i++)
		REQUIRE(found[i] == (present[i] && entries[i].key == key), "entry %zu is wrong", i);
}

/* The first secret is 0, which puts every key in one bucket. */
START_TEST(table_finds_exactly_the_entries_with_a_key_as_it_grows)
{
	struct table table;
	size_t count = 0;

	chance_seed(_i);
	ck_assert(table_init(&table, _i ? chance_u64() : 0));
	for (int step = 0; step < 4000; step++) {
		uint32_t index = chance_below(ENTRIES);

		table_remove(&table, &entries[index]);
		count -= present[index];
		present[index] = chance_below(3) != 0;
		check_key(&table, present[index] ? KEYS : entries[index].key);
		if (present[index]) {
			entries[index].key = chance_below(KEYS);
			table_insert(&table, &entries[index]);
			count++;
		}
		check_key(&table, chance_below(KEYS));
		REQUIRE(table.count == count, "the count is wrong at step %d", step);
	}
	ck_assert_uint_ge((size_t)1 << table.bits, count);
	table_destroy(&table);
}
END_TEST

void add_table_tests(TCase *topic)
{
	tcase_add_loop_test(topic, table_finds_exactly_the_entries_with_a_key_as_it_grows, 0,
			    SEEDS);
}
