/*
 * A hash table spread over processes, which gives each new key the next free number and counts its
 * uses. All processes enter the same keys at once, and then each checks the whole table.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include "launcher.h"

#define KEYS_MAX 32768

/* These are the regions' keys. All agree on them, so no handles need to travel. */
enum region {
	SLOTS = 1,
	NEXT_NUMBER,
	FINISH_LINE
};

static struct slot {
	uint64_t key; /* 0 if the slot is free */
	uint64_t number;
	uint64_t uses;
} slots[2 * KEYS_MAX];
static uint64_t next_number; /* only the first process's is used */
static uint64_t finish_line;

static cci_endpoint_t *endpoint;
static cci_address_t peers[PROCESSES_MAX];
static uint64_t peer_count, key_count;
static cci_counter_t *completions, *finishers;
static uint64_t started;

static void expose(enum region key, void *start, size_t length, cci_counter_t *counter)
{
	cci_region_t region = {sizeof(region), CCI_FLAG_READ | CCI_FLAG_WRITE, start, length, key,
			       counter};
	cci_rma_handle_t *handle = NULL;

	CHECK(cci_rma_expose(endpoint, &region, &handle));
}

/* Aims an operation at a member of the slot that a key's search reaches after so many steps. */
static cci_op_t at_slot(uint64_t key, uint64_t steps, size_t member, cci_op_t op)
{
	uint64_t index = ((key * key * 0x9e3779b97f4a7c15U >> 32) + steps) % (2 * key_count);

	op.address = peers[index % peer_count];
	op.key = SLOTS;
	op.offset = index / peer_count * sizeof(struct slot) + member;
	return op;
}

/* Posts an operation on one word, which is copied. Any that does not block goes to the counter. */
static void post_word(uint64_t word, cci_op_t op)
{
	struct iovec part = {&word, sizeof(word)};

	op.parts = &part;
	op.part_count = 1;
	if (op.kind == CCI_OP_ATOMIC)
		op.datatype = CCI_UINT64;
	if (!(op.flags & CCI_FLAG_BLOCKING)) {
		op.counter = completions;
		started++;
	}
	CHECK(cci_post(endpoint, &op));
}

static void enter(uint64_t key)
{
	const uint64_t vacant = 0;
	uint64_t steps = 0;
	uint64_t found = 0;
	uint64_t number = 0;

	for (;; steps++) {
		post_word(key, at_slot(key, steps, offsetof(struct slot, key),
				       OP(CCI_OP_ATOMIC, .atomic = CCI_ATOMIC_COMPARE_SWAP,
					  .compare = &vacant, .result = &found,
					  .flags = CCI_FLAG_BLOCKING)));
		if (found == vacant || found == key)
			break;
	}
	/* Exactly one process finds the slot vacant. */
	if (found == vacant) {
		post_word(1, OP(CCI_OP_ATOMIC, .atomic = CCI_ATOMIC_ADD, .address = peers[0],
				.key = NEXT_NUMBER, .result = &number, .flags = CCI_FLAG_BLOCKING));
		post_word(number,
			  at_slot(key, steps, offsetof(struct slot, number), OP(CCI_OP_WRITE)));
	}
	post_word(1, at_slot(key, steps, offsetof(struct slot, uses),
			     OP(CCI_OP_ATOMIC, .atomic = CCI_ATOMIC_ADD)));
}

static void check(uint64_t key)
{
	static bool number_seen[KEYS_MAX];
	struct slot slot;
	struct iovec part = {&slot, sizeof(slot)};
	uint64_t steps = 0;

	do {
		cci_op_t read = at_slot(key, steps++, 0,
					OP(CCI_OP_READ, .parts = &part, .part_count = 1,
					   .flags = CCI_FLAG_BLOCKING));

		CHECK(cci_post(endpoint, &read));
	} while (slot.key != key && slot.key != 0);
	if (slot.uses != peer_count || slot.number >= key_count || number_seen[slot.number])
		errx(EXIT_FAILURE, "key %" PRIu64 " has number %" PRIu64 " and %" PRIu64 " uses",
		     key, slot.number, slot.uses);
	number_seen[slot.number] = true;
}

int main(int argc, char **argv)
{
	uint32_t rank = 0;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: hash-table PROCESSES KEYS");
	peer_count = parse_count(argv[1], PROCESSES_MAX);
	key_count = parse_count(argv[2], KEYS_MAX);

	struct job *job = job_launch((uint32_t)peer_count, &rank);

	endpoint = open_addressed_endpoint();
	CHECK(cci_counter_open(endpoint, &completions));
	CHECK(cci_counter_open(endpoint, &finishers));
	expose(SLOTS, slots, sizeof(slots), NULL);
	expose(NEXT_NUMBER, &next_number, sizeof(next_number), NULL);
	expose(FINISH_LINE, &finish_line, sizeof(finish_line), finishers);
	job_join(job, rank, endpoint, peers);

	for (uint64_t key = 1; key <= key_count; key++)
		enter(key);
	/* Once this process's updates have landed, it says so by an empty write to each. */
	CHECK(cci_counter_wait(completions, started, NULL, NULL));
	for (uint64_t i = 0; i < peer_count; i++)
		CHECK(cci_post(endpoint, &OP(CCI_OP_WRITE, .address = peers[i], .key = FINISH_LINE,
					     .flags = CCI_FLAG_BLOCKING)));
	CHECK(cci_counter_wait(finishers, peer_count, NULL, NULL));
	for (uint64_t key = 1; key <= key_count; key++)
		check(key);

	/* The others may still be reading from here. */
	job_wait_for_all(job);
	if (rank == 0)
		printf("%" PRIu64 " keys, each with its own number and %" PRIu64 " uses\n",
		       key_count, peer_count);
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
