#include "core/dial.h"

#include "core/endpoint.h"
#include "sys/error.h"
#include "sys/log.h"

#define FIRST_RETRY_NS (4 * MILLISECOND)

enum {
	MAX_BACKOFF = 6
};

void dial_again_later(struct connection *connection)
{
	struct cci_ctp_connection *ctp = &connection->ctp;
	uint32_t attempts = ctp->attempts;

	stream_forget(connection);
	*ctp = (struct cci_ctp_connection){
		.attribute = ctp->attribute,
		.max_message = connection->endpoint->device->public.max_send_size,
		.attempts = attempts + (attempts < UINT32_MAX)};
	connection->dial->is_waiting = true;
	connection->dial->due_ns = connection->endpoint->engine.now_ns +
				   (FIRST_RETRY_NS << min_u32(attempts, MAX_BACKOFF));
	liveness_schedule(connection);
}

static cci_status_t attempt(struct connection *connection)
{
	struct dial *dial = connection->dial;
	struct link *link = connection->link;
	cci_status_t status = link->carrier->connect(&link->ctp, &connection->ctp, &dial->peer,
						     dial->data, dial->data_len);

	dial->is_waiting = status != CCI_SUCCESS;
	dial->due_ns = NEVER;
	if (dial->is_waiting)
		stream_forget(connection);
	if (status != CCI_EAGAIN)
		return status;
	dial_again_later(connection);
	return CCI_SUCCESS;
}

cci_status_t dial_start(struct connection *connection, const struct connect_call *call)
{
	struct dial *dial = malloc(sizeof(*dial) + call->data_len);

	if (!dial)
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	*dial = (struct dial){.peer = call->peer, .data_len = call->data_len};
	if (call->data_len)
		memcpy(dial->data, call->data, call->data_len);
	connection->dial = dial;
	return attempt(connection);
}

void dial_again(struct connection *connection)
{
	cci_status_t status = attempt(connection);

	if (status != CCI_SUCCESS)
		log_write(CCI_CTP_LOG_CONN, "an attempt to connect failed: %s", error_last());
	/* Descriptors and memory may come back before the timeout. */
	if (status == CCI_ENOMEM || status == CCI_ENOBUFS)
		dial_again_later(connection);
	else if (status != CCI_SUCCESS)
		connection_condemn(connection, status);
}

void dial_finish(struct connection *connection)
{
	free(connection->dial);
	connection->dial = NULL;
}
