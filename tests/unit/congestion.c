#include "sock/congestion.h"

#include "unit.h"

#define BASE_NS (10 * MILLISECOND)

enum {
	PACKET_BYTES = 1472,
	ROUNDS = 25 /* too few to reach the first drain */
};

static struct congestion congestion;
static struct congestion_signal ack;

/* Sends a full window, and takes one ack for all of it. */
static void play_round(uint64_t rtt_ns)
{
	ack.acked_bytes = congestion.window;
	ack.acked_packets = congestion.window / PACKET_BYTES;
	ack.next_number += ack.acked_packets;
	ack.highest_number = ack.next_number - 1;
	ack.rtt_ns = rtt_ns;
	ack.now_ns += rtt_ns;
	congestion.round_limited = true;
	congestion_on_ack(&congestion, &ack);
}

START_TEST(a_newcomer_grows_behind_another_flows_steady_queue)
{
	congestion_init(&congestion, PACKET_BYTES);
	play_round(BASE_NS);

	const uint64_t first_window = congestion.window;

	for (int round = 0; round < ROUNDS; round++)
		play_round(BASE_NS * (uint64_t)_i / 4);
	ck_assert_uint_gt(congestion.window, 3 * first_window);
}
END_TEST

void add_congestion_tests(TCase *topic)
{
	/* In quarters of the base, up to the round trip that the window aims at. */
	tcase_add_loop_test(topic, a_newcomer_grows_behind_another_flows_steady_queue, 4, 10);
}
