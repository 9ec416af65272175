#include "sock/output.h"

#include "sock/backlog.h"
#include "sock/bounces.h"
#include "sock/handshake.h"
#include "sock/packet.h"

#define MEMORY_RETRY_NS MILLISECOND
#define BACKLOG_RETRY_NS MILLISECOND
#define SHARING_NS (10 * MILLISECOND)
#define LONGEST_CLOSE_WAIT_NS (500 * MILLISECOND)

enum {
	/* What one flush sends before it lets the caller receive. */
	FLUSH_BYTES = 240 << 10,
	/* And while other connections may be waiting for their answers: one train. */
	SHARED_FLUSH_BYTES = 60 << 10,
	/* What serving any peer is charged, so that many small ones are bounded too. */
	SERVICE_BYTES = 512,
	LONG_TRAIN_BYTES = 32 << 10,
	CLOSE_TRIES = 24,
	/* Unreliable data is never resent, so it is packed only to a size that paths carry. */
	SAFE_DATAGRAM_BYTES = 1200
};

/* Probes after the first are small, in case it is size that the path objects to. */
static void send_probes(struct peer *peer)
{
	struct sender *sender = &peer->sender;
	uint16_t room = sender->timeouts > 1 ? WIRE_SMALLEST_DATAGRAM : sender->mtu.size;

	for (; sender->probes_due; sender->probes_due--) {
		struct record record;
		struct piece piece;

		if (sender->timeouts > SENDER_PATIENT_TIMEOUTS ||
		    !sender_probe_piece(sender, &piece) ||
		    !packet_send_piece(peer, &piece, WIRE_ACK_NOW, room, &record))
			packet_send_control(peer, WIRE_ACK_NOW);
	}
}

static void send_mtu_probe(struct peer *peer)
{
	struct sender *sender = &peer->sender;
	struct record record;

	if (!packet_can_track(peer) || !batch_reserve(&peer->sock->batch, sender->mtu.most))
		return;

	struct outline outline = {.flags = WIRE_ACK_NOW | WIRE_PADDED,
				  .room = mtu_start_probe(&sender->mtu)};

	/* It travels alone: the host refuses a whole train if its first datagram is too large. */
	if (packet_emit(peer, &outline, &record)) {
		record.probes_mtu = true;
		sender_track(sender, record);
		batch_end_train(&peer->sock->batch);
	}
}

/* The most that goes in one system call, which is also a peer's turn. */
static uint64_t train_bytes(uint16_t datagram_bytes)
{
	return (uint64_t)min_u32(WIRE_LARGEST_DATAGRAM / (uint32_t)datagram_bytes,
				 UDP_MAX_SEGMENTS) *
	       datagram_bytes;
}

/* Sends the piece while the allowance lasts. Returns the bytes on the wire. */
static uint64_t send_run(struct peer *peer, const struct piece *piece, uint64_t allowance)
{
	struct sender *sender = &peer->sender;
	struct piece rest = *piece;
	uint64_t bytes = 0;

	while (rest.length && bytes < allowance) {
		bool is_last = rest.length < sender->mtu.size;
		struct record record;

		if (!is_last && !rest.is_resend && peer->receiver.need == ACK_NOT_OWED) {
			uint64_t count = packets_send_full(peer, &rest, allowance - bytes);

			bytes += count * sender->mtu.size;
			if (count)
				continue;
		}
		if (!packet_send_piece(peer, &rest,
				       is_last && peer->wants_ack_now ? WIRE_ACK_NOW : 0,
				       sender->mtu.size, &record))
			break;
		rest.offset += record.length;
		rest.length -= record.length;
		bytes += record.size;
	}
	sender_take(sender, piece, piece->length - rest.length);
	return bytes;
}

/* Returns the bytes sent. Sets *resume_ns if more is ready and no ack will say when it may go. */
static uint64_t send_reliable(struct peer *peer, uint64_t *resume_ns)
{
	struct sender *sender = &peer->sender;
	const uint64_t *queued = peer->connection->queued;
	uint64_t now_ns = peer->sock->now_ns;
	struct piece piece;

	if (!sender_next_piece(sender, queued, &piece))
		return 0;

	uint64_t room = sender_room(sender);
	uint64_t paced = congestion_pacing_allowance(&sender->congestion, &sender->rtt, now_ns);
	uint64_t turn = train_bytes(sender->mtu.size);
	uint64_t allowance = min_u64(min_u64(room, paced), turn);
	uint64_t bytes = 0;
	bool more = true;

	if (allowance && now_ns >= sender->mtu.search_ns)
		send_mtu_probe(peer);
	while (more && bytes < allowance) {
		uint64_t sent = send_run(peer, &piece, allowance - bytes);

		if (!sent) {
			*resume_ns = now_ns + MEMORY_RETRY_NS;
			break;
		}
		bytes += sent;
		more = sender_next_piece(sender, queued, &piece);
	}

	bool by_window = bytes >= room;
	bool by_own_window = by_window && sender->flight_bytes >= sender->congestion.window;

	congestion_on_sent(&sender->congestion, &sender->rtt, bytes,
			   more && (by_own_window || bytes >= paced), now_ns);
	if (!more)
		peer->wants_ack_now = false;
	else if (!by_window && bytes >= allowance)
		*resume_ns = bytes >= paced ? sender->congestion.next_send_ns : now_ns;
	return bytes;
}

static uint64_t send_unreliable(struct peer *peer, uint64_t *resume_ns)
{
	struct cci_ctp_connection *connection = peer->connection;
	struct sender_lane *lane = &peer->sender.lanes[0];
	uint16_t room = peer->sender.mtu.most;
	uint64_t bytes = 0;

	while (lane->sent < connection->queued[0]) {
		struct outline outline = {
			.flags = WIRE_DATA,
			.room = room,
			.offset = lane->sent,
			.length = core->whole_frames(connection, lane->sent,
						     min_u32(room, SAFE_DATAGRAM_BYTES) -
							     WIRE_DATA_OVERHEAD -
							     peer->sock->seal_bytes)};
		struct record record;

		if (!backlog_admit(peer, outline.length)) {
			*resume_ns = peer->sock->now_ns + BACKLOG_RETRY_NS;
			break;
		}
		if (bytes >= train_bytes(room) || !packet_emit(peer, &outline, &record)) {
			*resume_ns = peer->sock->now_ns;
			break;
		}
		lane->sent += record.length;
		bytes += record.size;
	}
	if (bytes) {
		lane->consumed = lane->sent;
		core->reported(connection, 0, &(struct cci_ctp_report){.consumed = lane->sent});
	}
	return bytes;
}

static void send_pings_and_ack(struct peer *peer)
{
	struct sender *sender = &peer->sender;
	struct record record;

	if ((peer->owes_ping || sender->ping_lost) && packet_can_track(peer) &&
	    packet_emit_control(peer, WIRE_ACK_NOW, &record)) {
		sender_track(sender, record);
		peer->owes_ping = false;
		sender->ping_lost = false;
	} else if (peer->owes_keepalive || peer->receiver.need == ACK_THIS_TURN) {
		packet_send_control(peer, peer->owes_keepalive ? WIRE_ACK_NOW : 0);
	}
	peer->owes_keepalive = false;
}

static uint64_t serve_open(struct peer *peer)
{
	struct sock *sock = peer->sock;
	uint64_t resume_ns = NEVER;

	send_probes(peer);

	uint64_t bytes = peer->reliable ? send_reliable(peer, &resume_ns)
					: send_unreliable(peer, &resume_ns);

	if (bytes && sock->last_served != peer) {
		sock->shared_until_ns = sock->now_ns + SHARING_NS;
		sock->last_served = peer;
	}
	send_pings_and_ack(peer);
	if (peer->owes_ping || peer->sender.ping_lost)
		resume_ns = min_u64(resume_ns, sock->now_ns + MEMORY_RETRY_NS);
	if (resume_ns <= sock->now_ns || sock->batch.blocked) {
		peer_make_ready(peer);
		resume_ns = NEVER;
	}
	timers_set_lazily(
		&sock->timers, &peer->timer,
		min_u64(resume_ns, sender_deadline_ns(&peer->sender, peer->connection->queued)));
	return bytes;
}

/* CLOSE carries the last reports, so it is repeated for some seconds. Its answer is a RESET. */
static void serve_closing(struct peer *peer)
{
	if (peer->tries == CLOSE_TRIES || peer_is_multicast(peer)) {
		peer_end(peer, CCI_ERR_DISCONNECTED);
		return;
	}
	if (timer_deadline_ns(&peer->timer) != NEVER) {
		if (peer->receiver.need != ACK_NOT_OWED)
			packet_send_control(peer, WIRE_CLOSE);
		return;
	}
	packet_send_control(peer, WIRE_CLOSE);
	uint64_t first_ns =
		clamp_u64(rtt_probe_ns(&peer->sender.rtt), MILLISECOND, LONGEST_CLOSE_WAIT_NS);

	peer_wake_at(peer, peer->sock->now_ns +
				   min_u64(first_ns << peer->tries / 2, LONGEST_CLOSE_WAIT_NS));
	peer->tries++;
}

static uint64_t serve(struct peer *peer)
{
	if (peer->challenge)
		bounces_send_challenge(peer);
	if (peer->state == PEER_OPEN)
		return serve_open(peer);
	if (peer->state == PEER_CLOSING)
		serve_closing(peer);
	else
		handshake_transmit(peer);
	return 0;
}

void output_flush(struct sock *sock, bool idle)
{
	uint64_t budget = sock->now_ns < sock->shared_until_ns ? SHARED_FLUSH_BYTES : FLUSH_BYTES;
	uint64_t bytes = 0;
	uint64_t timed_bytes = 0;

	if (sock->batch.blocked)
		batch_flush(&sock->batch);
	while (idle && !list_is_empty(&sock->lagging)) {
		struct peer *peer = CONTAINER_OF(sock->lagging.next, struct peer, lagging);

		list_remove(&peer->lagging);
		receiver_owe(&peer->receiver, ACK_THIS_TURN);
		peer_make_ready(peer);
	}
	while (!list_is_empty(&sock->ready) && bytes < budget && !sock->batch.blocked) {
		struct peer *peer = CONTAINER_OF(sock->ready.next, struct peer, ready);

		/* Sending a train takes long enough to look like a queue in the next one's round
		 * trip. */
		if (bytes >= timed_bytes + LONG_TRAIN_BYTES) {
			sock->now_ns = core->now_ns(sock->endpoint);
			timed_bytes = bytes;
		}
		list_remove(&peer->ready);
		bytes += SERVICE_BYTES + serve(peer);
	}
	if (sock->batch.count && !sock->batch.blocked)
		batch_flush(&sock->batch);
}

void output_on_timer(struct peer *peer)
{
	uint64_t now_ns = peer->sock->now_ns;

	if (peer->state == PEER_OPEN &&
	    now_ns >= sender_deadline_ns(&peer->sender, peer->connection->queued))
		sender_on_deadline(&peer->sender, peer->connection->queued, now_ns);
	peer_make_ready(peer);
}
