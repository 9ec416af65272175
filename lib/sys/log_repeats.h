/* Limits how often one line is logged. It has no timer: later lines bring the counts out. */
#ifndef SYS_LOG_REPEATS_H
#define SYS_LOG_REPEATS_H

#include "util/numbers.h"

#include <stdbool.h>

#define REPEATS_PERIOD_NS (10 * SECOND)

enum {
	REPEATS_SHOWN = 5, /* in each period */
	REPEATS_TRACKED = 32,
	REPEATS_QUOTE_BYTES = 200
};

struct repeat {
	uint64_t hash;
	uint64_t count; /* in this period; 0 if the slot is free */
	uint64_t first_ns;
	uint64_t last_turn;
	const char *label;
	char quote[REPEATS_QUOTE_BYTES];
};

/* Zeroed but for the callback is empty. */
struct repeats {
	void (*tell)(const char *label, const char *quote, uint64_t suppressed);
	uint64_t turns;
	struct repeat slots[REPEATS_TRACKED];
};

/* Tells of the lines whose period is over. NEVER ends every period. */
void repeats_expire(struct repeats *repeats, uint64_t now_ns);
/* Whether to show the line. The label must last. */
bool repeats_admit(struct repeats *repeats, const char *label, const char *text, uint64_t now_ns);

#endif
