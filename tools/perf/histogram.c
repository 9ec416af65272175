#include "histogram.h"

#define BUCKETS_PER_OCTAVE (1U << HISTOGRAM_PRECISION_BITS)

static unsigned bucket_of(uint64_t duration_ns)
{
	if (duration_ns < BUCKETS_PER_OCTAVE)
		return (unsigned)duration_ns;
	if (duration_ns >> HISTOGRAM_RANGE_BITS)
		return HISTOGRAM_BUCKETS - 1;

	unsigned shift = (unsigned)(63 - __builtin_clzll(duration_ns)) - HISTOGRAM_PRECISION_BITS;

	return shift * BUCKETS_PER_OCTAVE + (unsigned)(duration_ns >> shift);
}

static uint64_t bucket_middle_ns(unsigned bucket)
{
	if (bucket < BUCKETS_PER_OCTAVE)
		return bucket;

	unsigned shift = bucket / BUCKETS_PER_OCTAVE - 1;
	uint64_t lowest_ns = (uint64_t)(BUCKETS_PER_OCTAVE + bucket % BUCKETS_PER_OCTAVE) << shift;

	return lowest_ns + (UINT64_C(1) << shift) / 2;
}

void histogram_add(struct histogram *histogram, uint64_t duration_ns)
{
	histogram->buckets[bucket_of(duration_ns)]++;
	histogram->count++;
	histogram->sum_ns += duration_ns;
	if (duration_ns > histogram->max_ns)
		histogram->max_ns = duration_ns;
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	histogram->count += other->count;
	histogram->sum_ns += other->sum_ns;
	if (other->max_ns > histogram->max_ns)
		histogram->max_ns = other->max_ns;
	for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		histogram->buckets[i] += other->buckets[i];
}

uint64_t histogram_mean_ns(const struct histogram *histogram)
{
	return histogram->count ? histogram->sum_ns / histogram->count : 0;
}

uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent)
{
	double rank = (double)histogram->count * percent / 100;
	uint64_t seen = 0;

	for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
		seen += histogram->buckets[bucket];
		if ((double)seen >= rank && bucket_middle_ns(bucket) < histogram->max_ns)
			return bucket_middle_ns(bucket);
	}
	return histogram->max_ns;
}
