/* One call that reads or writes, with the kernel's rules for blocking, signals and errors. */
#ifndef PRELOAD_TRANSFER_H
#define PRELOAD_TRANSFER_H

#include "preload/socket.h"

struct transfer {
	int fd;
	enum direction direction;
	const struct iovec *parts;
	size_t part_count;
	int flags;

	struct socket *plain; /* whose gate the call has passed */
	ssize_t result;
};

/*
 * Either does the transfer, and sets its result and errno, or gives false. The caller then asks the
 * kernel, and passes its result through transfer_end.
 */
bool transfer_divert(struct transfer *transfer);
ssize_t transfer_end(const struct transfer *transfer, ssize_t result);

#endif
