/* Secrets from the kernel. */
#ifndef SYS_ENTROPY_H
#define SYS_ENTROPY_H

#include <stddef.h>

/* Fills at most 256 bytes. Returns 0 or an errno. */
int entropy_fill(void *bytes, size_t length);

#endif
