#include "gauge.h"

#include "content.h"
#include "heap.h"
#include "support/usage.h"

#include <malloc.h>

/*
 * Free lists keep what the busiest moment needed, and a busier one may come after the warm-up. That
 * adds a few large blocks, so it is their count that shows a small leak.
 */
enum {
	BLOCK_SLACK = 400,
	HEAP_SLACK_KIB = 4096,
	RESIDENT_SLACK_KIB = 8192,
	MAPPING_SLACK = 16
};

static size_t status_kib(const char *key)
{
	FILE *file = fopen("/proc/self/status", "re");
	char line[256];
	bool found = false;

	REQUIRE(file, "/proc/self/status: %s", strerror(errno));
	while (!found && fgets(line, sizeof(line), file))
		found = strncmp(line, key, strlen(key)) == 0;
	fclose(file);
	REQUIRE(found, "/proc/self/status has no %s", key);
	return strtoul(line + strlen(key), NULL, 10);
}

static size_t count_mappings(void)
{
	FILE *file = fopen("/proc/self/maps", "re");
	size_t count = 0;

	REQUIRE(file, "/proc/self/maps: %s", strerror(errno));
	for (int letter; (letter = getc(file)) != EOF;)
		count += letter == '\n';
	fclose(file);
	return count;
}

struct reading gauge_read(void)
{
	struct mallinfo2 heap = mallinfo2();

	return (struct reading){
		.heap_blocks = heap_blocks(),
		.heap_kib = (heap.uordblks + heap.hblkhd) >> 10,
		.resident_kib = status_kib("RssAnon:") + status_kib("RssShmem:") -
				(buffers_mapped_bytes() >> 10),
		.file_kib = status_kib("RssFile:"),
		.mappings = count_mappings(),
		.descriptors = usage_new_descriptors().count,
	};
}

void gauge_print(FILE *out, const struct reading readings[LAPS])
{
	fprintf(out, "  lap  blocks  heap KiB  resident KiB  files KiB  mappings  descriptors\n");
	for (size_t lap = 0; lap < LAPS; lap++)
		fprintf(out, "  %3zu  %6zu  %8zu  %12zu  %9zu  %8zu  %11zu\n", lap + 1,
			readings[lap].heap_blocks, readings[lap].heap_kib,
			readings[lap].resident_kib, readings[lap].file_kib, readings[lap].mappings,
			readings[lap].descriptors);
}

size_t gauge_descriptors_after_warm_up(const struct reading readings[LAPS])
{
	return readings[WARM_UP_LAPS - 1].descriptors;
}

static void expect_within(const char *what, size_t warm, size_t last, size_t slack)
{
	REQUIRE(last <= warm + slack, "%s grew from %zu to %zu", what, warm, last);
}

void gauge_expect_flat(const struct reading readings[LAPS])
{
	const struct reading *warm = &readings[WARM_UP_LAPS - 1];
	const struct reading *last = &readings[LAPS - 1];

	expect_within("descriptors", warm->descriptors, last->descriptors, 0);
	expect_within("mappings", warm->mappings, last->mappings, MAPPING_SLACK);
	expect_within("the heap's blocks", warm->heap_blocks, last->heap_blocks, BLOCK_SLACK);
	expect_within("the heap's KiB", warm->heap_kib, last->heap_kib, HEAP_SLACK_KIB);
	expect_within("resident KiB", warm->resident_kib, last->resident_kib, RESIDENT_SLACK_KIB);
}
