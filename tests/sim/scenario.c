#include "scenario.h"

#include "medium.h"

#include <inttypes.h>

/* Longer than any outage or bad luck that a scenario contains. */
#define PATIENT_US UINT64_C(300000000)
#define SETTLING_NS (1000 * SECOND)

struct actor {
	struct host *host;
	uint32_t send_timeout_us;
	struct appointment step;
	uint32_t steps_left;
	uint64_t pace_ns;
	bool busy; /* inside a call that sleeps */
	uint64_t busy_since_ns;
};

static struct actor actors[WORKLOAD_MAX_HOSTS];
static uint32_t actor_count;
static double upheaval; /* the chance of each kind of disruption at a step */
static uint64_t longest_outage_ns;
static uint64_t rest_ns;
static struct transit transit;

static void disrupt(struct actor *actor)
{
	struct host *host = actor->host;
	uint64_t until_ns = world.now_ns + random_scale(MICROSECOND, longest_outage_ns);

	world.workload->disrupt(host, upheaval);
	if (random_chance(upheaval))
		*(random_chance(0.5) ? &host->deaf_until_ns : &host->mute_until_ns) = until_ns;
	medium.disrupt(host, upheaval);
	if (random_chance(upheaval / 2))
		world.workload->stop(host, hosts_have_sleeper() || random_chance(0.6));
	else if (random_chance(upheaval))
		host->paused_until_ns = until_ns;
}

static void take_step(struct appointment *step)
{
	struct actor *actor = CONTAINER_OF(step, struct actor, step);
	struct host *host = actor->host;
	uint64_t rest = actor->steps_left ? random_scale(1, actor->pace_ns) : rest_ns;

	/* Its next step is set first, so that it is still due if this one sleeps in the library. */
	world_schedule(step, max_u64(world.now_ns + rest, host->paused_until_ns));
	/* One that is stuck on a dead peer keeps its other peers waiting as long. */
	if (actor->busy && world.now_ns > actor->busy_since_ns + PATIENT_US * MICROSECOND / 2)
		world.workload->excuse_all();
	if (actor->busy || world.now_ns < host->paused_until_ns) {
		world_schedule(step, max_u64(world.now_ns + rest_ns, host->paused_until_ns));
		return;
	}
	actor->busy = true;
	actor->busy_since_ns = world.now_ns;
	if (!host->endpoint) {
		world.workload->start(host);
	} else if (actor->steps_left) {
		actor->steps_left--;
		world.workload->act(host);
		disrupt(actor);
	} else {
		rest_ns = world.workload->wind_down(host) ? actor->pace_ns
							  : min_u64(rest_ns + rest_ns / 4, SECOND);
	}
	actor->busy = false;
}

static void draw_actor(struct actor *actor, struct host *host, bool impatient)
{
	static const uint32_t mtus[] = {576, 1280, 1500, 1500, 1500, 9000, 65536};

	*actor = (struct actor){.host = host, .step.keep = take_step};
	host->mtu = mtus[random_between(0, sizeof(mtus) / sizeof(*mtus) - 1)];
	host->socket_buffer_bytes = (uint32_t)random_scale(128 * KIB, 8 * MIB);
	/* Below what a config file allows, so that small transfers reach the limit too. */
	host->reassembly_bytes = random_scale(64 * KIB, 64 * MIB);
	actor->send_timeout_us =
		impatient ? (uint32_t)random_scale(1000, 10000000) : (uint32_t)PATIENT_US;
	world.workload->draw(host, actor->send_timeout_us);
	actor->steps_left = (uint32_t)random_between(10, 60);
	actor->pace_ns =
		max_u64(random_scale(10 * MICROSECOND, 5 * MILLISECOND), 40 * transit.usual_ns);
	/* Some start late, so that connects wait for them. */
	world_schedule(&actor->step, world.now_ns + random_scale(1, actor->pace_ns));
}

static bool some_actor_is_active(void)
{
	for (uint32_t i = 0; i < actor_count; i++)
		if (actors[i].steps_left || !actors[i].host->endpoint)
			return true;
	return false;
}

/* After a total cut, every operation must fail within its timeout of the last delivery. */
static uint64_t cut_network(void)
{
	uint64_t deadline_ns = world.now_ns + longest_outage_ns + transit.longest_ns;
	uint64_t timeout_us = 0;

	for (uint32_t i = 0; i < actor_count; i++) {
		actors[i].host->deaf_until_ns = NEVER;
		timeout_us = max_u64(timeout_us, actors[i].send_timeout_us);
	}
	/* A request may be taken and accepted up to a second later, and its outcome a second on. */
	return deadline_ns + max_u64(timeout_us, 100000) * MICROSECOND + 2500 * MILLISECOND;
}

static void await_completions(uint64_t deadline_ns)
{
	while (world.workload->awaited()) {
		REQUIRE(world.now_ns < deadline_ns, "the deadline passed without %s",
			world.workload->awaited());
		world_run_for(min_u64(rest_ns, deadline_ns - world.now_ns));
	}
}

/* With the programs silent, the library must come to rest by itself. */
static void await_silence(void)
{
	uint64_t deadline_ns = world.now_ns + 3 * PATIENT_US * MICROSECOND;
	bool idle = false;

	for (uint32_t i = 0; i < actor_count; i++) {
		world_schedule(&actors[i].step, NEVER);
		world.workload->fall_silent(actors[i].host);
	}
	while (!idle) {
		uint64_t look_ns = world.now_ns + 10 * SECOND;

		REQUIRE(world.now_ns < deadline_ns, "the library never goes idle");
		idle = !world.agenda.root;
		for (uint32_t i = 0; i < actor_count; i++)
			idle &= !world.workload->wind_down(actors[i].host);
		while (world.agenda.root && world_step(look_ns))
			continue;
	}
}

static void check_memory(const struct tally *tally)
{
	uint64_t bound = actor_count * (512 * KIB) + tally->connections * (256 * KIB) +
			 6 * tally->offered_bytes;

	REQUIRE(world.peak_bytes <= bound, "the library held %" PRIu64 " bytes, over %" PRIu64,
		world.peak_bytes, bound);
}

struct scenario_result scenario_run(const struct workload *workload, uint64_t seed,
				    uint64_t failing_allocation)
{
	world_reset(seed);
	world.workload = workload;
	world.failing_allocation = failing_allocation;
	transit = medium.draw();
	actor_count = (uint32_t)random_between(2, random_chance(0.05) ? WORKLOAD_MAX_HOSTS : 3);
	upheaval = random_rate(0.6, 0.05);
	longest_outage_ns = random_scale(MILLISECOND, 3 * SECOND);
	rest_ns = MILLISECOND + 4 * transit.usual_ns;

	struct host *hosts = hosts_create(actor_count);
	bool impatient = random_chance(0.3);

	if (impatient || failing_allocation)
		workload->excuse_all();
	for (uint32_t i = 0; i < actor_count; i++)
		draw_actor(&actors[i], &hosts[i], impatient);
	while (some_actor_is_active())
		world_step(NEVER - 1);
	if (impatient && random_chance(0.5))
		await_completions(cut_network());
	else
		do
			await_completions(world.now_ns + PATIENT_US * MICROSECOND + SETTLING_NS);
		while (workload->encore && workload->encore());
	await_silence();
	REQUIRE(!workload->awaited(), "the library went idle without %s", workload->awaited());

	struct tally tally = workload->audit();
	struct scenario_result result = {tally.successes, tally.failures, world.allocations,
					 random_u64() ^ world.now_ns};

	check_memory(&tally);
	hosts_destroy();
	workload->clear();
	return result;
}
