#include "ranks.h"
#include "support/pattern.h"

#include <inttypes.h>
#include <stdio.h>

int rank;

/* What came from other ranks. A collective may move several blocks as one message. */
static uint64_t checked_messages;
static uint64_t checked_bytes;

void fail(const char *file, int line, const char *claim)
{
	fprintf(stderr, "%s:%d: on rank %d it is false that %s\n", file, line, rank, claim);
	MPI_Abort(WORLD, EXIT_FAILURE);
	abort();
}

static uint32_t seed_of(int source, int tag)
{
	return (uint32_t)(tag * RANKS + source + 1);
}

uint8_t *room_new(int length)
{
	uint8_t *room = calloc((size_t)length + 1, 1);

	REQUIRE(room);
	room[length] = GUARD;
	return room;
}

void message_fill(uint8_t *bytes, int length, int tag)
{
	pattern_fill(bytes, length, seed_of(rank, tag));
}

uint8_t *message_new(int length, int tag)
{
	uint8_t *bytes = room_new(length);

	message_fill(bytes, length, tag);
	return bytes;
}

void send_message(int length, int destination, int tag)
{
	uint8_t *bytes = message_new(length, tag);
	MPI_Request request;

	/* Open MPI yields the core in MPI_Wait, but not in MPI_Send. */
	MPI_Isend(bytes, length, MPI_BYTE, destination, tag, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	free(bytes);
}

void expect_envelope(const MPI_Status *status, int length, int source, int tag)
{
	int count = -1;

	MPI_Get_count(status, MPI_BYTE, &count);
	REQUIRE(status->MPI_SOURCE == source);
	REQUIRE(status->MPI_TAG == tag);
	REQUIRE(count == length);
}

void expect_bytes(const uint8_t *bytes, int length, int source, int tag)
{
	REQUIRE(pattern_holds(bytes, length, seed_of(source, tag)));
	if (source != rank)
		checked_bytes += length;
}

void expect_message(const uint8_t *room, const MPI_Status *status, int length, int source, int tag)
{
	expect_envelope(status, length, source, tag);
	expect_bytes(room, length, source, tag);
	REQUIRE(room[length] == GUARD);
	checked_messages += source != rank;
}

static void run(void (*check)(void), const char *promise)
{
	double start = MPI_Wtime();

	check();
	MPI_Barrier(WORLD);
	if (rank == 0) {
		printf("%s (%.2f s)\n", promise, MPI_Wtime() - start);
		fflush(stdout);
	}
}

static void report_totals(void)
{
	uint64_t mine[] = {checked_messages, checked_bytes};
	uint64_t all[2];

	MPI_Reduce(mine, all, 2, MPI_UINT64_T, MPI_SUM, 0, WORLD);
	if (rank == 0)
		printf("checked %" PRIu64 " messages and %" PRIu64 " bytes\n", all[0], all[1]);
}

#define RUN(check) run(check, #check)

/* MPI's default handler ends the job if a call fails, so the calls' results are not looked at. */
int main(int argc, char **argv)
{
	int size = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	REQUIRE(size == RANKS);

	RUN(every_size_arrives_intact);
	RUN(wildcards_keep_each_senders_order);
	RUN(tags_and_sources_select_among_waiting_messages);
	RUN(probes_describe_a_message_and_leave_it);
	RUN(matched_probes_take_a_message_from_other_receives);
	RUN(synchronous_sends_wait_for_their_receives);
	RUN(cancelled_receives_take_nothing);
	RUN(short_receives_report_truncation);
	RUN(collectives_give_exact_results);

	report_totals();
	MPI_Finalize();
	return EXIT_SUCCESS;
}
