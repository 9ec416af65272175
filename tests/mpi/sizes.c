#include "ranks.h"

#include <unistd.h>

enum {
	LARGEST_BYTES = 64 << 20,
	LARGEST_FOR_ALL_BYTES = 256 << 10,
	NAP_US = 1000
};

/* A message with an even tag is made to arrive before its receive. */
static void receive(uint8_t *room, int length, int source, int tag)
{
	MPI_Status status;

	room[length] = GUARD;
	if (tag % 2 == 0)
		MPI_Probe(source, tag, WORLD, &status);
	MPI_Recv(room, length, MPI_BYTE, source, tag, WORLD, &status);
	expect_message(room, &status, length, source, tag);
}

/* Between every two ranks, and from each to itself. */
static void exchange(uint8_t *room, int length, int tag)
{
	uint8_t *bytes = message_new(length, tag);
	MPI_Request sends[RANKS];

	for (int peer = 0; peer < RANKS; peer++)
		MPI_Isend(bytes, length, MPI_BYTE, peer, tag, WORLD, &sends[peer]);
	for (int peer = 0; peer < RANKS; peer++)
		receive(room, length, peer, tag);
	MPI_Waitall(RANKS, sends, MPI_STATUSES_IGNORE);
	free(bytes);
}

/* MPI_Barrier would spin, on cores that the working pair needs. */
static void doze_until_all_are_here(void)
{
	MPI_Request barrier;
	int is_done = 0;

	MPI_Ibarrier(WORLD, &barrier);
	while (MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
		usleep(NAP_US);
}

/* Between one pair, which the tag picks. */
static void pass(uint8_t *room, int length, int tag)
{
	int source = tag % RANKS;
	int destination = (source + 1 + tag / RANKS % (RANKS - 1)) % RANKS;

	if (rank == source) {
		MPI_Request send;

		message_fill(room, length, tag);
		MPI_Isend(room, length, MPI_BYTE, destination, tag, WORLD, &send);
		MPI_Wait(&send, MPI_STATUS_IGNORE);
	} else if (rank == destination) {
		receive(room, length, source, tag);
	}
	doze_until_all_are_here();
}

void every_size_arrives_intact(void)
{
	uint8_t *room = room_new(LARGEST_BYTES + 1);
	int tag = 0;

	for (int power = 1; power <= LARGEST_BYTES; power *= 2)
		for (int length = power - 1; length <= power + 1; length++)
			(power <= LARGEST_FOR_ALL_BYTES ? exchange : pass)(room, length, tag++);
	free(room);
}
