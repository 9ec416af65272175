/* RMA by key. */
#include "posted.h"

#define NOW .flags = CCI_FLAG_BLOCKING

/* The library's lock orders its stores before what the test reads next. */
static bool server_holds(const uint8_t *bytes, size_t length, uint32_t seed)
{
	expect_drained(&server);
	return pattern_holds(bytes, length, seed);
}

static void bytes_go_to_their_offset_and_come_back(cci_connection_t *connection, size_t length)
{
	enum {
		MARGIN = 13
	};
	uint8_t *remote = scratch(length + 2 * MARGIN);
	uint8_t *source = patterned(length, 1);
	uint8_t *sink = scratch(length + 1);
	uint64_t key = expose(&server, remote, length + 2 * MARGIN, READ_AND_WRITE);
	size_t third = length / 3;
	const struct iovec gathered[] = {
		{source, third}, {NULL, 0}, {source + third, length - third}};
	const struct iovec scattered[] = {{sink + third, length - third}, {sink, third}};

	POST(&client, WRITE, .connection = connection, .context = CONTEXT(1), .key = key,
	     .offset = MARGIN, .parts = gathered, .part_count = COUNT_OF(gathered));
	if (length <= CCI_OP_INLINE_BYTES)
		memset(source, 0, length);
	POST(&client, READ, .connection = connection, .context = CONTEXT(2), .key = key,
	     .offset = MARGIN, .parts = scattered, .part_count = COUNT_OF(scattered),
	     .flags = connection->attribute == CCI_CONN_ATTR_RU ? CCI_FLAG_FENCE : 0);
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
	EXPECT_NEXT(&client, SEND, 2, CCI_SUCCESS);

	ck_assert(server_holds(remote + MARGIN, length, 1));
	ck_assert(is_untouched(remote, MARGIN) && is_untouched(remote + MARGIN + length, MARGIN));
	ck_assert(memcmp(sink + third, remote + MARGIN, length - third) == 0);
	ck_assert(memcmp(sink, remote + MARGIN + length - third, third) == 0);
	ck_assert(is_untouched(sink + length, 1));
}

START_TEST(rma_by_key_moves_exactly_the_parts_that_it_names)
{
	const size_t lengths[] = {1, CCI_OP_INLINE_BYTES, CCI_OP_INLINE_BYTES + 1,
				  KIB(scaled(2500, 300)) + 1};
	struct pair unordered = pair_open(&client, &server, CCI_CONN_ATTR_RU);

	for (size_t i = 0; i < COUNT_OF(lengths); i++) {
		bytes_go_to_their_offset_and_come_back(pair.client, lengths[i]);
		bytes_go_to_their_offset_and_come_back(unordered.client, lengths[i]);
	}
}
END_TEST

static void keys_and_handles_name_the_same_regions(void)
{
	struct region registered = region_open(&server, KIB(8), 1, READ_AND_WRITE);
	struct region exposed = region_allocate(KIB(8), 2);
	cci_region_t region = {sizeof(region), READ_AND_WRITE, exposed.bytes,
			       .length = exposed.length};
	cci_rma_handle_t *handle = NULL;

	POST(&client, WRITE, TO_SERVER, NOW, .key = cci_rma_key(&registered.handle),
	     FROM_PATTERN(3, KIB(8)));
	ck_assert(server_holds(registered.bytes, KIB(8), 3));
	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &handle));
	exposed.handle = *handle;
	expect_exact_rma(&client, pair.client, &exposed);
}

static void chosen_key_is_its_regions_until_that_is_deregistered(uint64_t key)
{
	uint8_t *first = scratch(8);
	uint8_t *second = scratch(8);
	cci_region_t region = {sizeof(region), CCI_FLAG_WRITE, first, 8, .key = key};
	cci_rma_handle_t *handle = NULL;
	cci_rma_handle_t *other = NULL;

	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &handle));
	ck_assert_uint_eq(cci_rma_key(handle), key);
	region.start = second;
	EXPECT_STATUS(cci_rma_expose(server.endpoint, &region, &other), CCI_EBUSY);
	POST(&client, WRITE, TO_SERVER, NOW, .key = key, FROM_PATTERN(1, 8));

	EXPECT_OK(cci_rma_deregister(server.endpoint, handle));
	EXPECT_STATUS(TRY_POST(&client, WRITE, TO_SERVER, NOW, .key = key, FROM_PATTERN(2, 8)),
		      CCI_ERR_RMA_HANDLE);
	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &other));
	POST(&client, WRITE, TO_SERVER, NOW, .key = key, FROM_PATTERN(3, 8));
	EXPECT_OK(cci_rma_deregister(server.endpoint, other));
	ck_assert(pattern_holds(first, 8, 1) && pattern_holds(second, 8, 3));
}

static void wrong_key_right_or_range_touches_nothing(void)
{
	uint8_t *remote = scratch(LONG_BYTES);
	uint8_t *sink = scratch(LONG_BYTES);
	uint64_t key = expose(&server, remote, LONG_BYTES, READ_AND_WRITE);
	const struct {
		uint64_t write_key, read_key, offset;
	} wrongs[] = {
		{key ^ 1, key ^ (UINT64_C(1) << 63), 0},
		{expose(&server, remote, LONG_BYTES, CCI_FLAG_READ),
		 expose(&server, patterned(LONG_BYTES, 1), LONG_BYTES, CCI_FLAG_WRITE), 0},
		{key, key, 1},
		{key, key, UINT64_C(1) << 32},
		{key, key, UINT64_MAX - 7},
	};

	for (size_t i = 0; i < COUNT_OF(wrongs); i++) {
		POST(&client, WRITE, TO_SERVER, .key = wrongs[i].write_key,
		     .offset = wrongs[i].offset, FROM_PATTERN(1, LONG_BYTES));
		POST(&client, READ, TO_SERVER, .key = wrongs[i].read_key, .context = CONTEXT(2),
		     .offset = wrongs[i].offset, PART(sink, LONG_BYTES), .flags = CCI_FLAG_SILENT);
		EXPECT_NEXT(&client, SEND, 1, CCI_ERR_RMA_HANDLE);
		EXPECT_NEXT(&client, SEND, 2, CCI_ERR_RMA_HANDLE);
	}
	expect_delivery(pair.client, &server);
	ck_assert(is_untouched(remote, LONG_BYTES) && is_untouched(sink, LONG_BYTES));
}

static void read_sees_neither_more_nor_less_than_the_writes_before_it(void)
{
	uint8_t *sink = scratch(LONG_BYTES);
	uint8_t *remote = scratch(LONG_BYTES);
	uint64_t key = expose(&server, remote, LONG_BYTES, READ_AND_WRITE);

	POST(&client, WRITE, TO_SERVER, .key = key, FROM_PATTERN(1, LONG_BYTES));
	POST(&client, READ, TO_SERVER, .key = key, .context = CONTEXT(2), PART(sink, LONG_BYTES));
	POST(&client, WRITE, TO_SERVER, .key = key, FROM_PATTERN(3, LONG_BYTES));
	expect_delivery(pair.client, &server);
	ck_assert(pattern_holds(remote, LONG_BYTES, 3));
	for (uint32_t number = 1; number <= 3; number++)
		EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
	ck_assert(pattern_holds(sink, LONG_BYTES, 1));
}

static void write_with_side_data_raises_written_if_it_succeeds(size_t length)
{
	const int with_data = CCI_FLAG_DATA | CCI_FLAG_BLOCKING;
	uint8_t *remote = scratch(length + 8);
	uint64_t key = expose(&server, remote, length + 8, CCI_FLAG_WRITE);

	option_set(server.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_WRITTEN);
	POST(&client, WRITE, TO_SERVER, NOW, .key = key, FROM_PATTERN(1, length));
	EXPECT_STATUS(TRY_POST(&client, WRITE, TO_SERVER, .key = key ^ 1, .flags = with_data,
			       FROM_PATTERN(2, length)),
		      CCI_ERR_RMA_HANDLE);
	POST(&client, WRITE, TO_SERVER, .key = key, .offset = 8, FROM_PATTERN(3, length),
	     .flags = CCI_FLAG_DATA, .data = UINT64_MAX - 1, .channel = 9);
	struct outcome written = EXPECT_NEXT(&server, WRITTEN, number_of(pair.server), CCI_SUCCESS);

	ck_assert(pattern_holds(remote + 8, length, 3) && written.connection == pair.server);
	ck_assert(written.details.flags == CCI_FLAG_DATA && written.details.data == UINT64_MAX - 1);
	ck_assert(written.details.channel == 9 && written.details.key == key);
	ck_assert_uint_eq(written.details.length, length);
	EXPECT_NEXT(&client, SEND, 3, CCI_SUCCESS);
	expect_drained(&server);
}

START_TEST(key_gives_ordered_access_to_its_region_and_to_nothing_else)
{
	keys_and_handles_name_the_same_regions();
	chosen_key_is_its_regions_until_that_is_deregistered(2);
	chosen_key_is_its_regions_until_that_is_deregistered(UINT64_MAX);
	wrong_key_right_or_range_touches_nothing();
	read_sees_neither_more_nor_less_than_the_writes_before_it();
	write_with_side_data_raises_written_if_it_succeeds(0);
	write_with_side_data_raises_written_if_it_succeeds(LONG_BYTES);
}
END_TEST

void add_key_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "keys", setup_pair),
		       key_gives_ordered_access_to_its_region_and_to_nothing_else);
	tcase_add_test(size_sensitive(posted_topic(suite, "keyed_sizes", setup_pair)),
		       rma_by_key_moves_exactly_the_parts_that_it_names);
}
