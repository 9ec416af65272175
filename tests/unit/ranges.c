#include "util/ranges.h"

#include "unit.h"

enum {
	VALUES = 200,
	CAPACITY = 12
};

struct model {
	bool has[VALUES + 1]; /* the last stays false */
};

static uint32_t runs_of(const struct model *model, struct range *runs)
{
	uint32_t count = 0;

	for (uint64_t value = 0; value < VALUES; value++) {
		if (model->has[value] && (!value || !model->has[value - 1]))
			runs[count].start = value;
		if (model->has[value] && !model->has[value + 1])
			runs[count++].end = value + 1;
	}
	return count;
}

static struct range any_range(void)
{
	uint64_t length = 1 + chance_below(chance_below(16) ? 4 : 40);
	uint64_t start = chance_below(VALUES - length + 1);

	return (struct range){start, start + length};
}

static void mark(struct model *model, struct range range, bool has)
{
	memset(model->has + range.start, has, range.end - range.start);
}

START_TEST(ranges_are_the_runs_of_a_plain_set)
{
	struct range ranges[CAPACITY];
	struct range runs[VALUES];
	struct model model = {0};
	uint32_t count = 0;
	uint32_t refusals = 0;

	chance_seed(_i);
	for (int step = 0; step < 5000; step++) {
		struct range range = any_range();
		struct model grown = model;

		mark(&grown, range, true);
		REQUIRE(ranges_cover(ranges, count, range) ==
				(memcmp(&grown, &model, sizeof(model)) == 0),
			"cover is wrong at step %d", step);

		bool fits = runs_of(&grown, runs) <= CAPACITY;

		REQUIRE(ranges_add(ranges, &count, CAPACITY, range) == fits, "add at step %d",
			step);
		refusals += !fits;
		if (fits)
			model = grown;
		if (!chance_below(4)) {
			mark(&model, ranges[0], false);
			ranges_drop_first(ranges, &count);
		}
		REQUIRE(runs_of(&model, runs) == count &&
				memcmp(runs, ranges, count * sizeof(*runs)) == 0,
			"the sets differ at step %d", step);
	}
	ck_assert_uint_gt(refusals, 0);
}
END_TEST

void add_ranges_tests(TCase *topic)
{
	tcase_add_loop_test(topic, ranges_are_the_runs_of_a_plain_set, 0, SEEDS);
}
