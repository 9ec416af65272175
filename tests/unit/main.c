/* Single modules, against known vectors and simple models. */
#include "support/runner.h"
#include "unit.h"

int main(void)
{
	static const struct {
		const char *name;
		void (*add_tests)(TCase *topic);
	} topics[] = {
		{"congestion", add_congestion_tests},
		{"cookies", add_cookies_tests},
		{"crc32c", add_crc32c_tests},
		{"lock", add_lock_tests},
		{"mtu", add_mtu_tests},
		{"pool", add_pool_tests},
		{"ranges", add_ranges_tests},
		{"receiver", add_receiver_tests},
		{"siphash", add_siphash_tests},
		{"stash", add_stash_tests},
		{"table", add_table_tests},
		{"tickets", add_tickets_tests},
		{"timers", add_timers_tests},
		{"wire", add_wire_tests},
	};
	Suite *suite = suite_create("unit");

	for (size_t i = 0; i < COUNT_OF(topics); i++)
		topics[i].add_tests(runner_add_topic(suite, topics[i].name, NULL, NULL));
	return runner_run(suite);
}
