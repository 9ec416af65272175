#include "core/stash.h"

#include "core/frame.h"
#include "util/ranges.h"

enum {
	PAGE_BYTES = 32 << 10,
	/* A window that is not aligned touches one page more. */
	PAGE_SLOTS = LANE_WINDOW_BYTES / PAGE_BYTES + 1,
	MAX_SHARE = 2,
	MAX_RANGES = 765 /* fills the block */
};

struct stash {
	uint64_t first_page, past_page; /* every page that is held lies in between */
	uint32_t range_count;
	uint32_t page_count;
	uint8_t *pages[PAGE_SLOTS]; /* a ring, indexed by page number */
	struct range ranges[MAX_RANGES];
};

static void *budget_take(struct stash_budget *budget, size_t size)
{
	void *block = budget->bytes_left >= size ? pool_get(budget->pool, size) : NULL;

	if (block)
		budget->bytes_left -= size;
	return block;
}

static void budget_give(struct stash_budget *budget, void *block, size_t size)
{
	pool_put(budget->pool, block, size);
	budget->bytes_left += size;
}

static struct stash *stash_new(struct stash_budget *budget, uint64_t offset)
{
	struct stash *stash = budget_take(budget, sizeof(*stash));

	if (stash) {
		memset(stash, 0, offsetof(struct stash, ranges));
		stash->first_page = offset / PAGE_BYTES;
		stash->past_page = stash->first_page;
	}
	return stash;
}

static bool copy_in(struct stash *stash, struct stash_budget *budget, uint64_t offset,
		    const uint8_t *bytes, size_t length)
{
	while (length) {
		uint64_t number = offset / PAGE_BYTES;
		uint8_t **page = &stash->pages[number % PAGE_SLOTS];
		size_t part = min_u64(length, PAGE_BYTES - offset % PAGE_BYTES);

		if (!*page) {
			/* No lane may hold more than a few times what it leaves for the others. */
			if ((uint64_t)stash->page_count * PAGE_BYTES >
			    MAX_SHARE * budget->bytes_left)
				return false;
			*page = budget_take(budget, PAGE_BYTES);
			if (!*page)
				return false;
			stash->page_count++;
			stash->first_page = min_u64(stash->first_page, number);
			stash->past_page = max_u64(stash->past_page, number + 1);
		}
		memcpy(*page + offset % PAGE_BYTES, bytes, part);
		offset += part;
		bytes += part;
		length -= part;
	}
	return true;
}

enum cci_ctp_delivery stash_put(struct stash **stash, struct stash_budget *budget, uint64_t offset,
				const uint8_t *bytes, size_t length)
{
	struct range range = {offset, offset + length};

	if (!*stash)
		*stash = stash_new(budget, offset);
	if (!*stash)
		return CCI_CTP_NO_ROOM;
	if (ranges_cover((*stash)->ranges, (*stash)->range_count, range))
		return CCI_CTP_DUPLICATE;
	if (copy_in(*stash, budget, offset, bytes, length) &&
	    ranges_add((*stash)->ranges, &(*stash)->range_count, MAX_RANGES, range))
		return CCI_CTP_TAKEN;
	stash_trim(stash, budget, 0);
	return CCI_CTP_NO_ROOM;
}

size_t stash_peek(const struct stash *stash, uint64_t offset, const uint8_t **bytes)
{
	if (stash->ranges[0].start > offset)
		return 0;
	*bytes = stash->pages[offset / PAGE_BYTES % PAGE_SLOTS] + offset % PAGE_BYTES;
	return min_u64(stash->ranges[0].end - offset, PAGE_BYTES - offset % PAGE_BYTES);
}

void stash_trim(struct stash **stash, struct stash_budget *budget, uint64_t offset)
{
	struct stash *held = *stash;

	if (!held)
		return;
	while (held->range_count && held->ranges[0].end <= offset)
		ranges_drop_first(held->ranges, &held->range_count);

	uint64_t keep_from = held->range_count ? offset / PAGE_BYTES : held->past_page;

	for (; held->first_page < keep_from; held->first_page++) {
		uint8_t **page = &held->pages[held->first_page % PAGE_SLOTS];

		if (!*page)
			continue;
		budget_give(budget, *page, PAGE_BYTES);
		held->page_count--;
		*page = NULL;
	}
	if (!held->range_count) {
		budget_give(budget, held, sizeof(*held));
		*stash = NULL;
	}
}
