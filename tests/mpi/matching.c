#include "ranks.h"

enum {
	BURST = 24,
	SIGNAL_TAG = 1000
};

/* Of a burst's messages, by tag: empty, injected, eager and long in turn. */
static int length_of(int tag)
{
	static const int lengths[] = {0, 24, 9000, LONG_BYTES};

	return lengths[tag % 4];
}

struct burst {
	uint8_t *messages[BURST];
	MPI_Request sends[BURST];
};

static void burst_start(struct burst *burst, int destination)
{
	for (int tag = 0; tag < BURST; tag++) {
		burst->messages[tag] = message_new(length_of(tag), tag);
		MPI_Isend(burst->messages[tag], length_of(tag), MPI_BYTE, destination, tag, WORLD,
			  &burst->sends[tag]);
	}
}

static void burst_finish(struct burst *burst)
{
	MPI_Waitall(BURST, burst->sends, MPI_STATUSES_IGNORE);
	for (int tag = 0; tag < BURST; tag++)
		free(burst->messages[tag]);
}

static void receive(int source, int tag)
{
	uint8_t *room = room_new(length_of(tag));
	MPI_Status status;

	MPI_Recv(room, length_of(tag), MPI_BYTE, source, tag, WORLD, &status);
	expect_message(room, &status, length_of(tag), source, tag);
	free(room);
}

static int next_rank(void)
{
	return (rank + 1) % RANKS;
}

static int previous_rank(void)
{
	return (rank + RANKS - 1) % RANKS;
}

static bool is_waiting(int source, int tag)
{
	int is_found = 0;

	MPI_Iprobe(source, tag, WORLD, &is_found, MPI_STATUS_IGNORE);
	return is_found;
}

void wildcards_keep_each_senders_order(void)
{
	struct burst burst;
	int next_tags[RANKS] = {0};

	if (rank != 0) {
		burst_start(&burst, 0);
		burst_finish(&burst);
		return;
	}
	for (int i = 0; i < (RANKS - 1) * BURST; i++) {
		uint8_t *room = room_new(LONG_BYTES);
		MPI_Status status;

		MPI_Recv(room, LONG_BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
		REQUIRE(status.MPI_SOURCE > 0 && status.MPI_SOURCE < RANKS);

		int tag = next_tags[status.MPI_SOURCE]++;

		expect_envelope(&status, length_of(tag), status.MPI_SOURCE, tag);
		expect_bytes(room, length_of(tag), status.MPI_SOURCE, tag);
		free(room);
	}
}

void tags_and_sources_select_among_waiting_messages(void)
{
	struct burst burst;

	if (rank != 0) {
		burst_start(&burst, 0);
		burst_finish(&burst);
		return;
	}
	for (int source = 1; source < RANKS; source++)
		MPI_Probe(source, BURST - 1, WORLD, MPI_STATUS_IGNORE);
	for (int tag = BURST - 1; tag >= 0; tag--)
		for (int turn = 0; turn < RANKS - 1; turn++)
			receive(1 + (tag + turn) % (RANKS - 1), tag);
}

void probes_describe_a_message_and_leave_it(void)
{
	struct burst burst;
	MPI_Status status;

	burst_start(&burst, next_rank());
	for (int tag = 0; tag < BURST; tag++) {
		MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
		expect_envelope(&status, length_of(tag), previous_rank(), tag);
		REQUIRE(is_waiting(previous_rank(), tag));
		REQUIRE(!is_waiting(next_rank(), tag));
		receive(previous_rank(), tag);
		REQUIRE(!is_waiting(MPI_ANY_SOURCE, tag));
	}
	burst_finish(&burst);
}

void matched_probes_take_a_message_from_other_receives(void)
{
	struct burst burst;
	MPI_Message claimed[BURST];
	MPI_Status status;

	burst_start(&burst, next_rank());
	for (int tag = 0; tag < BURST; tag++) {
		MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &claimed[tag], &status);
		expect_envelope(&status, length_of(tag), previous_rank(), tag);
		REQUIRE(!is_waiting(MPI_ANY_SOURCE, tag));
	}
	for (int tag = BURST - 1; tag >= 0; tag--) {
		uint8_t *room = room_new(length_of(tag));

		MPI_Mrecv(room, length_of(tag), MPI_BYTE, &claimed[tag], &status);
		expect_message(room, &status, length_of(tag), previous_rank(), tag);
		free(room);
	}
	burst_finish(&burst);
}

void synchronous_sends_wait_for_their_receives(void)
{
	for (int tag = 0; tag < 4; tag++) {
		uint8_t *bytes = message_new(length_of(tag), tag);
		MPI_Request send;
		int is_done = 0;

		MPI_Issend(bytes, length_of(tag), MPI_BYTE, next_rank(), tag, WORLD, &send);
		MPI_Probe(previous_rank(), tag, WORLD, MPI_STATUS_IGNORE);
		MPI_Barrier(WORLD); /* Every message has arrived, and none has a receive. */
		MPI_Test(&send, &is_done, MPI_STATUS_IGNORE);
		REQUIRE(!is_done);
		MPI_Barrier(WORLD);
		receive(previous_rank(), tag);
		MPI_Wait(&send, MPI_STATUS_IGNORE);

		if (rank % 2)
			MPI_Ssend(bytes, length_of(tag), MPI_BYTE, rank - 1, tag, WORLD);
		else
			receive(rank + 1, tag);
		free(bytes);
	}
}

static bool cancel(MPI_Request *request, MPI_Status *status)
{
	int is_cancelled = 0;

	MPI_Cancel(request);
	MPI_Wait(request, status);
	MPI_Test_cancelled(status, &is_cancelled);
	return is_cancelled;
}

void cancelled_receives_take_nothing(void)
{
	const int tag = 1;
	const int length = length_of(tag);
	uint8_t *first_room = room_new(length);
	uint8_t *second_room = room_new(length);
	MPI_Request first;
	MPI_Request second;
	MPI_Status status;

	MPI_Irecv(first_room, length, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD, &first);
	MPI_Irecv(second_room, length, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD, &second);
	REQUIRE(cancel(&first, &status));
	MPI_Barrier(WORLD);

	/* The signal follows the message, so after it the second receive is beyond cancelling. */
	send_message(length, next_rank(), tag);
	send_message(0, next_rank(), SIGNAL_TAG);
	receive(previous_rank(), SIGNAL_TAG);
	REQUIRE(!cancel(&second, &status));
	expect_message(second_room, &status, length, previous_rank(), tag);
	free(second_room);
	for (int i = 0; i < length; i++)
		REQUIRE(first_room[i] == 0);
	free(first_room);
}

void short_receives_report_truncation(void)
{
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	for (int tag = 1; tag < 4; tag++) {
		const int kept = length_of(tag) - 8;
		uint8_t *room = room_new(kept);

		if (rank % 2) {
			send_message(length_of(tag), rank - 1, tag);
		} else {
			REQUIRE(MPI_Recv(room, kept, MPI_BYTE, rank + 1, tag, WORLD,
					 MPI_STATUS_IGNORE) == MPI_ERR_TRUNCATE);
			expect_bytes(room, kept, rank + 1, tag);
			REQUIRE(room[kept] == GUARD);
		}
		free(room);
	}
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}
