#include "poster.h"

#include "content.h"
#include "script.h"
#include "util/crc32c.h"

#include <cci/ext.h>
#include <stdio.h>

enum {
	MAX_OPERATIONS = 64,
	REGIONS = 3
};

/* Its buffers are freed when it ends, so the sanitizer sees any later touch. */
struct operation {
	struct iovec parts[2];
	uint8_t *result;
	bool is_outstanding, is_receive, is_multi;
};

static const int region_rights[REGIONS] = {CCI_FLAG_READ, CCI_FLAG_WRITE, POSTER_LAST_KEY};
static const uint32_t lengths[] = {0, 16, 1000, POSTER_LONG_BYTES};

static struct poster {
	cci_endpoint_t *endpoint;
	const char *peer_uri;
	char senders_uri[2 * CCI_CTP_URI_BYTES]; /* from the latest details that had one */
	cci_connection_t *connection;
	cci_address_t address;
	bool by_address;
	cci_counter_t *counter;
	uint8_t *regions[REGIONS];
	cci_rma_handle_t *handles[REGIONS];
	struct operation operations[MAX_OPERATIONS];
	uint32_t operation_count;
} poster;

static void require_success(int status)
{
	REQUIRE(status == CCI_SUCCESS, "%s", cci_last_error());
}

static void set_option(cci_opt_name_t name, uint32_t value)
{
	require_success(cci_set_opt(poster.endpoint, name, &value));
}

void poster_open(struct host *host, const struct host *peer)
{
	host->endpoint_flags = CCI_ENDPOINT_ADDRESSES;
	require_success(host_open(host));
	poster = (struct poster){.endpoint = host->endpoint, .peer_uri = peer->uri};
	set_option(CCI_OPT_ENDPT_SEND_TIMEOUT, POSTER_TIMEOUT_US);
	set_option(CCI_OPT_ENDPT_RECV_BUF_COUNT, 3);
	set_option(CCI_OPT_ENDPT_SEND_BUF_COUNT, 12);
	set_option(CCI_OPT_ENDPT_UNEXPECTED_BYTES, 2000);
	set_option(CCI_OPT_ENDPT_NOTICES, script_byte() % 8);
	require_success(cci_counter_open(poster.endpoint, &poster.counter));
	for (int i = 0; i < REGIONS; i++) {
		poster.regions[i] = world_alloc(POSTER_REGION_BYTES);
		require_success(cci_rma_expose(poster.endpoint,
					       &(cci_region_t){.size = sizeof(cci_region_t),
							       .flags = region_rights[i],
							       .start = poster.regions[i],
							       .length = POSTER_REGION_BYTES,
							       .key = (uint64_t)region_rights[i],
							       .counter = poster.counter},
					       &poster.handles[i]));
	}
}

static void close_region(int index)
{
	uint8_t *bytes = poster.regions[index];

	if (!bytes)
		return;
	require_success(cci_rma_deregister(poster.endpoint, poster.handles[index]));
	REQUIRE(region_rights[index] & CCI_FLAG_WRITE ||
			content_is_zero(bytes, POSTER_REGION_BYTES),
		"a region was written without the right");
	world_free(bytes);
	poster.regions[index] = NULL;
}

static void release(struct operation *operation)
{
	world_free(operation->parts[0].iov_base);
	world_free(operation->parts[1].iov_base);
	world_free(operation->result);
	*operation = (struct operation){0};
}

static void check_match(const struct operation *receive, cci_event_t *event)
{
	cci_status_t status = event->send.status;
	cci_details_t details;

	require_success(cci_get_details(event, &details, sizeof(details)));
	REQUIRE(!details.uri || strstr(details.uri, "://"), "a sender's URI is not one");
	if (details.uri)
		(void)snprintf(poster.senders_uri, sizeof(poster.senders_uri), "%s", details.uri);
	if (status != CCI_SUCCESS && status != CCI_EMSGSIZE)
		return;
	REQUIRE(details.stored <= receive->parts[0].iov_len + receive->parts[1].iov_len &&
			details.stored <= details.length &&
			(status == CCI_SUCCESS) == (details.stored == details.length),
		"a match's lengths contradict its status");
	if (receive->is_multi && details.stored)
		(void)crc32c(details.buffer, details.stored);
}

static void on_event(cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		require_success(cci_accept(event, NULL));
	} else if (event->type == CCI_EVENT_CONNECT || event->type == CCI_EVENT_ACCEPT) {
		poster.connection = event->connect.connection;
	} else if (event->type == CCI_EVENT_SEND || event->type == CCI_EVENT_MATCH ||
		   event->type == CCI_EVENT_RELEASED) {
		struct operation *operation = event->send.context;

		REQUIRE(operation->is_outstanding, "an operation completed twice");
		if (event->type == CCI_EVENT_MATCH)
			check_match(operation, event);
		if (event->type != CCI_EVENT_MATCH || !operation->is_multi)
			release(operation);
	}
}

void poster_take_events(void)
{
	cci_event_t *event = NULL;

	while (cci_get_event(poster.endpoint, &event) == CCI_SUCCESS) {
		on_event(event);
		require_success(cci_return_event(event));
	}
}

void poster_connect(cci_conn_attribute_t attribute)
{
	require_success(cci_connect(poster.endpoint, poster.peer_uri, NULL, 0, attribute, NULL, 0,
				    &(struct timeval){.tv_sec = 1}));
}

void poster_use_address(bool by_address)
{
	poster.by_address = by_address;
}

static void name_peer(cci_op_t *op)
{
	if (poster.connection && !poster.by_address) {
		op->connection = poster.connection;
		return;
	}

	bool replies = poster.senders_uri[0] && poster.operation_count % 2;

	require_success(cci_address_insert(
		poster.endpoint, replies ? poster.senders_uri : poster.peer_uri, &poster.address));
	op->address = poster.address;
}

/* It may be refused, since the script can break the connection or fill the queue. */
static void post(cci_op_t op, uint32_t length, bool in_two)
{
	static const uint8_t compare[CCI_OP_INLINE_BYTES];

	if (poster.operation_count == MAX_OPERATIONS)
		return;

	struct operation *operation = &poster.operations[poster.operation_count++];
	uint32_t second = in_two ? length / 3 : 0;

	if (length)
		operation->parts[op.part_count++] =
			(struct iovec){world_alloc(length - second), length - second};
	if (second)
		operation->parts[op.part_count++] = (struct iovec){world_alloc(second), second};
	if (op.atomic > CCI_ATOMIC_XOR)
		op.result = operation->result = world_alloc(length + !length);
	op.compare = op.atomic == CCI_ATOMIC_COMPARE_SWAP ? compare : NULL;
	op.size = sizeof(op);
	op.parts = operation->parts;
	op.context = operation;
	operation->is_receive = op.kind == CCI_OP_RECV;
	operation->is_multi = op.min_room != 0;
	operation->is_outstanding = true;
	if (cci_post(poster.endpoint, &op) != CCI_SUCCESS)
		release(operation);
}

void poster_send_by_address(void)
{
	cci_op_t op = {.kind = CCI_OP_SEND};

	poster.by_address = true;
	name_peer(&op);
	post(op, POSTER_LONG_BYTES, false);
}

void step_post(void)
{
	static const cci_op_t kinds[] = {
		{.kind = CCI_OP_SEND},
		{.kind = CCI_OP_SEND, .flags = CCI_FLAG_AT_MATCH},
		{.kind = CCI_OP_SEND, .flags = CCI_FLAG_AT_REUSE | CCI_FLAG_DATA},
		{.kind = CCI_OP_WRITE, .key = 1, .flags = CCI_FLAG_DATA},
		{.kind = CCI_OP_READ, .key = 1},
		{.kind = CCI_OP_ATOMIC, .key = 1, .atomic = CCI_ATOMIC_ADD, .datatype = CCI_FLOAT},
		{.kind = CCI_OP_ATOMIC,
		 .key = 1,
		 .atomic = CCI_ATOMIC_COMPARE_SWAP,
		 .datatype = CCI_UINT64},
		{.kind = CCI_OP_FLUSH}};
	uint8_t choice = script_byte();
	cci_op_t op = kinds[choice % 8];

	op.flags |= choice & 64 ? CCI_FLAG_FENCE : 0;
	name_peer(&op);
	post(op, op.kind == CCI_OP_FLUSH ? 0 : lengths[choice / 8 % 4], choice & 32);
}

void step_receive(void)
{
	uint8_t choice = script_byte();
	uint8_t style = script_byte() % 4;
	cci_op_t op = {.size = sizeof(op),
		       .kind = CCI_OP_RECV,
		       .tag = choice & 1,
		       .ignore = choice & 2 ? UINT64_MAX : 0};
	cci_details_t details;

	if (choice & 4)
		name_peer(&op);
	if (style == 1)
		op.min_room = 8;
	if (style == 2) {
		op.flags = CCI_FLAG_CLAIM;
		if (cci_peek(poster.endpoint, &op, &details, sizeof(details)) != CCI_SUCCESS ||
		    choice & 64)
			return;
		op = (cci_op_t){.kind = CCI_OP_RECV, .claim = details.claim};
	}
	post(op, lengths[choice / 8 % 4], choice & 32);
}

void step_cancel(void)
{
	(void)cci_cancel(poster.endpoint,
			 &poster.operations[script_byte() % (poster.operation_count + 1)]);
}

void step_abandon(void)
{
	uint8_t choice = script_byte() % (REGIONS + 2);

	if (choice < REGIONS) {
		close_region(choice);
	} else if (choice == REGIONS && poster.connection) {
		require_success(cci_disconnect(poster.connection));
		poster.connection = NULL;
	} else if (poster.address) {
		require_success(cci_address_remove(poster.endpoint, poster.address));
		poster.address = 0;
	}
}

void poster_finish(void)
{
	/* Each round may free the room for another stalled message to begin and be cut short. */
	for (uint32_t round = 0; round < 3; round++) {
		for (uint32_t i = 0; i < poster.operation_count; i++)
			if (poster.operations[i].is_outstanding && poster.operations[i].is_receive)
				(void)cci_cancel(poster.endpoint, &poster.operations[i]);
		poster_take_events();
		world_run_for(SECOND + 2 * POSTER_TIMEOUT_US * MICROSECOND);
	}
	poster_take_events();
	for (uint32_t i = 0; i < poster.operation_count; i++)
		REQUIRE(!poster.operations[i].is_outstanding, "operation %u outlived its timeout",
			i);
	for (int i = 0; i < REGIONS; i++)
		close_region(i);
	require_success(cci_counter_close(poster.counter));
}
