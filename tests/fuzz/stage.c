#include "stage.h"

#include "util/crc32c.h"

enum {
	RECEIVE_BUFFERS = 4
};

struct stage stage;
static stage_listener *overhear;

static bool tap(const struct datagram *datagram)
{
	struct wire_header header;
	struct reader body;

	REQUIRE(datagram_open(datagram, &header, &body), "host %u sent a damaged datagram",
		datagram->from->index);
	overhear(datagram, &header, &body);
	return true;
}

void stage_open(const uint8_t *script, size_t size, stage_listener *listener)
{
	const uint32_t buffers = RECEIVE_BUFFERS;

	world_reset(1);
	network = (struct network){.delay_ns = 50 * MICROSECOND, .filter = tap};
	overhear = listener;

	struct host *hosts = hosts_create(3);

	stage = (struct stage){.target = &hosts[0], .peer = &hosts[1], .stranger = &hosts[2]};
	script_open(script, size);
	stage.target->reassembly_bytes = 256 * KIB;
	stage.target->max_pending = 3;
	REQUIRE(host_open(stage.target) == CCI_SUCCESS && host_open(stage.peer) == CCI_SUCCESS &&
			cci_set_opt(stage.target->endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT,
				    &buffers) == CCI_SUCCESS,
		"%s", cci_last_error());
}

void stage_close(void)
{
	hosts_destroy();
}

static void give_back(cci_event_t *event)
{
	REQUIRE(cci_return_event(event) == CCI_SUCCESS, "%s", cci_last_error());
}

static void take_events(struct host *host, void (*handle)(cci_event_t *event), bool holding)
{
	cci_event_t *event = NULL;

	while (cci_get_event(host->endpoint, &event) == CCI_SUCCESS) {
		bool is_message = event->type == CCI_EVENT_RECV;

		if (is_message)
			stage_touch(event->recv.ptr, event->recv.len);
		handle(event);
		if (holding && is_message) {
			REQUIRE(stage.held_count < RECEIVE_BUFFERS, "more messages than buffers");
			stage.held[stage.held_count++] = event;
		} else {
			give_back(event);
		}
	}
}

void stage_poll(struct host *host, void (*handle)(cci_event_t *event))
{
	while (host == stage.target && stage.held_count)
		give_back(stage.held[--stage.held_count]);
	take_events(host, handle, false);
}

void stage_poll_or_hold(void (*handle)(cci_event_t *event))
{
	if (script_byte() & 1)
		take_events(stage.target, handle, true);
	else
		stage_poll(stage.target, handle);
}

void stage_cut_off_peer(bool cut_off)
{
	stage.peer->deaf_until_ns = cut_off ? NEVER : 0;
	stage.peer->mute_until_ns = stage.peer->deaf_until_ns;
}

void stage_touch(const void *bytes, size_t length)
{
	if (length)
		(void)crc32c(bytes, length);
}

void forgery_begin(struct forgery *forgery, struct wire_header header)
{
	forgery->writer = wire_begin(forgery->bytes, sizeof(forgery->bytes), header);
}

void forgery_fill(struct forgery *forgery, size_t length)
{
	static const uint8_t filler[FORGED_BYTES];

	write_bytes(&forgery->writer, filler, min_u64(length, forgery->writer.left));
}

void forgery_send(struct forgery *forgery, struct host *from)
{
	size_t length = wire_seal(forgery->bytes, &forgery->writer);

	host_take(stage.target, datagram_new(from, stage.target, forgery->bytes, length));
}

void forge_freely(uint64_t live_id)
{
	struct forgery forgery;
	struct wire_header header = {.kind = script_byte() % 16};

	header.flags = script_byte();
	header.detail = script_byte();
	header.id = script_near(live_id);
	forgery_begin(&forgery, header);
	forgery.bytes[0] = (uint8_t)script_near(WIRE_VERSION);
	script_copy(&forgery.writer);
	forgery_send(&forgery, script_byte() < 224 ? stage.peer : stage.stranger);
}

/* Unsealed bytes, as a datagram or as what an ICMP error quotes. */
void step_garbage(void)
{
	uint8_t bytes[UINT8_MAX];
	struct writer writer = writer_of(bytes, sizeof(bytes));
	bool bounced = script_byte() & 1;

	script_copy(&writer);

	struct datagram *datagram =
		datagram_new(stage.peer, stage.peer, bytes, sizeof(bytes) - writer.left);

	datagram->bounced = bounced;
	host_take(stage.target, datagram);
}

/* From a microsecond to half a second. */
void step_wait(void)
{
	world_run_for(MICROSECOND << script_byte() % 20);
}

void step_switch_peer(void)
{
	stage_cut_off_peer(!stage.peer->deaf_until_ns);
}
