/* Every form, operation and type of atomic. */
#include "topics.h"

enum {
	KEY = 42,
	ATOMIC = 1,
	COUNT = 3
};

enum form {
	PLAIN,
	VECTOR,
	MESSAGE,
	INJECT
};

union element {
	uint32_t u32;
	uint64_t u64;
	float f32;
	double f64;
};

static const enum fi_datatype types[] = {FI_INT32,  FI_UINT32, FI_INT64,
					 FI_UINT64, FI_FLOAT,  FI_DOUBLE};

/* The first element stays as it is, to show that the offset counts. */
static uint64_t words[1 + COUNT];
static uint64_t operands[COUNT], compares[COUNT], results[COUNT];

static const struct fi_ioc operand_parts[] = {{operands, 1}, {operands + 1, COUNT - 1}};
static const struct fi_ioc compare_parts[] = {{compares, COUNT - 1}, {compares + COUNT - 1, 1}};
static struct fi_ioc result_parts[] = {{results, 1}, {results + 1, COUNT - 1}};
static const struct fi_rma_ioc target = {sizeof(words[0]), COUNT, KEY};

static void open_target(enum fi_ep_type type)
{
	pair_open_plain(type);
	mr_open(words, sizeof(words), REMOTE_ACCESS, KEY);
}

static void reset_words(void)
{
	for (size_t i = 0; i < COUNT; i++) {
		words[1 + i] = 100 + i;
		operands[i] = 10 * (i + 1);
		compares[i] = i == 1 ? 0 : words[1 + i];
		results[i] = 0;
	}
}

static void expect_words(const uint64_t *actual, uint64_t first, uint64_t second, uint64_t third)
{
	EXPECT_EQUAL(actual[0], first);
	EXPECT_EQUAL(actual[1], second);
	EXPECT_EQUAL(actual[2], third);
	EXPECT_EQUAL(words[0], 0);
}

static struct fi_msg_atomic message_for(enum fi_op op)
{
	return (struct fi_msg_atomic){operand_parts,   NULL,   2,	  receiver.address,
				      &target,	       1,      FI_UINT64, op,
				      CONTEXT(ATOMIC), CQ_DATA};
}

static ssize_t add_as(enum form form)
{
	struct fi_msg_atomic message = message_for(FI_SUM);

	if (form == PLAIN)
		return fi_atomic(sender.ep, operands, COUNT, NULL, message.addr, target.addr, KEY,
				 FI_UINT64, FI_SUM, message.context);
	if (form == VECTOR)
		return fi_atomicv(sender.ep, operand_parts, NULL, 2, message.addr, target.addr, KEY,
				  FI_UINT64, FI_SUM, message.context);
	if (form == MESSAGE)
		return fi_atomicmsg(sender.ep, &message, 0);
	return fi_inject_atomic(sender.ep, operands, COUNT, message.addr, target.addr, KEY,
				FI_UINT64, FI_SUM);
}

static ssize_t fetch_and_add_as(enum form form)
{
	struct fi_msg_atomic message = message_for(FI_SUM);

	if (form == PLAIN)
		return fi_fetch_atomic(sender.ep, operands, COUNT, NULL, results, NULL,
				       message.addr, target.addr, KEY, FI_UINT64, FI_SUM,
				       message.context);
	if (form == VECTOR)
		return fi_fetch_atomicv(sender.ep, operand_parts, NULL, 2, result_parts, NULL, 2,
					message.addr, target.addr, KEY, FI_UINT64, FI_SUM,
					message.context);
	return fi_fetch_atomicmsg(sender.ep, &message, result_parts, NULL, 2, 0);
}

static ssize_t swap_as(enum form form)
{
	struct fi_msg_atomic message = message_for(FI_CSWAP);

	if (form == PLAIN)
		return fi_compare_atomic(sender.ep, operands, COUNT, NULL, compares, NULL, results,
					 NULL, message.addr, target.addr, KEY, FI_UINT64, FI_CSWAP,
					 message.context);
	if (form == VECTOR)
		return fi_compare_atomicv(sender.ep, operand_parts, NULL, 2, compare_parts, NULL, 2,
					  result_parts, NULL, 2, message.addr, target.addr, KEY,
					  FI_UINT64, FI_CSWAP, message.context);
	return fi_compare_atomicmsg(sender.ep, &message, compare_parts, NULL, 2, result_parts, NULL,
				    2, 0);
}

START_TEST(every_form_applies_each_element_once)
{
	/* fi_cq(3) has FI_READ for atomics that read, which sockets leaves out. */
	uint64_t fetched = FI_ATOMIC | (on_cci() ? FI_READ : 0);

	open_target(endpoint_types[_i]);
	for (enum form form = PLAIN; form < INJECT; form++) {
		reset_words();
		POST(add_as(form));
		EXPECT_DONE(sender.tx_cq, ATOMIC, FI_ATOMIC | FI_WRITE);
		POST(fetch_and_add_as(form));
		EXPECT_DONE(sender.tx_cq, ATOMIC, fetched);
		expect_words(results, 110, 121, 132);
		expect_words(words + 1, 120, 141, 162);

		reset_words();
		POST(swap_as(form));
		EXPECT_DONE(sender.tx_cq, ATOMIC, fetched);
		expect_words(results, 100, 101, 102);
		expect_words(words + 1, 10, 101, 30);
	}
	reset_words();
	POST(add_as(INJECT));
	memset(operands, 0, sizeof(operands));
	POST(fetch_and_add_as(PLAIN));
	EXPECT_DONE(sender.tx_cq, ATOMIC, fetched);
	expect_words(results, 110, 121, 132);
	EXPECT_EMPTY(sender.tx_cq);
}
END_TEST

static uint64_t encode(enum fi_datatype type, int value)
{
	union element element = {.u64 = 0};

	if (type == FI_FLOAT)
		element.f32 = (float)value;
	else if (type == FI_DOUBLE)
		element.f64 = value;
	else if (type == FI_INT32 || type == FI_UINT32)
		element.u32 = (uint32_t)value;
	else
		element.u64 = (uint64_t)value;
	return element.u64;
}

static void expect_operation(enum fi_datatype type, enum fi_op op, int operand, int outcome)
{
	const int before = 12;
	size_t limit = 0;

	words[0] = compares[0] = encode(type, before);
	operands[0] = encode(type, operand);
	results[0] = 0;
	if (op == FI_CSWAP) {
		SUCCEEDS(fi_compare_atomicvalid(sender.ep, type, op, &limit));
		POST(fi_compare_atomic(sender.ep, operands, 1, NULL, compares, NULL, results, NULL,
				       receiver.address, 0, KEY, type, op, CONTEXT(ATOMIC)));
	} else {
		SUCCEEDS(fi_fetch_atomicvalid(sender.ep, type, op, &limit));
		/* fi_atomic(3): a read has no operands. */
		POST(fi_fetch_atomic(sender.ep, op == FI_ATOMIC_READ ? NULL : operands, 1, NULL,
				     results, NULL, receiver.address, 0, KEY, type, op,
				     CONTEXT(ATOMIC)));
	}
	EXPECT_DONE(sender.tx_cq, ATOMIC, FI_ATOMIC);
	REQUIRE(limit > 0 && words[0] == encode(type, outcome) &&
			results[0] == encode(type, before),
		"operation %d on type %d left %#" PRIx64 " and fetched %#" PRIx64, op, type,
		words[0], results[0]);
}

START_TEST(each_operation_computes_in_its_type)
{
	open_target(FI_EP_RDM);
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		enum fi_datatype type = types[i];
		bool is_unsigned = type == FI_UINT32 || type == FI_UINT64;

		expect_operation(type, FI_MIN, -5, is_unsigned ? 12 : -5);
		expect_operation(type, FI_MAX, -5, is_unsigned ? -5 : 12);
		expect_operation(type, FI_SUM, -5, 7);
		expect_operation(type, FI_ATOMIC_READ, 5, 12);
		expect_operation(type, FI_ATOMIC_WRITE, 5, 5);
		expect_operation(type, FI_CSWAP, 5, 5);
		if (type == FI_FLOAT || type == FI_DOUBLE)
			continue;
		expect_operation(type, FI_BOR, 10, 14);
		expect_operation(type, FI_BAND, 10, 8);
		expect_operation(type, FI_BXOR, 10, 6);
	}
}
END_TEST

START_TEST(the_advertised_count_works)
{
	struct fi_atomic_attr attributes = {0};
	size_t limit = 0;

	pair_open_plain(FI_EP_RDM);
	SUCCEEDS(fi_atomicvalid(sender.ep, FI_UINT32, FI_ATOMIC_WRITE, &limit));
	SUCCEEDS(fi_query_atomic(site.domain, FI_UINT32, FI_ATOMIC_WRITE, &attributes, 0));
	EXPECT_EQUAL(attributes.count, limit);
	EXPECT_EQUAL(attributes.size, sizeof(uint32_t));

	size_t length = limit * sizeof(uint32_t);
	uint8_t *region = bytes_new(length, 0);
	const uint8_t *bytes = bytes_new(length, 1);

	mr_open(region, length, REMOTE_ACCESS, KEY);
	POST(fi_atomic(sender.ep, bytes, limit, NULL, receiver.address, 0, KEY, FI_UINT32,
		       FI_ATOMIC_WRITE, CONTEXT(ATOMIC)));
	EXPECT_DONE(sender.tx_cq, ATOMIC, FI_ATOMIC);
	WAIT_UNTIL(pattern_holds(region, length, 1));
}
END_TEST

/* fi_atomic(3) does not list this flag. sockets takes it, and cci must not drop it in silence. */
START_TEST(remote_data_on_an_atomic_is_delivered_or_refused)
{
	open_target(FI_EP_RDM);
	reset_words();

	struct fi_msg_atomic message = message_for(FI_SUM);

	if (on_cci()) {
		EXPECT_RESULT(fi_atomicmsg(sender.ep, &message, FI_REMOTE_CQ_DATA), -FI_EBADFLAGS);
		exchange(&sender, &receiver);
		expect_words(words + 1, 100, 101, 102);
		return;
	}
	POST(fi_atomicmsg(sender.ep, &message, FI_REMOTE_CQ_DATA));
	EXPECT_EQUAL(EXPECT_DONE(receiver.rx_cq, 0, FI_REMOTE_CQ_DATA).entry.data, CQ_DATA);
	expect_words(words + 1, 110, 121, 132);
}
END_TEST

START_TEST(operations_that_make_no_sense_are_not_valid)
{
	size_t limit = 0;

	site_open(FI_EP_RDM);
	sender = side_open();
	EXPECT_RESULT(fi_atomicvalid(sender.ep, FI_DOUBLE, FI_BXOR, &limit), -FI_EOPNOTSUPP);
	EXPECT(fi_atomicvalid(sender.ep, FI_UINT64, FI_ATOMIC_READ, &limit) < 0);
	EXPECT(fi_fetch_atomicvalid(sender.ep, FI_UINT64, FI_CSWAP, &limit) < 0);
	EXPECT(fi_compare_atomicvalid(sender.ep, FI_UINT64, FI_SUM, &limit) < 0);
}
END_TEST

void add_atomics(TCase *topic)
{
	tcase_add_loop_test(topic, every_form_applies_each_element_once, 0, RELIABLE_TYPES);
	tcase_add_test(topic, each_operation_computes_in_its_type);
	tcase_add_test(topic, the_advertised_count_works);
	tcase_add_test(topic, remote_data_on_an_atomic_is_delivered_or_refused);
	tcase_add_test(topic, operations_that_make_no_sense_are_not_valid);
}
