#include "proto/posted/tagged_input.h"

#include "proto/posted/exchange.h"
#include "proto/reply.h"

static bool answer_offer(struct connection *connection, uint64_t offer, bool is_matched,
			 uint64_t wanted)
{
	uint8_t *header = connection->phase <= CONNECTION_DRAINING
				  ? reply_append(connection, PULL_HEADER_BYTES, NULL, 0, NULL)
				  : NULL;
	struct writer writer = writer_of(header, PULL_HEADER_BYTES);

	if (!header)
		return false;
	frame_write_prefix(&writer, FRAME_PULL, 0);
	write_u64(&writer, offer);
	write_u64(&writer, wanted);
	write_u8(&writer, is_matched);
	return true;
}

static void pull(struct connection *connection, struct receive *receive, uint64_t offer)
{
	if (!answer_offer(connection, offer, true, receive_stored(receive))) {
		receive_complete(receive, connection->doom == CCI_SUCCESS ? CCI_ERR_DISCONNECTED
									  : connection->doom);
	} else if (!receive_stored(receive)) {
		receive_complete(receive, CCI_SUCCESS);
	} else {
		receive->offer = offer;
		list_append(&exchange_of(connection)->pulling, &receive->member);
		(void)liveness_await_peer(connection);
	}
}

static void copy_in(struct receive *receive, const uint8_t *bytes)
{
	uint32_t stored = (uint32_t)receive_stored(receive);

	for (uint32_t done = 0, part = 0; done < stored; done += part) {
		part = stored - done;

		uint8_t *destination = scatter_at(&receive->scatter, done, &part);

		memcpy(destination, bytes + done, part);
	}
	receive_complete(receive, CCI_SUCCESS);
}

void tagged_deliver(struct office *office, struct unexpected *message, struct receive *receive)
{
	if (message->offer)
		pull(message->connection, receive, message->offer);
	else
		copy_in(receive, message->bytes);
	unexpected_free(office, message);
}

void tagged_drop(struct office *office, struct unexpected *message)
{
	if (message->offer)
		(void)answer_offer(message->connection, message->offer, false, 0);
	unexpected_free(office, message);
}

static struct receive *first_pulling(const struct exchange *exchange)
{
	return CONTAINER_OF(exchange->pulling.next, struct receive, member);
}

static void stop_pulling(const struct connection *connection, struct receive *receive,
			 cci_status_t status)
{
	list_remove(&receive->member);
	if (receive->event)
		receive_complete(receive, status);
	else
		receive_free_stand_in(connection->endpoint, receive);
}

/* The send must fail, so the peer hears of this before it hears that the data is consumed. */
static bool cancel_pull(struct connection *connection, struct receive *receive)
{
	struct receive *stand_in = receive_make_stand_in(receive);

	if (!stand_in)
		return false;
	inbox_hold_reports(connection, LANE_RMA);
	if (answer_offer(connection, receive->offer, false, 0))
		inbox_release_after_replies(connection, LANE_RMA);
	list_append(&receive->member, &stand_in->member);
	stop_pulling(connection, receive, CCI_ECANCELED);
	return true;
}

static void copy_out(const struct receive *receive, uint8_t *bytes, uint32_t length)
{
	for (const struct iovec *part = receive->parts; length; part++) {
		uint32_t share = (uint32_t)min_u64(part->iov_len, length);

		if (share)
			memcpy(bytes, part->iov_base, share);
		bytes += share;
		length -= share;
	}
}

/* The message goes on arriving as an unexpected one, unless the receive has all that it can take.
 */
static bool cancel_short(struct exchange *exchange)
{
	struct connection *connection = exchange->connection;
	struct receive *receive = exchange->receiving;
	uint32_t done = connection->inboxes[LANE_ORDERED].payload_done;

	if (done <= receive->capacity) {
		exchange->arriving = unexpected_make(office_of(connection->endpoint), connection,
						     &receive->envelope, 0);
		if (!exchange->arriving)
			return false;
		copy_out(receive, exchange->arriving->bytes, done);
	}
	exchange->receiving = NULL;
	receive_complete(receive, exchange->arriving ? CCI_ECANCELED : CCI_SUCCESS);
	return true;
}

bool tagged_cancel(struct connection *connection, struct receive *receive)
{
	return receive == exchange_of(connection)->receiving ? cancel_short(exchange_of(connection))
							     : cancel_pull(connection, receive);
}

void tagged_abort(struct connection *connection, cci_status_t status)
{
	struct exchange *exchange = exchange_of(connection);

	while (!list_is_empty(&exchange->pulling))
		stop_pulling(connection, first_pulling(exchange), status);
	if (exchange->receiving)
		receive_complete(exchange->receiving, status);
	if (exchange->arriving) {
		unexpected_free(office_of(connection->endpoint), exchange->arriving);
		office_unblock_soon(office_of(connection->endpoint));
	}
	exchange->receiving = NULL;
	exchange->arriving = NULL;
}

/* Gives NULL if no receive matches, and false if the message must wait. */
static bool match(struct exchange *exchange, const struct envelope *envelope, bool may_wait,
		  struct receive **matched)
{
	struct endpoint *endpoint = exchange->connection->endpoint;

	if (exchange->source->is_held && may_wait) {
		list_append(&office_of(endpoint)->blocked, &exchange->connection->blocked);
		return false;
	}
	for (*matched = NULL; !*matched;) {
		struct receive *found =
			receives_find(office_of(endpoint), envelope, exchange->source);

		if (!found)
			break;
		if (found->min_room && may_wait &&
		    endpoint->events.receives >= endpoint->events.receive_limit) {
			/* A cancel ends this wait too. */
			list_append(&office_of(endpoint)->blocked, &exchange->connection->blocked);
			return false;
		}
		*matched =
			receive_match(office_of(endpoint), found, envelope, exchange->connection);
	}
	return true;
}

void tagged_rematch(struct office *office, struct source *source)
{
	LIST_FOR_EACH (node, &source->messages) {
		struct unexpected *message = CONTAINER_OF(node, struct unexpected, with_source);
		struct receive *receive = NULL;

		if (match(exchange_of(message->connection), &message->envelope, false, &receive) &&
		    receive)
			tagged_deliver(office, message, receive);
	}
}

/* It leaves anything unusual to the handlers. */
FLAT APART size_t tagged_take(struct connection *connection, const uint8_t *bytes, size_t length)
{
	struct office *office = office_of(connection->endpoint);
	size_t taken = 0;

	while (connection->phase == CONNECTION_OPEN && length - taken >= TAGGED_HEADER_BYTES) {
		struct reader input = reader_of(bytes + taken, length - taken);
		/* With any other type, this is too large. */
		uint32_t size = read_u32(&input) ^ (uint32_t)FRAME_TAGGED << 24;
		struct envelope envelope = envelope_read(&input);
		struct receive *receive =
			size <= min_u64(input.left, CCI_OP_EAGER_BYTES)
				? receives_find(office, &envelope, exchange_of(connection)->source)
				: NULL;

		if (!receive || receive->min_room)
			break;
		envelope.length = size;
		receive_match_whole(office, receive, &envelope, connection);
		copy_in(receive, input.at);
		taken += TAGGED_HEADER_BYTES + size;
	}
	return taken;
}

enum frame_verdict tagged_begin(struct connection *connection, enum lane lane,
				struct reader *fields, uint32_t length)
{
	struct envelope envelope = envelope_read(fields);

	(void)lane;
	envelope.length = length;
	if (length > CCI_OP_EAGER_BYTES)
		return FRAME_INVALID;

	struct exchange *exchange = exchange_get(connection);

	if (!exchange)
		return FRAME_WAIT;
	if (connection->phase != CONNECTION_OPEN)
		return FRAME_BEGUN;
	if (!match(exchange, &envelope, true, &exchange->receiving))
		return FRAME_WAIT;
	if (exchange->receiving) {
		(void)liveness_await_peer(connection);
		return FRAME_BEGUN;
	}
	exchange->arriving =
		unexpected_new(office_of(connection->endpoint), connection, &envelope, 0);
	if (!exchange->arriving)
		return FRAME_WAIT;
	/* If the peer died now, the room would be lost to all the others. */
	(void)liveness_await_peer(connection);
	return FRAME_BEGUN;
}

uint8_t *tagged_place(struct connection *connection, enum lane lane, uint32_t done,
		      uint32_t *length)
{
	const struct exchange *exchange = exchange_of(connection);
	struct receive *receive = exchange->receiving;

	(void)lane;
	if (receive)
		return done < receive->capacity ? scatter_at(&receive->scatter, done, length)
						: NULL;
	return exchange->arriving ? exchange->arriving->bytes + done : NULL;
}

/* A receive may have been posted while it arrived. */
static void settle_arrival(struct exchange *exchange, struct unexpected *message)
{
	struct office *office = office_of(exchange->connection->endpoint);
	struct receive *receive = NULL;

	if (exchange->connection->phase != CONNECTION_OPEN) {
		unexpected_free(office, message);
	} else if (match(exchange, &message->envelope, false, &receive) && receive) {
		tagged_deliver(office, message, receive);
	} else {
		unexpected_enter(office, message, exchange->source);
		return;
	}
	office_unblock_soon(office);
}

void tagged_end(struct connection *connection, enum lane lane)
{
	struct exchange *exchange = exchange_of(connection);

	(void)lane;
	if (exchange->receiving)
		receive_complete(exchange->receiving, CCI_SUCCESS);
	else if (exchange->arriving)
		settle_arrival(exchange, exchange->arriving);
	exchange->receiving = NULL;
	exchange->arriving = NULL;
	if (connection->phase == CONNECTION_DRAINING)
		liveness_review_soon(connection);
}

enum frame_verdict tagged_offer_begin(struct connection *connection, enum lane lane,
				      struct reader *fields, uint32_t length)
{
	struct envelope envelope = envelope_read(fields);
	uint64_t offer = read_u64(fields);
	struct receive *receive = NULL;

	(void)lane;
	envelope.length = read_u64(fields);
	if (length || !offer)
		return FRAME_INVALID;

	struct exchange *exchange = reply_has_room(connection) ? exchange_get(connection) : NULL;

	if (!exchange)
		return FRAME_WAIT;
	if (connection->phase != CONNECTION_OPEN) {
		(void)answer_offer(connection, offer, false, 0);
		return FRAME_BEGUN;
	}
	if (!match(exchange, &envelope, true, &receive))
		return FRAME_WAIT;
	if (receive) {
		pull(connection, receive, offer);
		return FRAME_BEGUN;
	}

	struct office *office = office_of(connection->endpoint);

	if (unexpected_find_offer(office, connection, offer))
		return FRAME_INVALID;

	struct unexpected *message = unexpected_new(office, connection, &envelope, offer);

	if (message)
		unexpected_enter(office, message, exchange->source);
	return message ? FRAME_BEGUN : FRAME_WAIT;
}

/* One that has been matched or claimed is cut short when it is pulled. */
enum frame_verdict tagged_withdraw_begin(struct connection *connection, enum lane lane,
					 struct reader *fields, uint32_t length)
{
	struct office *office = office_of(connection->endpoint);

	(void)lane;
	if (length || !exchange_of(connection))
		return FRAME_INVALID;

	struct unexpected *message = unexpected_find_offer(office, connection, read_u64(fields));

	if (!message)
		return FRAME_BEGUN;
	if (!reply_has_room(connection))
		return FRAME_WAIT;
	tagged_drop(office, message);
	office_unblock_soon(office);
	return FRAME_BEGUN;
}

enum frame_verdict tagged_pulled_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length)
{
	struct exchange *exchange = exchange_of(connection);

	(void)lane;
	(void)fields;
	if (!exchange || list_is_empty(&exchange->pulling) ||
	    length > receive_stored(first_pulling(exchange)) - first_pulling(exchange)->filled)
		return FRAME_INVALID;
	exchange->pulled_frame_bytes = length;
	return FRAME_BEGUN;
}

uint8_t *tagged_pulled_place(struct connection *connection, enum lane lane, uint32_t done,
			     uint32_t *length)
{
	struct receive *receive = first_pulling(exchange_of(connection));

	(void)lane;
	return receive->event ? scatter_at(&receive->scatter, receive->filled + done, length)
			      : NULL;
}

void tagged_pulled_end(struct connection *connection, enum lane lane)
{
	const struct exchange *exchange = exchange_of(connection);
	struct receive *receive = first_pulling(exchange);

	(void)lane;
	receive->filled += exchange->pulled_frame_bytes;
	if (!exchange->pulled_frame_bytes)
		stop_pulling(connection, receive, CCI_ECANCELED);
	else if (receive->filled == receive_stored(receive))
		stop_pulling(connection, receive, CCI_SUCCESS);
	if (connection->phase == CONNECTION_DRAINING) {
		liveness_note_progress(connection);
		liveness_review_soon(connection);
	}
}
