/* Keeps the table in step with the program's descriptors. Guard not held. */
#ifndef PRELOAD_DESCRIPTORS_H
#define PRELOAD_DESCRIPTORS_H

#include <stdbool.h>

/* Whether new sockets may move. Once it is false, it stays so. */
extern _Atomic bool shim_is_on;

enum creation {
	CREATED_OTHER,
	CREATED_SOCKET,
	CREATED_BY_ACCEPT,
	CREATED_POLLER
};

/* These take a call's result and give what its caller should get. */
int descriptor_created(int fd, enum creation creation);
int descriptor_copied(int original, int copy);

/* After a creation has failed: gives up our descriptors if they may be why, and says so. */
bool descriptors_make_room(void);
/* All of dup3. */
int descriptor_copy_onto(int original, int copy, int flags);
/* Before the program closes it. False if it is one of ours, which stays open. */
bool descriptor_prepare_close(int fd);
/* Closes all in the range but ours, by calls of the function. Gives its first failure, or 0. */
int descriptors_close_range(unsigned first, unsigned last,
			    int (*close_some)(unsigned first, unsigned last));

#endif
