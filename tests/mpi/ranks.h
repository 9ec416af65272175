/* A program for four MPI ranks that checks all it receives, and ends the job at the first fault. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum {
	RANKS = 4,
	GUARD = 0xa5, /* the byte behind a receive's room */
	/* The provider sends these by rendezvous. */
	LONG_BYTES = 100 * 1000
};

#define WORLD MPI_COMM_WORLD

extern int rank;

_Noreturn void fail(const char *file, int line, const char *claim);

#define REQUIRE(claim) ((claim) ? (void)0 : fail(__FILE__, __LINE__, #claim))

/* A message's bytes follow from its source and its tag. */
void message_fill(uint8_t *bytes, int length, int tag);
/* The caller frees these. */
uint8_t *message_new(int length, int tag);
uint8_t *room_new(int length);

void send_message(int length, int destination, int tag);
void expect_envelope(const MPI_Status *status, int length, int source, int tag);
void expect_bytes(const uint8_t *bytes, int length, int source, int tag);
/* Checks both, and that the byte behind is still GUARD. */
void expect_message(const uint8_t *room, const MPI_Status *status, int length, int source, int tag);

void every_size_arrives_intact(void);
void wildcards_keep_each_senders_order(void);
void tags_and_sources_select_among_waiting_messages(void);
void probes_describe_a_message_and_leave_it(void);
void matched_probes_take_a_message_from_other_receives(void);
void synchronous_sends_wait_for_their_receives(void);
void cancelled_receives_take_nothing(void);
void short_receives_report_truncation(void);
void collectives_give_exact_results(void);

#endif
