/*
 * Bytes, cut anywhere, into the pipes of an endpoint that listens and connects, before and after
 * their handshakes. The script mostly writes what is nearly right, to get past the first check.
 */
#include "proto/protocol.h"
#include "raw.h"
#include "script.h"
#include "target.h"
#include "util/crc32c.h"

#define TIMEOUT_US 1000000

enum {
	SLOTS = 4,
	REGION_BYTES = 40000,
	MAX_OPERATIONS = 64,
	RECEIVE_BUFFERS = 2,
	PEER_OWNER = 7
};

/* A pipe whose far end the script works. */
struct slot {
	struct ticket ticket;
	struct end *end;
	bool is_client;
	cci_connection_t *connection; /* the target's, while the program has it */
};

struct area {
	uint8_t *bytes; /* NULL once it is deregistered */
	struct cci_rma_handle handle;
};

static struct scene {
	struct host *target, *stranger;
	struct slot slots[SLOTS], *slot;
	struct area writable, readable;
	uint32_t connects, outcomes;
	uint32_t operation_count;
	bool is_outstanding[MAX_OPERATIONS];
	cci_event_t *held[RECEIVE_BUFFERS];
	uint32_t held_count;
} scene;

static const uint8_t filler[REGION_BYTES];

static void require_success(int status)
{
	REQUIRE(status == CCI_SUCCESS, "%s", cci_last_error());
}

static void on_event(cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		REQUIRE(event->request.data_len <= CCI_CONN_REQ_LEN &&
				event->request.attribute <= CCI_CONN_ATTR_UU,
			"an impossible request reached the program");
		require_success(script_byte() < 224 ? cci_accept(event, scene.slot)
						    : cci_reject(event));
	} else if (event->type == CCI_EVENT_CONNECT || event->type == CCI_EVENT_ACCEPT) {
		scene.outcomes += event->type == CCI_EVENT_CONNECT;
		((struct slot *)event->connect.context)->connection = event->connect.connection;
	} else if (event->type == CCI_EVENT_SEND) {
		REQUIRE(*(bool *)event->send.context, "an operation completed twice");
		*(bool *)event->send.context = false;
	} else if (event->type == CCI_EVENT_RECV) {
		REQUIRE(event->recv.len <= event->recv.connection->max_send_size,
			"a message is over the limit");
		(void)crc32c(event->recv.ptr, event->recv.len);
	}
}

static void take_events(bool holding)
{
	cci_event_t *event = NULL;

	while (!holding && scene.held_count)
		require_success(cci_return_event(scene.held[--scene.held_count]));
	while (cci_get_event(scene.target->endpoint, &event) == CCI_SUCCESS) {
		on_event(event);
		if (holding && event->type == CCI_EVENT_RECV) {
			REQUIRE(scene.held_count < RECEIVE_BUFFERS, "more messages than buffers");
			scene.held[scene.held_count++] = event;
		} else {
			require_success(cci_return_event(event));
		}
	}
}

static void let_it_arrive(void)
{
	world_run_for(4 * pipes.delay_ns);
}

/* Sends what the writer holds, in two pieces. */
static void send_cut(const uint8_t *bytes, const struct writer *writer)
{
	size_t length = (size_t)(writer->at - bytes);
	size_t first = script_byte() % (length + 1);

	raw_write(scene.slot->end, bytes, first);
	raw_write(scene.slot->end, bytes + first, length - first);
}

static void step_greet(void)
{
	uint8_t bytes[GREETING_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));
	struct stream_greeting greeting = {.owner = PEER_OWNER};

	greeting.verdict =
		(uint8_t)script_near(scene.slot->is_client ? VERDICT_REQUEST : VERDICT_ACCEPTED);
	greeting.attribute = script_byte() % 4;
	greeting.data_len = (uint16_t)script_near(0);
	greeting.max_message = (uint32_t)script_near(65536);
	greeting.ticket = scene.slot->ticket;
	greeting.ticket.serial = script_near(greeting.ticket.serial);
	greeting_write(&writer, &greeting);
	send_cut(bytes, &writer);
}

static void send_record(uint8_t type)
{
	uint8_t bytes[RECORD_WORD_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	record_write(&writer, (struct stream_record){.type = type});
	raw_write(scene.slot->end, bytes, sizeof(bytes));
}

/* A new pipe in either direction, perhaps taken through its handshake. */
static void step_open(void)
{
	const struct timeval timeout = {.tv_sec = TIMEOUT_US / 1000000};
	uint8_t choice = script_byte();

	scene.slot = &scene.slots[choice % SLOTS];
	*scene.slot = (struct slot){.is_client = choice & 4};
	if (scene.slot->is_client) {
		scene.slot->ticket = raw_ticket(scene.stranger, scene.target);
		scene.slot->end = raw_connect(scene.stranger, scene.target);
	} else {
		require_success(cci_connect(scene.target->endpoint, scene.stranger->uri, filler,
					    choice * 4U, (cci_conn_attribute_t)(script_byte() % 3),
					    scene.slot, 0, &timeout));
		scene.connects++;
		scene.slot->end = &pipes.latest->server;
	}
	let_it_arrive();
	if (choice >= 192)
		return;
	if (!scene.slot->is_client)
		raw_give_ticket(scene.slot->end);
	step_greet();
	let_it_arrive();
	take_events(true);
	send_record(RECORD_PING);
	let_it_arrive();
	take_events(true);
}

static void step_switch(void)
{
	struct slot *slot = &scene.slots[script_byte() % SLOTS];

	if (slot->end)
		scene.slot = slot;
}

static void step_any_bytes(void)
{
	uint8_t bytes[UINT8_MAX];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	script_copy(&writer);
	send_cut(bytes, &writer);
}

/* An offset of the target's own lane: where it is consumed up to, or where it ends. */
static uint64_t script_offset(uint8_t lane)
{
	const struct connection *connection = (const struct connection *)scene.slot->connection;

	if (!connection || lane >= CCI_CTP_LANES)
		return script_near(0);
	return script_near(script_byte() & 1 ? connection->outboxes[lane].consumed
					     : connection->ctp.queued[lane]);
}

static void step_record(void)
{
	uint8_t bytes[RECORD_MAX_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));
	uint8_t choice = script_byte();
	struct stream_record record = {choice % 8, choice >> 3 & 3, choice >> 5 & 1, 0};

	record.value = (uint32_t)script_near(choice < 192 ? 100 : REGION_BYTES) & RECORD_MAX_VALUE;
	record_write(&writer, record);
	if (record.type == RECORD_REPORT || record.type == RECORD_REWIND) {
		write_u64(&writer, script_offset(record.lane));
	} else if (record.type == RECORD_REFERENCE) {
		write_u64(&writer, 0);
		write_u32(&writer, script_byte());
	}
	send_cut(bytes, &writer);
}

static void write_fields(struct writer *writer, uint8_t type, uint32_t length)
{
	if (type == FRAME_WRITE || type == FRAME_READ) {
		const struct area *area = script_byte() & 1 ? &scene.readable : &scene.writable;

		write_u64(writer, script_near(handle_read(&area->handle).key));
		write_u64(writer, script_near(0));
		write_u64(writer, script_near(length ? length : REGION_BYTES));
	}
	if (type == FRAME_REPLY)
		write_u8(writer, script_byte() % 3);
	if (type == FRAME_WRITE || type == FRAME_REPLY)
		write_u8(writer, script_byte());
}

/* A record that holds a frame's header, and perhaps its payload. */
static void step_frame(void)
{
	static const uint32_t lengths[] = {0, 1, 100, REGION_BYTES};
	uint8_t bytes[RECORD_WORD_BYTES + FRAME_MAX_HEADER_BYTES];
	struct writer word = writer_of(bytes, RECORD_WORD_BYTES);
	struct writer frame = writer_of(bytes + RECORD_WORD_BYTES, FRAME_MAX_HEADER_BYTES);
	/* The later types are fuzz_posted's. */
	uint8_t type = script_byte() % (FRAME_NOTICE + 1);
	uint8_t choice = script_byte();
	uint32_t length = (uint32_t)script_near(lengths[choice % 4]) & RECORD_MAX_VALUE;
	uint32_t payload = choice & 4 ? 0 : min_u32(length, sizeof(filler));

	frame_write_prefix(&frame, type, length);
	write_fields(&frame, type, length);
	record_write(&word, (struct stream_record){
				    RECORD_DATA, choice / 16 % CCI_CTP_LANES, choice & 8,
				    (uint32_t)(FRAME_MAX_HEADER_BYTES - frame.left) + payload});
	send_cut(bytes, &frame);
	raw_write(scene.slot->end, filler, payload);
}

/* A handle with hardware's fields is refused by the raw host, which has pinned nothing. */
static int start_rma(cci_connection_t *connection, uint32_t length, uint8_t choice, bool *context)
{
	struct cci_rma_handle remote;

	handle_write(&remote, &(struct handle_fields){.key = 1,
						      .length = choice >= 224 ? REGION_BYTES : 0,
						      .owner = PEER_OWNER,
						      .rights = CCI_FLAG_READ | CCI_FLAG_WRITE});
	return cci_rma(connection, choice & 16 ? filler : NULL, choice & 16 ? 1 : 0,
		       &scene.writable.handle, 0, &remote, 0, length, context,
		       (choice & 8 ? CCI_FLAG_READ : CCI_FLAG_WRITE) |
			       (choice & 32 ? CCI_FLAG_FENCE : 0));
}

/* It may be refused, since the script can break the connection or shrink its limit. */
static void step_operate(void)
{
	cci_connection_t *connection = scene.slot->connection;
	uint8_t choice = script_byte();
	uint32_t length = choice & 1 ? REGION_BYTES : 100;

	if (!connection || scene.operation_count == MAX_OPERATIONS)
		return;

	bool *is_outstanding = &scene.is_outstanding[scene.operation_count++];
	int status = choice & 2 ? start_rma(connection, length, choice, is_outstanding)
				: cci_send(connection, filler, length, is_outstanding,
					   choice & 4 ? CCI_FLAG_NO_COPY : 0);

	*is_outstanding = status == CCI_SUCCESS;
}

static void area_open(struct area *area, int rights)
{
	cci_rma_handle_t *handle = NULL;

	area->bytes = memset(world_alloc(REGION_BYTES), 'r', REGION_BYTES);
	require_success(cci_rma_register(scene.target->endpoint, area->bytes, REGION_BYTES, rights,
					 &handle));
	area->handle = *handle;
}

static void area_close(struct area *area)
{
	if (!area->bytes)
		return;
	require_success(cci_rma_deregister(scene.target->endpoint, &area->handle));
	REQUIRE(area == &scene.writable ||
			(area->bytes[0] == 'r' &&
			 memcmp(area->bytes, area->bytes + 1, REGION_BYTES - 1) == 0),
		"a region was written without the right");
	world_free(area->bytes);
	area->bytes = NULL;
}

static void step_give_up(void)
{
	uint8_t choice = script_byte() % 4;

	if (choice < 2) {
		area_close(choice ? &scene.readable : &scene.writable);
	} else if (choice == 2 && !scene.slot->end->is_closed) {
		end_close(scene.slot->end);
	} else if (scene.slot->connection) {
		require_success(cci_disconnect(scene.slot->connection));
		scene.slot->connection = NULL;
	}
}

static void step_poll(void)
{
	let_it_arrive();
	take_events(script_byte() & 1);
}

/* The target's pipe stays full until this makes room. */
static void step_read(void)
{
	static uint8_t bytes[REGION_BYTES];

	(void)raw_read(scene.slot->end, bytes, sizeof(bytes) >> script_byte() % 16);
	let_it_arrive();
}

/* From a microsecond to half a second. */
static void step_wait(void)
{
	world_run_for(MICROSECOND << script_byte() % 20);
}

static void open_scene(uint8_t options)
{
	world_reset(1);
	pipes_reset();
	pipes.capacity = options & 1 ? 2 * KIB : MIB;
	pipes.least_loan = options & 2 ? KIB : 0;
	pipes.most_loan = MIB;
	pipes.fetch_bytes = options & 4 ? KIB : 0;
	pipes.placing = options & 8 ? 1 : 0;
	pipes.cutting = options & 16 ? 0.5 : 0;
	scene = (struct scene){.target = hosts_create(2)};
	scene.stranger = scene.target + 1;
	station_of(scene.stranger)->is_raw = true;
	scene.target->reassembly_bytes = 64 * KIB;
	scene.target->max_pending = 2;
	require_success(host_open(scene.target));
	require_success(cci_set_opt(scene.target->endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT,
				    &(uint32_t){RECEIVE_BUFFERS}));
	require_success(cci_set_opt(scene.target->endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT,
				    &(uint32_t){TIMEOUT_US}));
	area_open(&scene.writable, CCI_FLAG_WRITE);
	area_open(&scene.readable, CCI_FLAG_READ);
}

/* Once the peer is silent, everything must end by its timeout. */
static void close_scene(void)
{
	let_it_arrive();
	take_events(false);
	world_run_for(TIMEOUT_US * MICROSECOND + 100 * MILLISECOND);
	take_events(false);
	REQUIRE(scene.outcomes == scene.connects, "a connect did not end exactly once");
	for (uint32_t i = 0; i < scene.operation_count; i++)
		REQUIRE(!scene.is_outstanding[i], "an operation outlived its timeout");
	area_close(&scene.writable);
	area_close(&scene.readable);
	hosts_destroy();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {
		step_open,    step_switch,  step_greet, step_any_bytes, step_record, step_frame,
		step_operate, step_give_up, step_poll,	step_read,	step_wait};

	script_open(data, size);
	open_scene(script_byte());
	step_open();
	script_play(steps, sizeof(steps) / sizeof(*steps));
	close_scene();
	return 0;
}
