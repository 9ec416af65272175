/* Shared memory that no peer can shrink under us. Failures are told through core->fail. */
#ifndef SM_MEMORY_H
#define SM_MEMORY_H

#include <cci.h>
#include <stdbool.h>

cci_status_t memory_create(const char *name, size_t bytes, int *fd);
/* Checks the seals and the size. EINVAL means that they are wrong. */
cci_status_t memory_map(int fd, size_t bytes, void **memory);
void memory_unmap(void *memory, size_t bytes);
/* Gets pages now, because a lack of them at the first touch would be a SIGBUS. Sets errno. */
bool memory_commit(void *start, size_t bytes);

#endif
