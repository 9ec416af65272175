/*
 * The descriptors of the shim and the library. Whatever a thread opens while it is inside becomes
 * one, and moves to high numbers, so that the program still gets the lowest free ones.
 */
#ifndef PRELOAD_OWN_H
#define PRELOAD_OWN_H

#include <stdbool.h>
#include <stdint.h>

/* Gives the number that it has afterwards. A failed call's -1 passes, with its errno. One that
 * could only be 0, 1 or 2 is closed, and gives -1. */
int own_adopt(int fd);
/* A copy of one of the program's, or -1. */
int own_copy(int fd);
/* Before it is closed. */
void own_forget(int fd);
/* Closes it unless it is -1, which it then becomes. */
void own_close(int *fd);
void own_close_all(void);
bool own_exist(void);
/* Whether the shim may take a few more. It keeps to a quarter of the process's limit. */
bool own_have_room(void);

/*
 * The kernel reads no more of select's sets than it has descriptors for, and programs that pass
 * their limit rely on that. Gives an end that ours do not stretch. It needs no guard.
 */
int own_trim_select(int end);

enum {
	OWN_MAX_RDMA = 64
};

/* The kernel opens some of rdma-core's descriptors itself, so they are found by comparing. */
struct rdma_descriptors {
	uint32_t count;
	int fds[OWN_MAX_RDMA];
};

struct rdma_descriptors own_list_rdma(void);
void own_adopt_rdma(const struct rdma_descriptors *earlier);

#endif
