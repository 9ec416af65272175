/* Memory regions. One that peers may reach is exposed on every port of its domain. */
#ifndef LIBFABRIC_MEMORY_H
#define LIBFABRIC_MEMORY_H

#include "libfabric/port.h"

extern struct fi_ops_mr memory_ops;

/* The library's key for a program's, which may be 0. */
static inline uint64_t memory_key(uint64_t key)
{
	return ~key;
}

/* The domain's lock is held for these. */
int memory_join(struct port *port);
void memory_leave(struct port *port);
/* Has the counter, or none, count the remote writes that come to the port. */
int memory_count_on(struct port *port, struct cntr *cntr);

#endif
