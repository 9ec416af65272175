/* A random but well-behaved program on one host. It reports all that it does to the ledger. */
#ifndef SIM_PROGRAM_H
#define SIM_PROGRAM_H

#include "ledger.h"

enum {
	MAX_HELD_EVENTS = 32
};

struct program {
	struct host *host;
	uint32_t send_timeout_us; /* 0 for none */
	uint32_t keepalive_us;
	uint32_t receive_buffers, send_buffers; /* 0 for the default */
	double holding;				/* the chance that it keeps an event for a while */
	double rejecting;
	double withdrawing; /* the chance that it deregisters as soon as an RMA has started */
	double lending; /* a further chance that an operation is long enough to be read in place */
	double reading; /* a further chance that an operation is a read */
	uint64_t largest_rma;
	uint32_t held_count;
	cci_event_t *held[MAX_HELD_EVENTS];
};

void program_start(struct program *program);
void program_stop(struct program *program, bool killed);

void program_connect(struct program *program, struct host *server);
/* One send or RMA on one of its connections, if it has any. */
void program_operate(struct program *program);
void program_disconnect(struct program *program);
/* Pulls a region out from under an RMA that is under way. */
void program_deregister_early(struct program *program);
void program_set_keepalive(struct program *program, uint32_t keepalive_us);

/* Takes at most so many events, and returns how many there were. */
uint32_t program_poll(struct program *program, uint32_t most);
void program_return_held(struct program *program);

#endif
