#include "sock/receiver.h"

#include "unit.h"

enum {
	PACKETS = 4000
};

static struct receiver receiver;
static bool arrived[PACKETS];

static struct wire_ack make_ack(void)
{
	struct wire_ack ack = {0};

	receiver_make_ack(&receiver, &ack);
	return ack;
}

/* Also requires that the ack names only what has arrived, highest first. */
static bool next_ack_names(uint64_t wanted)
{
	struct wire_ack ack = make_ack();
	uint64_t above = UINT64_MAX;
	bool named = false;

	for (const struct range *at = ack.ranges; at < ack.ranges + ack.range_count; at++) {
		REQUIRE(at->start < at->end && at->end < above && at->end <= PACKETS,
			"the ranges are out of order");
		REQUIRE(!memchr(arrived + at->start, false, at->end - at->start),
			"a packet was acked that never came");
		named |= wanted >= at->start && wanted < at->end;
		above = at->start;
	}
	return named;
}

static void arrive(uint64_t number)
{
	arrived[number] = true;
	receiver_record(&receiver, number, 10, ACK_WITH_REPLY);
}

START_TEST(acks_are_true_and_duplicates_are_known_under_loss_and_reordering)
{
	chance_seed(_i);
	for (uint32_t front = 0; front < PACKETS - 100; front++) {
		uint32_t number = front + chance_below(1 + 14 * (size_t)_i);

		REQUIRE(receiver_may_have_seen(&receiver, number) ==
				(arrived[number] || number < receiver.forgotten),
			"wrong about packet %u", number);
		if (!chance_below(10))
			continue;
		arrive(number);
		REQUIRE(next_ack_names(number) || number < receiver.forgotten,
			"packet %u was not acked", number);
	}
}
END_TEST

START_TEST(late_packet_is_acked_several_times_and_then_left_out)
{
	arrive(10);
	(void)make_ack();
	arrive(5);
	for (int i = 0; i < RECEIVER_REPEATS; i++)
		ck_assert(next_ack_names(5));
	ck_assert(!next_ack_names(5));
	ck_assert(next_ack_names(10));
}
END_TEST

START_TEST(ack_is_demanded_before_gaps_are_forgotten)
{
	for (uint64_t number = 0; !receiver_is_overflowing(&receiver); number += 2)
		arrive(number);
	ck_assert(next_ack_names(0));
	ck_assert(!receiver_is_overflowing(&receiver));
}
END_TEST

START_TEST(ack_waits_for_a_reply_unless_much_data_has_come)
{
	receiver_record(&receiver, 0, 0, ACK_NOT_OWED);
	ck_assert_int_eq(receiver.need, ACK_NOT_OWED);
	arrive(1);
	ck_assert_int_eq(receiver.need, ACK_WITH_REPLY);
	receiver_record(&receiver, 2, 60000, ACK_WITH_REPLY);
	receiver_owe(&receiver, ACK_WITH_REPLY);
	ck_assert_int_eq(receiver.need, ACK_THIS_TURN);
	(void)make_ack();
	ck_assert_int_eq(receiver.need, ACK_NOT_OWED);
}
END_TEST

START_TEST(ack_leaves_out_what_its_32_bit_gaps_cannot_reach)
{
	const uint64_t far = UINT64_C(1) << 33;

	arrive(0);
	receiver_record(&receiver, far, 10, ACK_WITH_REPLY);

	struct wire_ack ack = make_ack();

	ck_assert_uint_eq(ack.range_count, 1);
	ck_assert_uint_eq(ack.ranges[0].start, far);
}
END_TEST

void add_receiver_tests(TCase *topic)
{
	tcase_add_loop_test(topic, acks_are_true_and_duplicates_are_known_under_loss_and_reordering,
			    0, SEEDS);
	tcase_add_test(topic, late_packet_is_acked_several_times_and_then_left_out);
	tcase_add_test(topic, ack_is_demanded_before_gaps_are_forgotten);
	tcase_add_test(topic, ack_waits_for_a_reply_unless_much_data_has_come);
	tcase_add_test(topic, ack_leaves_out_what_its_32_bit_gaps_cannot_reach);
}
