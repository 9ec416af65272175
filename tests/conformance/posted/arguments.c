/* Wrong arguments, and structs from older and newer headers. */
#include "posted.h"

#include <stddef.h>

#define REFUSED(name, ...) EXPECT_STATUS(TRY_POST(&client, name, __VA_ARGS__), CCI_EINVAL)

static uint64_t words[CCI_OP_INLINE_BYTES / 8 + 1];

static void operation_needs_a_kind_and_one_reliable_peer_of_its_endpoint(void)
{
	cci_connection_t *unreliable = pair_open(&client, &server, CCI_CONN_ATTR_UU).client;

	EXPECT_STATUS(cci_post(NULL, OP(RECV, .tag = 1)), CCI_EINVAL);
	EXPECT_STATUS(cci_post(client.endpoint, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_post(client.endpoint, &(cci_op_t){.size = sizeof(cci_op_t), TO_SERVER}),
		      CCI_EINVAL);
	REFUSED(SEND, .tag = 1);
	REFUSED(WRITE, .key = 1);
	REFUSED(READ, .key = 1, PART(words, 8));
	REFUSED(SEND, .connection = unreliable);
	REFUSED(RECV, .connection = unreliable);
	REFUSED(SEND, .connection = pair.server);
	REFUSED(SEND, .address = 1);
	REFUSED(SEND, TO_SERVER, .address = 1);
	REFUSED(SEND, TO_SERVER, .counter = counter_open(&server));
}

static void parts_must_be_there_and_not_too_many(void)
{
	static const struct iovec many[CCI_OP_MAX_PARTS + 1];
	const struct iovec endless[] = {{words, SIZE_MAX}, {words, 2}};

	REFUSED(SEND, TO_SERVER, .part_count = 1);
	REFUSED(SEND, TO_SERVER, PART(NULL, 8));
	REFUSED(RECV, PART(NULL, 8));
	REFUSED(SEND, TO_SERVER, .parts = many, .part_count = COUNT_OF(many));
	REFUSED(RECV, .parts = many, .part_count = COUNT_OF(many));
	REFUSED(RECV, .parts = endless, .part_count = 2);
	REFUSED(RECV, .parts = many, .part_count = 2, .min_room = 8);
	REFUSED(RECV, .min_room = 8);
	REFUSED(RECV, .claim = 12345);
}

static void flag_must_apply_to_the_kind(void)
{
	REFUSED(SEND, TO_SERVER, .flags = 1 << 30);
	REFUSED(SEND, TO_SERVER, .flags = CCI_FLAG_CLAIM);
	REFUSED(SEND, TO_SERVER, .flags = CCI_FLAG_AT_REUSE | CCI_FLAG_AT_MATCH);
	REFUSED(RECV, .flags = CCI_FLAG_BLOCKING);
	REFUSED(RECV, .flags = CCI_FLAG_FENCE);
	REFUSED(RECV, .flags = CCI_FLAG_DATA);
	REFUSED(RECV, .flags = CCI_FLAG_AT_MATCH);
	REFUSED(WRITE, TO_SERVER, .key = 1, .flags = CCI_FLAG_AT_MATCH);
	REFUSED(READ, TO_SERVER, .key = 1, PART(words, 8), .flags = CCI_FLAG_DATA);
	REFUSED(FLUSH, TO_SERVER, .flags = CCI_FLAG_DATA);
}

static int try_atomic(cci_atomic_t atomic, cci_datatype_t datatype, size_t length)
{
	return TRY_POST(&client, ATOMIC, TO_SERVER, .key = 1, .atomic = atomic,
			.datatype = datatype, PART(words, length));
}

static void atomic_must_make_sense(void)
{
	EXPECT_STATUS(try_atomic(0, CCI_UINT64, 8), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_COMPARE_SWAP + 1, CCI_UINT64, 8), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_ADD, 0, 8), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_ADD, CCI_DOUBLE + 1, 8), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_ADD, CCI_UINT64, 12), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_COMPARE_SWAP, CCI_UINT64, 8), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_ADD, CCI_UINT64, 0), CCI_EINVAL);
	EXPECT_STATUS(try_atomic(CCI_ATOMIC_ADD, CCI_UINT64, sizeof(words)), CCI_EMSGSIZE);
	for (cci_atomic_t atomic = CCI_ATOMIC_AND; atomic <= CCI_ATOMIC_XOR; atomic++) {
		EXPECT_STATUS(try_atomic(atomic, CCI_FLOAT, 8), CCI_EINVAL);
		EXPECT_STATUS(try_atomic(atomic, CCI_DOUBLE, 8), CCI_EINVAL);
	}
}

static void other_calls_refuse_what_is_missing(void)
{
	cci_region_t region = {sizeof(region), READ_AND_WRITE, words, .length = 8};
	cci_rma_handle_t *handle = NULL;
	cci_counter_t *counter = NULL;
	cci_address_t address = 0;
	cci_event_t *event = NULL;
	cci_details_t details;

	EXPECT_STATUS(cci_cancel(NULL, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_get_details(NULL, &details, sizeof(details)), CCI_EINVAL);
	EXPECT_STATUS(cci_peek(NULL, OP(RECV, ANY_TAG), &details, sizeof(details)), CCI_EINVAL);
	EXPECT_STATUS(try_peek(&client, NULL), CCI_EINVAL);
	EXPECT_STATUS(try_peek(&client, OP(SEND, TO_SERVER)), CCI_EINVAL);
	EXPECT_STATUS(cci_rma_expose(NULL, &region, &handle), CCI_EINVAL);
	EXPECT_STATUS(cci_rma_expose(client.endpoint, NULL, &handle), CCI_EINVAL);
	EXPECT_STATUS(cci_rma_expose(client.endpoint, &region, NULL), CCI_EINVAL);
	region.counter = counter_open(&server);
	EXPECT_STATUS(cci_rma_expose(client.endpoint, &region, &handle), CCI_EINVAL);
	ck_assert_uint_eq(cci_rma_key(NULL), 0);
	ck_assert_uint_eq(cci_rma_key(&(struct cci_rma_handle){{0}}), 0);
	EXPECT_STATUS(cci_counter_open(NULL, &counter), CCI_EINVAL);
	EXPECT_STATUS(cci_counter_open(client.endpoint, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_counter_close(NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_counter_wait(NULL, 0, NULL, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_counter_arm(NULL, 0, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_address_insert(NULL, server.uri, &address), CCI_EINVAL);
	EXPECT_STATUS(cci_address_insert(client.endpoint, server.uri, &address), CCI_EINVAL);
	EXPECT_STATUS(cci_address_remove(client.endpoint, 1), CCI_EINVAL);
	EXPECT_STATUS(cci_group_open(NULL, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_group_close(NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_set_group(NULL, NULL), CCI_EINVAL);
	EXPECT_STATUS(cci_group_wait(NULL, &event, TIMEOUT(0)), CCI_EINVAL);
}

static void options_have_their_defaults_and_room_is_read_only(void)
{
	const uint32_t wrong = 1U << 20;

	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_NOTICES), 0);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_POSTED_COUNT), 1 << 20);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES), MIB(64));
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_NOTICES, &wrong), CCI_EINVAL);
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM, &wrong), CCI_EINVAL);
	EXPECT_STATUS(cci_set_opt(client.endpoint, CCI_OPT_ENDPT_RECV_ROOM, &wrong), CCI_EINVAL);
}

static void unknown_members_must_be_zero(void)
{
	struct {
		cci_op_t op;
		uint64_t future;
	} newer = {{sizeof(newer), CCI_OP_FLUSH, CCI_FLAG_BLOCKING, TO_SERVER}, 0};
	struct {
		cci_region_t region;
		uint64_t future;
	} newer_region = {{sizeof(newer_region), READ_AND_WRITE, words, .length = 8}, 0};
	cci_rma_handle_t *handle = NULL;

	EXPECT_OK(cci_post(client.endpoint, &newer.op));
	EXPECT_OK(cci_rma_expose(client.endpoint, &newer_region.region, &handle));
	newer.future = newer_region.future = UINT64_C(1) << 63;
	EXPECT_STATUS(cci_post(client.endpoint, &newer.op), CCI_ERR_NOT_IMPLEMENTED);
	EXPECT_STATUS(cci_rma_expose(client.endpoint, &newer_region.region, &handle),
		      CCI_ERR_NOT_IMPLEMENTED);
	newer.op.size = newer_region.region.size = 0;
	EXPECT_STATUS(cci_post(client.endpoint, &newer.op), CCI_EINVAL);
	EXPECT_STATUS(cci_rma_expose(client.endpoint, &newer_region.region, &handle), CCI_EINVAL);
}

static void details_fill_exactly_the_size_that_is_given(void)
{
	const size_t older = offsetof(cci_details_t, stored);
	uint8_t *bytes = scratch(sizeof(cci_details_t) + 8);
	cci_details_t *details = (cci_details_t *)bytes;

	POST(&server, RECV, INTO_SCRATCH(1, 8));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, 8), .flags = CCI_FLAG_BLOCKING);
	cci_event_t *event = expect_event(&server, CCI_EVENT_MATCH);

	EXPECT_STATUS(cci_get_details(event, NULL, sizeof(*details)), CCI_EINVAL);
	EXPECT_OK(cci_get_details(event, details, older));
	ck_assert_uint_eq(details->length, 8);
	ck_assert(is_untouched(bytes + older, sizeof(*details) - older));
	EXPECT_OK(cci_get_details(event, details, sizeof(*details) + 8));
	ck_assert_mem_eq(details + 1, &(uint64_t){0}, 8);
	EXPECT_OK(cci_return_event(event));
}

static void new_constants_have_their_names(void)
{
	ck_assert_str_eq(cci_strerror(NULL, CCI_ECANCELED), "CCI_ECANCELED");
	ck_assert_str_eq(cci_event_type_str(CCI_EVENT_MATCH), "CCI_EVENT_MATCH");
	ck_assert_str_eq(cci_event_type_str(CCI_EVENT_WRITTEN), "CCI_EVENT_WRITTEN");
}

START_TEST(wrong_arguments_are_refused_and_leave_no_trace)
{
	uint32_t send_room = option_get(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM);

	operation_needs_a_kind_and_one_reliable_peer_of_its_endpoint();
	parts_must_be_there_and_not_too_many();
	flag_must_apply_to_the_kind();
	atomic_must_make_sense();
	other_calls_refuse_what_is_missing();
	options_have_their_defaults_and_room_is_read_only();
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM), send_room);
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_RECV_ROOM), 1 << 20);

	unknown_members_must_be_zero();
	details_fill_exactly_the_size_that_is_given();
	new_constants_have_their_names();
	EXPECT_STATUS(try_peek(&server, OP(RECV, ANY_TAG)), CCI_ENOMSG);
	expect_drained(&client);
}
END_TEST

void add_post_argument_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "post_arguments", setup_pair),
		       wrong_arguments_are_refused_and_leave_no_trace);
}
