#include "sock/output.h"

#include "sock/handshake.h"

#define MEMORY_RETRY_NS MILLISECOND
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
	CACHE_LINE = 64,
	PREFETCHED_PACKET_BYTES = 2048,
	CLOSE_TRIES = 24,
	/* Unreliable data is never resent, so it is packed only to a size that paths carry. */
	SAFE_DATAGRAM_BYTES = 1200
};

/* What to put in a packet. */
struct outline {
	uint8_t flags;
	uint8_t lane;
	uint16_t room;
	uint64_t offset, length; /* of the data, of which it takes as much as fits */
};

static void write_ack(struct peer *peer, struct writer *writer)
{
	struct wire_ack ack;

	receiver_make_ack(&peer->receiver, &ack);
	ack.window = share_window(&peer->sock->share);
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++)
		if (ack.lanes >> lane & 1)
			core->report(peer->connection, lane, &ack.reports[lane]);
	wire_write_ack(writer, &ack);
	list_remove(&peer->lagging);
}

static void write_data(struct peer *peer, struct writer *writer, const struct record *record)
{
	uint64_t offset = record->offset;
	uint64_t end = offset + record->length;

	write_u64(writer, offset);
	while (offset < end) {
		const uint8_t *bytes = NULL;
		size_t part = min_u64(core->peek(peer->connection, record->lane, offset, &bytes),
				      end - offset);

		write_bytes(writer, bytes, part);
		offset += part;
	}
}

/* Returns false if the socket is full. */
static bool emit(struct peer *peer, const struct outline *outline, struct record *record)
{
	struct sock *sock = peer->sock;
	uint8_t *datagram = batch_reserve(&sock->batch, outline->room);
	struct wire_header header = {.kind = peer_is_multicast(peer) ? WIRE_GROUP : WIRE_PACKET,
				     .flags = outline->flags,
				     .detail = outline->lane,
				     .id = peer->remote_id};

	if (!datagram)
		return false;

	struct writer writer = wire_begin(datagram, outline->room, header);

	*record = (struct record){.number = peer->sender.next_number++,
				  .time_ns = sock->now_ns,
				  .offset = outline->offset,
				  .lane = outline->lane};
	write_u64(&writer, record->number);
	if (header.flags & WIRE_ACK)
		write_ack(peer, &writer);
	if (header.flags & WIRE_DATA) {
		record->length = (uint16_t)min_u64(outline->length, writer.left - sizeof(uint64_t));
		write_data(peer, &writer, record);
	} else if (header.flags & WIRE_PADDED) {
		memset(writer.at, 0, writer.left);
		writer.at += writer.left;
	}
	record->size = (uint16_t)wire_seal(datagram, &writer);
	peer->connection->stats.packets_sent++;
	peer->connection->stats.bytes_sent += record->size;
	batch_commit(&sock->batch, &peer->path, record->size);
	return true;
}

static bool emit_control(struct peer *peer, uint8_t flags, struct record *record)
{
	return emit(peer,
		    &(struct outline){.flags = flags | WIRE_ACK, .room = WIRE_SMALLEST_DATAGRAM},
		    record);
}

void output_control(struct peer *peer, uint8_t flags)
{
	struct record record;

	(void)emit_control(peer, flags, &record);
}

static bool can_track(struct peer *peer)
{
	return records_reserve(&peer->sender.flight, peer->sender.pool);
}

/* Sends one packet of the piece, and says in the record how much of it went. */
static bool send_piece(struct peer *peer, const struct piece *piece, uint8_t flags, uint16_t room,
		       struct record *record)
{
	struct outline outline = {.flags = flags | WIRE_DATA,
				  .lane = piece->lane,
				  .room = room,
				  .offset = piece->offset,
				  .length = piece->length};

	/* A resend may stand in for a packet whose ack was lost with it. */
	if (peer->receiver.need != ACK_NOT_OWED || flags & WIRE_ACK_NOW)
		outline.flags |= WIRE_ACK;
	if (!can_track(peer) || !emit(peer, &outline, record))
		return false;
	sender_track(&peer->sender, *record);
	PEER_COUNT(peer, packets_resent, piece->is_resend);
	return true;
}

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
		    !send_piece(peer, &piece, WIRE_ACK_NOW, room, &record))
			output_control(peer, WIRE_ACK_NOW);
	}
}

static void send_mtu_probe(struct peer *peer)
{
	struct sender *sender = &peer->sender;
	struct record record;

	if (!can_track(peer) || !batch_reserve(&peer->sock->batch, sender->mtu.most))
		return;

	struct outline outline = {.flags = WIRE_ACK_NOW | WIRE_PADDED,
				  .room = mtu_start_probe(&sender->mtu)};

	/* It travels alone: the host refuses a whole train if its first datagram is too large. */
	if (emit(peer, &outline, &record)) {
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

/*
 * The bulk of a transfer: full packets with no ack, from bytes that adjoin. Takes them off the
 * front of the piece, and returns how many went.
 */
static uint64_t send_full_packets(struct peer *peer, struct piece *rest, uint64_t allowance)
{
	struct sock *sock = peer->sock;
	struct sender *sender = &peer->sender;
	const struct wire_header header = {.kind = WIRE_PACKET,
					   .flags = WIRE_DATA,
					   .detail = rest->lane,
					   .id = peer->remote_id};
	const uint16_t size = sender->mtu.size;
	const uint16_t length = (uint16_t)(size - WIRE_DATA_OVERHEAD);
	const uint8_t *bytes = NULL;
	/* The last byte is left to the general path, whose packet may ask for an ack. */
	uint64_t adjoining = min_u64(core->peek(peer->connection, rest->lane, rest->offset, &bytes),
				     rest->length - 1);
	uint64_t most = min_u64(adjoining / length, (allowance + size - 1) / size);
	uint64_t count = 0;

	for (; count < most && can_track(peer); count++) {
		uint8_t *datagram = batch_reserve(&sock->batch, size);
		uint64_t offset = rest->offset + count * length;

		if (!datagram)
			break;

		/* The source arrives from memory while the checksum is worked out. */
		for (uint64_t at = (count + 2) * length;
		     at < min_u64((count + 3) * length, adjoining) &&
		     length < PREFETCHED_PACKET_BYTES;
		     at += CACHE_LINE)
			__builtin_prefetch(bytes + at);

		struct writer writer = wire_begin(datagram, size, header);

		write_u64(&writer, sender->next_number);
		write_u64(&writer, offset);

		sender_track(sender, (struct record){sender->next_number++, sock->now_ns, offset,
						     length, size, header.detail, false, false});
		batch_commit(&sock->batch, &peer->path,
			     wire_fill_and_seal(datagram, &writer, bytes + count * length));
	}
	rest->offset += count * length;
	rest->length -= count * length;
	peer->connection->stats.packets_sent += count;
	peer->connection->stats.bytes_sent += count * size;
	return count;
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
			uint64_t count = send_full_packets(peer, &rest, allowance - bytes);

			bytes += count * sender->mtu.size;
			if (count)
				continue;
		}
		if (!send_piece(peer, &rest, is_last && peer->wants_ack_now ? WIRE_ACK_NOW : 0,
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
							     WIRE_DATA_OVERHEAD)};
		struct record record;

		if (bytes >= train_bytes(room) || !emit(peer, &outline, &record)) {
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

	if ((peer->owes_ping || sender->ping_lost) && can_track(peer) &&
	    emit_control(peer, WIRE_ACK_NOW, &record)) {
		sender_track(sender, record);
		peer->owes_ping = false;
		sender->ping_lost = false;
	} else if (peer->owes_keepalive || peer->receiver.need == ACK_THIS_TURN) {
		output_control(peer, peer->owes_keepalive ? WIRE_ACK_NOW : 0);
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
			output_control(peer, WIRE_CLOSE);
		return;
	}
	output_control(peer, WIRE_CLOSE);
	uint64_t first_ns =
		clamp_u64(rtt_probe_ns(&peer->sender.rtt), MILLISECOND, LONGEST_CLOSE_WAIT_NS);

	peer_wake_at(peer, peer->sock->now_ns +
				   min_u64(first_ns << peer->tries / 2, LONGEST_CLOSE_WAIT_NS));
	peer->tries++;
}

static uint64_t serve(struct peer *peer)
{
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
