#include "sock/secure.h"

enum {
	KIND_AT = 1,
	LEAST_SEALED_BYTES = WIRE_HEADER_BYTES + WIRE_INNER_BYTES + CCI_CTP_SEAL_BYTES
};

size_t secure_seal(struct peer *peer, uint8_t *datagram, const struct writer *writer)
{
	const size_t length = (size_t)(writer->at - datagram) + WIRE_INNER_BYTES;
	struct writer field = writer_of(datagram + WIRE_LENGTH_AT, sizeof(uint16_t));

	memcpy(writer->at, datagram + KIND_AT, WIRE_INNER_BYTES);
	memcpy(datagram + KIND_AT,
	       (uint8_t[WIRE_INNER_BYTES]){WIRE_SEALED, 0, datagram[KIND_AT] == WIRE_REQUEST},
	       WIRE_INNER_BYTES);
	write_u16(&field, (uint16_t)(length + CCI_CTP_SEAL_BYTES));
	peer->sock->endpoint->crypto->seal(peer->session, datagram, WIRE_HEADER_BYTES, length);
	return length + CCI_CTP_SEAL_BYTES;
}

enum fate secure_open(struct sock *sock, const struct path *path, const uint8_t *datagram,
		      size_t length, struct wire_header *header, struct reader *body,
		      struct peer **sender)
{
	struct reader outside = reader_of(datagram, length);

	if (length < LEAST_SEALED_BYTES || length > UINT16_MAX ||
	    !wire_read_header(&outside, header))
		return FATE_MALFORMED;

	/* A request bears the client's id, which is also one of ours if the client is this
	 * endpoint. */
	const bool is_request = header->detail != 0;
	struct peer *peer = is_request ? peer_find_remote(sock, header->id, &path->remote)
				       : peer_find(sock, header->id);

	if (!peer && !is_request)
		handshake_reset(sock, path, header->id);
	if (!peer || !peer->session || (peer->greeting && !peer->greeting->flight->is_over) ||
	    !address_equal(&peer->path.remote, &path->remote))
		return FATE_STRAY;

	enum cci_ctp_verdict verdict =
		sock->endpoint->crypto->unseal(peer->session, datagram, WIRE_HEADER_BYTES,
					       length - CCI_CTP_SEAL_BYTES, sock->unsealed);

	if (verdict != CCI_CTP_GENUINE) {
		if (peer->connection) {
			peer->connection->stats.dropped_forged += verdict == CCI_CTP_FORGED;
			peer->connection->stats.dropped_replayed += verdict == CCI_CTP_REPLAYED;
		}
		return verdict == CCI_CTP_FORGED ? FATE_FORGED : FATE_REPLAYED;
	}
	*body = reader_of(sock->unsealed, length - LEAST_SEALED_BYTES);

	struct reader inner = reader_of(body->at + body->left, WIRE_INNER_BYTES);

	header->kind = read_u8(&inner);
	header->flags = read_u8(&inner);
	header->detail = read_u8(&inner);
	*sender = peer;
	return FATE_USED;
}

/* Other endpoints have the same key, and must not be able to make it. */
struct wire_cookie secure_token(const struct sock *sock, const struct path *path, uint64_t id)
{
	uint8_t name[ADDRESS_KEY_BYTES + sizeof(path->local) + 2 * sizeof(uint64_t)];
	struct writer writer =
		writer_of(name + ADDRESS_KEY_BYTES, sizeof(name) - ADDRESS_KEY_BYTES);
	union cci_ctp_address address = sock->address;
	uint8_t token[CCI_CTP_TOKEN_BYTES];
	struct reader reader = reader_of(token, sizeof(token));

	address.v4.sin_port = htons(sock->endpoint->port);
	address_key(&address, name);
	write_bytes(&writer, &path->local, sizeof(path->local));
	write_u64(&writer, sock->endpoint->host_id);
	write_u64(&writer, id);
	if (sock->endpoint->crypto->token(sock->endpoint->keyring, name, sizeof(name), token))
		return wire_read_cookie(&reader);
	return (struct wire_cookie){core->random(sock->endpoint), core->random(sock->endpoint)};
}
