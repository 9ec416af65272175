/* Stand-ins for system calls. The program exports them, so the library and its plugins get them. */
#ifndef FAULTS_CALLS_H
#define FAULTS_CALLS_H

#include <stdbool.h>
#include <stdint.h>

enum call {
	CALL_SOCKET,
	CALL_SETSOCKOPT,
	CALL_GETSOCKOPT,
	CALL_BIND,
	CALL_CONNECT,
	CALL_GETSOCKNAME,
	CALL_EPOLL_CREATE1,
	CALL_EPOLL_CTL,
	CALL_EVENTFD,
	CALL_TIMERFD_CREATE,
	CALL_PTHREAD_CREATE,
	CALL_SENDTO,
	CALL_SENDMSG,
	CALL_SENDMMSG,
	CALL_RECVFROM,
	CALL_RECVMSG,
	CALL_RECVMMSG,
	/* Special uses of those. */
	CALL_OFFLOAD_OPTION, /* setting UDP_SEGMENT or UDP_GRO */
	CALL_SEGMENTED_SEND,
	CALL_BATCH_MEMBER, /* each message of a sendmmsg but the first; a failure cuts it short */
	CALL_COUNT
};

/* Calls are numbered from 1. */
struct fault {
	int error; /* 0 for none */
	uint32_t first;
	uint32_t period; /* 0 to fail only once */
};

/* Starts the call's counts afresh. */
void fault_set(enum call call, struct fault fault);
/* The same, for every call from now on. */
void fault_impose(enum call call, int error);
/* Lets the call succeed from now on. */
void fault_lift(enum call call);

uint32_t calls_made(enum call call);
uint32_t calls_failed(enum call call);

#endif
