/* Forged datagrams into an established connection that has sends, RMA and regions outstanding. */
#include "proto/protocol.h"
#include "stage.h"
#include "target.h"

#include <inttypes.h>

enum {
	REGION_BYTES = 5000,
	MAX_OPERATIONS = 64,
	SEND_TIMEOUT_US = 2000000
};

enum area_name {
	AREA_OPEN,
	AREA_READ_ONLY,
	AREA_FLEETING, /* the script may deregister and free it */
	AREA_PEERS,
	AREA_COUNT
};

/* Each is a heap block of its own, so that the sanitizer sees any overrun. */
struct area {
	uint8_t *bytes;
	struct cci_rma_handle handle;
};

/* How far one direction has got. */
struct flow {
	uint64_t next_number;
	uint64_t lane_ends[CCI_CTP_LANES];
};

static struct scene {
	cci_connection_t *connection, *peers_connection;
	struct area areas[AREA_COUNT];
	uint64_t id;
	struct flow inward, outward;
	uint32_t operation_count;
	uint64_t outstanding; /* a bit for each operation */
} scene;

static void overhear(const struct datagram *datagram, const struct wire_header *header,
		     struct reader *body)
{
	bool outward = datagram->from == stage.target;
	struct flow *flow = outward ? &scene.outward : &scene.inward;
	struct wire_packet packet;

	if (header->kind != WIRE_PACKET)
		return;
	REQUIRE(wire_read_packet(body, header, &packet), "a host sent a malformed packet");
	if (!outward)
		scene.id = header->id;
	flow->next_number = max_u64(flow->next_number, packet.number + 1);
	if (header->flags & WIRE_DATA)
		flow->lane_ends[header->detail] = max_u64(flow->lane_ends[header->detail],
							  packet.offset + packet.data_length);
}

static void on_event(cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT)
		scene.connection = event->connect.connection;
	if (event->type != CCI_EVENT_SEND)
		return;

	uint64_t bit = UINT64_C(1) << (uintptr_t)event->send.context;

	REQUIRE(scene.outstanding & bit, "an operation completed twice");
	scene.outstanding &= ~bit;
}

static void on_peers_event(cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT_REQUEST)
		REQUIRE(cci_accept(event, NULL) == CCI_SUCCESS, "%s", cci_last_error());
	if (event->type == CCI_EVENT_ACCEPT)
		scene.peers_connection = event->accept.connection;
}

static void open_area(enum area_name name, const struct host *host, int rights)
{
	struct area *area = &scene.areas[name];
	cci_rma_handle_t *handle = NULL;

	area->bytes = memset(world_alloc(REGION_BYTES), 0xa5, REGION_BYTES);
	REQUIRE(cci_rma_register(host->endpoint, area->bytes, REGION_BYTES, rights, &handle) ==
			CCI_SUCCESS,
		"%s", cci_last_error());
	area->handle = *handle;
}

/* With no flags it is a send. A refusal is in order: the connection may be broken or unreliable. */
static void operate(int rma_flags, enum area_name local, uint32_t length, bool with_message)
{
	static const uint8_t message[REGION_BYTES];
	void *context = (void *)(uintptr_t)scene.operation_count;

	if (!scene.connection || scene.operation_count == MAX_OPERATIONS)
		return;

	int status =
		rma_flags ? cci_rma(scene.connection, with_message ? message : NULL,
				    with_message ? 8 : 0, &scene.areas[local].handle, 0,
				    &scene.areas[AREA_PEERS].handle, 0, length, context, rma_flags)
			  : cci_send(scene.connection, message, length, context, 0);

	if (status == CCI_SUCCESS)
		scene.outstanding |= UINT64_C(1) << scene.operation_count++;
}

static void establish(cci_conn_attribute_t attribute)
{
	const uint32_t timeout_us = SEND_TIMEOUT_US;

	REQUIRE(cci_set_opt(stage.target->endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, &timeout_us) ==
				CCI_SUCCESS &&
			cci_connect(stage.target->endpoint, stage.peer->uri, NULL, 0, attribute,
				    NULL, 0, NULL) == CCI_SUCCESS,
		"%s", cci_last_error());
	for (int i = 0; i < 3; i++) {
		world_run_for(MILLISECOND);
		stage_poll(stage.peer, on_peers_event);
		stage_poll(stage.target, on_event);
	}
	REQUIRE(scene.connection && scene.peers_connection && scene.id, "the handshake failed");
	open_area(AREA_OPEN, stage.target, CCI_FLAG_READ | CCI_FLAG_WRITE);
	open_area(AREA_READ_ONLY, stage.target, CCI_FLAG_READ);
	open_area(AREA_FLEETING, stage.target, CCI_FLAG_READ | CCI_FLAG_WRITE);
	open_area(AREA_PEERS, stage.peer, CCI_FLAG_READ | CCI_FLAG_WRITE);
	stage_cut_off_peer(true);
	operate(CCI_FLAG_READ, AREA_FLEETING, 64, false);
	operate(0, AREA_OPEN, 3000, false);
	operate(CCI_FLAG_WRITE, AREA_FLEETING, REGION_BYTES, true);
}

static void write_ack(struct writer *writer)
{
	struct wire_ack ack = {.window = (uint32_t)script_near(MIB)};
	uint64_t above = script_near(scene.outward.next_number);

	ack.marks = script_byte();
	ack.lanes = script_byte() % (1 << CCI_CTP_LANES);
	ack.range_count = script_byte() % (WIRE_MAX_ACK_RANGES + 1);
	for (uint32_t i = 0; i < ack.range_count; i++) {
		uint8_t shape = script_byte();

		ack.ranges[i].end = above - shape / 16;
		ack.ranges[i].start = ack.ranges[i].end - 1 - shape % 16;
		above = ack.ranges[i].start;
	}
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++) {
		if (!(ack.lanes >> lane & 1))
			continue;
		ack.reports[lane].consumed = script_near(scene.outward.lane_ends[lane]);
		ack.reports[lane].credit = (uint32_t)script_near(LANE_WINDOW_BYTES);
		ack.reports[lane].stalled = script_byte() & 1;
	}
	wire_write_ack(writer, &ack);
}

static void begin_packet(struct forgery *forgery, uint8_t flags, uint8_t lane)
{
	forgery_begin(forgery,
		      (struct wire_header){
			      .kind = WIRE_PACKET, .flags = flags, .detail = lane, .id = scene.id});
	write_u64(&forgery->writer, script_near(scene.inward.next_number++));
	if (flags & WIRE_ACK)
		write_ack(&forgery->writer);
}

static void write_frame(struct forgery *forgery)
{
	struct writer *writer = &forgery->writer;
	/* The later types are fuzz_posted's. */
	uint8_t type = script_byte() % (FRAME_REPLY + 1);
	uint32_t length = (uint32_t)script_near(type == FRAME_READ ? 0 : script_byte()) & 0xffffff;

	frame_write_prefix(writer, type, length);
	if (type == FRAME_WRITE || type == FRAME_READ) {
		const struct area *area = &scene.areas[script_byte() % AREA_PEERS];

		write_u64(writer, script_near(handle_read(&area->handle).key));
		write_u64(writer, script_near(REGION_BYTES - max_u64(length, 1)));
		write_u64(writer, script_near(max_u64(length, 1)));
	}
	if (type == FRAME_REPLY)
		write_u8(writer, script_byte() % CCI_CTP_LANES);
	if (type == FRAME_WRITE || type == FRAME_REPLY)
		write_u8(writer, script_byte());
	forgery_fill(forgery, script_near(length));
}

static void write_anything(struct forgery *forgery)
{
	script_copy(&forgery->writer);
}

static void write_filler(struct forgery *forgery)
{
	forgery_fill(forgery, (size_t)script_byte() * 8);
}

static void send_data(void (*write_data)(struct forgery *forgery))
{
	struct forgery forgery;
	uint8_t flags = script_byte() & (WIRE_ACK | WIRE_ACK_NOW);
	uint8_t lane = script_byte() % CCI_CTP_LANES;
	uint64_t *end = &scene.inward.lane_ends[lane];
	uint64_t offset = script_near(*end);

	begin_packet(&forgery, flags | WIRE_DATA, lane);
	write_u64(&forgery.writer, offset);

	size_t room = forgery.writer.left;

	write_data(&forgery);
	if (offset == *end)
		*end += room - forgery.writer.left;
	forgery_send(&forgery, stage.peer);
}

static void step_frame(void)
{
	send_data(write_frame);
}

static void step_bytes(void)
{
	send_data(write_anything);
}

static void step_filler(void)
{
	send_data(write_filler);
}

static void step_control(void)
{
	struct forgery forgery;
	uint8_t flags = script_byte() & WIRE_ALL_FLAGS & ~WIRE_DATA;

	begin_packet(&forgery, flags, 0);
	forgery_fill(&forgery, flags & WIRE_PADDED ? 100 : 0);
	forgery_send(&forgery, stage.peer);
}

static void step_any_datagram(void)
{
	forge_freely(scene.id);
}

static void step_poll(void)
{
	stage_poll_or_hold(on_event);
	stage_poll(stage.peer, on_peers_event);
}

static void step_operate(void)
{
	static const int kinds[] = {0, CCI_FLAG_READ, CCI_FLAG_WRITE,
				    CCI_FLAG_WRITE | CCI_FLAG_FENCE};
	uint8_t choice = script_byte();

	operate(kinds[choice % 4], choice & 4 ? AREA_FLEETING : AREA_OPEN,
		1 + script_byte() * (choice & 8 ? 19U : 1U), choice & 16);
}

static void step_let_go(void)
{
	struct area *area = &scene.areas[AREA_FLEETING];
	bool of_region = script_byte() < 192;

	if (of_region && area->bytes) {
		REQUIRE(cci_rma_deregister(stage.target->endpoint, &area->handle) == CCI_SUCCESS,
			"%s", cci_last_error());
		world_free(area->bytes);
		area->bytes = NULL;
	} else if (!of_region && scene.connection) {
		REQUIRE(cci_disconnect(scene.connection) == CCI_SUCCESS, "%s", cci_last_error());
		scene.connection = NULL;
	}
}

/* Whatever was forged, silence must end every operation, and rights must have held. */
static void check_outcome(void)
{
	stage_cut_off_peer(true);
	for (int i = 0; i < 3 && scene.outstanding; i++) {
		world_run_for(SEND_TIMEOUT_US * MICROSECOND);
		stage_poll(stage.target, on_event);
	}
	REQUIRE(!scene.outstanding, "operations %#" PRIx64 " never completed", scene.outstanding);
	for (size_t i = 0; i < REGION_BYTES; i++)
		REQUIRE(scene.areas[AREA_READ_ONLY].bytes[i] == 0xa5,
			"a read-only region was written");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {step_frame,	step_bytes,	   step_filler,
					      step_control,	step_any_datagram, step_garbage,
					      step_poll,	step_operate,	   step_wait,
					      step_switch_peer, step_let_go};

	scene = (struct scene){0};
	stage_open(data, size, overhear);
	establish((cci_conn_attribute_t)(script_byte() % (CCI_CONN_ATTR_UU + 1)));
	script_play(steps, sizeof(steps) / sizeof(*steps));
	check_outcome();
	stage_close();
	for (size_t i = 0; i < AREA_COUNT; i++)
		world_free(scene.areas[i].bytes);
	return 0;
}
