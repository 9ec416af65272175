/* Opening and closing connections. */
#include "api/handles.h"
#include "core/handshake.h"
#include "core/route.h"

CCI_EXPORT int cci_connect(cci_endpoint_t *endpoint, const char *server_uri, const void *data_ptr,
			   uint32_t data_len, cci_conn_attribute_t attribute, const void *context,
			   int flags, const struct timeval *timeout)
{
	struct endpoint *self = endpoint_from(endpoint);
	struct connection *made = NULL;
	struct connect_call call = {
		.data = data_ptr, .data_len = data_len, .attribute = attribute, .context = context};

	TRACE_CALL("cci_connect: endpoint %p, to %.300s, attribute %d, context %p",
		   (const void *)endpoint, server_uri ? server_uri : "NULL", (int)attribute,
		   context);
	(void)flags;
	if (!self)
		return CCI_EINVAL;
	if (!server_uri)
		return null_argument("the URI");
	if (data_len && !data_ptr)
		return null_argument("the connect data");
	if (data_len > CCI_CONN_REQ_LEN)
		return error_set(CCI_EINVAL, "%u bytes of connect data are over the limit of %d",
				 data_len, CCI_CONN_REQ_LEN);
	if ((uint32_t)attribute > CCI_CONN_ATTR_UU_MC_RX)
		return error_set(CCI_EINVAL, "%d is not a connection attribute", (int)attribute);

	cci_status_t status = duration_from(timeout, &call.timeout_ns);

	if (status == CCI_SUCCESS)
		status = route_find(self, server_uri, &call);
	if (status != CCI_SUCCESS)
		return status;
	if (!timeout && self->device->connect_timeout_ns)
		call.timeout_ns = self->device->connect_timeout_ns;
	endpoint_lock(self);
	status = handshake_connect(self, &call, &made);
	if (status == CCI_SUCCESS)
		engine_flush(self);
	endpoint_unlock(self);
	return status;
}

static int answer(cci_event_t *conn_req, bool accept, const void *context)
{
	struct event *request = event_from(conn_req);

	TRACE_CALL("%s: event %p", accept ? "cci_accept" : "cci_reject", (const void *)conn_req);
	if (!request)
		return CCI_EINVAL;

	struct endpoint *endpoint = request->endpoint;

	endpoint_lock(endpoint);

	cci_status_t status = handshake_answer(request, accept, context);

	endpoint_unlock(endpoint);
	return status;
}

CCI_EXPORT int cci_accept(cci_event_t *conn_req, const void *context)
{
	return answer(conn_req, true, context);
}

CCI_EXPORT int cci_reject(cci_event_t *conn_req)
{
	return answer(conn_req, false, NULL);
}

CCI_EXPORT int cci_disconnect(cci_connection_t *connection)
{
	struct connection *self = connection_from(connection);

	TRACE_CALL("cci_disconnect: connection %p", (const void *)connection);
	if (!self)
		return CCI_EINVAL;

	struct endpoint *endpoint = self->endpoint;

	endpoint_lock(endpoint);
	(void)engine_clock(endpoint);

	cci_status_t status = connection_disconnect(self);

	engine_help(endpoint);
	endpoint_unlock(endpoint);
	return status;
}
