#include "sock/input.h"

#include "sock/bounces.h"
#include "sock/handshake.h"
#include "sock/packet.h"
#include "sock/secure.h"

enum {
	TURN_BYTES = 240 << 10,
	/* What any receive call and any train are charged, so that tiny ones are bounded too. */
	CALL_BYTES = 4 << 10,
	TRAIN_BYTES = 1 << 10,
	BULK_PACKET_BYTES = 400,
	SMALL_DATAGRAM_BYTES = 1200
};

static enum fate fate_of(enum cci_ctp_delivery delivery)
{
	static const enum fate fates[] = {[CCI_CTP_TAKEN] = FATE_USED,
					  [CCI_CTP_DUPLICATE] = FATE_DUPLICATE,
					  [CCI_CTP_NO_ROOM] = FATE_NO_ROOM,
					  [CCI_CTP_INVALID] = FATE_MALFORMED};

	return fates[delivery];
}

static void count_fate(cci_stats_t *stats, enum fate fate)
{
	if (fate == FATE_USED)
		return;
	stats->dropped_malformed += fate == FATE_MALFORMED;
	stats->dropped_stray += fate == FATE_STRAY;
	stats->dropped_duplicate += fate == FATE_DUPLICATE;
	stats->dropped_no_room += fate == FATE_NO_ROOM;
	stats->dropped_forged += fate == FATE_FORGED;
	stats->dropped_replayed += fate == FATE_REPLAYED;
}

static void take_ack(struct peer *peer, const struct wire_packet *packet, uint64_t arrival_ns)
{
	struct sender *sender = &peer->sender;
	uint32_t spurious = sender_on_ack(sender, &packet->ack, packet->number, arrival_ns);

	PEER_COUNT(peer, spurious_losses, spurious);
	for (uint32_t index = 0; peer->reliable && index < CCI_CTP_LANES; index++) {
		const struct sender_lane *lane = &sender->lanes[index];
		struct cci_ctp_report report = {.consumed = lane->consumed,
						.stalled = lane->stalled};

		if (packet->ack.lanes >> index & 1)
			core->reported(peer->connection, index, &report);
	}
	peer_make_ready(peer);
}

static enum fate take_reliable(struct peer *peer, uint8_t lane, const struct wire_packet *packet)
{
	peer->receiver.lanes |= (uint8_t)(1U << lane);
	if (packet->data_length >= BULK_PACKET_BYTES)
		share_note_sender(&peer->sock->share, &peer->sender_epoch, peer->sock->now_ns);
	else
		share_note_chat(&peer->sock->share, peer->sender_epoch);
	return fate_of(core->deliver(peer->connection, lane, packet->offset, packet->data,
				     packet->data_length));
}

static enum fate take_unreliable(struct peer *peer, const struct wire_packet *packet)
{
	if (receiver_may_have_seen(&peer->receiver, packet->number))
		return FATE_DUPLICATE;
	return fate_of(core->deliver_frames(peer->connection, packet->data, packet->data_length));
}

/* Data that was not kept is not acked, but the report that explains why goes at once. */
static void owe_ack(struct peer *peer, uint8_t flags, const struct wire_packet *packet,
		    enum fate fate)
{
	struct receiver *receiver = &peer->receiver;
	bool carries_lane = peer->reliable && flags & WIRE_DATA;
	enum ack_need need = carries_lane ? ACK_WITH_REPLY : ACK_NOT_OWED;

	if (flags & WIRE_ACK_NOW || (carries_lane && fate != FATE_USED))
		need = ACK_THIS_TURN;
	if (!carries_lane || fate == FATE_USED || fate == FATE_DUPLICATE)
		receiver_record(receiver, packet->number, (uint32_t)packet->data_length, need);
	else
		receiver_owe(receiver, need);
	if (receiver_is_overflowing(receiver))
		packet_send_control(peer, 0);
	if (receiver->need == ACK_THIS_TURN)
		peer_make_ready(peer);
	else if (receiver->need == ACK_WITH_REPLY && !list_is_linked(&peer->lagging))
		list_append(&peer->sock->lagging, &peer->lagging);
}

static enum fate take_packet(struct peer *peer, const struct wire_header *header,
			     const struct wire_packet *packet, bool marked)
{
	enum fate fate = FATE_USED;

	if (peer->state == PEER_ACCEPTING)
		peer_establish(peer);
	peer->connection->heard_ns = peer->sock->now_ns;
	peer->challenge = 0;
	if (marked) {
		peer->receiver.marks++;
		PEER_COUNT(peer, congestion_marks, 1);
	}
	if (header->flags == (WIRE_ACK | WIRE_DATA) && peer->sock->may_postpone)
		peer->sock->postponed_peer = peer;
	else if (header->flags & WIRE_ACK)
		take_ack(peer, packet, peer->sock->now_ns);
	if (header->flags & WIRE_DATA)
		fate = peer->reliable ? take_reliable(peer, header->detail, packet)
				      : take_unreliable(peer, packet);
	owe_ack(peer, header->flags, packet, fate);
	if (fate != FATE_USED) {
		peer->connection->stats.dropped_malformed += fate == FATE_MALFORMED;
		peer->connection->stats.dropped_duplicate += fate == FATE_DUPLICATE;
		peer->connection->stats.dropped_no_room += fate == FATE_NO_ROOM;
	}
	return fate;
}

static enum fate on_packet(struct sock *sock, const struct train *train,
			   const struct wire_header *header, struct reader *body, size_t size)
{
	struct peer *peer = peer_find(sock, header->id);
	struct wire_packet *packet = &sock->packet;

	if (!wire_read_packet(body, header, packet))
		return FATE_MALFORMED;
	if (!peer) {
		handshake_reset(sock, &train->path, header->id);
		return FATE_STRAY;
	}
	if (peer->state < PEER_ACCEPTING || peer_is_multicast(peer) ||
	    !address_equal(&peer->path.remote, &train->path.remote))
		return FATE_STRAY;
	if (header->flags & WIRE_ACK && !sender_ack_is_valid(&peer->sender, &packet->ack))
		return FATE_MALFORMED;
	peer->connection->stats.packets_received++;
	peer->connection->stats.bytes_received += size;

	enum fate fate = take_packet(peer, header, packet, train->marked);

	if (header->flags & WIRE_CLOSE) {
		/* Its ack is lost with the state, but a closing peer waits for nothing more. */
		handshake_reset_own(peer);
		peer_end(peer, CCI_SUCCESS);
	}
	return fate;
}

static enum fate on_group_packet(struct peer *member, const struct wire_header *header,
				 struct reader *body, size_t size)
{
	struct wire_packet packet;

	if (header->version != WIRE_VERSION || header->kind != WIRE_GROUP ||
	    header->flags != WIRE_DATA || !wire_read_packet(body, header, &packet))
		return FATE_MALFORMED;
	if (member->state != PEER_OPEN)
		return FATE_STRAY;
	member->connection->stats.packets_received++;
	member->connection->stats.bytes_received += size;
	return fate_of(core->deliver_frames(member->connection, packet.data, packet.data_length));
}

static enum fate on_sealed(struct sock *sock, const struct train *train, const uint8_t *datagram,
			   size_t size)
{
	struct wire_header header;
	struct reader body;
	struct peer *peer = NULL;
	enum fate fate = secure_open(sock, &train->path, datagram, size, &header, &body, &peer);

	if (fate != FATE_USED)
		return fate;
	if (header.kind != WIRE_PACKET)
		return handshake_receive_sealed(peer, &header, &body);
	return header.id == peer->by_local_id.key ? on_packet(sock, train, &header, &body, size)
						  : FATE_MALFORMED;
}

/* The member is the connection whose group it came to, or NULL for the endpoint's own socket. */
static enum fate on_datagram(struct sock *sock, struct peer *member, const struct train *train,
			     const uint8_t *datagram, size_t size)
{
	struct wire_header header;
	struct reader body;

	if (sock->seal_bytes && secure_is_sealed(datagram, size))
		return on_sealed(sock, train, datagram, size);
	if (!wire_open(datagram, size, &header, &body))
		return FATE_MALFORMED;
	if (member)
		return on_group_packet(member, &header, &body, size);
	if (header.kind == WIRE_PACKET && header.version == WIRE_VERSION && !sock->seal_bytes)
		return on_packet(sock, train, &header, &body, size);
	return handshake_receive(sock, &train->path, &header, &body);
}

static uint64_t on_trains(struct sock *sock, struct peer *member, const struct train *trains,
			  uint32_t count)
{
	cci_stats_t *stats = sock->endpoint->stats;
	uint64_t bytes = 0;

	/* Round trips are measured against this, so it must not be from before the arrival. */
	if (count)
		sock->now_ns = core->now_ns(sock->endpoint);
	for (const struct train *train = trains; train < trains + count; train++) {
		uint32_t at = 0;

		do {
			uint32_t left = train->length - at;
			uint32_t size =
				train->segment_bytes
					? min_u32(left, train->segment_bytes)
					: (uint32_t)wire_claimed_length(train->bytes + at, left);

			sock->may_postpone &= size == train->length;

			count_fate(stats,
				   on_datagram(sock, member, train, train->bytes + at, size));
			stats->packets_received++;
			at += size;
		} while (at < train->length);
		stats->bytes_received += train->length;
		bytes += TRAIN_BYTES + train->length;
	}
	return bytes;
}

void input_catch_up(struct sock *sock)
{
	if (sock->peeked)
		udp_discard(sock->udp);
	if (sock->postponed_peer)
		take_ack(sock->postponed_peer, &sock->packet, sock->postponed_ns);
	sock->peeked = false;
	sock->postponed_peer = NULL;
	sock->endpoint->postponed = false;
}

/* After silence, one datagram is probably all there is, and a program is waiting for it. */
static bool receive_one(struct sock *sock, enum cci_ctp_haste haste, bool *drained)
{
	bool expects_ack =
		sock->conversing && sock->last_peer && sock->last_peer->sender.flight.count;
	bool peeks = haste == CCI_CTP_HASTE_WATCHED && expects_ack;
	enum udp_appetite appetite = peeks		? UDP_PEEK_BARE
				     : sock->conversing ? UDP_ONE_BARE
							: UDP_ONE;
	struct udp_wish wish = {appetite, haste != CCI_CTP_HASTE_POLLED, sock->now_ns};
	const struct train *train = NULL;

	if (!udp_receive(sock->udp, &wish, &train, drained))
		return false;
	sock->conversing = train->length <= SMALL_DATAGRAM_BYTES;
	sock->peeked = peeks;
	sock->may_postpone = peeks || haste == CCI_CTP_HASTE_POLLED;
	(void)on_trains(sock, NULL, train, 1);
	sock->may_postpone = false;
	sock->postponed_ns = sock->now_ns;
	if (sock->postponed_peer)
		sock->endpoint->postponed = true;
	else
		input_catch_up(sock);
	return true;
}

static bool receive_many(struct sock *sock, enum cci_ctp_haste haste, bool *drained)
{
	const struct train *trains = NULL;
	bool arrived = false;

	for (uint64_t bytes = 0; !*drained && bytes < TURN_BYTES; bytes += CALL_BYTES) {
		struct udp_wish wish = {UDP_MANY, haste != CCI_CTP_HASTE_POLLED, sock->now_ns};
		uint32_t count = udp_receive(sock->udp, &wish, &trains, drained);

		uint64_t read = on_trains(sock, NULL, trains, count);

		share_note_backlog(&sock->share, read, *drained);
		bytes += read;
		arrived |= count > 0;
	}
	sock->conversing &= !arrived;
	return arrived;
}

bool input_receive(struct sock *sock, enum cci_ctp_haste haste)
{
	const struct train *trains = NULL;
	void *member = NULL;
	bool drained = false;
	bool arrived = !sock->streaming && receive_one(sock, haste, &drained);

	if (!arrived && !drained)
		arrived = receive_many(sock, haste, &drained);
	sock->streaming = !drained;
	/* What a peer sent before it died comes first. */
	if (drained)
		bounces_take(sock);

	uint32_t count = udp_receive_group(sock->udp, &trains, &member);

	if (count)
		(void)on_trains(sock, member, trains, count);
	return arrived || count;
}
