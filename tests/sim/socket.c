/* A host's UDP socket, in place of the transport's udp/ directory. */
#include "network.h"

enum {
	RECEIVE_BATCH = 16,
	/* What the kernel charges a socket for a datagram, beyond its bytes. */
	DATAGRAM_COST = 768
};

static struct train trains_out[RECEIVE_BATCH];

static void push(struct datagram_queue *queue, struct datagram *datagram)
{
	datagram->next = NULL;
	*(queue->head ? &queue->tail->next : &queue->head) = datagram;
	queue->tail = datagram;
	queue->bytes += datagram->length + DATAGRAM_COST;
}

static struct datagram *pop(struct datagram_queue *queue)
{
	struct datagram *datagram = queue->head;

	queue->head = datagram->next;
	queue->bytes -= datagram->length + DATAGRAM_COST;
	return datagram;
}

static void empty(struct datagram_queue *queue)
{
	while (queue->head)
		world_free(pop(queue));
}

void host_take(struct host *host, struct datagram *datagram)
{
	if (!host->socket_open || host->received.bytes > host->socket_buffer_bytes) {
		host->host_drops += host->socket_open;
		world_free(datagram);
		return;
	}
	push(datagram->bounced ? &host->bounces : &host->received, datagram);
	host_notice_input(host);
}

int udp_open(const struct udp_options *options, struct udp **opened, struct udp_facts *facts)
{
	struct host *host = host_opening();

	host->socket_open = true;
	*opened = (struct udp *)host;
	*facts = (struct udp_facts){.port = ntohs(options->binding->address.v4.sin_port),
				    .receive_buffer_bytes = host->socket_buffer_bytes,
				    .descriptor_count = 0};
	return 0;
}

void udp_close(struct udp *udp)
{
	struct host *host = (struct host *)udp;

	host->socket_open = false;
	host->peeked = false;
	empty(&host->received);
	empty(&host->bounces);
	empty(&host->handed_out);
}

void udp_abandon(struct udp *udp)
{
	udp_close(udp);
}

static void send_train(struct host *host, const struct train *train)
{
	REQUIRE(train->length <= 65507 && train->segment_bytes + 28 <= host->mtu &&
			train->length <= UDP_MAX_SEGMENTS * train->segment_bytes,
		"the kernel would refuse %u bytes in segments of %u", train->length,
		train->segment_bytes);
	for (uint32_t at = 0; at < train->length && !host->dying; at += train->segment_bytes)
		network_carry(datagram_new(host, host_at(&train->path.remote), train->bytes + at,
					   min_u32(train->length - at, train->segment_bytes)));
}

struct udp_outcome udp_send(struct udp *udp, const struct train *trains, uint32_t count)
{
	struct udp_outcome outcome = {0};

	if (((struct host *)udp)->address_gone)
		return (struct udp_outcome){
			.finished = count, .refused = count, .device_gone = count > 0};
	for (; outcome.finished < count && !random_chance(network.full_socket);
	     outcome.finished++) {
		if (random_chance(network.refused_send))
			outcome.refused++;
		else
			send_train((struct host *)udp, &trains[outcome.finished]);
	}
	return outcome;
}

uint64_t udp_room_below_half(const struct udp *udp)
{
	return random_chance(network.full_socket)
		       ? 0
		       : ((const struct host *)udp)->socket_buffer_bytes / 2;
}

static struct train hand_out(struct host *host, struct datagram_queue *queue)
{
	struct datagram *datagram = pop(queue);
	const struct host *other = datagram->bounced ? datagram->to : datagram->from;

	push(&host->handed_out, datagram);
	return (struct train){.path.remote = other->device.binding.address,
			      .bytes = datagram->bytes,
			      .length = datagram->length,
			      .segment_bytes = datagram->length,
			      .marked = datagram->marked};
}

void udp_discard(struct udp *udp)
{
	struct host *host = (struct host *)udp;

	REQUIRE(host->peeked, "nothing was peeked at");
	host->peeked = false;
}

uint32_t udp_receive(struct udp *udp, const struct udp_wish *wish, const struct train **trains,
		     bool *drained)
{
	struct host *host = (struct host *)udp;
	uint32_t wanted = wish->appetite == UDP_MANY ? RECEIVE_BATCH : 1;
	uint32_t count = 0;

	REQUIRE(!host->peeked, "a datagram would be read twice");
	empty(&host->handed_out);
	while (count < wanted && host->received.head)
		trains_out[count++] = hand_out(host, &host->received);
	*trains = trains_out;
	*drained = count < wanted;
	host->peeked = count && wish->appetite == UDP_PEEK_BARE;
	if (count && wish->appetite >= UDP_ONE_BARE) {
		trains_out[0].segment_bytes = 0;
		trains_out[0].marked = false;
	}
	return count;
}

const struct train *udp_next_bounce(struct udp *udp)
{
	struct host *host = (struct host *)udp;

	if (!host->bounces.head)
		return NULL;
	trains_out[0] = hand_out(host, &host->bounces);
	return trains_out;
}

uint64_t udp_host_drops(const struct udp *udp)
{
	return ((const struct host *)udp)->host_drops;
}

/* The simulated network has no multicast; tests between namespaces cover it. */
int udp_join(struct udp *udp, const union cci_ctp_address *address, void *owner,
	     struct udp_group **joined)
{
	(void)udp;
	(void)address;
	(void)owner;
	(void)joined;
	return ENODEV;
}

void udp_leave(struct udp_group *group)
{
	world_fail("left group %p, which was never joined", (void *)group);
}

uint32_t udp_receive_group(struct udp *udp, const struct train **trains, void **owner)
{
	(void)udp;
	(void)trains;
	(void)owner;
	return 0;
}
