/* Options of endpoints and connections. */
#include "api/handles.h"

/* Where a number is kept. The connection is NULL for an endpoint's option. */
struct option {
	struct endpoint *endpoint;
	struct connection *connection;
	uint32_t *number; /* NULL for the read-only options */
};

static cci_status_t find_option(cci_opt_handle_t *handle, cci_opt_name_t name, const void *value,
				struct option *option)
{
	*option = (struct option){0};
	if (!value)
		return null_argument("the option's value");
	if ((uint32_t)name > CCI_OPT_CONN_KEEPALIVE_TIMEOUT && name != CCI_OPT_CONN_TRANSPORT) {
		(void)error_set(CCI_EINVAL, "%d is not an option", (int)name);
		return CCI_EINVAL;
	}
	if (name >= CCI_OPT_CONN_SEND_TIMEOUT) {
		struct connection *connection = connection_from(handle);

		if (!connection)
			return CCI_EINVAL;
		*option = (struct option){connection->endpoint, connection, NULL};
		if (name != CCI_OPT_CONN_TRANSPORT)
			option->number = name == CCI_OPT_CONN_SEND_TIMEOUT
						 ? &connection->send_timeout_us
						 : &connection->keepalive_us;
		return CCI_SUCCESS;
	}

	struct endpoint *endpoint = endpoint_from(handle);

	if (!endpoint)
		return CCI_EINVAL;

	uint32_t *const numbers[CCI_OPT_CONN_SEND_TIMEOUT] = {
		[CCI_OPT_ENDPT_SEND_TIMEOUT] = &endpoint->send_timeout_us,
		[CCI_OPT_ENDPT_RECV_BUF_COUNT] = &endpoint->events.receive_limit,
		[CCI_OPT_ENDPT_SEND_BUF_COUNT] = &endpoint->events.send_limit,
		[CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT] = &endpoint->keepalive_us};

	*option = (struct option){endpoint, NULL, numbers[name]};
	return CCI_SUCCESS;
}

static void apply(const struct option *option, cci_opt_name_t name, uint32_t number)
{
	struct endpoint *endpoint = option->endpoint;

	(void)engine_clock(endpoint);
	*option->number = number;
	if (name == CCI_OPT_CONN_KEEPALIVE_TIMEOUT) {
		liveness_set_keepalive(option->connection, number);
	} else if (name == CCI_OPT_CONN_SEND_TIMEOUT) {
		liveness_schedule(option->connection);
	} else if (name == CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT) {
		LIST_FOR_EACH (node, &endpoint->connections)
			liveness_set_keepalive(CONTAINER_OF(node, struct connection, member),
					       number);
	}
	/* A raised limit may be what a sender or a stalled lane is waiting for. */
	endpoint->waiters.news = true;
	engine_help(endpoint);
}

CCI_EXPORT int cci_set_opt(cci_opt_handle_t *handle, cci_opt_name_t name, const void *val)
{
	struct option option;
	uint32_t number = 0;
	cci_status_t status = find_option(handle, name, val, &option);

	TRACE_CALL("cci_set_opt: handle %p, option %d", (const void *)handle, (int)name);
	if (status != CCI_SUCCESS)
		return status;
	if (!option.number)
		return error_set(CCI_EINVAL, "the option is read-only");
	memcpy(&number, val, sizeof(number));
	if (!number &&
	    (name == CCI_OPT_ENDPT_RECV_BUF_COUNT || name == CCI_OPT_ENDPT_SEND_BUF_COUNT))
		return error_set(CCI_EINVAL, "a buffer count must be at least 1");
	endpoint_lock(option.endpoint);
	apply(&option, name, number);
	endpoint_unlock(option.endpoint);
	return CCI_SUCCESS;
}

CCI_EXPORT int cci_get_opt(cci_opt_handle_t *handle, cci_opt_name_t name, void *val)
{
	struct option option;
	cci_status_t status = find_option(handle, name, val, &option);

	if (status != CCI_SUCCESS)
		return status;
	if (option.number) {
		endpoint_lock(option.endpoint);
		memcpy(val, option.number, sizeof(*option.number));
		endpoint_unlock(option.endpoint);
	} else if (option.connection) {
		*(const char **)val = option.connection->link->transport->name;
	} else if (name == CCI_OPT_ENDPT_RMA_ALIGN) {
		memset(val, 0, sizeof(cci_alignment_t));
	} else {
		char *uri = strdup(option.endpoint->uri);

		if (!uri)
			return error_set(CCI_ENOMEM, "out of memory for the URI");
		*(char **)val = uri;
	}
	return CCI_SUCCESS;
}
