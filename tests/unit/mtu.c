#include "sock/mtu.h"

#include "sock/wire.h"
#include "unit.h"
#include "util/numbers.h"

enum {
	MOST = 8972,
	FLIGHT = 10,
	MANY_ROUNDS = 20
};

static struct mtu mtu;
static uint64_t next_number;

/* Loses a whole flight, and returns whether the size fell. */
static bool lose_round(uint16_t size)
{
	bool fell = false;

	next_number += FLIGHT;
	for (uint64_t number = next_number - FLIGHT; number < next_number; number++)
		fell |= mtu_on_lost(&mtu, number, size, next_number);
	return fell;
}

static void fall_into_black_hole(void)
{
	mtu_init(&mtu, MOST);
	REQUIRE(!lose_round(MOST), "one round of loss lowered the size");
	for (int round = 0; !lose_round(MOST); round++)
		REQUIRE(round < MANY_ROUNDS, "the size never fell");
	REQUIRE(mtu.size == WIRE_SMALLEST_DATAGRAM, "the size fell to %u", mtu.size);
}

/* With loss, every other probe vanishes whatever its size. */
static void search(uint16_t carried, bool lossy, uint64_t now_ns)
{
	for (int probes = 0; mtu.search_ns <= now_ns; probes++) {
		uint16_t size = mtu_start_probe(&mtu);

		REQUIRE(probes < 60 && size <= MOST, "the search for %u is lost", carried);
		mtu_end_probe(&mtu, size, size <= carried && !(lossy && probes % 2), now_ns);
		REQUIRE(mtu.size <= carried, "%u is in use on a path of %u", mtu.size, carried);
	}
}

START_TEST(search_finds_any_path_size_exactly)
{
	for (uint32_t carried = WIRE_SMALLEST_DATAGRAM; carried <= MOST; carried++) {
		fall_into_black_hole();
		search((uint16_t)carried, _i, SECOND);
		REQUIRE(mtu.size == carried, "found %u for %u", mtu.size, carried);
	}
}
END_TEST

START_TEST(later_search_finds_a_path_that_has_grown)
{
	fall_into_black_hole();
	search(1400, false, SECOND);
	ck_assert_uint_ne(mtu.search_ns, NEVER);
	search(MOST, false, mtu.search_ns);
	ck_assert_uint_eq(mtu.size, MOST);
	ck_assert_uint_eq(mtu.search_ns, NEVER);
}
END_TEST

START_TEST(loss_is_no_black_hole_while_large_packets_get_through)
{
	mtu_init(&mtu, MOST);
	for (int round = 0; round < MANY_ROUNDS; round++) {
		ck_assert(!lose_round(MOST));
		mtu_on_acked(&mtu, next_number++, MOST);
	}
}
END_TEST

START_TEST(loss_of_small_packets_is_no_black_hole)
{
	mtu_init(&mtu, MOST);
	for (int round = 0; round < MANY_ROUNDS; round++)
		ck_assert(!lose_round(WIRE_SMALLEST_DATAGRAM));
}
END_TEST

START_TEST(acks_of_small_packets_do_not_hide_a_black_hole)
{
	mtu_init(&mtu, MOST);
	for (int round = 0; round < MANY_ROUNDS && !lose_round(MOST); round++)
		mtu_on_acked(&mtu, next_number++, 100);
	ck_assert_uint_eq(mtu.size, WIRE_SMALLEST_DATAGRAM);
}
END_TEST

void add_mtu_tests(TCase *topic)
{
	tcase_add_loop_test(topic, search_finds_any_path_size_exactly, 0, 2);
	tcase_add_test(topic, later_search_finds_a_path_that_has_grown);
	tcase_add_test(topic, loss_is_no_black_hole_while_large_packets_get_through);
	tcase_add_test(topic, loss_of_small_packets_is_no_black_hole);
	tcase_add_test(topic, acks_of_small_packets_do_not_hide_a_black_hole);
}
