/*
 * A keyed pipe, from a client or a server that a script works: flights and parcels that are sound,
 * altered, repeated or cut anywhere. Nothing may reach the program after a parcel that is wrong.
 */
#include "core/endpoint.h"
#include "core/upcalls.h"
#include "keys.h"
#include "raw.h"
#include "script.h"
#include "target.h"

enum {
	LENGTH_BYTES = 2,
	MAX_PARCEL_BYTES = 17 << 10, /* a little more than is allowed */
	FILLER_UNIT = 67
};

static struct scene {
	struct host *target;
	struct end *end;
	struct cci_ctp_session *session;
	bool is_client; /* the script */
	bool has_begun, is_open;
	uint32_t parcels; /* that it has sealed */
	bool is_spoiled;  /* it has sent something wrong since the handshake */
	uint64_t genuine; /* the parcels that the target may take */
	size_t latest_length;
	uint8_t latest[MAX_PARCEL_BYTES + LENGTH_BYTES + CCI_CTP_SEAL_BYTES];
} scene;

static void step_poll(void)
{
	cci_event_t *event = NULL;

	world_run_for(MILLISECOND);
	while (cci_get_event(scene.target->endpoint, &event) == CCI_SUCCESS) {
		REQUIRE(scene.genuine ||
				(event->type == CCI_EVENT_CONNECT && !event->connect.connection),
			"the program heard of a peer that has sealed nothing");
		if (event->type == CCI_EVENT_CONNECT_REQUEST)
			(void)cci_accept(event, NULL);
		REQUIRE(cci_return_event(event) == CCI_SUCCESS, "%s", cci_last_error());
	}
	REQUIRE(key_tally.genuine <= scene.genuine, "a parcel was taken that is not genuine");
}

/* Perhaps with one byte changed, and in two parts. Returns whether it went unchanged. */
static bool send_latest(void)
{
	size_t cut = script_byte() % scene.latest_length;
	size_t at = script_near(cut) % scene.latest_length;
	uint8_t change = script_byte() < 224 ? 0 : script_byte();

	scene.latest[at] ^= change;
	raw_write(scene.end, scene.latest, cut);
	raw_write(scene.end, scene.latest + cut, scene.latest_length - cut);
	scene.latest[at] ^= change;
	return !change;
}

/* Gives 0 if there is none yet. */
static size_t read_flight(uint8_t flight[CCI_CTP_MAX_FLIGHT])
{
	uint8_t header[GREETING_PREAMBLE_BYTES + LENGTH_BYTES] = {0};
	size_t skipped = scene.is_client == scene.has_begun ? GREETING_PREAMBLE_BYTES : 0;
	struct reader length = reader_of(header + skipped, LENGTH_BYTES);

	step_poll();
	if (raw_read(scene.end, header, skipped + LENGTH_BYTES) != skipped + LENGTH_BYTES)
		return 0;
	return raw_read(scene.end, flight, min_u32(read_u16(&length), CCI_CTP_MAX_FLIGHT));
}

static void shake_hands(void)
{
	uint8_t theirs[CCI_CTP_MAX_FLIGHT];
	uint8_t ours[CCI_CTP_MAX_FLIGHT];
	uint16_t length = 0;
	size_t their_length = scene.is_client && !scene.has_begun ? 0 : read_flight(theirs);
	struct writer writer = writer_of(scene.latest, sizeof(scene.latest));

	scene.is_open = hosts_key.crypto->advance(scene.session, theirs, their_length, ours,
						  &length) == CCI_CTP_STEP_DONE;
	if (!length)
		return;
	if (!scene.has_begun)
		write_u32(&writer, (uint32_t)STREAM_MAGIC << 8 | STREAM_VERSION | STREAM_KEYED);
	scene.has_begun = true;
	write_u16(&writer, (uint16_t)script_near(length));
	write_bytes(&writer, ours, length);
	scene.latest_length = (size_t)(writer.at - scene.latest);
	(void)send_latest();
}

static void write_greeting(struct writer *writer)
{
	const struct endpoint *target = (const struct endpoint *)scene.target->endpoint;
	struct stream_greeting greeting = {.attribute = CCI_CONN_ATTR_RO, .max_message = 65536};

	step_poll();
	if (scene.is_client)
		greeting.verdict = scene.parcels ? VERDICT_REQUEST : VERDICT_HELLO;
	else
		greeting.verdict = scene.parcels ? VERDICT_ACCEPTED : VERDICT_TICKET;
	/* As good as the one in its answer, which the script does not unseal. */
	if (target->stream_requests.tickets)
		greeting.ticket = tickets_issue(target->stream_requests.tickets);
	greeting_write(writer, &greeting);
}

static void write_plain(struct writer *writer)
{
	static const uint8_t filler[UINT8_MAX * FILLER_UNIT];
	uint8_t choice = script_byte();

	if (scene.parcels < 2 && choice < 224)
		write_greeting(writer);
	else if (choice < 128)
		record_write(writer, (struct stream_record){.type = RECORD_PING, .flag = true});
	else if (choice < 224)
		script_copy(writer);
	else
		write_bytes(writer, filler, (size_t)script_byte() * FILLER_UNIT);
	scene.parcels++;
}

static void step_go_on(void)
{
	if (!scene.is_open) {
		shake_hands();
		return;
	}

	struct writer header = writer_of(scene.latest, LENGTH_BYTES);
	struct writer plain = writer_of(scene.latest + LENGTH_BYTES, MAX_PARCEL_BYTES);

	write_plain(&plain);

	size_t length = (size_t)(plain.at - scene.latest);

	scene.latest_length = length + CCI_CTP_SEAL_BYTES;
	write_u16(&header, (uint16_t)(scene.latest_length - LENGTH_BYTES));
	hosts_key.crypto->seal(scene.session, scene.latest, LENGTH_BYTES, length);
	scene.is_spoiled |= !send_latest();
	scene.genuine += !scene.is_spoiled;
}

static void step_repeat(void)
{
	if (!scene.latest_length)
		return;
	raw_write(scene.end, scene.latest, scene.latest_length);
	scene.is_spoiled |= scene.genuine != 0;
}

static void step_garbage(void)
{
	uint8_t bytes[UINT8_MAX];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	script_copy(&writer);
	raw_write(scene.end, bytes, sizeof(bytes) - writer.left);
	scene.is_spoiled |= scene.genuine && writer.left != sizeof(bytes);
}

static struct end *open_pipe(struct host *stranger)
{
	if (scene.is_client)
		return raw_connect(stranger, scene.target);
	station_of(stranger)->is_raw = true;
	REQUIRE(cci_connect(scene.target->endpoint, stranger->uri, NULL, 0, CCI_CONN_ATTR_RO, NULL,
			    0, NULL) == CCI_SUCCESS,
		"%s", cci_last_error());
	world_run_for(MILLISECOND);
	return &pipes.latest->server;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const steps[])(void) = {step_go_on, step_go_on,  step_go_on,  step_go_on,
					      step_poll,  step_repeat, step_garbage};
	struct cci_ctp_keyring *keyring = NULL;

	world_reset(1);
	pipes_reset();
	script_open(data, size);
	key_tally = (struct key_tally){0};
	scene = (struct scene){.target = hosts_create(2), .is_client = script_byte() & 1};
	pipes.cutting = script_byte() & 1 ? 0.5 : 0;
	REQUIRE(host_open(scene.target) == CCI_SUCCESS &&
			hosts_key.crypto->open(&core_upcalls, hosts_key.path, &keyring) ==
				CCI_SUCCESS,
		"%s", cci_last_error());
	scene.session = hosts_key.crypto->start(keyring, scene.is_client, true, world.now_ns);
	scene.end = open_pipe(scene.target + 1);
	script_play(steps, sizeof(steps) / sizeof(*steps));
	step_poll();
	hosts_key.crypto->end(scene.session);
	hosts_key.crypto->close(keyring);
	hosts_destroy();
	return 0;
}
