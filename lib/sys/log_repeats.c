#include "sys/log_repeats.h"

#include <stdio.h>

/* FNV-1a */
static uint64_t hash_of(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return hash;
}

static void retire(const struct repeats *repeats, struct repeat *slot)
{
	if (slot->count > REPEATS_SHOWN)
		repeats->tell(slot->label, slot->quote, slot->count - REPEATS_SHOWN);
	slot->count = 0;
	slot->last_turn = 0;
}

void repeats_expire(struct repeats *repeats, uint64_t now_ns)
{
	for (struct repeat *slot = repeats->slots; slot < repeats->slots + REPEATS_TRACKED; slot++)
		if (slot->count && now_ns >= slot->first_ns + REPEATS_PERIOD_NS)
			retire(repeats, slot);
}

bool repeats_admit(struct repeats *repeats, const char *label, const char *text, uint64_t now_ns)
{
	struct repeat *stalest = repeats->slots;
	uint64_t hash = hash_of(text);

	repeats->turns++;
	for (struct repeat *slot = stalest; slot < repeats->slots + REPEATS_TRACKED; slot++) {
		if (slot->count && slot->hash == hash && slot->label == label) {
			slot->last_turn = repeats->turns;
			return ++slot->count <= REPEATS_SHOWN;
		}
		if (slot->last_turn < stalest->last_turn)
			stalest = slot;
	}
	retire(repeats, stalest);
	*stalest = (struct repeat){hash, 1, now_ns, repeats->turns, label, ""};
	(void)snprintf(stalest->quote, sizeof(stalest->quote), "%s", text);
	return true;
}
