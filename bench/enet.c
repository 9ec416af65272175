/* Round trips of reliable packets on ENet: both ends poll, and flush each packet at once. */
#include <enet/enet.h>
#include <err.h>
#include <stdlib.h>

#include "peer.h"

static ENetAddress server_address(const struct job *job)
{
	return (ENetAddress){.host = peer_address(job).sin_addr.s_addr, .port = PEER_PORT};
}

/* NULL for a client. */
static ENetHost *host_open(const ENetAddress *address)
{
	ENetHost *host = enet_initialize() == 0 ? enet_host_create(address, 1, 1, 0, 0) : NULL;

	if (!host)
		err(EXIT_FAILURE, "cannot create an ENet host");
	return host;
}

static ENetEvent await_event(ENetHost *host, ENetEventType type)
{
	ENetEvent event;

	while (peer_require(enet_host_service(host, &event, 0), "service the host") == 0)
		continue;
	if (event.type != type)
		errx(EXIT_FAILURE, "the connection was lost");
	return event;
}

static void send_now(ENetPeer *peer, const void *data, size_t length)
{
	ENetPacket *packet = enet_packet_create(data, length, ENET_PACKET_FLAG_RELIABLE);

	if (!packet || enet_peer_send(peer, 0, packet) != 0)
		errx(EXIT_FAILURE, "cannot queue a packet");
	enet_host_flush(peer->host);
}

static void consume(const struct job *job, uint64_t index, ENetPacket *packet)
{
	peer_check(&job->pattern, index, packet->data, packet->dataLength);
	enet_packet_destroy(packet);
}

static void echo(struct job *job)
{
	ENetAddress address = server_address(job);
	ENetHost *host = host_open(&address);

	peer_ready(NULL);
	await_event(host, ENET_EVENT_TYPE_CONNECT);
	for (uint64_t index = 0;; index++) {
		ENetEvent event = await_event(host, ENET_EVENT_TYPE_RECEIVE);

		send_now(event.peer, event.packet->data, event.packet->dataLength);
		consume(job, index, event.packet);
	}
}

static void round_trip(const struct job *job, ENetPeer *server, uint64_t index)
{
	send_now(server, pattern_block(&job->pattern, index), job->workload.size);
	consume(job, index, await_event(server->host, ENET_EVENT_TYPE_RECEIVE).packet);
}

static void ping(struct job *job)
{
	ENetAddress address = server_address(job);
	ENetHost *host = host_open(NULL);
	ENetPeer *server = enet_host_connect(host, &address, 1, 0);
	uint64_t index = 0;

	if (!server)
		errx(EXIT_FAILURE, "cannot connect");
	await_event(host, ENET_EVENT_TYPE_CONNECT);
	/* ENet's resend time starts at half a second. Let it settle, or one early loss is the mean.
	 */
	while (index < 200)
		round_trip(job, server, index++);
	peer_start(job);
	while (meter_begin(&job->meter)) {
		round_trip(job, server, index++);
		meter_end(&job->meter);
	}
	peer_report(job);
	enet_host_destroy(host);
}

const struct mode peer_modes[] = {
	{"polled", TEST_LAT, POLLED, echo, ping},
	{0},
};
