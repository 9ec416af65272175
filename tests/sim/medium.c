/* Datagrams as the medium, for sock. */
#include "medium.h"

#include "lanes.h"
#include "network.h"

static void draw_network(void)
{
	network = (struct network){.loss = random_rate(0.7, 0.5),
				   .duplication = random_rate(0.4, 0.3),
				   .corruption = random_rate(0.3, 0.1),
				   .reordering = random_rate(0.4, 0.5),
				   .full_socket = random_rate(0.1, 0.3),
				   .refused_send = random_rate(0.1, 0.1)};
	network.delay_ns = random_scale(MICROSECOND, 30 * MILLISECOND);
	network.disorder_ns = random_scale(MICROSECOND, 20 * network.delay_ns);
	network.bounces = random_chance(0.5);
	if (random_chance(0.3)) {
		network.burst_end = 1 / (double)random_between(2, 20);
		network.burst_start = random_rate(1, network.burst_end);
		network.loss /= 8;
	}
	if (random_chance(0.3)) {
		network.bytes_per_second = random_scale(MIB, 1024 * MIB);
		network.queue_ns = random_scale(3000, MIB) * SECOND / network.bytes_per_second;
		network.marking_ns = random_chance(0.3) ? network.queue_ns / 4 : 0;
	}
}

/* Some runs start at 0, as real connections do. */
static void draw_lane_starts(void)
{
	if (random_chance(0.25))
		return;
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		world.lane_starts[lane] = LANES_BOUNDARY - random_scale(1, 128 * KIB);
}

static struct transit draw(void)
{
	draw_network();
	draw_lane_starts();
	return (struct transit){network.delay_ns,
				network.queue_ns + network.delay_ns + network.disorder_ns};
}

static void disrupt(struct host *host, double chance)
{
	(void)host;
	if (random_chance(chance / 2))
		network.mtu = random_chance(0.3) ? 0 : (uint32_t)random_between(576, 1500);
}

static bool has_input(const struct host *host)
{
	return host->received.head || host->bounces.head;
}

static const struct cci_ctp_value values[] = {{"on", 1}, {"on", 1}};

const struct medium medium = {.soak_name = "cci-soak",
			      .values = values,
			      .value_count = sizeof(values) / sizeof(*values),
			      .has_input = has_input,
			      .draw = draw,
			      .disrupt = disrupt,
			      .intercept = lanes_intercept};
