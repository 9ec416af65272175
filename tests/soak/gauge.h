/* What a side holds at the end of each lap, when only its lifelong connections are open. */
#ifndef SOAK_GAUGE_H
#define SOAK_GAUGE_H

#include "soak.h"

struct reading {
	size_t heap_blocks; /* allocated and not freed */
	size_t heap_kib;
	size_t resident_kib; /* anonymous and shared, less the test's own buffers */
	size_t file_kib;     /* resident too, but code that any process may share */
	size_t mappings;
	size_t descriptors;
};

struct reading gauge_read(void);
void gauge_print(FILE *out, const struct reading readings[LAPS]);
/* The last reading against those of the warm-up. */
void gauge_expect_flat(const struct reading readings[LAPS]);
size_t gauge_descriptors_after_warm_up(const struct reading readings[LAPS]);

#endif
