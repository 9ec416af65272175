#include "core/upcalls.h"

#include "core/endpoint.h"
#include "core/handshake.h"
#include "sys/error.h"
#include "sys/log.h"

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

static void on_ended(struct cci_ctp_connection *connection, cci_status_t status)
{
	connection_end(connection_of(connection), status);
}

static void on_device_failed(struct cci_ctp_endpoint *ctp)
{
	struct endpoint *endpoint = link_of(ctp)->endpoint;

	if (endpoint->failure_event)
		endpoint->device_lost = endpoint->failure_event;
	endpoint->failure_event = NULL;
}

static size_t give_bytes(struct cci_ctp_connection *connection, uint32_t lane, uint64_t offset,
			 const uint8_t **bytes)
{
	return outbox_peek(&connection_of(connection)->outboxes[lane], offset, bytes);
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
	return inbox_deliver_frames(connection_of(connection), bytes, length);
}

static void give_report(struct cci_ctp_connection *connection, uint32_t lane,
			struct cci_ctp_report *report)
{
	inbox_report(connection_of(connection), (enum lane)lane, report);
}

const struct cci_ctp_core core_upcalls = {
	.log = log_write,
	.fail = error_set,
	.random = give_random,
	.now_ns = give_time,
	.requested = on_requested,
	.established = on_established,
	.ended = on_ended,
	.device_failed = on_device_failed,
	.peek = give_bytes,
	.whole_frames = give_whole_frames,
	.reported = on_reported,
	.deliver = on_deliver,
	.deliver_frames = on_deliver_frames,
	.report = give_report,
};
