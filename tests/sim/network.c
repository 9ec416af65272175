#include "network.h"

#include "trace.h"

enum {
	HEADER_BYTES = 28
};

struct network network;

static void arrive(struct appointment *arrival)
{
	struct datagram *datagram = CONTAINER_OF(arrival, struct datagram, arrival);
	struct host *host = datagram->bounced ? datagram->from : datagram->to;

	if (world.now_ns < host->deaf_until_ns) {
		world_free(datagram);
	} else if (!host->socket_open && !datagram->bounced && network.bounces) {
		datagram->bounced = true;
		world_schedule(arrival, world.now_ns + network.delay_ns);
	} else {
		host_take(host, datagram);
	}
}

struct datagram *datagram_new(struct host *from, struct host *to, const void *bytes, size_t length)
{
	struct datagram *datagram = world_alloc(sizeof(*datagram) + length);

	datagram->arrival.keep = arrive;
	datagram->from = from;
	datagram->to = to;
	datagram->length = (uint32_t)length;
	if (length)
		memcpy(datagram->bytes, bytes, length);
	return datagram;
}

bool datagram_open(const struct datagram *datagram, struct wire_header *header, struct reader *body)
{
	*body = reader_of(datagram->bytes, datagram->length);
	return (wire_read_header(body, header) && header->kind == WIRE_SEALED) ||
	       wire_open(datagram->bytes, datagram->length, header, body);
}

static bool is_lost(const struct datagram *datagram)
{
	uint32_t size = datagram->length + HEADER_BYTES;

	/* A burst ends in time too, or senders that back off would drag it out without end. */
	if (network.in_burst) {
		network.in_burst =
			!random_chance(network.burst_end) && world.now_ns < network.burst_limit_ns;
	} else if (random_chance(network.burst_start)) {
		network.in_burst = true;
		network.burst_limit_ns = world.now_ns + 4 * network.delay_ns + 2 * MILLISECOND;
	}
	return (network.filter && !network.filter(datagram)) || !datagram->to ||
	       world.now_ns < datagram->from->mute_until_ns ||
	       (network.mtu && size > network.mtu) || network.in_burst ||
	       random_chance(network.loss);
}

/* Returns when it has passed the bottleneck, or NEVER. Never twice the same time: order is kept. */
static uint64_t pass_bottleneck(struct datagram *datagram)
{
	struct host *to = datagram->to;
	uint64_t start_ns = max_u64(world.now_ns, to->link_free_ns);
	uint64_t waiting_ns = start_ns - world.now_ns;

	to->link_free_ns = start_ns + 1;
	if (!network.bytes_per_second)
		return start_ns;
	if (waiting_ns > network.queue_ns) {
		network.queue_drops++;
		return NEVER;
	}
	datagram->marked = network.marking_ns && waiting_ns > network.marking_ns;
	to->link_free_ns += (datagram->length + HEADER_BYTES) * SECOND / network.bytes_per_second;
	return to->link_free_ns;
}

static void corrupt(struct datagram *datagram)
{
	if (random_chance(0.2)) {
		datagram->length = (uint32_t)random_between(0, datagram->length - 1);
		return;
	}
	for (uint64_t flips = random_between(1, 3); flips; flips--)
		datagram->bytes[random_scale(1, datagram->length) - 1] ^=
			(uint8_t)random_between(1, 255);
}

void network_carry(struct datagram *datagram)
{
	uint64_t passed_ns = is_lost(datagram) ? NEVER : pass_bottleneck(datagram);

	if (tracing)
		trace_datagram(datagram, passed_ns == NEVER);
	if (passed_ns == NEVER) {
		world_free(datagram);
		return;
	}

	uint64_t arrival_ns = passed_ns + network.delay_ns;

	if (random_chance(network.duplication)) {
		struct datagram *twin = datagram_new(datagram->from, datagram->to, datagram->bytes,
						     datagram->length);

		world_schedule(&twin->arrival, arrival_ns + random_between(0, network.disorder_ns));
	}
	if (random_chance(network.corruption))
		corrupt(datagram);
	if (random_chance(network.reordering))
		arrival_ns += random_between(0, network.disorder_ns);
	world_schedule(&datagram->arrival, arrival_ns);
}
