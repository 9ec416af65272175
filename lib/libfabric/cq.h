/* Completion queues. They grow, and so overrun only without memory. */
#ifndef LIBFABRIC_CQ_H
#define LIBFABRIC_CQ_H

#include "libfabric/domain.h"
#include "libfabric/watch.h"

struct completion {
	struct fi_cq_tagged_entry entry; /* every format is a prefix of this one */
	fi_addr_t source;
	size_t overflow;
	int error;  /* a positive fabric errno, or 0 */
	int status; /* the library's */
};

struct cq {
	struct fid_cq fid;
	struct domain *domain;
	atomic_uint users;
	size_t entry_bytes;
	struct watch watch;

	struct completion *ring;
	size_t capacity, first;
	atomic_size_t count;	     /* may be read without the news lock */
	_Atomic uint64_t drained_ns; /* when the last read got fewer than it asked for, or 0 */
	bool has_overrun;
	bool is_signalled; /* and no wait has ended since */
	uint32_t signals;
};

int cq_open(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **made,
	    void *context);
void cq_add(struct cq *cq, const struct completion *completion);
int cq_try_wait(struct cq *cq);

#endif
