/*
 * A keyed device's pipe: a preamble, and then parcels that each start with a u16 length. The first
 * are the handshake's flights. If the transport takes the key, the rest hold the stream, sealed.
 * Otherwise the stream follows as it is.
 */
#include "core/stream/state.h"
#include "sys/log.h"

#define PREAMBLE ((uint32_t)STREAM_MAGIC << 8 | STREAM_VERSION | STREAM_KEYED)

enum {
	LENGTH_BYTES = sizeof(uint16_t),
	PARCEL_OVERHEAD = LENGTH_BYTES + CCI_CTP_SEAL_BYTES,
	MAX_PLAIN_BYTES = 16 << 10,
	MAX_PARCEL_BYTES = MAX_PLAIN_BYTES + PARCEL_OVERHEAD,
	/* With less room than this, a parcel is made here and leaves in pieces. */
	SMALL_PARCEL_BYTES = 128,
	/* Both of a client's flights, should it get the second before the first has left. */
	WAITING_BYTES = GREETING_PREAMBLE_BYTES + 2 * (LENGTH_BYTES + CCI_CTP_MAX_FLIGHT)
};

struct vault {
	const struct cci_ctp_crypto *crypto;
	struct cci_ctp_session *session; /* a server has none before the first flight */
	bool is_client;
	bool has_preamble; /* the peer's */
	bool is_open;
	uint16_t waiting_start, waiting_end;
	uint8_t waiting[WAITING_BYTES];
	uint32_t gathered;
	uint8_t *gathering; /* a parcel that has come in part, or NULL */
};

static bool seals(const struct stream *stream)
{
	return stream->connection->link->transport->takes_key;
}

static struct writer waiting_room(struct vault *vault)
{
	return writer_of(vault->waiting + vault->waiting_end, WAITING_BYTES - vault->waiting_end);
}

/* An empty one is a refusal. */
static void queue_flight(struct stream *stream, const uint8_t *flight, uint16_t length,
			 bool is_first)
{
	struct vault *vault = stream->vault;
	struct writer writer = waiting_room(vault);

	if (is_first)
		write_u32(&writer, PREAMBLE);
	write_u16(&writer, length);
	write_bytes(&writer, flight, length);
	vault->waiting_end = (uint16_t)(writer.at - vault->waiting);
}

static bool start_session(struct stream *stream)
{
	struct endpoint *endpoint = stream->connection->endpoint;
	struct vault *vault = stream->vault;

	vault->session = vault->crypto->start(endpoint->keyring, vault->is_client, true,
					      engine_clock(endpoint));
	return vault->session != NULL;
}

bool vault_open(struct stream *stream, bool is_client)
{
	struct vault *vault = calloc(1, sizeof(*vault));
	uint8_t flight[CCI_CTP_MAX_FLIGHT];
	uint16_t length = 0;

	if (!vault)
		return false;
	stream->vault = vault;
	vault->crypto = stream->connection->endpoint->device->crypto;
	vault->is_client = is_client;
	if (!is_client)
		return true;
	if (!start_session(stream) || vault->crypto->advance(vault->session, NULL, 0, flight,
							     &length) != CCI_CTP_STEP_GOING) {
		vault_close(stream);
		return false;
	}
	queue_flight(stream, flight, length, true);
	return true;
}

static void stop_gathering(struct stream *stream)
{
	struct vault *vault = stream->vault;

	free(vault->gathering);
	vault->gathering = NULL;
	vault->gathered = 0;
}

void vault_close(struct stream *stream)
{
	if (!stream->vault)
		return;
	stop_gathering(stream);
	stream->vault->crypto->end(stream->vault->session);
	free(stream->vault);
	stream->vault = NULL;
}

/* Gives the parcel's length, or 0 if the stream has nothing. */
static size_t make_parcel(struct stream *stream, uint8_t *parcel, size_t room)
{
	size_t most = min_u64(room - PARCEL_OVERHEAD, MAX_PLAIN_BYTES);
	struct writer header = writer_of(parcel, LENGTH_BYTES);
	size_t length = stream_clear_output(stream, parcel + LENGTH_BYTES, most, NULL);

	if (!length)
		return 0;
	write_u16(&header, (uint16_t)(length + CCI_CTP_SEAL_BYTES));
	stream->vault->crypto->seal(stream->vault->session, parcel, LENGTH_BYTES,
				    LENGTH_BYTES + length);
	return length + PARCEL_OVERHEAD;
}

static size_t give_waiting(struct vault *vault, uint8_t *buffer, size_t room)
{
	uint16_t length =
		(uint16_t)min_u64(room, (size_t)(vault->waiting_end - vault->waiting_start));

	memcpy(buffer, vault->waiting + vault->waiting_start, length);
	vault->waiting_start = (uint16_t)(vault->waiting_start + length);
	if (vault->waiting_start == vault->waiting_end) {
		vault->waiting_start = 0;
		vault->waiting_end = 0;
	}
	return length;
}

APART size_t vault_output(struct stream *stream, uint8_t *buffer, size_t room)
{
	struct vault *vault = stream->vault;
	const size_t given = give_waiting(vault, buffer, room);

	buffer += given;
	room -= given;
	if (vault->waiting_end || !vault->is_open || !room)
		return given;
	if (!seals(stream)) {
		vault_close(stream);
		return given + stream_clear_output(stream, buffer, room, NULL);
	}
	if (room >= SMALL_PARCEL_BYTES)
		return given + make_parcel(stream, buffer, room);
	vault->waiting_end = (uint16_t)make_parcel(stream, vault->waiting, SMALL_PARCEL_BYTES);
	return given + give_waiting(vault, buffer, room);
}

static void refuse(struct stream *stream, const char *reason)
{
	struct vault *vault = stream->vault;

	log_write(vault->is_client ? CCI_CTP_LOG_WARN : CCI_CTP_LOG_PEER, "a peer %s", reason);
	CONNECTION_COUNT(stream->connection, dropped_forged);
	if (!vault->is_client && !vault->waiting_end) {
		queue_flight(stream, vault->waiting, 0, true);
		stream->verdict = VERDICT_REJECTED;
	}
	connection_condemn(stream->connection, CCI_ECONNREFUSED);
}

static void take_flight(struct stream *stream, const uint8_t *flight, size_t length)
{
	struct vault *vault = stream->vault;
	const bool is_first = !vault->session;
	uint8_t answer[CCI_CTP_MAX_FLIGHT];
	uint16_t answer_length = 0;

	if (is_first && !start_session(stream)) {
		connection_condemn(stream->connection, CCI_ENOMEM);
		return;
	}

	enum cci_ctp_step step = length ? vault->crypto->advance(vault->session, flight, length,
								 answer, &answer_length)
					: CCI_CTP_STEP_FAILED;

	if (step != (is_first ? CCI_CTP_STEP_GOING : CCI_CTP_STEP_DONE)) {
		refuse(stream, "has another key");
		return;
	}
	if (answer_length)
		queue_flight(stream, answer, answer_length, is_first);
	vault->is_open = step == CCI_CTP_STEP_DONE;
	stream_make_ready(stream);
}

/* A pipe cannot go on past bytes that are wrong. */
static void break_off(struct stream *stream, enum cci_ctp_verdict verdict)
{
	struct connection *connection = stream->connection;

	log_write(CCI_CTP_LOG_PEER,
		  "a connection's bytes were not as its peer sealed them; disconnecting");
	if (verdict == CCI_CTP_REPLAYED)
		CONNECTION_COUNT(connection, dropped_replayed);
	else
		CONNECTION_COUNT(connection, dropped_forged);
	connection_condemn(connection, connection->phase == CONNECTION_CONNECTING
					       ? CCI_ECONNREFUSED
					       : CCI_ERR_DISCONNECTED);
}

static void take_sealed(struct stream *stream, const uint8_t *parcel, size_t length)
{
	uint8_t plain[MAX_PLAIN_BYTES];
	enum cci_ctp_verdict verdict = stream->vault->crypto->unseal(
		stream->vault->session, parcel, LENGTH_BYTES, length - CCI_CTP_SEAL_BYTES, plain);

	if (verdict == CCI_CTP_GENUINE)
		stream_clear_input(stream, reader_of(plain, length - PARCEL_OVERHEAD));
	else
		break_off(stream, verdict);
}

static void take_unit(struct stream *stream, const uint8_t *unit, size_t length)
{
	struct vault *vault = stream->vault;
	struct reader reader = reader_of(unit, length);

	if (vault->is_open) {
		take_sealed(stream, unit, length);
	} else if (vault->has_preamble) {
		take_flight(stream, unit + LENGTH_BYTES, length - LENGTH_BYTES);
	} else {
		uint32_t preamble = read_u32(&reader);

		vault->has_preamble = preamble == PREAMBLE;
		if (preamble >> 8 != STREAM_MAGIC)
			stream_refuse_input(stream, "bytes that are not this protocol");
		else if (!vault->has_preamble)
			refuse(stream, (preamble | STREAM_KEYED) != PREAMBLE
					       ? "speaks another version"
					       : "has no key, and this device has a key_file");
	}
}

/* The length of the preamble or the parcel, as far as these bytes tell. 0 if it is impossible. */
static size_t unit_bytes(const struct vault *vault, const uint8_t *start, size_t available)
{
	struct reader header = reader_of(start, available);

	if (!vault->has_preamble)
		return GREETING_PREAMBLE_BYTES;
	if (available < LENGTH_BYTES)
		return LENGTH_BYTES;

	size_t length = LENGTH_BYTES + (size_t)read_u16(&header);

	if (!vault->is_open)
		return length <= LENGTH_BYTES + CCI_CTP_MAX_FLIGHT ? length : 0;
	return length > PARCEL_OVERHEAD && length <= MAX_PARCEL_BYTES ? length : 0;
}

static void gather(struct stream *stream, struct reader *input, size_t wanted)
{
	struct vault *vault = stream->vault;
	size_t part = min_u64(wanted - vault->gathered, input->left);

	if (!vault->gathering)
		vault->gathering = malloc(vault->is_open ? MAX_PARCEL_BYTES
							 : LENGTH_BYTES + CCI_CTP_MAX_FLIGHT);
	if (!vault->gathering) {
		connection_condemn(stream->connection, CCI_ENOMEM);
		return;
	}
	read_bytes(input, vault->gathering + vault->gathered, part);
	vault->gathered += (uint32_t)part;
	if (vault->gathered == unit_bytes(vault, vault->gathering, vault->gathered)) {
		take_unit(stream, vault->gathering, vault->gathered);
		stop_gathering(stream);
	}
}

APART void vault_input(struct stream *stream, struct reader input)
{
	const struct vault *vault = stream->vault;

	while (input.left && stream->connection->doom == CCI_SUCCESS) {
		if (vault->is_open && !seals(stream)) {
			stream_clear_input(stream, input);
			return;
		}

		size_t length = vault->gathering
					? unit_bytes(vault, vault->gathering, vault->gathered)
					: unit_bytes(vault, input.at, input.left);

		/* In shared memory, a length can change between a look and a copy. */
		if (length <= vault->gathered) {
			break_off(stream, CCI_CTP_FORGED);
		} else if (vault->gathering || length > input.left) {
			gather(stream, &input, length);
		} else {
			take_unit(stream, input.at, length);
			input.at += length;
			input.left -= length;
		}
	}
}
