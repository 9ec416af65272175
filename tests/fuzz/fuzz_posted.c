/*
 * The frames of posted operations, and an address vector's connect data, into an endpoint that has
 * receives, long sends, exposed regions and addresses. Records are sound, so that frames get
 * through.
 */
#include "core/ping_request.h"
#include "poster.h"
#include "proto/posted/office.h"
#include "proto/protocol.h"
#include "raw.h"
#include "script.h"
#include "target.h"

enum {
	SLOTS = 3,
	CREDIT_KIB = 16384
};

static struct scene {
	struct ticket ticket;
	struct host *target, *stranger;
	struct end *slots[SLOTS], *end;	      /* the far ends of pipes, which the script works */
	uint32_t payload_left[CCI_CTP_LANES]; /* of the latest frames that were cut short */
} scene;

static uint8_t filler[POSTER_LONG_BYTES];

static void let_it_arrive(void)
{
	world_run_for(4 * pipes.delay_ns);
}

static void send_written(const uint8_t *bytes, const struct writer *writer)
{
	raw_write(scene.end, bytes, (size_t)(writer->at - bytes));
}

static void send_record(struct stream_record record)
{
	uint8_t bytes[RECORD_WORD_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	record_write(&writer, record);
	send_written(bytes, &writer);
}

static void send_lane_bytes(uint8_t lane, const uint8_t *bytes, uint32_t length)
{
	if (!length)
		return;
	send_record((struct stream_record){RECORD_DATA, lane, false, length});
	raw_write(scene.end, bytes, length);
}

/* The stranger poses as two endpoints. */
static struct siphash_key secret_of(uint8_t choice)
{
	return (struct siphash_key){choice & 1, 0};
}

static void write_call(struct writer *writer, uint8_t choice)
{
	static const uint8_t flags[] = {0, 0, CALL_SUPERSEDES, CALL_INQUIRES};

	write_bytes(writer, library_call_mark, sizeof(library_call_mark));
	write_u8(writer, CALL_ALWAYS | flags[choice / 8 % 4]);
	write_u64(writer, 1 + (choice & 1));
	write_u64(writer, 0);
	write_u64(writer, secret_of(choice).low);
	write_u64(writer, secret_of(choice).high);
	write_u32(writer, 1);
	write_bytes(writer, filler, sizeof(struct in6_addr) + sizeof(uint16_t));
}

/* The proof fits the calls that claim the stranger's own URI. */
static void write_identity(struct writer *writer, uint8_t choice)
{
	struct endpoint *target = (struct endpoint *)scene.target->endpoint;
	struct siphash_key own = secret_of(choice);
	struct siphash_key targets = {0};
	struct name name;

	if (office_of(target) && name_parse(target, scene.stranger->uri, &name))
		targets = identity_secret(&office_of(target)->keys, name.bytes);
	write_u64(writer, 1 + (choice & 1));
	write_u64(writer, identity_proof(&own, &targets));
	write_u8(writer, choice & 2);
}

/* A call and a URI, either of which the script may cut, extend or alter. */
static void write_address_data(struct writer *writer)
{
	const char *const uris[] = {scene.stranger->uri,
				    scene.stranger->uri,
				    scene.target->uri,
				    "pipe://[fd00::1]:7000",
				    "auto://10.0.0.2:7000?host=0123456789abcdef&verbs=1&sm=/d",
				    "pipe://"};
	uint8_t choice = script_byte();
	const char *uri = uris[choice % 8 % (sizeof(uris) / sizeof(*uris))];
	uint8_t *start = writer->at;

	write_call(writer, choice);
	write_bytes(writer, uri, strlen(uri) - (choice & 32 ? script_byte() % strlen(uri) : 0));
	for (int i = 0; i < (choice & 64 ? 2 : 0); i++)
		script_copy(writer);
	if (choice & 128) {
		uint8_t *victim = start + script_byte() % (writer->at - start);

		*victim = script_byte();
	}
}

static void greet(uint8_t verdict, bool has_address_data, uint8_t attribute)
{
	uint8_t data[CCI_CONN_REQ_LEN];
	struct writer writer = writer_of(data, sizeof(data));

	if (has_address_data)
		write_address_data(&writer);
	raw_greet(scene.end, &(struct stream_greeting){.verdict = verdict,
						       .attribute = attribute,
						       .data_len = (uint16_t)(writer.at - data),
						       .max_message = 65536,
						       .ticket = scene.ticket});
	send_written(data, &writer);
}

static void step_answer(void)
{
	greet((uint8_t)script_near(VERDICT_ACCEPTED), false, CCI_CONN_ATTR_RO);
	let_it_arrive();
	poster_take_events();
}

static void send_identity(uint8_t choice)
{
	uint8_t bytes[IDENTITY_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	frame_write_prefix(&writer, FRAME_IDENTITY, 0);
	write_identity(&writer, choice);
	send_lane_bytes(LANE_REPLY, bytes, sizeof(bytes));
}

/* The target may have called the stranger to ask about a claim. */
static void answer_inquiry(uint8_t choice)
{
	struct end *call = scene.end;

	if (pipes.latest == call->pipe)
		return;
	scene.end = &pipes.latest->server;
	raw_give_ticket(scene.end);
	greet(VERDICT_ACCEPTED, false, CCI_CONN_ATTR_RO);
	send_identity(choice);
	scene.end = call;
}

/* A new pipe in either direction, of the program's or of the address vector's. */
static void step_open(void)
{
	uint8_t choice = script_byte();
	bool is_client = choice & 4;
	bool by_address = choice & 8;
	cci_conn_attribute_t attribute = choice & 16 ? CCI_CONN_ATTR_RU : CCI_CONN_ATTR_RO;

	poster_use_address(by_address);
	if (is_client) {
		scene.ticket = raw_ticket(scene.stranger, scene.target);
		scene.end = raw_connect(scene.stranger, scene.target);
		greet(VERDICT_REQUEST, by_address, (uint8_t)attribute);
	} else {
		const struct pipe *before = pipes.latest;

		if (by_address)
			poster_send_by_address();
		else
			poster_connect(attribute);
		/* An address may have its connection already. */
		if (pipes.latest == before)
			return;
		scene.end = &pipes.latest->server;
		let_it_arrive();
		raw_give_ticket(scene.end);
	}
	scene.slots[choice % 4 % SLOTS] = scene.end;
	let_it_arrive();
	poster_take_events();
	if (choice >= 192)
		return;
	if (!is_client)
		step_answer();
	if (by_address && !is_client)
		send_identity(choice / 32);
	if (by_address && is_client && choice < 128)
		answer_inquiry(choice / 32);
	send_record((struct stream_record){.type = RECORD_PING});
	let_it_arrive();
	poster_take_events();
}

static void step_switch(void)
{
	uint8_t choice = script_byte();

	if (scene.slots[choice % SLOTS])
		scene.end = scene.slots[choice % SLOTS];
	poster_use_address(choice & 128);
}

static uint64_t script_length(void)
{
	static const uint32_t lengths[] = {
		0, 16, 1000, CCI_OP_INLINE_BYTES, 8192, 65536, POSTER_LONG_BYTES};

	return script_near(lengths[script_byte() % (sizeof(lengths) / sizeof(*lengths))]);
}

static void write_envelope(struct writer *writer)
{
	uint8_t choice = script_byte();

	write_u32(writer, choice >= 240);
	write_u64(writer, choice & 1);
	write_u64(writer, choice);
	write_u8(writer, choice & 6);
	write_u16(writer, choice);
}

static void write_place(struct writer *writer)
{
	write_u64(writer, script_near(script_byte() & 1	  ? POSTER_LAST_KEY
				      : script_byte() & 1 ? CCI_FLAG_READ
							  : CCI_FLAG_WRITE));
	write_u64(writer, script_near(0));
}

/* Or a later receive's number, since they are in one series. */
static uint64_t latest_offer(void)
{
	const struct office *office = office_of((struct endpoint *)scene.target->endpoint);

	return office ? office->last_serial : 1;
}

static void write_fields(struct writer *writer, uint8_t type, uint32_t length)
{
	if (type == FRAME_WRITE || type == FRAME_READ || type == FRAME_ATOMIC)
		write_place(writer);
	if (type == FRAME_TAGGED || type == FRAME_OFFER)
		write_envelope(writer);
	if (type == FRAME_WRITE || type == FRAME_READ)
		write_u64(writer, script_near(length ? length : POSTER_REGION_BYTES));
	if (type == FRAME_OFFER || type == FRAME_PULL) {
		write_u64(writer, script_near(latest_offer()));
		write_u64(writer, script_length());
	}
	if (type == FRAME_IDENTITY)
		write_identity(writer, script_byte());
	if (type == FRAME_NOTICE) {
		write_u32(writer, 0);
		write_u64(writer, 0);
		write_u64(writer, script_length());
	}
	if (type == FRAME_ATOMIC) {
		write_u8(writer, script_byte() % 10);
		write_u8(writer, script_byte() % 8);
	}
	if (type == FRAME_REPLY)
		write_u8(writer, script_byte() % 3);
	if (type == FRAME_WRITE || type == FRAME_REPLY || type == FRAME_ATOMIC ||
	    type == FRAME_PULL)
		write_u8(writer, script_byte() % 8);
}

static uint8_t usual_lane(uint8_t type)
{
	if (type == FRAME_REPLY || type == FRAME_PULL || type == FRAME_IDENTITY)
		return LANE_REPLY;
	return type == FRAME_PULLED ? LANE_RMA : LANE_ORDERED;
}

/* A frame's header, and all or half of its payload. */
static void step_frame(void)
{
	uint8_t bytes[FRAME_MAX_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));
	uint8_t type = script_byte() % (FRAME_TYPE_COUNT + 1);
	uint8_t choice = script_byte();
	uint8_t lane = choice >= 208 ? choice % CCI_CTP_LANES : usual_lane(type);
	uint32_t length = choice & 4 ? 0 : (uint32_t)script_length() & RECORD_MAX_VALUE;
	uint32_t payload = min_u32(length, sizeof(filler));

	frame_write_prefix(&writer, type, length);
	write_fields(&writer, type, length);
	send_lane_bytes(lane, bytes, (uint32_t)(writer.at - bytes));
	scene.payload_left[lane] = choice & 8 ? payload / 2 : 0;
	send_lane_bytes(lane, filler, payload - scene.payload_left[lane]);
	let_it_arrive();
}

static void step_finish_frames(void)
{
	for (uint8_t lane = 0; lane < CCI_CTP_LANES; lane++) {
		send_lane_bytes(lane, filler, scene.payload_left[lane]);
		scene.payload_left[lane] = 0;
	}
	let_it_arrive();
}

static void step_any_bytes(void)
{
	uint8_t bytes[UINT8_MAX];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	script_copy(&writer);
	send_lane_bytes(script_byte() % CCI_CTP_LANES, bytes, (uint32_t)(writer.at - bytes));
}

/* Reports all that the target has queued in a lane as consumed. */
static void step_report(void)
{
	uint8_t bytes[RECORD_MAX_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));
	uint8_t lane = script_byte() % CCI_CTP_LANES;

	let_it_arrive();
	if (!scene.end->other->connection)
		return;
	record_write(&writer, (struct stream_record){RECORD_REPORT, lane, false, CREDIT_KIB});
	write_u64(&writer, scene.end->other->connection->queued[lane]);
	send_written(bytes, &writer);
	let_it_arrive();
}

static void step_close(void)
{
	if (!scene.end->is_closed)
		end_close(scene.end);
}

/* From a microsecond to two seconds. */
static void step_wait(void)
{
	world_run_for(MICROSECOND << script_byte() % 22);
}

static void open_scene(uint8_t options)
{
	world_reset(1);
	pipes_reset();
	pipes.capacity = 4 * MIB;
	pipes.least_loan = options & 1 ? KIB : 0;
	pipes.most_loan = MIB;
	pipes.placing = options & 2 ? 1 : 0;
	pipes.cutting = options & 4 ? 0.5 : 0;
	memset(filler, 0x7f, sizeof(filler));
	scene = (struct scene){.target = hosts_create(2)};
	scene.stranger = scene.target + 1;
	station_of(scene.stranger)->is_raw = true;
	scene.target->reassembly_bytes = 256 * KIB;
	scene.target->max_pending = 2;
	poster_open(scene.target, scene.stranger);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {
		step_frame,  step_frame,     step_frame,	 step_receive,
		step_post,   step_report,    poster_take_events, step_open,
		step_answer, step_switch,    step_finish_frames, step_cancel,
		step_close,  step_any_bytes, step_abandon,	 step_wait};

	script_open(data, size);
	open_scene(script_byte());
	step_open();
	script_play(steps, sizeof(steps) / sizeof(*steps));
	poster_finish();
	hosts_destroy();
	return 0;
}
