#include "sock/packet.h"

#include "sock/secure.h"

enum {
	CACHE_LINE = 64,
	PREFETCHED_PACKET_BYTES = 2048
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

bool packet_emit(struct peer *peer, const struct outline *outline, struct record *record)
{
	struct sock *sock = peer->sock;
	uint8_t *datagram = batch_reserve(&sock->batch, outline->room);
	struct wire_header header = {.kind = peer_is_multicast(peer) ? WIRE_GROUP : WIRE_PACKET,
				     .flags = outline->flags,
				     .detail = outline->lane,
				     .id = peer->remote_id};

	if (!datagram)
		return false;

	struct writer writer =
		wire_begin(datagram, (size_t)outline->room - sock->seal_bytes, header);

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
		write_u64(&writer, outline->padding);
		memset(writer.at, 0, writer.left);
		writer.at += writer.left;
	}
	record->size = (uint16_t)(sock->seal_bytes ? secure_seal(peer, datagram, &writer)
						   : wire_seal(datagram, &writer));
	peer->connection->stats.packets_sent++;
	peer->connection->stats.bytes_sent += record->size;
	batch_commit(&sock->batch, &peer->path, record->size);
	return true;
}

bool packet_emit_control(struct peer *peer, uint8_t flags, struct record *record)
{
	return packet_emit(
		peer, &(struct outline){.flags = flags | WIRE_ACK, .room = WIRE_SMALLEST_DATAGRAM},
		record);
}

void packet_send_control(struct peer *peer, uint8_t flags)
{
	struct record record;

	(void)packet_emit_control(peer, flags, &record);
}

bool packet_send_piece(struct peer *peer, const struct piece *piece, uint8_t flags, uint16_t room,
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
	if (!packet_can_track(peer) || !packet_emit(peer, &outline, record))
		return false;
	sender_track(&peer->sender, *record);
	PEER_COUNT(peer, packets_resent, piece->is_resend);
	return true;
}

static size_t fill(struct peer *peer, uint8_t *datagram, struct writer *writer, const uint8_t *data)
{
	if (!peer->sock->seal_bytes)
		return wire_fill_and_seal(datagram, writer, data);
	write_bytes(writer, data, writer->left);
	return secure_seal(peer, datagram, writer);
}

uint64_t packets_send_full(struct peer *peer, struct piece *rest, uint64_t allowance)
{
	struct sock *sock = peer->sock;
	struct sender *sender = &peer->sender;
	const struct wire_header header = {.kind = WIRE_PACKET,
					   .flags = WIRE_DATA,
					   .detail = rest->lane,
					   .id = peer->remote_id};
	const uint16_t size = sender->mtu.size;
	const uint16_t length = (uint16_t)(size - WIRE_DATA_OVERHEAD - sock->seal_bytes);
	const uint8_t *bytes = NULL;
	/* The last byte is left to the general path, whose packet may ask for an ack. */
	uint64_t adjoining = min_u64(core->peek(peer->connection, rest->lane, rest->offset, &bytes),
				     rest->length - 1);
	uint64_t most = min_u64(adjoining / length, (allowance + size - 1) / size);
	uint64_t count = 0;

	for (; count < most && packet_can_track(peer); count++) {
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

		struct writer writer =
			wire_begin(datagram, (size_t)size - sock->seal_bytes, header);

		write_u64(&writer, sender->next_number);
		write_u64(&writer, offset);

		sender_track(sender, (struct record){sender->next_number++, sock->now_ns, offset,
						     length, size, header.detail, false, false});
		batch_commit(&sock->batch, &peer->path,
			     fill(peer, datagram, &writer, bytes + count * length));
	}
	rest->offset += count * length;
	rest->length -= count * length;
	peer->connection->stats.packets_sent += count;
	peer->connection->stats.bytes_sent += count * size;
	return count;
}
