/* Several endpoints behind one queue and one descriptor. A group's lock comes before theirs. */
#ifndef CORE_GROUP_H
#define CORE_GROUP_H

#include "core/endpoint.h"

struct cci_group {
	struct lock lock;
	struct list endpoints; /* the next to be asked is first */
	int epoll_fd;
	bool is_watched; /* the set holds every endpoint's descriptors */
	bool inherited;	 /* this is a forked child's copy, and unusable */
	atomic_uint callers;
	struct list member; /* of all groups */
};

/* The library's lock is held for all of these. */
cci_status_t group_open(bool with_handle, struct cci_group **made);
cci_status_t group_close(struct cci_group *group);
/* A NULL group is none. */
cci_status_t group_assign(struct endpoint *endpoint, struct cci_group *group);
void groups_close(void);
/* In a forked child. */
void groups_abandon(void);

/* No lock held. */
cci_status_t group_wait(struct cci_group *group, uint64_t timeout_ns, struct event **event);

#endif
