/* Options of endpoints and connections. */
#include "api/handles.h"
#include "core/room.h"
#include "proto/pending.h"
#include "proto/posted/receive.h"

#define ALL_NOTICES (CCI_NOTICE_CLOSED | CCI_NOTICE_ROOM | CCI_NOTICE_WRITTEN)

/* Where a number is kept. The connection is NULL for an endpoint's option. */
struct option {
	struct endpoint *endpoint;
	struct connection *connection;
	uint32_t *number; /* NULL for the read-only options */
};

static uint32_t *number_of(struct endpoint *endpoint, cci_opt_name_t name)
{
	switch ((int)name) {
	case CCI_OPT_ENDPT_SEND_TIMEOUT:
		return &endpoint->send_timeout_us;
	case CCI_OPT_ENDPT_RECV_BUF_COUNT:
		return &endpoint->events.receive_limit;
	case CCI_OPT_ENDPT_SEND_BUF_COUNT:
		return &endpoint->events.send_limit;
	case CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT:
		return &endpoint->keepalive_us;
	case CCI_OPT_ENDPT_LINGER:
		return &endpoint->linger_us;
	case CCI_OPT_ENDPT_NOTICES:
		return &endpoint->events.notices;
	case CCI_OPT_ENDPT_POSTED_COUNT:
		return &endpoint->posted_limit;
	case CCI_OPT_ENDPT_UNEXPECTED_BYTES:
		return &endpoint->unexpected_limit;
	case CCI_OPT_ENDPT_HANDLE_PAUSED:
		return &endpoint->waiters.handle_paused;
	default:
		return NULL;
	}
}

static cci_status_t find_option(cci_opt_handle_t *handle, cci_opt_name_t name, const void *value,
				struct option *option)
{
	*option = (struct option){0};
	if (!value)
		return null_argument("the option's value");
	if ((uint32_t)name > CCI_OPT_CONN_KEEPALIVE_TIMEOUT &&
	    (name < CCI_OPT_CONN_TRANSPORT || name > CCI_OPT_CONN_UNSENT_BYTES)) {
		(void)error_set(CCI_EINVAL, "%d is not an option", (int)name);
		return CCI_EINVAL;
	}
	if ((name >= CCI_OPT_CONN_SEND_TIMEOUT && name <= CCI_OPT_CONN_TRANSPORT) ||
	    name == CCI_OPT_CONN_PENDING_BYTES || name == CCI_OPT_CONN_UNSENT_BYTES) {
		struct connection *connection = connection_from(handle);

		if (!connection)
			return CCI_EINVAL;
		*option = (struct option){connection->endpoint, connection, NULL};
		if (name < CCI_OPT_CONN_TRANSPORT)
			option->number = name == CCI_OPT_CONN_SEND_TIMEOUT
						 ? &connection->send_timeout_us
						 : &connection->keepalive_us;
		return CCI_SUCCESS;
	}

	struct endpoint *endpoint = endpoint_from(handle);

	if (!endpoint)
		return CCI_EINVAL;
	*option = (struct option){endpoint, NULL, number_of(endpoint, name)};
	return CCI_SUCCESS;
}

static cci_status_t set_notices(struct endpoint *endpoint, uint32_t notices)
{
	uint32_t earlier = endpoint->events.notices;

	LIST_FOR_EACH (node, &endpoint->connections)
		liveness_forget_pings(CONTAINER_OF(node, struct connection, member));
	endpoint->events.notices = notices;
	if (!(notices & ~earlier & CCI_NOTICE_CLOSED))
		return CCI_SUCCESS;
	LIST_FOR_EACH (node, &endpoint->connections) {
		struct connection *connection = CONTAINER_OF(node, struct connection, member);

		if (connection->phase == CONNECTION_ENDED)
			continue;
		if (!connection_prepare_parting(connection)) {
			endpoint->events.notices = earlier;
			return error_set(CCI_ENOMEM, "out of memory for CLOSED events");
		}
		liveness_schedule(connection);
	}
	return CCI_SUCCESS;
}

static cci_status_t apply(const struct option *option, cci_opt_name_t name, uint32_t number)
{
	struct endpoint *endpoint = option->endpoint;

	if (name == CCI_OPT_ENDPT_HANDLE_PAUSED) {
		waiters_pause_handle(endpoint, number);
		return CCI_SUCCESS;
	}
	(void)engine_clock(endpoint);
	if (name == CCI_OPT_ENDPT_NOTICES && set_notices(endpoint, number) != CCI_SUCCESS)
		return CCI_ENOMEM;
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
	room_announce(endpoint);
	if (office_of(endpoint)) {
		receives_announce_room(office_of(endpoint));
		office_unblock(office_of(endpoint));
	}
	engine_help(endpoint);
	return CCI_SUCCESS;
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
	if (!number && (name == CCI_OPT_ENDPT_RECV_BUF_COUNT ||
			name == CCI_OPT_ENDPT_SEND_BUF_COUNT || name == CCI_OPT_ENDPT_POSTED_COUNT))
		return error_set(CCI_EINVAL, "a buffer count must be at least 1");
	if (name == CCI_OPT_ENDPT_NOTICES && number & ~ALL_NOTICES)
		return error_set(CCI_EINVAL, "%#x has a bit that is no notice", number);
	if (name == CCI_OPT_ENDPT_HANDLE_PAUSED && number > 1)
		return error_set(CCI_EINVAL,
				 "the handle is paused by 1 and resumed by 0, not by %u", number);
	endpoint_lock(option.endpoint);
	status = apply(&option, name, number);
	endpoint_unlock(option.endpoint);
	return status;
}

static uint32_t count_bytes(struct connection *connection, cci_opt_name_t name)
{
	uint64_t shared = name == CCI_OPT_CONN_UNSENT_BYTES ? pending_shared_bytes(connection) : 0;

	return (uint32_t)min_u64(pending_bytes(connection) - shared, UINT32_MAX);
}

static uint32_t read_number(const struct option *option, cci_opt_name_t name)
{
	const struct endpoint *endpoint = option->endpoint;
	const struct office *office = office_of(endpoint);

	if (option->number)
		return *option->number;
	if (option->connection)
		return count_bytes(option->connection, name);
	if (name == CCI_OPT_ENDPT_SEND_ROOM)
		return room_for_all(&endpoint->events);
	return endpoint->posted_limit -
	       min_u32(office ? office->receive_places : 0, endpoint->posted_limit);
}

CCI_EXPORT int cci_get_opt(cci_opt_handle_t *handle, cci_opt_name_t name, void *val)
{
	struct option option;
	cci_status_t status = find_option(handle, name, val, &option);

	if (status != CCI_SUCCESS)
		return status;
	if (option.number || name >= CCI_OPT_ENDPT_SEND_ROOM) {
		endpoint_lock(option.endpoint);

		uint32_t number = read_number(&option, name);

		endpoint_unlock(option.endpoint);
		memcpy(val, &number, sizeof(number));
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
