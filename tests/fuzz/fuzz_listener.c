/* Forged handshakes into an endpoint that listens, and that is connecting to its peer. */
#include "stage.h"
#include "target.h"

#define CONNECT_TIMEOUT_S 1

enum {
	CLIENTS = 8, /* forged ones, whose ids are their numbers */
	MAX_CONNECTS = 8
};

struct client {
	struct wire_grant grant; /* the last that the target gave it */
	uint64_t server_id;
};

static struct scene {
	struct client clients[CLIENTS];
	uint64_t connecting_id; /* of the target's latest attempt */
	uint64_t connecting_tag;
	uint64_t next_number;
	uint32_t connects, outcomes;
	cci_connection_t *connection; /* the latest to open */
} scene;

static void overhear(const struct datagram *datagram, const struct wire_header *header,
		     struct reader *body)
{
	if (datagram->from != stage.target)
		return;
	if (header->kind == WIRE_HELLO || header->kind == WIRE_REQUEST) {
		scene.connecting_id = header->id;
		scene.connecting_tag = wire_read_cookie(body).tag;
	} else if (header->kind == WIRE_COOKIE && header->id < CLIENTS) {
		(void)wire_read_grant(body, &scene.clients[header->id].grant);
	} else if (header->kind == WIRE_ACCEPT && header->id < CLIENTS) {
		scene.clients[header->id].server_id = read_u64(body);
	}
}

static void answer(cci_event_t *event)
{
	if (event->type != CCI_EVENT_CONNECT_REQUEST)
		return;
	REQUIRE(event->request.data_len <= CCI_CONN_REQ_LEN &&
			event->request.attribute <= CCI_CONN_ATTR_UU,
		"an impossible request reached the program");
	stage_touch(event->request.data_ptr, event->request.data_len);
	/* Either may fail, as the client may have given up. */
	(void)(script_byte() < 192 ? cci_accept(event, NULL) : cci_reject(event));
}

static void on_event(cci_event_t *event)
{
	answer(event);
	if (event->type == CCI_EVENT_ACCEPT && event->accept.connection)
		scene.connection = event->accept.connection;
	if (event->type != CCI_EVENT_CONNECT)
		return;
	REQUIRE(++scene.outcomes <= scene.connects, "a connect ended twice");
	if (event->connect.connection)
		scene.connection = event->connect.connection;
}

static struct wire_limits script_limits(void)
{
	uint32_t max_message = (uint32_t)script_near(65536);

	return (struct wire_limits){max_message, (uint16_t)script_near(WIRE_SMALLEST_DATAGRAM)};
}

/* One of the ids that the target knows a connection by. */
static uint64_t script_id(void)
{
	uint8_t choice = script_byte();

	if (choice < 128)
		return scene.clients[choice % CLIENTS].server_id;
	return choice < 192 ? scene.connecting_id : choice % CLIENTS;
}

/* Waits for the answer, so that the client has a valid cookie afterwards. */
static void step_hello(void)
{
	struct forgery forgery;

	forgery_begin(&forgery,
		      (struct wire_header){.kind = WIRE_HELLO, .id = script_byte() % CLIENTS});
	forgery_send(&forgery, stage.peer);
	world_run_for(MILLISECOND);
}

static void step_request(void)
{
	struct forgery forgery;
	uint8_t choice = script_byte();
	uint8_t piece = choice / CLIENTS % 4;
	const struct wire_grant *grant = &scene.clients[choice % CLIENTS].grant;
	/* Some show a neighbour's ticket, which may be spent or missing. */
	struct wire_request request = {
		.cookie = grant->cookie,
		.ticket = scene.clients[(choice + (choice / 32 == 6)) % CLIENTS].grant.ticket};

	request.cookie.serial = script_near(request.cookie.serial);
	request.limits = script_limits();
	request.attribute = script_byte() % 4;
	request.data_len = (uint16_t)(script_byte() * 5);
	forgery_begin(&forgery, (struct wire_header){.kind = WIRE_REQUEST,
						     .detail = piece,
						     .id = choice % CLIENTS});
	wire_write_request(&forgery.writer, &request);
	forgery_fill(&forgery, script_near(wire_piece_bytes(request.data_len, piece)));
	forgery_send(&forgery, choice < 224 ? stage.peer : stage.stranger);
}

static void step_cookie(void)
{
	struct forgery forgery;

	forgery_begin(&forgery, (struct wire_header){.kind = WIRE_COOKIE, .id = script_id()});
	struct wire_grant grant = {.cookie.tag = script_byte(), .ticket.serial = 1};

	grant.ticket.issuer = (uint32_t)grant.cookie.tag;
	grant.replaced_tag = script_near(scene.connecting_tag);
	wire_write_grant(&forgery.writer, &grant);
	forgery_send(&forgery, stage.peer);
}

static void step_accept(void)
{
	struct forgery forgery;

	forgery_begin(&forgery, (struct wire_header){.kind = WIRE_ACCEPT, .id = script_id()});
	write_u64(&forgery.writer, script_byte());
	wire_write_limits(&forgery.writer, script_limits());
	forgery_send(&forgery, stage.peer);
}

/* The first packet completes a server's side of the handshake. */
static void step_packet(void)
{
	struct forgery forgery;
	uint8_t flags = script_byte() & WIRE_ALL_FLAGS;

	forgery_begin(&forgery,
		      (struct wire_header){.kind = WIRE_PACKET, .flags = flags, .id = script_id()});
	write_u64(&forgery.writer, script_near(scene.next_number++));
	if (flags & (WIRE_ACK | WIRE_DATA | WIRE_PADDED))
		script_copy(&forgery.writer);
	forgery_send(&forgery, stage.peer);
}

static void step_any_datagram(void)
{
	forge_freely(script_id());
}

static void step_connect(void)
{
	static const uint8_t data[CCI_CONN_REQ_LEN];
	const struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};
	uint8_t choice = script_byte();

	if (scene.connects == MAX_CONNECTS)
		return;
	scene.connects += cci_connect(stage.target->endpoint, stage.peer->uri, data, choice * 4U,
				      (cci_conn_attribute_t)(choice % (CCI_CONN_ATTR_UU + 1)), NULL,
				      0, &timeout) == CCI_SUCCESS;
}

static void step_poll(void)
{
	stage_poll_or_hold(on_event);
	stage_poll(stage.peer, answer);
}

/* Puts the limits that a forged handshake agreed on to work. */
static void step_use_connection(void)
{
	static const uint8_t message[3000];

	if (!scene.connection)
		return;
	if (script_byte() & 1) {
		REQUIRE(cci_disconnect(scene.connection) == CCI_SUCCESS, "%s", cci_last_error());
		scene.connection = NULL;
		return;
	}
	(void)cci_send(scene.connection, message,
		       min_u32(sizeof(message), scene.connection->max_send_size), NULL, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {step_hello,   step_request,     step_cookie,
					      step_accept,  step_packet,      step_any_datagram,
					      step_garbage, step_connect,     step_poll,
					      step_wait,    step_switch_peer, step_use_connection};

	scene = (struct scene){0};
	stage_open(data, size, overhear);
	stage_cut_off_peer(true);
	step_connect();
	script_play(steps, sizeof(steps) / sizeof(*steps));
	world_run_for(CONNECT_TIMEOUT_S * SECOND + MILLISECOND);
	stage_poll(stage.target, on_event);
	REQUIRE(scene.outcomes == scene.connects, "a connect outlived its timeout");
	stage_close();
	return 0;
}
