/* Reads and writes that a preloaded library cannot see. They fail with -1 and errno. */
#ifndef CCI_RUN_UNSEEN_H
#define CCI_RUN_UNSEEN_H

#include <stdbool.h>
#include <stddef.h>

enum {
	EXIT_SKIPPED = 77
};

long raw_transfer(bool is_write, int fd, void *bytes, size_t length);
/* It ends the process with EXIT_SKIPPED if the kernel refuses io_uring. */
long ring_transfer(bool is_write, int fd, void *bytes, size_t length);

#endif
