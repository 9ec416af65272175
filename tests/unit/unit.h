/* The topics of the unit suite, and the seeded chance that they share. */
#ifndef UNIT_UNIT_H
#define UNIT_UNIT_H

/* The library has constants of these names, and the tests here use only those. */
#pragma push_macro("KIB")
#pragma push_macro("MIB")
#undef KIB
#undef MIB
#include "support/expect.h"
#pragma pop_macro("KIB")
#pragma pop_macro("MIB")

enum {
	SEEDS = 8
};

/* Every test is a process of its own, so one that sets no seed is repeatable too. */
static inline void chance_seed(int seed)
{
	srandom((unsigned)seed + 1);
}

static inline uint32_t chance_below(size_t limit)
{
	return (uint32_t)((size_t)random() % limit);
}

static inline uint64_t chance_u64(void)
{
	uint64_t high = (uint64_t)random() << 42;

	high ^= (uint64_t)random() << 21;
	return high ^ (uint64_t)random();
}

void add_congestion_tests(TCase *topic);
void add_cookies_tests(TCase *topic);
void add_crc32c_tests(TCase *topic);
void add_lock_tests(TCase *topic);
void add_mtu_tests(TCase *topic);
void add_pool_tests(TCase *topic);
void add_ranges_tests(TCase *topic);
void add_receiver_tests(TCase *topic);
void add_siphash_tests(TCase *topic);
void add_stash_tests(TCase *topic);
void add_table_tests(TCase *topic);
void add_tickets_tests(TCase *topic);
void add_timers_tests(TCase *topic);
void add_wire_tests(TCase *topic);

#endif
