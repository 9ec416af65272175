/* Durations in buckets that are at most 0.4% wide: fixed memory for any number of samples. */
#ifndef PERF_HISTOGRAM_H
#define PERF_HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_PRECISION_BITS 8
#define HISTOGRAM_RANGE_BITS 37 /* over two minutes; longer samples share the last bucket */
#define HISTOGRAM_BUCKETS                                                                          \
	((HISTOGRAM_RANGE_BITS - HISTOGRAM_PRECISION_BITS + 1) << HISTOGRAM_PRECISION_BITS)

/* All zero is empty. */
struct histogram {
	uint64_t count;
	uint64_t sum_ns;
	uint64_t max_ns;
	uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t duration_ns);
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* These give 0 for an empty histogram. */
uint64_t histogram_mean_ns(const struct histogram *histogram);
uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent);

#endif
