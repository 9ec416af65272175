/* Finds the sockets of the user's endpoints, in the kernel's list for this network namespace. */
#ifndef TOP_FIND_H
#define TOP_FIND_H

#include "snapshot.h"

/* Adds each as silent or stopped. False, with a message on stderr, if it fails. */
bool find_endpoints(struct snapshot *snapshot, uint32_t process_id);

#endif
