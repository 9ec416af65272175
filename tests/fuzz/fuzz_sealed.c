/*
 * Keyed sock: forged, altered and replayed datagrams into an endpoint that listens, connects and
 * has a connection. Unless a holder of the key misbehaves, that connection must come to no harm.
 */
#include "keys.h"
#include "stage.h"
#include "target.h"

enum {
	OVERHEARD = 16,
	MAX_CONNECTS = 4,
	MAX_SENDS = 32,
	MESSAGE_BYTES = 700
};

struct overheard {
	struct wire_header header;
	uint32_t length;
	uint8_t bytes[FORGED_BYTES];
};

static struct scene {
	struct overheard to_target[OVERHEARD], hello; /* the latest, and a client's first flight */
	uint32_t heard;
	uint64_t cookie_id, target_id; /* in the target's latest COOKIE, and latest of any kind */
	struct wire_grant grant;
	cci_connection_t *sender, *receiver; /* the peer's and the target's */
	uint32_t connects, requests, sent, received;
	bool has_traitor;
} scene;

static void overhear(const struct datagram *datagram, const struct wire_header *header,
		     struct reader *body)
{
	if (datagram->from == stage.target) {
		scene.target_id = header->id;
		if (header->kind == WIRE_COOKIE) {
			scene.cookie_id = header->id;
			(void)wire_read_grant(body, &scene.grant);
		}
		return;
	}

	struct overheard *copy = &scene.to_target[scene.heard++ % OVERHEARD];

	copy->header = *header;
	copy->length = datagram->length;
	memcpy(copy->bytes, datagram->bytes, datagram->length);
	if (header->kind == WIRE_FLIGHT && header->detail == 1)
		scene.hello = *copy;
}

static void on_event(cci_event_t *event)
{
	uint8_t expected[MESSAGE_BYTES];

	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		REQUIRE(++scene.requests <= scene.connects, "a request came from nobody");
		stage_touch(event->request.data_ptr, event->request.data_len);
		(void)cci_accept(event, NULL);
	} else if (event->type == CCI_EVENT_CONNECT && !scene.sender) {
		scene.sender = event->connect.connection;
	} else if (event->type == CCI_EVENT_ACCEPT && !scene.receiver) {
		scene.receiver = event->accept.connection;
	} else if (event->type == CCI_EVENT_RECV && !scene.has_traitor) {
		memset(expected, (int)scene.received++, sizeof(expected));
		REQUIRE(event->recv.connection == scene.receiver &&
				event->recv.len == MESSAGE_BYTES &&
				memcmp(event->recv.ptr, expected, MESSAGE_BYTES) == 0,
			"a message is not the next that was sent");
	}
}

static void step_poll(void)
{
	stage_poll(stage.target, on_event);
	stage_poll(stage.peer, on_event);
}

static void connect_from(const struct host *host, uint32_t data_len)
{
	static const uint8_t data[CCI_CONN_REQ_LEN];
	const struct host *server = host == stage.peer ? stage.target : stage.peer;

	if (scene.connects < MAX_CONNECTS)
		scene.connects +=
			cci_connect(host->endpoint, server->uri, data, data_len, CCI_CONN_ATTR_RO,
				    NULL, 0, &(struct timeval){.tv_sec = 1}) == CCI_SUCCESS;
}

static void step_connect(void)
{
	uint8_t choice = script_byte();

	connect_from(choice & 1 ? stage.target : stage.peer, choice * 4U);
}

static void send_next(void)
{
	uint8_t message[MESSAGE_BYTES];

	memset(message, (int)scene.sent, sizeof(message));
	scene.sent += cci_send(scene.sender, message, sizeof(message), NULL, 0) == CCI_SUCCESS;
}

static void step_send(void)
{
	if (scene.sent < MAX_SENDS)
		send_next();
}

static const struct overheard *script_overheard(void)
{
	return &scene.to_target[(scene.heard - 1 - script_byte()) % OVERHEARD];
}

static uint64_t script_id(void)
{
	return script_near(script_byte() & 1 ? scene.target_id : script_overheard()->header.id);
}

static struct host *script_sender(void)
{
	return script_byte() < 224 ? stage.peer : stage.stranger;
}

static void alter(uint8_t *bytes, size_t length)
{
	for (uint8_t left = script_byte() % 4; left && length; left--) {
		size_t at = script_near(script_byte()) % length;

		bytes[at] ^= script_byte();
	}
}

/* What is not sealed gets a sound checksum again. */
static void step_replay(void)
{
	struct overheard copy = *script_overheard();
	size_t length = min_u64(script_near(copy.length), sizeof(copy.bytes));

	alter(copy.bytes, length);
	if (copy.header.kind != WIRE_SEALED && length >= WIRE_HEADER_BYTES + WIRE_TRAILER_BYTES)
		(void)wire_seal(copy.bytes,
				&(struct writer){.at = copy.bytes + length - WIRE_TRAILER_BYTES});
	host_take(stage.target, datagram_new(script_sender(), stage.target, copy.bytes, length));
}

/* Waits for the answer, so that there is a valid cookie afterwards. */
static void step_hello(void)
{
	struct forgery forgery;

	forgery_begin(&forgery,
		      (struct wire_header){.kind = WIRE_HELLO, .detail = 1, .id = script_id()});
	forgery_send(&forgery, stage.peer);
	world_run_for(MILLISECOND);
}

/* With the latest cookie: a real client's first flight, or the script's bytes. */
static void step_flight(void)
{
	const size_t start = WIRE_HEADER_BYTES + sizeof(struct wire_cookie);
	uint8_t choice = script_byte();
	struct forgery forgery;

	forgery_begin(&forgery,
		      (struct wire_header){.kind = WIRE_FLIGHT,
					   .detail = choice % 5,
					   .id = choice < 192 ? scene.cookie_id : script_id()});
	wire_write_cookie(&forgery.writer,
			  (struct wire_cookie){script_near(scene.grant.cookie.serial),
					       scene.grant.cookie.tag});
	if (script_byte() & 1)
		write_bytes(&forgery.writer, scene.hello.bytes + start,
			    scene.hello.length - start - WIRE_TRAILER_BYTES);
	else
		script_copy(&forgery.writer);
	alter(forgery.bytes + start, (size_t)(forgery.writer.at - forgery.bytes) - start);
	forgery_fill(&forgery, script_near(0));
	forgery_send(&forgery, script_sender());
}

static void step_reset(void)
{
	struct forgery forgery;

	forgery_begin(&forgery, (struct wire_header){.kind = WIRE_RESET, .id = script_id()});
	forgery_fill(&forgery, script_byte() & 1 ? sizeof(struct wire_cookie) : 0);
	script_copy(&forgery.writer);
	forgery_send(&forgery, script_sender());
}

static void step_any_datagram(void)
{
	forge_freely(script_id());
}

static void betray_once(uint8_t *plain, size_t length)
{
	keys_before_seal = NULL;
	scene.has_traitor = true;
	alter(plain, length);
	/* What it claims to be is at the end. */
	if (script_byte() & 1)
		alter(plain + length - WIRE_INNER_BYTES, WIRE_INNER_BYTES);
}

static void step_betray(void)
{
	if (script_byte() < 64)
		keys_before_seal = betray_once;
}

/* About as long as a datagram takes, to stop between the turns of a handshake. */
static void step_hop(void)
{
	world_run_for(network.delay_ns);
}

static void settle(uint64_t pace_ns)
{
	for (int i = 0; i < MAX_SENDS; i++) {
		world_run_for(pace_ns);
		step_poll();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {
		step_connect, step_send,	 step_replay,  step_hello,  step_flight, step_reset,
		step_poll,    step_any_datagram, step_garbage, step_betray, step_hop,	 step_wait};

	memset(&scene, 0, sizeof(scene));
	stage_open(data, size, overhear);
	/* A script may leave messages untaken for longer than the usual timeout. */
	REQUIRE(cci_set_opt(stage.peer->endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT,
			    &(uint32_t){UINT32_MAX}) == CCI_SUCCESS,
		"%s", cci_last_error());
	connect_from(stage.peer, 0);
	settle(100 * MICROSECOND);
	REQUIRE(scene.sender && scene.receiver, "the first connect failed");
	script_play(steps, sizeof(steps) / sizeof(*steps));
	keys_before_seal = NULL;

	const uint32_t sent = scene.sent;

	send_next();
	settle(100 * MILLISECOND);
	REQUIRE(scene.has_traitor || scene.received == sent + 1,
		"one without the key harmed a connection");
	stage_close();
	return 0;
}
