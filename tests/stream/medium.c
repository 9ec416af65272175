/* Pipes as the simulator's medium. */
#include "medium.h"

#include "core/handle.h"
#include "pipe.h"
#include "program.h"
#include "workload.h"

static double unpinning; /* the chance that a peer's region seems not to be pinned */
static double breaking;	 /* the chance, at a step, that one of the host's pipes is cut */
static bool is_crowded;	 /* long operations meet little room */

static void on_fault(const struct pipe *pipe)
{
	world.workload->on_fault(pipe->context, pipe->client.host, pipe->server.host);
}

static void on_change(const struct pipe *pipe)
{
	if (world.workload->on_change)
		world.workload->on_change(pipe->context);
}

static void draw_transport(void)
{
	pipes.output_bytes = (uint32_t)random_scale(256, 64 * KIB);
	if (random_chance(0.6)) {
		pipes.least_loan = (uint32_t)random_scale(1, 8 * KIB);
		pipes.most_loan = (uint32_t)random_scale(max_u64(pipes.least_loan, 256), MIB);
	}
	pipes.fetch_bytes =
		random_chance(is_crowded ? 0.7 : 0.3) ? (uint32_t)random_scale(1, 8 * KIB) : 0;
	pipes.failing_fetch = random_rate(0.4, 1);
	pipes.placing = random_rate(0.6, 1);
	pipes.rma_limit = (uint32_t)random_scale(1, 32);
	unpinning = random_chance(0.4) ? 1 : (double)random_between(0, 2) / 4;
}

static struct transit draw(void)
{
	pipes_reset();
	pipes.on_fault = on_fault;
	pipes.on_change = on_change;
	pipes.delay_ns = random_scale(MICROSECOND, 30 * MILLISECOND);
	pipes.hardware_ns = random_scale(1, 20 * pipes.delay_ns);
	pipes.loss_notice_ns = random_scale(MICROSECOND, 30 * SECOND);
	/* At least 4 MB/s, so that every scenario has the time to finish. */
	pipes.capacity = random_scale(max_u64(512, pipes.delay_ns / 125), 4 * MIB);
	pipes.cutting = random_rate(0.8, 0.9);
	pipes.blocking = random_rate(0.5, 0.2);
	pipes.refusing = random_rate(0.3, 0.6);
	breaking = random_rate(0.3, 0.1);
	is_crowded = random_chance(0.3);
	draw_transport();
	return (struct transit){pipes.delay_ns, pipes.delay_ns + pipes.hardware_ns};
}

static void adjust(struct program *program)
{
	program->withdrawing = random_rate(0.4, 1);
	/* Reads alone may overlap on RO, so they must come in runs. */
	program->reading = random_chance(0.2) ? 0.7 : 0;
	if (!is_crowded)
		return;
	program->lending = 0.5;
	program->withdrawing *= 2;
	program->receive_buffers = (uint32_t)random_scale(1, 16);
	program->host->reassembly_bytes = random_scale(64 * KIB, 256 * KIB);
	if (random_chance(0.03))
		program->largest_rma = 3 * MIB;
}

/* The newest pipe is the likeliest, so that handshakes are cut too. */
static void disrupt(struct host *host, double chance)
{
	const struct list *ends = &station_of(host)->ends;

	(void)chance;
	if (!random_chance(breaking))
		return;
	for (struct list *node = ends->previous; node != ends; node = node->previous) {
		if (random_chance(0.5)) {
			reached[PATH_CUT]++;
			pipe_cut(CONTAINER_OF(node, struct end, member)->pipe);
			return;
		}
	}
}

/* The handle of a region that is not pinned is only its key. */
static void vary_handle(struct cci_rma_handle *handle)
{
	if (!random_chance(unpinning))
		return;
	reached[PATH_UNPINNED_BESIDE_PINNED] += unpinning < 1;
	handle_write(handle, &(struct handle_fields){.key = handle_read(handle).key});
}

static bool has_input(const struct host *host)
{
	return !list_is_empty(&station_of(host)->news);
}

const struct medium medium = {.soak_name = "cci-stream-soak",
			      .has_input = has_input,
			      .draw = draw,
			      .disrupt = disrupt,
			      .adjust = adjust,
			      .vary_handle = vary_handle,
			      .clear = pipes_clear};
