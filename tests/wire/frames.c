/* Each kind of frame, to the library and from it, on sock and on a stream. */
#include "suite.h"

/* As in the recordings. */
#define KEY UINT64_C(0x1122334455667788)
#define TAG UINT64_C(0xe1e2e3e4e5e6e7e8)
#define SIDE_DATA UINT64_C(0xd1d2d3d4d5d6d7d8)
#define OLD_WORD UINT64_C(0x0102030405060708)
#define NEW_WORD UINT64_C(0x1112131415161718)
#define TEXT "abcdefgh"

enum {
	CHANNEL = 0x0a0b0c0d,
	LABEL = 0xf1f2,
	OFFSET = 0x110,
	TEXT_BYTES = 8,
	REGION_BYTES = 0x400,

	ORDERED = 0,
	RMA = 1,
	REPLIES = 2
};

static _Alignas(uint64_t) uint8_t region[REGION_BYTES];
static uint8_t *const place = region + OFFSET;
static cci_rma_handle_t *handle;
static cci_connection_t *connection;

static void start(int carrier, const char *request)
{
	old_peer_start(carriers[carrier], NULL, 0);
	ask_for_notices();
	EXPECT_OK(cci_rma_expose(library.endpoint,
				 &(cci_region_t){.size = sizeof(cci_region_t),
						 .flags = CCI_FLAG_READ | CCI_FLAG_WRITE,
						 .start = region,
						 .length = sizeof(region),
						 .key = KEY},
				 &handle));
	connection = connect_with(request);
}

/* The library's next request on the lane is this one, and gets that reply. */
static void answer(uint8_t lane, const char *request, const char *reply, cci_status_t status)
{
	expect_frame(lane, request);
	consume_frames(lane);
	play_frame(REPLIES, reply);
	expect_completion(&library, 0, status);
}

START_TEST(messages)
{
	start(_i, "request-ro");
	play_frame(ORDERED, "message");
	play_frame(ORDERED, "empty-message");
	expect_text("hello");
	expect_text("");

	send_text(connection, "hello", 2);
	expect_frame(ORDERED, "message");
	consume_frames(ORDERED);
	expect_completion(&library, 2, CCI_SUCCESS);
}
END_TEST

START_TEST(write_to_the_library_with_a_message)
{
	start(_i, "request-ro");
	play_frame(ORDERED, "write-first");
	play_frame(ORDERED, "write-last");
	play_frame(ORDERED, "write-message");
	expect_text("done");
	ck_assert_mem_eq(place - 1, "\0" TEXT, TEXT_BYTES + 2);
	expect_frame(REPLIES, "granted");
}
END_TEST

START_TEST(write_to_the_library_with_a_notice)
{
	start(_i, "request-ro");
	play_frame(ORDERED, "write");
	play_frame(ORDERED, "notice");
	cci_details_t details = EXPECT_NEXT(&library, WRITTEN, 1, CCI_SUCCESS).details;

	ck_assert_uint_eq(details.channel, CHANNEL);
	ck_assert_uint_eq(details.data, SIDE_DATA);
	ck_assert_uint_eq(details.length, TEXT_BYTES);
	ck_assert_uint_eq(details.key, KEY);
	ck_assert_mem_eq(place, TEXT, TEXT_BYTES);
}
END_TEST

START_TEST(refused_or_abandoned_write_drops_its_message)
{
	start(_i, "request-ro");
	play_frame(ORDERED, "write-too-far");
	play_frame(ORDERED, "write-message");
	expect_frame(REPLIES, "refused");
	play_frame(ORDERED, "write-first");
	play_frame(ORDERED, "write-abandoned");
	play_frame(ORDERED, "write-message");
	expect_frame(REPLIES, "refused");
	play_frame(ORDERED, "message");
	expect_text("hello");
}
END_TEST

START_TEST(read_from_the_library)
{
	memcpy(place, TEXT, TEXT_BYTES);
	start(_i, "request-ro");
	play_frame(ORDERED, "read");
	expect_frame(REPLIES, "read-data");
}
END_TEST

START_TEST(rma_of_ru_takes_lane_1)
{
	start(_i, "request-ru");
	play_frame(RMA, "write");
	expect_frame(REPLIES, "granted-on-lane-1");
	POST(&library, WRITE, .connection = connection, PART(TEXT, TEXT_BYTES), .key = KEY,
	     .offset = OFFSET);
	answer(RMA, "write", "granted-on-lane-1", CCI_SUCCESS);
}
END_TEST

START_TEST(library_uses_an_old_handle)
{
	struct cci_rma_handle remote;

	memcpy(region, TEXT, TEXT_BYTES);
	start(_i, "request-ro");
	ck_assert(recording_matches("handle", (const uint8_t *)handle, sizeof(*handle)));
	memcpy(&remote, recording_make("handle").at, sizeof(remote));
	EXPECT_OK(cci_rma(connection, "done", 4, handle, 0, &remote, OFFSET, TEXT_BYTES, NULL,
			  CCI_FLAG_WRITE));
	expect_frame(ORDERED, "write");
	answer(ORDERED, "write-message", "granted", CCI_SUCCESS);

	EXPECT_OK(cci_rma(connection, NULL, 0, handle, OFFSET, &remote, OFFSET, TEXT_BYTES, NULL,
			  CCI_FLAG_READ));
	answer(ORDERED, "read", "read-data", CCI_SUCCESS);
	ck_assert_mem_eq(place, TEXT, TEXT_BYTES);
}
END_TEST

START_TEST(library_writes_with_side_data_and_is_refused)
{
	start(_i, "request-ro");
	POST(&library, WRITE, .connection = connection, PART(TEXT, TEXT_BYTES), .key = KEY,
	     .offset = OFFSET, .flags = CCI_FLAG_DATA, .channel = CHANNEL, .data = SIDE_DATA);
	expect_frame(ORDERED, "write");
	answer(ORDERED, "notice", "refused", CCI_ERR_RMA_HANDLE);
}
END_TEST

START_TEST(atomics_on_the_library)
{
	start(_i, "request-ro");
	memcpy(place, (uint32_t[]){0x100, 0x200}, sizeof(uint64_t));
	play_frame(ORDERED, "add-misaligned");
	expect_frame(REPLIES, "misaligned");
	play_frame(ORDERED, "add-pair");
	expect_frame(REPLIES, "old-pair");
	ck_assert_mem_eq(place, ((uint32_t[]){0x103, 0x204}), sizeof(uint64_t));

	memcpy(place, &(uint64_t){OLD_WORD}, sizeof(uint64_t));
	play_frame(ORDERED, "compare-swap");
	expect_frame(REPLIES, "old-word");
	ck_assert_mem_eq(place, &(uint64_t){NEW_WORD}, sizeof(uint64_t));

	play_frame(ORDERED, "max-double");
	expect_frame(REPLIES, "granted");
	ck_assert_mem_eq(place, &(double){2.5}, sizeof(double));
}
END_TEST

START_TEST(atomics_by_the_library)
{
	const uint32_t pair[] = {3, 4};
	const uint64_t words[] = {NEW_WORD, OLD_WORD};
	uint32_t old_pair[2] = {0};
	uint64_t old_word = 0;

	start(_i, "request-ro");
	POST(&library, ATOMIC, .connection = connection, PART(pair, sizeof(pair)), .key = KEY,
	     .offset = OFFSET, .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT32,
	     .result = old_pair);
	answer(ORDERED, "add-pair", "old-pair", CCI_SUCCESS);
	ck_assert(old_pair[0] == 0x100 && old_pair[1] == 0x200);

	POST(&library, ATOMIC, .connection = connection, PART(words, sizeof(words[0])), .key = KEY,
	     .offset = OFFSET, .atomic = CCI_ATOMIC_COMPARE_SWAP, .datatype = CCI_UINT64,
	     .compare = &words[1], .result = &old_word);
	answer(ORDERED, "compare-swap", "old-word", CCI_SUCCESS);
	ck_assert_uint_eq(old_word, OLD_WORD);

	POST(&library, ATOMIC, .connection = connection, PART(&(double){2.5}, sizeof(double)),
	     .key = KEY, .offset = OFFSET, .atomic = CCI_ATOMIC_MAX, .datatype = CCI_DOUBLE);
	answer(ORDERED, "max-double", "misaligned", CCI_ERR_RMA_OP);
}
END_TEST

static void expect_match(cci_status_t status, uint64_t length)
{
	cci_details_t details = EXPECT_NEXT(&library, MATCH, 0, status).details;

	ck_assert_uint_eq(details.tag, TAG);
	ck_assert_int_eq(details.flags, CCI_FLAG_DATA);
	ck_assert_uint_eq(details.data, SIDE_DATA);
	ck_assert_uint_eq(details.label, LABEL);
	ck_assert_uint_eq(details.length, length);
	ck_assert_mem_eq(details.buffer, "hello", 5);
}

START_TEST(tagged_messages_to_the_library)
{
	start(_i, "request-ro");
	POST(&library, RECV, PART(region, 5), .channel = CHANNEL, .tag = TAG);
	play_frame(ORDERED, "tagged");
	expect_match(CCI_SUCCESS, 5);

	POST(&library, RECV, PART(place, 5), .channel = CHANNEL, .tag = TAG);
	play_frame(ORDERED, "our-offer");
	expect_frame(REPLIES, "its-pull");
	play_frame(RMA, "pulled");
	expect_match(CCI_EMSGSIZE, 9);
}
END_TEST

static void send_tagged(int flags)
{
	POST(&library, SEND, .connection = connection, PART("hello", 5), .channel = CHANNEL,
	     .tag = TAG, .data = SIDE_DATA, .label = LABEL, .flags = CCI_FLAG_DATA | flags);
}

START_TEST(tagged_messages_from_the_library)
{
	start(_i, "request-ro");
	send_tagged(0);
	expect_frame(ORDERED, "tagged");
	consume_frames(ORDERED);
	expect_completion(&library, 0, CCI_SUCCESS);

	send_tagged(CCI_FLAG_AT_MATCH);
	expect_frame(ORDERED, "its-offer");
	consume_frames(ORDERED);
	play_frame(REPLIES, "our-pull");
	expect_frame(RMA, "pulled");
	consume_frames(RMA);
	expect_completion(&library, 0, CCI_SUCCESS);
}
END_TEST

START_TEST(withdrawn_offer_is_dropped_or_cut_short)
{
	start(_i, "request-ro");
	play_frame(ORDERED, "our-offer");
	play_frame(ORDERED, "our-withdrawal");
	expect_frame(REPLIES, "its-no-pull");

	POST(&library, RECV, PART(place, 5), .channel = CHANNEL, .tag = TAG);
	play_frame(ORDERED, "our-offer");
	expect_frame(REPLIES, "its-pull");
	play_frame(RMA, "pulled-short");
	EXPECT_NEXT(&library, MATCH, 0, CCI_ECANCELED);
}
END_TEST

START_TEST(library_cancels_a_long_receive_and_a_long_send)
{
	start(_i, "request-ro");
	POST(&library, RECV, PART(place, 5), .channel = CHANNEL, .tag = TAG, .context = CONTEXT(2));
	play_frame(ORDERED, "our-offer");
	expect_frame(REPLIES, "its-pull");
	EXPECT_OK(cci_cancel(library.endpoint, CONTEXT(2)));
	expect_frame(REPLIES, "its-no-pull");

	send_tagged(CCI_FLAG_AT_MATCH);
	expect_frame(ORDERED, "its-offer");
	EXPECT_OK(cci_cancel(library.endpoint, NULL));
	expect_frame(ORDERED, "its-withdrawal");
}
END_TEST

START_TEST(closing_fails_what_it_drops_and_goes_both_ways)
{
	start(_i, "request-ro");
	send_text(connection, "hello", 2);
	expect_frame(ORDERED, "message");
	EXPECT_OK(cci_disconnect(connection));
	expect_frame(REPLIES, "closing");
	play_frame(REPLIES, "closing");
	consume_frames(ORDERED);
	expect_completion(&library, 2, CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(lease_is_refused_without_hardware)
{
	start(_i, "request-ro");
	play_frame(RMA, "lease-asked");
	expect_frame(REPLIES, "lease-refused");
}
END_TEST

void add_frame_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "frames", NULL, old_peer_stop);

	tcase_add_loop_test(topic, messages, 0, CARRIERS);
	tcase_add_loop_test(topic, write_to_the_library_with_a_message, 0, CARRIERS);
	tcase_add_loop_test(topic, write_to_the_library_with_a_notice, 0, CARRIERS);
	tcase_add_loop_test(topic, refused_or_abandoned_write_drops_its_message, 0, CARRIERS);
	tcase_add_loop_test(topic, read_from_the_library, 0, CARRIERS);
	tcase_add_loop_test(topic, rma_of_ru_takes_lane_1, 0, CARRIERS);
	tcase_add_loop_test(topic, library_uses_an_old_handle, 0, CARRIERS);
	tcase_add_loop_test(topic, library_writes_with_side_data_and_is_refused, 0, CARRIERS);
	tcase_add_loop_test(topic, atomics_on_the_library, 0, CARRIERS);
	tcase_add_loop_test(topic, atomics_by_the_library, 0, CARRIERS);
	tcase_add_loop_test(topic, tagged_messages_to_the_library, 0, CARRIERS);
	tcase_add_loop_test(topic, tagged_messages_from_the_library, 0, CARRIERS);
	tcase_add_loop_test(topic, withdrawn_offer_is_dropped_or_cut_short, 0, CARRIERS);
	tcase_add_loop_test(topic, library_cancels_a_long_receive_and_a_long_send, 0, CARRIERS);
	tcase_add_loop_test(topic, closing_fails_what_it_drops_and_goes_both_ways, 0, CARRIERS);
	tcase_add_loop_test(topic, lease_is_refused_without_hardware, 0, CARRIERS);
}
