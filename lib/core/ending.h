/* An endpoint's end: delivering what is still queued, and accounting for what cannot be. */
#ifndef CORE_ENDING_H
#define CORE_ENDING_H

#include <cci.h>
#include <stdatomic.h>
#include <stdbool.h>

struct endpoint;

/* What was given up for peers that had not closed. */
struct losses {
	uint64_t operations, bytes;
	cci_status_t status; /* of the last connection that had any */
};

struct ending {
	struct losses losses;
	bool is_destroyed; /* calls that wait must return */

	/* Between the exiting thread, which takes no lock, and the progress thread. */
	atomic_bool is_exiting;
	atomic_bool is_over;
	atomic_uint answers;
};

/* The caller of these two does not hold the lock. Endpoints that end together all begin first. */
void ending_begin(struct endpoint *endpoint);
/* Waits for as long as peers make progress, sees other threads out, and adds to the losses. */
void ending_finish(struct endpoint *endpoint, struct losses *losses);

/* SUCCESS if there are none. */
cci_status_t losses_report(const struct losses *losses);

/*
 * The same two at exit, which may come from a signal handler. They neither lock nor allocate: the
 * progress thread does the work, and nothing is freed under the program's other threads.
 */
void ending_begin_exit(struct endpoint *endpoint);
void ending_finish_exit(struct endpoint *endpoint);

/* The progress thread's part, at each alarm. Lock held. */
void ending_serve_exit(struct endpoint *endpoint);

#endif
