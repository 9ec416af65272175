/*
 * What all of the provider shares. Locks are taken in this order: a domain's, a watch's, a port's,
 * and then a queue's or a counter's. All but the first are biased to a thread that polls alone.
 */
#ifndef LIBFABRIC_PROVIDER_H
#define LIBFABRIC_PROVIDER_H

#include "sys/clock.h"
#include "sys/lock.h"
#include "util/inlining.h"
#include "util/list.h"
#include "util/numbers.h"

#include <cci/ext.h>
#include <pthread.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_tagged.h>
#include <rdma/providers/fi_prov.h>
#include <stdatomic.h>
#include <stdlib.h>

/* It needs fi_prov.h first. */
#include <rdma/providers/fi_log.h>

enum {
	IOV_LIMIT = 8,
	CM_DATA_BYTES = 256,
	MAX_CONTEXTS = 256,
	/* What the library's queues are sure to hold, at two places for each send. */
	TRANSMIT_QUEUE_SIZE = 4096,
	RECEIVE_QUEUE_SIZE = 1 << 20
};

/* Those that a datagram cannot promise. */
#define RELIABLE_LEVELS (FI_DELIVERY_COMPLETE | FI_MATCH_COMPLETE)
#define COMPLETION_LEVELS (FI_INJECT_COMPLETE | FI_TRANSMIT_COMPLETE | RELIABLE_LEVELS)
#define TRANSMIT_OP_FLAGS (FI_COMPLETION | FI_INJECT | COMPLETION_LEVELS)
#define RECEIVE_OP_FLAGS (FI_COMPLETION | FI_MULTI_RECV)

extern struct fi_provider provider;

/* Starts the library the first time. False if it cannot be. */
bool provider_start(void);

/* Starts a thread that blocks all signals. */
int provider_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* The positive fabric errno for a status. */
int provider_errno(int status);
/* The negative one, after logging the library's sentence. */
int provider_fail(int status);
const char *provider_strerror(int status, char *buffer, size_t length);

/* For the slots of libfabric's tables that are not supported, whose callers ignore all else. */
ssize_t provider_refuse(void);
#define REFUSED(table, slot)                                                                       \
	.slot = (__typeof__(((struct table *)NULL)->slot))(void (*)(void))provider_refuse
#define FID_OPS(...)                                                                               \
	{                                                                                          \
		.size = sizeof(struct fi_ops), REFUSED(fi_ops, ops_open),                          \
		REFUSED(fi_ops, ops_set), __VA_ARGS__                                              \
	}

#endif
