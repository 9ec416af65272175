/* Writes and pulls from a peer whose frames are made by hand, and need not agree with each other.
 */
#include "proto/protocol.h"
#include "raw.h"
#include "support/runner.h"

#include <cci/ext.h>

enum {
	KEY = 7,
	REGION_BYTES = 16,
	PIECE_BYTES = REGION_BYTES / 2
};

static struct host *server;
static struct end *peer;
static cci_connection_t *connection;

static cci_event_t *expect_event(cci_event_type_t type)
{
	cci_event_t *event = NULL;

	world_run_for(MILLISECOND);
	ck_assert_int_eq(cci_get_event(server->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->type, type);
	return event;
}

/* The server's side of the handshake ends with the client's first record. */
static void confirm(void)
{
	uint8_t bytes[RECORD_WORD_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	world_run_for(MILLISECOND);
	record_write(&writer, (struct stream_record){.type = RECORD_PING});
	raw_write(peer, bytes, sizeof(bytes));
}

static void setup(void)
{
	static uint8_t bytes[REGION_BYTES];
	const cci_region_t region = {sizeof(region), CCI_FLAG_WRITE, bytes, sizeof(bytes),
				     .key = KEY};
	const uint32_t notices = CCI_NOTICE_WRITTEN | CCI_NOTICE_CLOSED;
	cci_rma_handle_t *handle = NULL;

	world_reset(1);
	pipes_reset();
	server = hosts_create(2);
	ck_assert_int_eq(host_open(server), CCI_SUCCESS);
	ck_assert_int_eq(cci_set_opt(server->endpoint, CCI_OPT_ENDPT_NOTICES, &notices),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_rma_expose(server->endpoint, &region, &handle), CCI_SUCCESS);
	struct ticket ticket = raw_ticket(server + 1, server);

	peer = raw_connect(server + 1, server);
	raw_greet(peer, &(struct stream_greeting){.attribute = CCI_CONN_ATTR_RO,
						  .max_message = 65536,
						  .ticket = ticket});
	ck_assert_int_eq(cci_accept(expect_event(CCI_EVENT_CONNECT_REQUEST), NULL), CCI_SUCCESS);
	confirm();
	connection = expect_event(CCI_EVENT_ACCEPT)->accept.connection;
	ck_assert_ptr_nonnull(connection);
}

static void start_frame(struct writer *writer, enum frame_type type, uint32_t header_bytes,
			uint32_t payload_bytes)
{
	record_write(writer, (struct stream_record){RECORD_DATA, LANE_ORDERED,
						    .value = header_bytes + payload_bytes});
	write_u32(writer, (uint32_t)type << 24 | payload_bytes);
}

/* Every piece goes to the region's start. */
static void write_in_pieces(uint32_t count)
{
	for (uint32_t i = 1; i <= count; i++) {
		uint8_t bytes[RECORD_WORD_BYTES + WRITE_HEADER_BYTES + PIECE_BYTES] = {0};
		struct writer writer = writer_of(bytes, sizeof(bytes));

		start_frame(&writer, FRAME_WRITE, WRITE_HEADER_BYTES, PIECE_BYTES);
		write_u64(&writer, KEY);
		write_u64(&writer, 0);
		write_u64(&writer, PIECE_BYTES);
		write_u8(&writer, (i == 1 ? WRITE_FIRST : 0) | (i == count ? WRITE_LAST : 0));
		raw_write(peer, bytes, sizeof(bytes));
	}
}

static void claim_length(uint64_t length)
{
	uint8_t bytes[RECORD_WORD_BYTES + NOTICE_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	start_frame(&writer, FRAME_NOTICE, NOTICE_HEADER_BYTES, 0);
	write_u32(&writer, 0);
	write_u64(&writer, 0);
	write_u64(&writer, length);
	raw_write(peer, bytes, sizeof(bytes));
}

static void expect_written(uint64_t length)
{
	cci_details_t details;

	ck_assert_int_eq(
		cci_get_details(expect_event(CCI_EVENT_WRITTEN), &details, sizeof(details)),
		CCI_SUCCESS);
	ck_assert_uint_eq(details.length, length);
}

static const uint64_t false_lengths[] = {0, PIECE_BYTES - 1, PIECE_BYTES + 1,
					 (UINT64_C(1) << 32) + PIECE_BYTES};

START_TEST(a_false_length_ends_the_connection_and_raises_no_written)
{
	write_in_pieces(2);
	claim_length(REGION_BYTES);
	expect_written(REGION_BYTES);
	write_in_pieces(1);
	claim_length(false_lengths[_i]);
	expect_event(CCI_EVENT_CLOSED);
}
END_TEST

START_TEST(written_never_gives_more_than_its_region_holds)
{
	write_in_pieces(3);
	claim_length(REGION_BYTES + PIECE_BYTES);
	write_in_pieces(1);
	claim_length(PIECE_BYTES);
	expect_written(PIECE_BYTES);
}
END_TEST

static void pull_first_offer(uint64_t wanted)
{
	uint8_t bytes[RECORD_WORD_BYTES + PULL_HEADER_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	record_write(&writer,
		     (struct stream_record){RECORD_DATA, LANE_REPLY, .value = PULL_HEADER_BYTES});
	frame_write_prefix(&writer, FRAME_PULL, 0);
	write_u64(&writer, 1);
	write_u64(&writer, wanted);
	write_u8(&writer, true);
	raw_write(peer, bytes, sizeof(bytes));
	world_run_for(MILLISECOND);
}

START_TEST(a_send_that_is_pulled_before_it_is_offered_is_cancelled_once)
{
	static uint8_t bytes[PIECE_BYTES];
	cci_op_t op = {sizeof(op), CCI_OP_WRITE, .connection = connection,
		       .parts = &(struct iovec){bytes, sizeof(bytes)}, .part_count = 1};
	cci_event_t *event = NULL;

	ck_assert_int_eq(cci_post(server->endpoint, &op), CCI_SUCCESS);
	op.kind = CCI_OP_SEND;
	op.flags = CCI_FLAG_AT_MATCH | CCI_FLAG_FENCE;
	op.context = bytes;
	ck_assert_int_eq(cci_post(server->endpoint, &op), CCI_SUCCESS);
	pull_first_offer(sizeof(bytes));
	ck_assert_int_eq(cci_cancel(server->endpoint, bytes), CCI_SUCCESS);
	event = expect_event(CCI_EVENT_SEND);
	ck_assert_int_eq(event->send.status, CCI_ECANCELED);
	ck_assert_int_eq(cci_cancel(server->endpoint, bytes), CCI_ERR_NOT_FOUND);
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);

	raw_write(peer, (uint8_t[RECORD_WORD_BYTES]){0}, RECORD_WORD_BYTES);
	ck_assert_ptr_null(expect_event(CCI_EVENT_SEND)->send.context);
	expect_event(CCI_EVENT_CLOSED);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("writes made by hand");
	TCase *topic = runner_add_topic(suite, "writes", setup, hosts_destroy);

	tcase_add_loop_test(topic, a_false_length_ends_the_connection_and_raises_no_written, 0,
			    sizeof(false_lengths) / sizeof(*false_lengths));
	tcase_add_test(topic, written_never_gives_more_than_its_region_holds);
	tcase_add_test(topic, a_send_that_is_pulled_before_it_is_offered_is_cancelled_once);
	return runner_run(suite);
}
