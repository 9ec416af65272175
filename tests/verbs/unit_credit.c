/* The credit rules, on a model of pipes between a hub and its clients. It needs no device. */
#include "verbs/credit.h"

#include "support/runner.h"
#include "unit/unit.h"

enum {
	MAX_PIPES = 2000,
	MAX_IN_FLIGHT = 300,
	POOL = 512
};

struct segment {
	struct header header;
	bool has_data;
};

/* One end of a pipe, with what is on its way there. Each of those fills a receive. */
struct end {
	struct credit credit;
	struct credit_pool *pool;
	struct end *other;
	struct segment coming[MAX_IN_FLIGHT];
	uint32_t first, count;
	uint32_t backlog;
	bool is_stopped;
};

static struct credit_pool pools[2];
static struct end ends[2 * MAX_PIPES]; /* a client's, then the hub's */
static uint32_t end_count;
static uint64_t now_ns, bare_headers;

static void open_pipe(uint32_t pipe)
{
	for (uint32_t side = 0; side < 2; side++) {
		ends[2 * pipe + side] =
			(struct end){.pool = &pools[side], .other = &ends[2 * pipe + !side]};
		credit_init(&ends[2 * pipe + side].credit);
	}
}

static void open_pipes(uint32_t count, uint32_t pool)
{
	credit_pool_init(&pools[0], pool);
	credit_pool_init(&pools[1], pool);
	end_count = 2 * count;
	for (uint32_t i = 0; i < count; i++)
		open_pipe(i);
}

static bool send_one(struct end *end)
{
	struct end *to = end->other;
	bool is_needed = credit_needs_send(&end->credit);

	REQUIRE(!is_needed || credit_can_send(&end->credit), "a needed header cannot leave");
	if (end->is_stopped || !credit_can_send(&end->credit) || (!end->backlog && !is_needed))
		return false;
	REQUIRE(end->backlog || list_is_linked(&end->credit.owing), "a needed header is unlisted");
	REQUIRE(to->count < MAX_IN_FLIGHT, "too much is in flight");
	to->coming[(to->first + to->count++) % MAX_IN_FLIGHT] =
		(struct segment){credit_send(&end->credit), end->backlog > 0};
	bare_headers += !end->backlog;
	end->backlog -= end->backlog > 0;
	if (!credit_needs_send(&end->credit))
		list_remove(&end->credit.owing);
	return true;
}

static bool receive_one(struct end *end)
{
	struct segment segment = end->coming[end->first];

	if (end->is_stopped || !end->count)
		return false;
	end->first = (end->first + 1) % MAX_IN_FLIGHT;
	end->count--;
	REQUIRE(credit_receive(end->pool, &end->credit, segment.header, segment.has_data, now_ns),
		"an honest header was refused");
	return true;
}

/* Counted from the wire and the senders alone: all that could arrive must find a receive. */
static void check_receives_suffice(uint32_t side)
{
	uint32_t beyond_own = 0;

	for (uint32_t i = side; i < end_count; i += 2) {
		const struct end *end = &ends[i];
		const struct end *sender = end->other;
		uint32_t most = end->count + sender->credit.held + sender->credit.owes_answer;

		for (uint32_t j = 0; j < sender->count; j++) {
			struct header header =
				sender->coming[(sender->first + j) % MAX_IN_FLIGHT].header;

			most += header.granted + (header.flags == HEADER_ASKS);
		}
		beyond_own += most - min_u32(most, CREDIT_OWN_RECEIVES);
	}
	REQUIRE(beyond_own <= pools[side].size, "%u may come for a pool of %u", beyond_own,
		pools[side].size);
}

/* Runs whole round trips until nothing moves, and gives their number. */
static uint32_t settle(uint32_t most_rounds)
{
	for (uint32_t round = 0;; round++) {
		bool moved = false;

		for (uint32_t i = 0; i < end_count; i++) {
			while (receive_one(&ends[i]))
				moved = true;
			while (send_one(&ends[i]))
				moved = true;
		}
		if (!moved)
			return round;
		REQUIRE(round < most_rounds, "still busy after %u round trips", round);
	}
}

static void reopen(uint32_t pipe)
{
	credit_close(&pools[0], &ends[2 * pipe].credit);
	credit_close(&pools[1], &ends[2 * pipe + 1].credit);
	open_pipe(pipe);
}

static void take_any_step(void)
{
	uint32_t index = chance_below(end_count);
	struct end *end = &ends[index];
	uint32_t dice = chance_below(1000);

	now_ns += chance_below(dice ? 20 * MICROSECOND : 2 * CREDIT_IDLE_NS);
	if (dice < 10)
		end->backlog += 1 + chance_below(chance_below(4) ? 3 : 400);
	else if (dice < 12)
		end->is_stopped = chance_below(4) == 0;
	else if (dice == 12 && !chance_below(4))
		reopen(index / 2);
	else
		for (uint32_t burst = 1 + chance_below(4); burst; burst--)
			(void)(dice % 2 ? send_one(end) : receive_one(end));
}

START_TEST(any_schedule_finds_receives_delivers_everything_and_falls_silent)
{
	static const uint32_t sizes[] = {0, 1, 2, 3, 7, 16, 64, POOL};

	chance_seed(_i);
	open_pipes(1 + chance_below(6), sizes[(size_t)_i % COUNT_OF(sizes)]);
	for (int step = 0; step < 20000; step++) {
		take_any_step();
		check_receives_suffice(0);
		check_receives_suffice(1);
	}
	for (uint32_t i = 0; i < end_count; i++)
		ends[i].is_stopped = false;
	(void)settle(20000);
	for (uint32_t i = 0; i < end_count; i++) {
		REQUIRE(!ends[i].backlog, "a sender is stuck with %u segments", ends[i].backlog);
		credit_close(ends[i].pool, &ends[i].credit);
	}
	for (int side = 0; side < 2; side++) {
		ck_assert_uint_eq(pools[side].spare, pools[side].size);
		ck_assert_uint_eq(pools[side].borrower_count, 0);
		ck_assert(list_is_empty(&pools[side].borrowers));
	}
}
END_TEST

START_TEST(busy_connection_gets_half_the_pool_from_thousands_that_fell_idle)
{
	open_pipes(MAX_PIPES, POOL);
	for (uint32_t i = 0; i < end_count; i += 2)
		ends[i].backlog = 5;
	(void)settle(20);
	now_ns += CREDIT_IDLE_NS;
	ends[end_count - 2].backlog = 10000;
	(void)settle(200);
	ck_assert_uint_ge(ends[end_count - 2].credit.held, POOL / 4);
	ck_assert_uint_ge(ends[end_count - 1].credit.window, POOL / 2);
	check_receives_suffice(1);
}
END_TEST

START_TEST(busy_connections_share_evenly_whoever_came_first)
{
	open_pipes(3, POOL);
	ends[0].backlog = 2000;
	(void)settle(100);
	for (uint32_t i = 0; i < end_count; i += 2)
		ends[i].backlog = 5000;
	(void)settle(100);
	for (uint32_t i = 1; i < end_count; i += 2)
		ck_assert_uint_eq(ends[i].credit.window, 1 + POOL / 4);
}
END_TEST

START_TEST(peers_that_stop_with_their_windows_cannot_stop_another)
{
	open_pipes(30, POOL);
	for (uint32_t i = 0; i < end_count; i += 2) {
		now_ns += CREDIT_IDLE_NS;
		ends[i].backlog = 1000;
		(void)settle(1100);
		ck_assert_uint_eq(ends[i].backlog, 0);
		ends[i].is_stopped = true;
	}
	ck_assert_uint_eq(pools[1].spare, 0);
	check_receives_suffice(1);
}
END_TEST

START_TEST(requests_and_replies_carry_their_own_credits)
{
	open_pipes(1, POOL);
	for (uint32_t i = 0; i < 2000; i++) {
		if (i == 10)
			bare_headers = 0;
		while (receive_one(&ends[i % 2]))
			continue;
		while (send_one(&ends[i % 2]))
			continue;
		ends[i % 2].backlog = 1;
		REQUIRE(send_one(&ends[i % 2]), "message %u had to wait", i);
	}
	ck_assert_uint_eq(bare_headers, 0);
}
END_TEST

START_TEST(header_against_the_rules_is_refused_and_changes_nothing)
{
	static const struct header wrong[] = {
		{.window = 0},
		{.window = 1, .returned = 1},
		{.window = 1, .granted = UINT16_MAX},
		{.window = 1, .flags = HEADER_ANSWERS},
		{.window = 1, .flags = HEADER_ANSWERS | HEADER_ASKS},
		{.window = 1, .flags = 4},
	};
	const struct header plain = {.window = 1};
	const struct header ask = {.window = 1, .flags = HEADER_ASKS};
	struct credit *credit = &ends[0].credit;

	open_pipes(1, POOL);
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		ck_assert(!credit_receive(pools, credit, wrong[i], true, 0));
	ck_assert(credit_receive(pools, credit, ask, true, 0));
	ck_assert_msg(!credit_receive(pools, credit, plain, true, 0), "it has no credit left");
	ck_assert_uint_gt(credit_send(credit).granted, 1);
	ck_assert(credit_receive(pools, credit, ask, true, 0));
	ck_assert_msg(!credit_receive(pools, credit, ask, true, 0), "it is asking already");
	credit_close(pools, credit);
	ck_assert_uint_eq(pools[0].spare, POOL);
}
END_TEST

START_TEST(lying_peer_never_borrows_more_than_the_pool)
{
	struct credit *credit = &ends[0].credit;
	uint32_t taken = 0;

	chance_seed(_i);
	open_pipes(1, 16);
	for (int step = 0; step < 20000; step++) {
		struct header header = {chance_below(4), chance_below(20), chance_below(3),
					chance_below(2) ? 0 : chance_below(20)};

		taken += credit_receive(pools, credit, header, chance_below(2), now_ns);
		if (credit_can_send(credit) && chance_below(2))
			(void)credit_send(credit);
		REQUIRE(pools[0].spare <= 16 && credit->promised <= 17 - pools[0].spare,
			"%u promised with %u spare", credit->promised, pools[0].spare);
		if (!chance_below(100))
			reopen(0);
	}
	ck_assert_uint_gt(taken, 500);
}
END_TEST

START_TEST(offer_survives_padding_and_nothing_else)
{
	const struct offer sent = {2048, 1024, 17, UINT64_C(0x0102030405060708), 9, 10};
	const struct offer unusable[] = {
		{.segment_bytes = MIN_SEGMENT_BYTES - 1},
		{2048, .datagram_bytes = 12, .datagram_queue_pair = 17},
		{2048, .datagram_bytes = 1024, .datagram_queue_pair = 1},
		{2048, .datagram_bytes = 1024, .datagram_queue_pair = 0xffffff},
	};
	uint8_t bytes[56] = {0};
	struct offer got;

	ck_assert_int_eq(offer_read(bytes, sizeof(bytes), &got), OFFER_FOREIGN);
	offer_write(bytes, &sent);
	ck_assert_mem_eq(bytes,
			 "CCV\1\0\0\10\0\0\0\4\0\0\0\0\21\1\2\3\4\5\6\7\10"
			 "\0\0\0\0\0\0\0\11\0\0\0\12",
			 OFFER_BYTES);
	ck_assert_int_eq(offer_read(bytes, sizeof(bytes), &got), OFFER_VALID);
	ck_assert(got.segment_bytes == 2048 && got.datagram_bytes == 1024 &&
		  got.datagram_queue_pair == 17 && got.datagram_id == sent.datagram_id &&
		  got.scratch_address == 9 && got.scratch_key == 10);
	for (size_t length = 0; length < OFFER_BYTES; length++)
		ck_assert_int_ne(offer_read(bytes, length, &got), OFFER_VALID);
	bytes[3]++;
	ck_assert_int_eq(offer_read(bytes, sizeof(bytes), &got), OFFER_UNUSABLE);
	for (size_t i = 0; i < COUNT_OF(unusable); i++) {
		offer_write(bytes, &unusable[i]);
		ck_assert_int_eq(offer_read(bytes, sizeof(bytes), &got), OFFER_UNUSABLE);
	}
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("verbs-credit");
	TCase *topic = runner_add_topic(suite, "credit", NULL, NULL);

	tcase_add_loop_test(topic, any_schedule_finds_receives_delivers_everything_and_falls_silent,
			    0, 4 * SEEDS);
	tcase_add_test(topic, busy_connection_gets_half_the_pool_from_thousands_that_fell_idle);
	tcase_add_test(topic, busy_connections_share_evenly_whoever_came_first);
	tcase_add_test(topic, peers_that_stop_with_their_windows_cannot_stop_another);
	tcase_add_test(topic, requests_and_replies_carry_their_own_credits);
	tcase_add_test(topic, header_against_the_rules_is_refused_and_changes_nothing);
	tcase_add_loop_test(topic, lying_peer_never_borrows_more_than_the_pool, 0, 2);
	tcase_add_test(topic, offer_survives_padding_and_nothing_else);
	return runner_run(suite);
}
