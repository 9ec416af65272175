/* The program of cci.h and its ledger, as a workload. */
#include "medium.h"
#include "program.h"
#include "workload.h"

static struct program programs[WORKLOAD_MAX_HOSTS];

static void draw(struct host *host, uint32_t send_timeout_us)
{
	struct program *program = &programs[host->index];

	*program = (struct program){.host = host, .send_timeout_us = send_timeout_us};
	program->keepalive_us = random_chance(0.1) ? (uint32_t)random_scale(500000, 10000000) : 0;
	program->receive_buffers = random_chance(0.4) ? (uint32_t)random_scale(1, 32) : 0;
	program->send_buffers = random_chance(0.2) ? (uint32_t)random_scale(1, 64) : 0;
	program->holding = random_rate(0.4, 1);
	program->rejecting = random_rate(0.3, 0.5);
	program->largest_rma = random_chance(0.004) ? 3 * MIB : random_scale(KIB, 128 * KIB);
	if (medium.adjust)
		medium.adjust(program);
}

static void start(struct host *host)
{
	program_start(&programs[host->index]);
}

static void act(struct host *host)
{
	struct program *program = &programs[host->index];

	if (random_chance(ledger.pair_count < hosts_count() ? 0.5 : 0.03))
		program_connect(program, host_at_random());
	if (random_chance(0.7))
		program_poll(program, (uint32_t)random_scale(1, 256));
	if (random_chance(0.2))
		program_return_held(program);
	for (uint64_t burst = random_chance(0.1) ? random_scale(1, 32) : random_between(0, 1);
	     burst; burst--)
		program_operate(program);
}

static void disrupt(struct host *host, double chance)
{
	if (random_chance(chance))
		program_disconnect(&programs[host->index]);
	if (random_chance(4 * chance))
		program_deregister_early(&programs[host->index]);
}

static void stop(struct host *host, bool killed)
{
	program_stop(&programs[host->index], killed);
}

static uint32_t wind_down(struct host *host)
{
	struct program *program = &programs[host->index];

	program->holding = 0;
	program_return_held(program);
	return program_poll(program, UINT32_MAX);
}

static void fall_silent(struct host *host)
{
	program_set_keepalive(&programs[host->index], 0);
	program_return_held(&programs[host->index]);
}

static void excuse_all(void)
{
	ledger.all_may_fail = true;
}

static void on_fault(void *context, const struct host *client, const struct host *server)
{
	(void)client;
	(void)server;
	((struct side *)context)->pair->may_fail = true;
}

static void on_change(void *context)
{
	struct side *client = context;

	ledger_check_rma_order(client);
	ledger_check_rma_order(client->other);
}

static const char *awaited(void)
{
	return ledger_is_waiting() ? "an operation's completion" : NULL;
}

static struct tally audit(void)
{
	ledger_audit();
	return (struct tally){ledger.successes, ledger.failures, ledger.pair_count,
			      ledger.offered_bytes};
}

const struct workload plain_workload = {.soak_option = "",
					.draw = draw,
					.start = start,
					.act = act,
					.disrupt = disrupt,
					.stop = stop,
					.wind_down = wind_down,
					.fall_silent = fall_silent,
					.excuse_all = excuse_all,
					.on_fault = on_fault,
					.on_change = on_change,
					.awaited = awaited,
					.audit = audit,
					.clear = ledger_clear};
