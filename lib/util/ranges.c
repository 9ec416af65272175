#include "util/ranges.h"

#include "util/numbers.h"

#include <string.h>

/* The first range that ends at or after the value. */
static uint32_t first_reaching(const struct range *ranges, uint32_t count, uint64_t value)
{
	uint32_t low = 0;

	while (low < count) {
		uint32_t middle = low + (count - low) / 2;

		if (ranges[middle].end < value)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

bool ranges_add(struct range *ranges, uint32_t *count, uint32_t capacity, struct range added)
{
	uint32_t first = first_reaching(ranges, *count, added.start);
	uint32_t past = first;

	for (; past < *count && ranges[past].start <= added.end; past++) {
		added.start = min_u64(added.start, ranges[past].start);
		added.end = max_u64(added.end, ranges[past].end);
	}
	if (past == first && *count == capacity)
		return false;
	if (past != first + 1)
		memmove(&ranges[first + 1], &ranges[past], (*count - past) * sizeof(*ranges));
	ranges[first] = added;
	*count = *count + 1 - (past - first);
	return true;
}

bool ranges_cover(const struct range *ranges, uint32_t count, struct range wanted)
{
	uint32_t index = first_reaching(ranges, count, wanted.end);

	return index < count && ranges[index].start <= wanted.start;
}

void ranges_drop_first(struct range *ranges, uint32_t *count)
{
	memmove(ranges, ranges + 1, --*count * sizeof(*ranges));
}
