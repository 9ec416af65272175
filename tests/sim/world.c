#include "world.h"

#include "medium.h"
#include "sys/clock.h"
#include "sys/entropy.h"
#include "workload.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct world world;
bool tracing;

void world_reset(uint64_t seed)
{
	world = (struct world){
		.seed = seed, .random_state = seed, .clock_read_ns = WORLD_CLOCK_READ_NS};
	/* Just short of where a count of nanoseconds overflows 32 or more bits. */
	world.now_ns = (UINT64_C(1) << random_between(32, 62)) - random_scale(1, SECOND);
}

void world_schedule(struct appointment *appointment, uint64_t time_ns)
{
	timers_set(&world.agenda, &appointment->timer, time_ns);
}

bool world_step(uint64_t limit_ns)
{
	uint64_t next_ns = timers_next_ns(&world.agenda);
	struct timer *timer = timers_take_due(&world.agenda, limit_ns);

	world.now_ns = max_u64(world.now_ns, timer ? next_ns : limit_ns);
	if (!timer)
		return false;

	struct appointment *appointment = CONTAINER_OF(timer, struct appointment, timer);

	appointment->keep(appointment);
	return true;
}

void world_run_for(uint64_t duration_ns)
{
	uint64_t end_ns = world.now_ns + duration_ns;

	while (world_step(end_ns))
		continue;
}

/* SplitMix64. */
uint64_t random_u64(void)
{
	uint64_t value = world.random_state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

uint64_t random_between(uint64_t low, uint64_t high)
{
	return low + random_u64() % (high - low + 1);
}

uint64_t random_scale(uint64_t low, uint64_t high)
{
	uint64_t bits = random_between(63 - (uint64_t)__builtin_clzll(low),
				       63 - (uint64_t)__builtin_clzll(high));

	return clamp_u64(random_between(UINT64_C(1) << bits, UINT64_C(2) << bits), low, high);
}

bool random_chance(double probability)
{
	return probability > 0 && (double)(random_u64() >> 11) * 0x1p-53 < probability;
}

double random_rate(double chance, double most)
{
	return random_chance(chance) ? most * (double)random_scale(1, 128) / 128 : 0;
}

bool world_planned_failure(int status)
{
	return status == CCI_ENOMEM && world.failing_allocation && *cci_last_error();
}

void world_fail(const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "seed %" PRIu64 ": ", world.seed);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	if (world.failing_allocation)
		fprintf(stderr, " (with allocation %" PRIu64 " failing)", world.failing_allocation);
	fprintf(stderr, "\nreplay it with: %s%s%s %" PRIu64 " 1\n", medium.soak_name,
		!hosts_key.crypto	   ? ""
		: cci_ctp_plugin.takes_key ? "-keyed"
					   : "-unsealed",
		world.workload ? world.workload->soak_option : "", world.seed);
	_exit(1);
}

uint64_t clock_now_ns(void)
{
	return world.now_ns += world.clock_read_ns;
}

int entropy_fill(void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		((uint8_t *)bytes)[i] = (uint8_t)random_u64();
	return 0;
}
