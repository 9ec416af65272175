/* sock: reliable and unreliable connections over one UDP socket. */
#include "common/binding.h"
#include "sock/handshake.h"
#include "sock/input.h"
#include "sock/output.h"
#include "sock/packet.h"

#define FULL_SOCKET_RETRY_NS (100 * MICROSECOND)

enum {
	MAX_TIMERS_PER_TURN = 256
};

enum sock_key {
	KEY_OFFLOAD,
	KEY_ECN,
	KEY_COUNT
};

static const struct cci_ctp_key keys[KEY_COUNT] = {
	[KEY_OFFLOAD] = {"offload", CCI_CTP_KEY_BOOLEAN, 0, 1, "on",
			 "Use the kernel's fast paths: UDP_SEGMENT, UDP_GRO, mmsg calls, a "
			 "connected socket"},
	[KEY_ECN] =
		{"ecn", CCI_CTP_KEY_BOOLEAN, 0, 1, "on",
		 "Let the network mark packets in place of dropping them, and slow down for marks"},
};

static cci_status_t sock_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return CCI_SUCCESS;
}

/* Rounded from what was measured between two namespaces of one host. */
static cci_status_t sock_describe(const struct cci_ctp_binding *binding,
				  struct cci_ctp_facts *facts)
{
	facts->capabilities = CCI_DEVICE_MULTICAST;
	facts->latency_ns = 6 * MICROSECOND;
	facts->bytes_per_second = binding->values[KEY_OFFLOAD].number ? 3000000000 : 800000000;
	return CCI_SUCCESS;
}

static void sock_close(struct cci_ctp_endpoint *endpoint)
{
	struct sock *sock = endpoint->state;

	while (sock->gathering)
		peer_free(CONTAINER_OF(sock->gatherers.next, struct peer, lagging));
	if (sock->udp) {
		batch_flush(&sock->batch);
		udp_close(sock->udp);
	}
	table_destroy(&sock->by_local_id);
	table_destroy(&sock->by_remote_id);
	pool_destroy(&sock->pool);
	free(sock->unsealed);
	free(sock);
}

static cci_status_t open_failure(int error, const struct cci_ctp_binding *binding)
{
	cci_status_t status = binding_blame(core, error, "UDP", address_port(&binding->address));

	if (status != CCI_SUCCESS)
		return status;
	if (error == EACCES)
		return core->fail(CCI_ERROR, "the host's security rules forbid a UDP socket");
	return core->fail_errno(error, "cannot open a UDP socket");
}

static cci_status_t sock_open(struct cci_ctp_endpoint *endpoint,
			      const struct cci_ctp_binding *binding)
{
	struct udp_options options = {.binding = binding,
				      .offload = binding->values[KEY_OFFLOAD].number,
				      .ecn = binding->values[KEY_ECN].number};
	struct udp_facts facts = {0};
	struct sock *sock = calloc(1, sizeof(*sock));

	if (!sock)
		return open_failure(ENOMEM, binding);
	endpoint->state = sock;

	if (endpoint->crypto)
		sock->unsealed = malloc(UINT16_MAX);

	int error = (sock->unsealed || !endpoint->crypto) &&
				    table_init(&sock->by_local_id, core->random(endpoint)) &&
				    table_init(&sock->by_remote_id, core->random(endpoint))
			    ? udp_open(&options, &sock->udp, &facts)
			    : ENOMEM;

	if (error) {
		sock_close(endpoint);
		return open_failure(error, binding);
	}
	core->buffers_granted(endpoint, facts.receive_buffer_bytes, facts.send_buffer_bytes);
	sock->endpoint = endpoint;
	sock->mtu = binding->mtu;
	sock->address = binding->address;
	sock->seal_bytes = endpoint->crypto ? WIRE_SEALING_BYTES : 0;
	/* The kernel charges each datagram for more than its bytes. */
	sock->share.capacity = facts.receive_buffer_bytes / 2;
	sock->batch.udp = sock->udp;
	sock->batch.stats = endpoint->stats;
	sock->tickets.key.low = core->random(endpoint);
	sock->tickets.key.high = core->random(endpoint);
	list_init(&sock->ready);
	list_init(&sock->lagging);
	list_init(&sock->gatherers);
	endpoint->port = facts.port;
	endpoint->descriptor_count = facts.descriptor_count;
	memcpy(endpoint->descriptors, facts.descriptors, sizeof(facts.descriptors));
	return CCI_SUCCESS;
}

static void sock_abandon(struct cci_ctp_endpoint *endpoint)
{
	udp_abandon(((struct sock *)endpoint->state)->udp);
}

static cci_status_t sock_connect(struct cci_ctp_endpoint *endpoint,
				 struct cci_ctp_connection *connection,
				 const union cci_ctp_address *peer, const void *data,
				 uint32_t data_len)
{
	return handshake_start(endpoint->state, connection, peer, data, (uint16_t)data_len);
}

static void sock_answer(struct cci_ctp_connection *connection, bool accept)
{
	handshake_reply(connection->state, accept);
}

static void sock_disconnect(struct cci_ctp_connection *connection)
{
	struct peer *peer = connection->state;

	peer->state = PEER_CLOSING;
	peer_wake_at(peer, NEVER);
	peer_make_ready(peer);
}

static void sock_release(struct cci_ctp_connection *connection)
{
	struct peer *peer = connection->state;

	if (peer->state == PEER_DECIDING) {
		handshake_reply(peer, false);
		return;
	}
	if (peer->state == PEER_REQUESTING)
		handshake_reset_own(peer);
	else if (peer->state >= PEER_ACCEPTING && !peer_is_multicast(peer))
		packet_send_control(peer, WIRE_CLOSE);
	peer_free(peer);
}

static bool sock_is_streaming(const struct sock *sock)
{
	return !list_is_empty(&sock->ready) &&
	       CONTAINER_OF(sock->ready.next, struct peer, ready)->sender.flight.count;
}

static void sock_send(struct cci_ctp_connection *connection, uint32_t work)
{
	struct peer *peer = connection->state;

	if (work != CCI_CTP_WORK_DATA) {
		peer->wants_ack_now |= (work & CCI_CTP_WORK_ACK_NOW) != 0;
		peer->owes_ping |= (work & CCI_CTP_WORK_REPORT) != 0;
		peer->owes_keepalive |= (work & CCI_CTP_WORK_PING) != 0;
	}
	/* A connection that was quiet goes ahead of those that stream. */
	if (!list_is_linked(&peer->ready) && !peer->sender.flight.count &&
	    sock_is_streaming(peer->sock))
		list_append(peer->sock->ready.next, &peer->ready);
	peer_make_ready(peer);
}

static void sock_flush(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle)
{
	struct sock *sock = endpoint->state;

	sock->now_ns = now_ns;
	output_flush(sock, idle);
	if (idle && sock->seal_bytes && sock->last_peer && sock->last_peer->session)
		endpoint->crypto->prepare(sock->last_peer->session);
	if (sock->batch.device_gone)
		core->device_failed(endpoint);
	endpoint->deadline_ns = timers_next_ns(&sock->timers);
	if (sock->batch.blocked)
		endpoint->deadline_ns =
			min_u64(endpoint->deadline_ns, now_ns + FULL_SOCKET_RETRY_NS);
	else if (!list_is_empty(&sock->ready))
		endpoint->deadline_ns = now_ns;
}

static bool sock_progress(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			  enum cci_ctp_haste haste)
{
	struct sock *sock = endpoint->state;

	sock->now_ns = now_ns;

	bool arrived = input_receive(sock, haste);

	/* A timer must not take a packet for lost whose ack is here. It runs at the next turn. */
	for (int i = 0; i < MAX_TIMERS_PER_TURN && !endpoint->postponed; i++) {
		struct timer *timer = timers_take_due(&sock->timers, sock->now_ns);

		if (!timer)
			break;

		struct peer *peer = CONTAINER_OF(timer, struct peer, timer);

		if (peer->state < PEER_OPEN)
			handshake_on_timer(peer);
		else
			output_on_timer(peer);
	}
	return arrived;
}

static void sock_catch_up(struct cci_ctp_endpoint *endpoint)
{
	input_catch_up(endpoint->state);
}

static void sock_measure(struct cci_ctp_endpoint *endpoint, struct cci_ctp_connection *connection,
			 cci_stats_t *stats)
{
	if (!connection) {
		stats->dropped_by_host += udp_host_drops(((struct sock *)endpoint->state)->udp);
		return;
	}

	const struct peer *peer = connection->state;

	stats->rtt_ns = peer->sender.rtt.smoothed_ns;
	stats->window_bytes = peer->sender.congestion.window;
	stats->path_mtu = peer->sender.mtu.size + address_overhead(&peer->path.remote);
	if (endpoint->measured_peer)
		endpoint->measured_peer->address = peer->path.remote;
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "sock",
	.takes_key = true,
	.keys = keys,
	.key_count = KEY_COUNT,
	.probe = sock_probe,
	.open = sock_open,
	.close = sock_close,
	.abandon = sock_abandon,
	.connect = sock_connect,
	.answer = sock_answer,
	.disconnect = sock_disconnect,
	.release = sock_release,
	.send = sock_send,
	.flush = sock_flush,
	.progress = sock_progress,
	.describe = sock_describe,
	.catch_up = sock_catch_up,
	.measure = sock_measure,
};
