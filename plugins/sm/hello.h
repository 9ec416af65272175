/* The one message that each end sends on the socket before the wake-ups. */
#ifndef SM_HELLO_H
#define SM_HELLO_H

#include <stdint.h>

enum {
	HELLO_MAGIC = 'C' << 24 | 'C' << 16 | 's' << 8 | 'm',
	/* Of the hello, the rings and the board. */
	HELLO_VERSION = 1
};

enum hello_verdict {
	HELLO_WELCOME,
	HELLO_OTHER_VERSION,
	HELLO_OTHER_USER
};

/* What a welcome carries. Only the client's has rings. */
enum hello_fd {
	HELLO_BOARD,
	HELLO_RINGS,
	HELLO_FD_COUNT
};

/* In the host's byte order. The magic and the version keep their place in every version. */
struct hello {
	uint32_t magic;
	uint32_t version;
	uint32_t verdict;
	uint32_t bit; /* of the sender's board */
	uint64_t token, token_address;
};

/* These give 0 or an errno. */
int hello_send(int fd, const struct hello *hello, const int *fds, uint32_t fd_count);
/* EPROTO is for anything but a hello. The caller closes the descriptors that are not -1. */
int hello_receive(int fd, struct hello *hello, int fds[HELLO_FD_COUNT]);

#endif
