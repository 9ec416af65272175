#include "sock/records.h"

enum {
	FIRST_CAPACITY = 8,
	MAX_CAPACITY = 1 << 20
};

bool records_grow(struct records *records, struct pool *pool)
{
	uint32_t count = records->count;
	uint32_t capacity = count ? 2 * count : FIRST_CAPACITY;
	struct record *ring =
		capacity <= MAX_CAPACITY ? pool_get(pool, capacity * sizeof(*ring)) : NULL;

	if (!ring)
		return false;
	for (uint32_t i = 0; i < count; i++)
		ring[i] = *records_at(records, i);
	records_clear(records, pool);
	*records = (struct records){.ring = ring, .count = count, .capacity = capacity};
	return true;
}

uint32_t records_find(const struct records *records, uint64_t number)
{
	uint32_t low = 0;
	uint32_t high = records->count;

	if (!high || records_at(records, 0)->number >= number)
		return 0;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (records_at(records, middle)->number < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void records_clear(struct records *records, struct pool *pool)
{
	if (records->ring)
		pool_put(pool, records->ring, records->capacity * sizeof(*records->ring));
	*records = (struct records){0};
}
