#include "ranks.h"

#include <string.h>

static void broadcast(int length)
{
	for (int root = 0; root < RANKS; root++) {
		uint8_t *bytes = rank == root ? message_new(length, root) : room_new(length);

		MPI_Bcast(bytes, length, MPI_BYTE, root, WORLD);
		expect_bytes(bytes, length, root, root);
		free(bytes);
	}
}

static void gather_to_all(int length)
{
	uint8_t *mine = message_new(length, 0);
	uint8_t *all = room_new(RANKS * length);

	MPI_Allgather(mine, length, MPI_BYTE, all, length, MPI_BYTE, WORLD);
	for (int source = 0; source < RANKS; source++)
		expect_bytes(all + (size_t)source * length, length, source, 0);
	free(mine);
	free(all);
}

/* A block's tag is the rank that it is for. */
static void transpose(int length)
{
	uint8_t *out = room_new(RANKS * length);
	uint8_t *in = room_new(RANKS * length);

	for (int peer = 0; peer < RANKS; peer++) {
		uint8_t *block = message_new(length, peer);

		memcpy(out + (size_t)peer * length, block, length);
		free(block);
	}
	MPI_Alltoall(out, length, MPI_BYTE, in, length, MPI_BYTE, WORLD);
	for (int source = 0; source < RANKS; source++)
		expect_bytes(in + (size_t)source * length, length, source, rank);
	free(out);
	free(in);
}

/* Each rank's terms have a bit of their own, so a sum shows who was in it. */
static void expect_sums(const int *sums, int count, int rank_bits)
{
	for (int i = 0; i < count; i++)
		REQUIRE(sums[i] == (i + 1) * rank_bits);
}

static void add_up(int count)
{
	int *terms = calloc(count, sizeof(*terms));
	int *sums = calloc(count, sizeof(*sums));
	MPI_Comm half;

	REQUIRE(terms && sums);
	for (int i = 0; i < count; i++)
		terms[i] = (i + 1) << rank;
	MPI_Allreduce(terms, sums, count, MPI_INT, MPI_SUM, WORLD);
	expect_sums(sums, count, (1 << RANKS) - 1);
	MPI_Scan(terms, sums, count, MPI_INT, MPI_SUM, WORLD);
	expect_sums(sums, count, (2 << rank) - 1);

	MPI_Comm_split(WORLD, rank % 2, rank, &half);
	MPI_Allreduce(terms, sums, count, MPI_INT, MPI_SUM, half);
	expect_sums(sums, count, (1 | 1 << 2) << rank % 2);
	MPI_Comm_free(&half);
	free(terms);
	free(sums);
}

/* Open MPI picks its algorithms by size. */
void collectives_give_exact_results(void)
{
	static const int lengths[] = {1, 5000, 3 * LONG_BYTES};

	for (size_t i = 0; i < sizeof(lengths) / sizeof(*lengths); i++) {
		broadcast(lengths[i]);
		gather_to_all(lengths[i]);
		transpose(lengths[i]);
		add_up(lengths[i]);
	}
}
