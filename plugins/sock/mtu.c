#include "sock/mtu.h"

#include "sock/wire.h"
#include "util/numbers.h"

/* A search is cheap, and heavy loss can end one too low. */
#define SEARCH_AGAIN_NS (30 * SECOND)

enum {
	BLACK_HOLE_ROUNDS = 3,
	PROBE_TRIES = 3
};

void mtu_init(struct mtu *mtu, uint16_t most)
{
	*mtu = (struct mtu){.search_ns = NEVER, .size = most, .most = most};
}

void mtu_on_acked(struct mtu *mtu, uint64_t number, uint16_t size)
{
	if (size >= mtu->size)
		mtu->proven_number = max_u64(mtu->proven_number, number);
	if (size >= mtu->suspect_size)
		mtu->suspect_rounds = 0;
}

bool mtu_on_lost(struct mtu *mtu, uint64_t number, uint16_t size, uint64_t next_number)
{
	if (size <= WIRE_SMALLEST_DATAGRAM || size > mtu->size || number < mtu->proven_number ||
	    number < mtu->suspect_number)
		return false;
	if (!mtu->suspect_rounds || size < mtu->suspect_size)
		mtu->suspect_size = size;
	mtu->suspect_number = next_number;
	if (++mtu->suspect_rounds < BLACK_HOLE_ROUNDS)
		return false;
	*mtu = (struct mtu){.size = WIRE_SMALLEST_DATAGRAM, .most = mtu->most};
	return true;
}

uint16_t mtu_start_probe(struct mtu *mtu)
{
	mtu->search_ns = NEVER;
	return (uint16_t)(mtu->too_large ? (mtu->size + mtu->too_large) / 2 : mtu->most);
}

void mtu_end_probe(struct mtu *mtu, uint16_t size, bool acked, uint64_t now_ns)
{
	if (acked) {
		mtu->size = size > mtu->size ? size : mtu->size;
		mtu->probe_failures = 0;
	} else if (++mtu->probe_failures == PROBE_TRIES) {
		mtu->too_large = size;
		mtu->probe_failures = 0;
	}
	mtu->search_ns = mtu->size == mtu->most ? NEVER : now_ns;
	if (mtu->too_large && mtu->too_large <= mtu->size + 1) {
		mtu->too_large = 0;
		mtu->search_ns = saturating_add(mtu->search_ns, SEARCH_AGAIN_NS);
	}
}
