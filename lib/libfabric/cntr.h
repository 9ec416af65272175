/* Counters. Each is the sum of one of the library's on every port that feeds it. */
#ifndef LIBFABRIC_CNTR_H
#define LIBFABRIC_CNTR_H

#include "libfabric/port.h"
#include "libfabric/watch.h"

struct cntr {
	struct fid_cntr fid;
	struct domain *domain;
	atomic_uint users;
	struct watch watch;

	/* Under the news lock. */
	struct list tallies;
	cci_counts_t base;     /* what is added to theirs, modulo 2^64 */
	cci_counts_t seen;     /* by the last read */
	uint64_t known_errors; /* as the program last read or set them */
};

/* A counter's part on one port. It lasts as long as the port, since an event may name it. */
struct tally {
	struct list with_port;
	struct list with_cntr;
	struct cntr *cntr; /* NULL once that is closed; under the port's lock */
	struct port *port;
	cci_counter_t *counter;
};

int cntr_open(struct fid_domain *domain, struct fi_cntr_attr *attr, struct fid_cntr **made,
	      void *context);
int cntr_try_wait(struct cntr *cntr);

/* The domain's lock is held for these. Joining gives the counter's part on the port. */
int cntr_join(struct cntr *cntr, struct port *port, cci_counter_t **counter);
/* The port is closing, and keeps nothing that it has counted. */
void cntrs_leave(struct port *port);

/* For a completion that the library could not count. */
void cntr_count(struct cntr *cntr, bool has_failed);
/* A COUNTER event has come. The port's lock is held. */
void cntr_wake(const struct tally *tally);

#endif
