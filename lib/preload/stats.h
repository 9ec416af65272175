/* The totals for cci-run --stats, in a file that it and all of a program's processes map. */
#ifndef PRELOAD_STATS_H
#define PRELOAD_STATS_H

#include "preload/path.h"

#include <stdatomic.h>
#include <stdint.h>

#define STATS_VARIABLE "CCI_PRELOAD_STATS"
#define STATS_MAGIC UINT64_C(0x4343495354415401)

struct stats {
	uint64_t magic;
	_Atomic uint64_t bytes[PATH_COUNT][DIRECTION_COUNT];
	/* Connections. */
	_Atomic uint64_t moved;
	_Atomic uint64_t returned;
	_Atomic uint64_t reset;
};

/* NULL unless someone has asked for them. */
extern struct stats *stats;

#define STATS_ADD(counter, amount)                                                                 \
	(stats ? (void)atomic_fetch_add_explicit(&stats->counter, (uint64_t)(amount),              \
						 memory_order_relaxed)                             \
	       : (void)0)

void stats_open(void);

#endif
