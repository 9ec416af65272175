/* Which receive gets a tagged message, and what it gets. */
#include "posted.h"

#define SEND_QUIETLY(...) POST(&client, SEND, .flags = CCI_FLAG_SILENT, __VA_ARGS__)

static void every_bit_of_the_tag_counts_unless_it_is_ignored(void)
{
	const uint64_t tag = UINT64_C(0x0123456789abcdef);

	POST(&server, RECV, INTO_SCRATCH(64, 8), .tag = tag);
	for (uint32_t bit = 0; bit < 64; bit++)
		SEND_QUIETLY(TO_SERVER, FROM_PATTERN(bit, 8), .tag = tag ^ (UINT64_C(1) << bit));
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(64, 8), .tag = tag);
	EXPECT_MATCH(&server, 64, 64, 8);
	for (uint32_t bit = 64; bit-- > 0;) {
		POST(&server, RECV, INTO_SCRATCH(bit, 8), .tag = tag, .ignore = UINT64_C(1) << bit);
		REQUIRE(EXPECT_MATCH(&server, bit, bit, 8).details.tag ==
				(tag ^ (UINT64_C(1) << bit)),
			"the details lack the sender's tag");
	}
}

static void source_and_channel_must_agree(void)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RU);

	POST(&server, RECV, INTO_SCRATCH(1, 8), ANY_TAG, .channel = UINT32_MAX);
	POST(&server, RECV, INTO_SCRATCH(2, LONG_BYTES), .connection = other.server);
	POST(&server, RECV, INTO_SCRATCH(3, 8));
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(3, 8));
	ck_assert_ptr_eq(EXPECT_MATCH(&server, 3, 3, 8).connection, pair.server);
	SEND_QUIETLY(.connection = other.client, FROM_PATTERN(2, LONG_BYTES));
	ck_assert_ptr_eq(EXPECT_MATCH(&server, 2, 2, LONG_BYTES).connection, other.server);
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(1, 8), .channel = UINT32_MAX);
	ck_assert_uint_eq(EXPECT_MATCH(&server, 1, 1, 8).details.channel, UINT32_MAX);
}

static void side_data_arrives_only_with_its_flag(size_t length)
{
	const uint64_t data = UINT64_C(0xfedcba9876543210);

	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, length), .data = data,
	     .flags = CCI_FLAG_DATA | CCI_FLAG_SILENT);
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(2, length));
	POST(&server, RECV, INTO_SCRATCH(1, length));
	POST(&server, RECV, INTO_SCRATCH(2, length));
	cci_details_t with = EXPECT_MATCH(&server, 1, 1, length).details;
	cci_details_t without = EXPECT_MATCH(&server, 2, 2, length).details;

	ck_assert(with.flags == CCI_FLAG_DATA && with.data == data);
	ck_assert(without.flags == 0 && without.data == 0);
	ck_assert(with.address == 0 && with.key == 0);
}

static void plain_and_tagged_messages_never_meet(void)
{
	POST(&server, RECV, INTO_SCRATCH(1, SHORT_BYTES), ANY_TAG);
	expect_delivery(pair.client, &server);
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(1, 8));
	EXPECT_MATCH(&server, 1, 1, 8);
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(2, 8));
	expect_delivery(pair.client, &server);
	POST(&server, RECV, INTO_SCRATCH(2, 8));
	EXPECT_MATCH(&server, 2, 2, 8);
}

static void peek_leaves_the_message_and_claim_keeps_it(size_t length)
{
	EXPECT_STATUS(try_peek(&server, OP(RECV, ANY_TAG)), CCI_ENOMSG);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, length), .tag = 5, .data = 6,
	     .flags = CCI_FLAG_DATA | CCI_FLAG_SILENT);
	SEND_QUIETLY(TO_SERVER, FROM_PATTERN(2, 8), .tag = 5);
	cci_details_t seen = await_unexpected(&server, OP(RECV, ANY_TAG));

	ck_assert(seen.tag == 5 && seen.length == length && seen.data == 6 && seen.claim == 0);
	ck_assert_ptr_eq(seen.connection, pair.server);
	EXPECT_STATUS(try_peek(&server, OP(RECV, .tag = 4)), CCI_ENOMSG);
	seen = await_unexpected(&server, OP(RECV, .tag = 5, .flags = CCI_FLAG_CLAIM));
	ck_assert(seen.data == 6 && seen.claim != 0);

	POST(&server, RECV, INTO_SCRATCH(2, length), .tag = 5);
	EXPECT_MATCH(&server, 2, 2, 8);
	EXPECT_STATUS(try_peek(&server, OP(RECV, ANY_TAG)), CCI_ENOMSG);
	POST(&server, RECV, INTO_SCRATCH(1, length), .claim = seen.claim);
	ck_assert_uint_eq(EXPECT_MATCH(&server, 1, 1, length).details.tag, 5);
	EXPECT_STATUS(TRY_POST(&server, RECV, .claim = seen.claim), CCI_EINVAL);
}

static void short_and_long_messages_match_in_the_order_of_sending(void)
{
	static const size_t lengths[] = {LONG_BYTES, 8, 5000, LONG_BYTES, 0, LONG_BYTES, 8};

	for (uint32_t i = 0; i < COUNT_OF(lengths); i++) {
		if (i < 3)
			POST(&server, RECV, INTO_SCRATCH(i, LONG_BYTES), .ignore = i % 2);
		SEND_QUIETLY(TO_SERVER, FROM_PATTERN(i, lengths[i]));
	}
	await_arrival(pair.client);
	for (uint32_t i = 3; i < COUNT_OF(lengths); i++)
		POST(&server, RECV, INTO_SCRATCH(i, LONG_BYTES), .ignore = i % 2);
	for (uint32_t i = 0; i < COUNT_OF(lengths); i++)
		EXPECT_MATCH(&server, i, i, lengths[i]);
}

START_TEST(message_goes_to_the_oldest_receive_that_it_matches)
{
	every_bit_of_the_tag_counts_unless_it_is_ignored();
	source_and_channel_must_agree();
	side_data_arrives_only_with_its_flag(0);
	side_data_arrives_only_with_its_flag(LONG_BYTES);
	plain_and_tagged_messages_never_meet();
	peek_leaves_the_message_and_claim_keeps_it(SHORT_BYTES);
	peek_leaves_the_message_and_claim_keeps_it(LONG_BYTES);
	short_and_long_messages_match_in_the_order_of_sending();
	POST(&client, FLUSH, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	expect_drained(&client);
	expect_drained(&server);
}
END_TEST

struct shape {
	size_t length;
	size_t room;
	uint32_t send_parts;
	uint32_t receive_parts;
};

/* Uneven parts, some of them empty, with a byte between each and the next. */
static void cut(struct iovec *parts, uint32_t count, size_t length)
{
	uint8_t *next = scratch(length + count);

	for (uint32_t i = 0; i < count; i++) {
		size_t share = i + 1 == count ? length : length / (count - i) * (i % 3);

		parts[i] = (struct iovec){next, share};
		next += share + 1;
		length -= share;
	}
}

static void check_parts(const struct iovec *parts, uint32_t count, const uint8_t *expected,
			size_t stored)
{
	for (uint32_t i = 0; i < count; i++) {
		const uint8_t *bytes = parts[i].iov_base;
		size_t share = parts[i].iov_len < stored ? parts[i].iov_len : stored;

		REQUIRE(memcmp(bytes, expected, share) == 0, "part %u has wrong bytes", i);
		REQUIRE(is_untouched(bytes + share, parts[i].iov_len - share + 1),
			"part %u was written too far", i);
		expected += share;
		stored -= share;
	}
}

/* The library must have its own copy of the array. */
static void post_parts(const struct node *node, cci_op_t *op, const struct iovec *parts,
		       uint32_t count)
{
	static struct iovec passing[CCI_OP_MAX_PARTS];

	op->parts = memcpy(passing, parts, count * sizeof(*parts));
	op->part_count = count;
	EXPECT_OK(cci_post(node->endpoint, op));
	memset(passing, 0, sizeof(passing));
}

static void move(const struct shape *shape, uint32_t number, bool is_expected)
{
	const uint8_t *message = patterned(shape->length, number);
	size_t stored = shape->length < shape->room ? shape->length : shape->room;
	cci_op_t *receive = OP(RECV, .context = CONTEXT(number));
	struct iovec sources[CCI_OP_MAX_PARTS];
	struct iovec sinks[CCI_OP_MAX_PARTS];

	cut(sources, shape->send_parts, shape->length);
	cut(sinks, shape->receive_parts, shape->room);
	for (size_t i = 0, offset = 0; i < shape->send_parts; offset += sources[i++].iov_len)
		memcpy(sources[i].iov_base, message + offset, sources[i].iov_len);

	if (is_expected)
		post_parts(&server, receive, sinks, shape->receive_parts);
	post_parts(&client, OP(SEND, TO_SERVER, .context = CONTEXT(number)), sources,
		   shape->send_parts);
	if (!is_expected) {
		await_unexpected(&server, receive);
		post_parts(&server, receive, sinks, shape->receive_parts);
	}
	struct outcome match = EXPECT_NEXT(&server, MATCH, number,
					   stored < shape->length ? CCI_EMSGSIZE : CCI_SUCCESS);

	REQUIRE(match.details.length == shape->length && match.details.stored == stored,
		"message %u has wrong lengths", number);
	check_parts(sinks, shape->receive_parts, message, stored);
	EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
}

START_TEST(receive_gets_exactly_what_fits_whatever_the_sizes_and_parts)
{
	enum {
		INLINE = CCI_OP_INLINE_BYTES,
		EAGER = CCI_OP_EAGER_BYTES,
		MOST = CCI_OP_MAX_PARTS
	};
	const size_t large = KIB(scaled(2500, 300)) + 3;
	const struct shape shapes[] = {
		{0, 0, 0, 0},
		{0, 8, 1, 1},
		{1, 1, 1, 1},
		{SHORT_BYTES, 0, 1, 0},
		{SHORT_BYTES, SHORT_BYTES - 1, 3, 1},
		{SHORT_BYTES, 2 * SHORT_BYTES, MOST, 7},
		{INLINE, INLINE, 1, MOST},
		{INLINE + 1, INLINE + 1, 5, 1},
		{EAGER, EAGER, 1, 1},
		{EAGER, 3000, MOST, 4},
		{EAGER + 1, EAGER + 1, 1, 1},
		{EAGER + 1, EAGER, 2, 3},
		{LONG_BYTES, 0, 1, 0},
		{LONG_BYTES, 1, 4, 1},
		{large, large + 1, 1, 1},
		{large, large, MOST, MOST - 1},
		{large, large / 2, 7, 5},
	};

	for (uint32_t i = 0; i < 2 * COUNT_OF(shapes); i++)
		move(&shapes[i / 2], i, i % 2);
}
END_TEST

void add_tag_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "tags", setup_pair),
		       message_goes_to_the_oldest_receive_that_it_matches);
	tcase_add_test(size_sensitive(posted_topic(suite, "tagged_sizes", setup_pair)),
		       receive_gets_exactly_what_fits_whatever_the_sizes_and_parts);
}
