#include "proto/posted/call.h"

#include "core/handshake.h"
#include "core/route.h"
#include "proto/posted/exchange.h"
#include "sys/address.h"
#include "sys/error.h"

enum {
	CALL_HEADER_BYTES = sizeof(library_call_mark) + 55
};

static uint64_t call_timeout_ns(const struct endpoint *endpoint)
{
	if (endpoint->device->connect_timeout_ns)
		return endpoint->device->connect_timeout_ns;
	return endpoint->send_timeout_us ? endpoint->send_timeout_us * MICROSECOND : NEVER;
}

uint64_t inquiry_timeout_ns(const struct endpoint *endpoint)
{
	return max_u64(call_timeout_ns(endpoint), HOLD_NS);
}

static void write_call(struct writer *writer, const struct call *call, const char *uri)
{
	union cci_ctp_address from = call->sighting.from;

	if (from.any.sa_family == AF_INET)
		from = address_mapped(&from);
	write_bytes(writer, library_call_mark, sizeof(library_call_mark));
	write_u8(writer, call->flags);
	write_u64(writer, call->identity);
	write_u64(writer, call->wanted);
	write_u64(writer, call->secret.low);
	write_u64(writer, call->secret.high);
	write_u32(writer, call->sighting.reference);
	write_bytes(writer, &from.v6.sin6_addr, sizeof(from.v6.sin6_addr));
	write_u16(writer, address_port(&from));
	write_bytes(writer, uri, strlen(uri));
}

bool call_read(struct endpoint *endpoint, const struct cci_ctp_request *request, struct call *call,
	       struct name *name)
{
	struct reader reader = reader_of((const uint8_t *)request->data + sizeof(library_call_mark),
					 request->data_len - sizeof(library_call_mark));
	union cci_ctp_address from = {.v6.sin6_family = AF_INET6};
	char uri[URI_BYTES] = "";

	call->flags = read_u8(&reader);
	call->identity = read_u64(&reader);
	call->wanted = read_u64(&reader);
	call->secret.low = read_u64(&reader);
	call->secret.high = read_u64(&reader);
	call->sighting.reference = read_u32(&reader);
	read_bytes(&reader, &from.v6.sin6_addr, sizeof(from.v6.sin6_addr));
	address_set_port(&from, read_u16(&reader));
	call->sighting.from = address_unmapped(&from);
	if (reader.overrun || !call->identity || reader.left >= sizeof(uri))
		return false;
	read_bytes(&reader, uri, reader.left);
	return name_parse(endpoint, uri, name);
}

APART cci_status_t call_start(struct office *office, const uint8_t *name, uint8_t flags,
			      const struct sighting *sighting, struct connection **made)
{
	struct endpoint *endpoint = office->endpoint;
	const struct call call = {.flags = CALL_ALWAYS | flags,
				  .identity = endpoint->identity,
				  .wanted = flags & CALL_INQUIRES ? 0 : name_id(name).identity,
				  .secret = identity_secret(&office->keys, name),
				  .sighting = *sighting};
	uint8_t data[CALL_HEADER_BYTES + URI_BYTES];
	struct writer writer = writer_of(data, sizeof(data));
	struct connect_call connect = {.data = data,
				       .attribute = CCI_CONN_ATTR_RO,
				       .is_managed = true,
				       .is_inquiry = flags & CALL_INQUIRES,
				       .timeout_ns = flags & CALL_INQUIRES
							     ? inquiry_timeout_ns(endpoint)
							     : call_timeout_ns(endpoint)};
	struct connection *connection = NULL;
	char uri[URI_BYTES];

	if (endpoint->closing)
		return error_set(CCI_ENODEV, "another thread is destroying the endpoint");
	write_call(&writer, &call, endpoint->uri);
	connect.data_len = (uint32_t)(sizeof(data) - writer.left);
	name_format(name, uri);
	(void)engine_clock(endpoint);

	/* The host is an address, so this does not wait for the resolver. */
	cci_status_t status = route_find(endpoint, uri, &connect);

	if (status == CCI_SUCCESS)
		status = handshake_connect(endpoint, &connect, &connection);
	/* No ROOM event would follow. */
	if (!connection)
		return status == CCI_ENOBUFS ? CCI_EBUSY : status;
	if (!exchange_get(connection)) {
		connection_break(connection, CCI_ENOMEM);
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	}
	protocol_state_of(connection)->awaits_identity = true;
	exchange_of(connection)->own_source.is_held = true;
	*made = connection;
	return CCI_SUCCESS;
}
