/* Counts the blocks on the whole process's heap. */
#ifndef SOAK_HEAP_H
#define SOAK_HEAP_H

#include <stddef.h>

size_t heap_blocks(void);

#endif
