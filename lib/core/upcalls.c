#include "core/upcalls.h"

#include "core/endpoint.h"
#include "core/handshake.h"
#include "core/library.h"
#include "sys/error.h"
#include "sys/log.h"
#include "util/stdio_guard.h"

static struct link *link_of(struct cci_ctp_endpoint *endpoint)
{
	return CONTAINER_OF(endpoint, struct link, ctp);
}

static struct connection *connection_of(struct cci_ctp_connection *connection)
{
	return CONTAINER_OF(connection, struct connection, ctp);
}

static uint64_t give_random(struct cci_ctp_endpoint *endpoint)
{
	return endpoint_random(link_of(endpoint)->endpoint);
}

static uint64_t give_time(struct cci_ctp_endpoint *endpoint)
{
	return engine_clock(link_of(endpoint)->endpoint);
}

static cci_status_t on_requested(struct cci_ctp_endpoint *endpoint,
				 const struct cci_ctp_request *request,
				 struct cci_ctp_connection **connection)
{
	return handshake_requested(link_of(endpoint), request, connection);
}

static void on_established(struct cci_ctp_connection *connection, uint32_t max_message)
{
	handshake_established(connection_of(connection), max_message);
}

static bool on_reached(struct cci_ctp_connection *connection)
{
	return dial_reached(connection_of(connection));
}

static void on_ended(struct cci_ctp_connection *ctp, cci_status_t status)
{
	struct connection *connection = connection_of(ctp);

	if (status == CCI_SUCCESS) {
		connection->peer_has_closed = true;
		status = CCI_ERR_DISCONNECTED;
	}
	if (dial_can_move_on(connection))
		dial_again_later(connection);
	else
		connection_end(connection, status);
}

static void on_device_failed(struct cci_ctp_endpoint *endpoint)
{
	link_fail(link_of(endpoint));
}

static size_t give_bytes(struct cci_ctp_connection *connection, uint32_t lane, uint64_t offset,
			 const uint8_t **bytes)
{
	struct outbox *outbox = &connection_of(connection)->outboxes[lane];

	if (!outbox->head || offset < outbox->consumed)
		return 0;
	return outbox_peek(outbox, offset, bytes);
}

static size_t give_whole_frames(struct cci_ctp_connection *connection, uint64_t offset, size_t room)
{
	return outbox_whole_frames(&connection_of(connection)->outboxes[LANE_ORDERED], offset,
				   room);
}

static void on_reported(struct cci_ctp_connection *connection, uint32_t lane,
			const struct cci_ctp_report *report)
{
	operations_take_report(connection_of(connection), (enum lane)lane, report);
}

static enum cci_ctp_delivery on_deliver(struct cci_ctp_connection *connection, uint32_t lane,
					uint64_t offset, const uint8_t *bytes, size_t length)
{
	if (lane >= CCI_CTP_LANES)
		return CCI_CTP_INVALID;
	return inbox_deliver(connection_of(connection), (enum lane)lane, offset, bytes, length);
}

static enum cci_ctp_delivery on_deliver_frames(struct cci_ctp_connection *connection,
					       const uint8_t *bytes, size_t length)
{
	if (connection_of(connection)->stream && !stream_confirm(connection_of(connection)))
		return CCI_CTP_NO_ROOM;
	return inbox_deliver_frames(connection_of(connection), bytes, length);
}

static void give_report(struct cci_ctp_connection *connection, uint32_t lane,
			struct cci_ctp_report *report)
{
	inbox_report(connection_of(connection), (enum lane)lane, report);
}

static struct cci_ctp_connection *on_accepted(struct cci_ctp_endpoint *endpoint)
{
	struct connection *connection = stream_accepted(link_of(endpoint));

	return connection ? &connection->ctp : NULL;
}

static void on_lost(struct cci_ctp_connection *connection)
{
	stream_lost(connection_of(connection));
}

static void on_writable(struct cci_ctp_connection *connection)
{
	stream_writable(connection_of(connection));
}

static size_t give_output(struct cci_ctp_connection *connection, uint8_t *buffer, size_t room,
			  struct cci_ctp_loan *loan)
{
	return stream_output(connection_of(connection), buffer, room, loan);
}

static void on_input(struct cci_ctp_connection *connection, const uint8_t *bytes, size_t length)
{
	stream_input(connection_of(connection), bytes, length);
}

static size_t give_destination(struct cci_ctp_connection *connection, uint8_t **destination)
{
	return stream_destination(connection_of(connection), destination);
}

static bool give_rma(struct cci_ctp_connection *connection, struct cci_ctp_rma *rma)
{
	return stream_next_rma(connection_of(connection), rma);
}

static void on_rma_done(struct cci_ctp_connection *ctp, bool granted)
{
	struct connection *connection = connection_of(ctp);

	connection->endpoint->protocol->native_done(connection, granted);
}

static void on_buffers_granted(struct cci_ctp_endpoint *ctp, uint32_t receive_bytes,
			       uint32_t send_bytes)
{
	link_note_buffers(CONTAINER_OF(ctp, struct link, ctp), receive_bytes, send_bytes);
}

const struct cci_ctp_core core_upcalls = {
	.log = log_write,
	.fail = error_set,
	.fail_errno = error_set_errno,
	.fail_resource = error_set_resource,
	.last_error = error_last,
	.buffers_granted = on_buffers_granted,
	.random = give_random,
	.now_ns = give_time,
	.requested = on_requested,
	.reached = on_reached,
	.established = on_established,
	.ended = on_ended,
	.device_failed = on_device_failed,
	.peek = give_bytes,
	.whole_frames = give_whole_frames,
	.reported = on_reported,
	.deliver = on_deliver,
	.deliver_frames = on_deliver_frames,
	.report = give_report,
	.stream_accepted = on_accepted,
	.stream_lost = on_lost,
	.stream_writable = on_writable,
	.stream_output = give_output,
	.stream_input = on_input,
	.stream_destination = give_destination,
	.next_rma = give_rma,
	.rma_done = on_rma_done,
	.hold_stdio = stdio_hold,
	.release_stdio = stdio_release,
	.finish_for_exit = library_exit,
};
