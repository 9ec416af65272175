/* Every atomic on every type, against the same arithmetic done here. */
#include "posted.h"

#include "support/contention.h"

#include <math.h>

enum {
	SAMPLES = 8,
	/* Each sample meets each as an operand. */
	ELEMENTS = SAMPLES * SAMPLES
};

/* Elements are the first width_of() bytes. */
union element {
	int32_t int32;
	uint32_t uint32;
	float single;
	int64_t int64;
	uint64_t uint64;
	double real;
};

static size_t width_of(cci_datatype_t type)
{
	return type == CCI_INT32 || type == CCI_UINT32 || type == CCI_FLOAT ? 4 : 8;
}

static bool is_floating(cci_datatype_t type)
{
	return type == CCI_FLOAT || type == CCI_DOUBLE;
}

static union element sample(cci_datatype_t type, size_t index)
{
	static const double reals[SAMPLES] = {0.0, -0.0, 1.5, -2.25, -7, 3e38, INFINITY, NAN};
	static const uint32_t narrow[SAMPLES] = {0,	    1,		5,	    0xf0f01234,
						 INT32_MAX, 0x80000000, 0xfffffffe, UINT32_MAX};
	static const uint64_t wide[SAMPLES] = {0,	  1,	      UINT32_MAX,     0x5a0000000f,
					       INT64_MAX, 1ULL << 63, UINT64_MAX - 9, UINT64_MAX};
	union element element = {.uint64 = 0};

	if (type == CCI_FLOAT)
		element.single = (float)reals[index];
	else if (type == CCI_DOUBLE)
		element.real = reals[index];
	else if (width_of(type) == 4)
		element.uint32 = narrow[index];
	else
		element.uint64 = wide[index];
	return element;
}

static bool is_less(cci_datatype_t type, union element left, union element right)
{
	switch (type) {
	case CCI_INT32:
		return left.int32 < right.int32;
	case CCI_UINT32:
		return left.uint32 < right.uint32;
	case CCI_FLOAT:
		return left.single < right.single;
	case CCI_INT64:
		return left.int64 < right.int64;
	case CCI_UINT64:
		return left.uint64 < right.uint64;
	default:
		return left.real < right.real;
	}
}

static union element sum(cci_datatype_t type, union element left, union element right)
{
	if (type == CCI_FLOAT)
		left.single += right.single;
	else if (type == CCI_DOUBLE)
		left.real += right.real;
	else if (width_of(type) == 4)
		left.uint32 += right.uint32;
	else
		left.uint64 += right.uint64;
	return left;
}

static union element apply(const cci_op_t *op, union element old, union element operand,
			   union element compare)
{
	switch (op->atomic) {
	case CCI_ATOMIC_ADD:
		return sum(op->datatype, old, operand);
	case CCI_ATOMIC_MIN:
		return is_less(op->datatype, operand, old) ? operand : old;
	case CCI_ATOMIC_MAX:
		return is_less(op->datatype, old, operand) ? operand : old;
	case CCI_ATOMIC_AND:
		return (union element){.uint64 = old.uint64 & operand.uint64};
	case CCI_ATOMIC_OR:
		return (union element){.uint64 = old.uint64 | operand.uint64};
	case CCI_ATOMIC_XOR:
		return (union element){.uint64 = old.uint64 ^ operand.uint64};
	case CCI_ATOMIC_SWAP:
		return operand;
	default:
		return old.uint64 == compare.uint64 ? operand : old;
	}
}

static void check_atomic(cci_atomic_t atomic, cci_datatype_t type, bool fetches)
{
	size_t width = width_of(type);
	size_t length = ELEMENTS * width;
	uint8_t *remote = scratch(length + 2 * width);
	uint8_t *result = scratch(length + 1);
	uint8_t olds[ELEMENTS * 8];
	uint8_t operands[ELEMENTS * 8];
	uint8_t compares[ELEMENTS * 8];
	uint8_t expected[ELEMENTS * 8];
	const struct iovec parts[] = {{operands, 3}, {operands + 3, length - 3}};
	cci_op_t *op = OP(ATOMIC, TO_SERVER, .atomic = atomic, .datatype = type, .offset = width,
			  .parts = parts, .part_count = 2, .result = fetches ? result : NULL,
			  .compare = atomic == CCI_ATOMIC_COMPARE_SWAP ? compares : NULL);

	for (size_t i = 0; i < ELEMENTS; i++) {
		union element old = sample(type, i / SAMPLES);
		union element operand = sample(type, i % SAMPLES);
		union element compare = sample(type, (i + 3) % SAMPLES);
		union element next = apply(op, old, operand, compare);

		memcpy(olds + i * width, &old, width);
		memcpy(operands + i * width, &operand, width);
		memcpy(compares + i * width, &compare, width);
		memcpy(expected + i * width, &next, width);
	}
	memcpy(remote + width, olds, length);
	op->key = expose(&server, remote, length + 2 * width,
			 fetches ? READ_AND_WRITE : CCI_FLAG_WRITE);
	EXPECT_OK(cci_post(client.endpoint, op));
	memset(operands, 0, length);
	memset(compares, 0, length);
	EXPECT_NEXT(&client, SEND, 0, CCI_SUCCESS);
	/* The call takes the lock under which the elements were stored. */
	option_get(server.endpoint, CCI_OPT_ENDPT_RECV_ROOM);

	REQUIRE(memcmp(remote + width, expected, length) == 0 && is_untouched(remote, width) &&
			is_untouched(remote + width + length, width),
		"atomic %d on type %d stored wrong values", atomic, type);
	REQUIRE(!fetches || (memcmp(result, olds, length) == 0 && is_untouched(result + length, 1)),
		"atomic %d on type %d fetched wrong values", atomic, type);
}

static void every_atomic_works_on_every_type(void)
{
	for (cci_atomic_t atomic = CCI_ATOMIC_ADD; atomic <= CCI_ATOMIC_COMPARE_SWAP; atomic++)
		for (cci_datatype_t type = CCI_INT32; type <= CCI_DOUBLE; type++) {
			if (atomic >= CCI_ATOMIC_AND && atomic <= CCI_ATOMIC_XOR &&
			    is_floating(type))
				continue;
			check_atomic(atomic, type, true);
			check_atomic(atomic, type, false);
		}
}

static int try_swap(uint64_t key, uint64_t offset, size_t length, void *result)
{
	return TRY_POST(&client, ATOMIC, TO_SERVER, .flags = CCI_FLAG_BLOCKING, .key = key,
			.offset = offset, .atomic = CCI_ATOMIC_SWAP, .datatype = CCI_UINT64,
			FROM_PATTERN(1, length), .result = result);
}

static void atomic_needs_its_rights_range_and_alignment(void)
{
	enum {
		LENGTH = CCI_OP_INLINE_BYTES
	};
	uint8_t *remote = scratch(LENGTH);
	uint8_t *result = scratch(LENGTH);
	uint64_t key = expose(&server, remote, LENGTH, READ_AND_WRITE);

	EXPECT_STATUS(try_swap(key ^ 1, 0, 8, result), CCI_ERR_RMA_HANDLE);
	EXPECT_STATUS(try_swap(key, 8, LENGTH, result), CCI_ERR_RMA_HANDLE);
	EXPECT_STATUS(try_swap(key, UINT64_MAX - 7, 16, result), CCI_ERR_RMA_HANDLE);
	EXPECT_STATUS(try_swap(expose(&server, remote, 8, CCI_FLAG_READ), 0, 8, NULL),
		      CCI_ERR_RMA_HANDLE);
	EXPECT_STATUS(try_swap(expose(&server, remote, 8, CCI_FLAG_WRITE), 0, 8, result),
		      CCI_ERR_RMA_HANDLE);
	EXPECT_STATUS(try_swap(key, 4, 16, result), CCI_ERR_RMA_OP);
	EXPECT_STATUS(try_swap(expose(&server, remote + 4, 8, READ_AND_WRITE), 0, 8, result),
		      CCI_ERR_RMA_OP);
	ck_assert(is_untouched(remote, LENGTH) && is_untouched(result, LENGTH));

	EXPECT_OK(try_swap(key, 0, LENGTH, NULL));
	EXPECT_OK(try_swap(key, 0, LENGTH, result));
	ck_assert(pattern_holds(result, LENGTH, 1));
}

static void atomic_keeps_its_place_between_a_write_and_a_read(void)
{
	uint64_t key = expose(&server, scratch(8), 8, READ_AND_WRITE);
	uint64_t fetched = 0;
	uint64_t read = 0;

	POST(&client, WRITE, TO_SERVER, .key = key, PART(&(uint64_t){40}, 8));
	POST(&client, ATOMIC, TO_SERVER, .key = key, PART(&(uint64_t){2}, 8), .result = &fetched,
	     .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64, .context = CONTEXT(1));
	POST(&client, READ, TO_SERVER, .key = key, PART(&read, 8), .context = CONTEXT(2));
	POST(&client, ATOMIC, TO_SERVER, .key = key, PART(&(uint64_t){0}, 8),
	     .atomic = CCI_ATOMIC_SWAP, .datatype = CCI_UINT64, .context = CONTEXT(3));
	for (uint32_t number = 0; number <= 3; number++)
		EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
	ck_assert(fetched == 40 && read == 42);
}

static void atomic_read_works_on_read_only_memory(cci_datatype_t type)
{
	static const uint64_t constant = UINT64_C(0x0123456789abcdef);
	uint64_t fetched = 0;

	POST(&client, ATOMIC, TO_SERVER, .flags = CCI_FLAG_BLOCKING, .atomic = CCI_ATOMIC_READ,
	     .key = expose(&server, (void *)&constant, sizeof(constant), CCI_FLAG_READ),
	     .datatype = type, FROM_PATTERN(1, sizeof(constant)), .result = &fetched);
	ck_assert_uint_eq(fetched, constant);
}

START_TEST(atomic_gives_what_local_arithmetic_gives_or_changes_nothing)
{
	every_atomic_works_on_every_type();
	atomic_needs_its_rights_range_and_alignment();
	atomic_keeps_its_place_between_a_write_and_a_read();
	atomic_read_works_on_read_only_memory(CCI_UINT32);
	atomic_read_works_on_read_only_memory(CCI_UINT64);
}
END_TEST

START_TEST(atomics_are_atomic_across_connections_endpoints_and_threads)
{
	struct node twin = node_open();
	uint8_t *memory = scratch(16);
	uint64_t key = expose(&server, memory, 16, READ_AND_WRITE);
	const struct contender contenders[] = {
		{pair.client, key},
		{pair.client, key},
		{pair_open(&twin, &server, CCI_CONN_ATTR_RU).client, key},
		{pair_open(&client, &twin, CCI_CONN_ATTR_RO).client,
		 expose(&twin, memory, 16, READ_AND_WRITE)},
	};

	expect_atomic_additions(contenders, COUNT_OF(contenders), memory);
}
END_TEST

void add_atomic_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "atomics", setup_pair);

	tcase_add_test(topic, atomic_gives_what_local_arithmetic_gives_or_changes_nothing);
	tcase_add_test(topic, atomics_are_atomic_across_connections_endpoints_and_threads);
}
