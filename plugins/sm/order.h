/* Ordering between the two ends of a pipe. */
#ifndef SM_ORDER_H
#define SM_ORDER_H

#include <stdatomic.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define ORDER_UNDER_TSAN
#endif
#endif

#if defined(__SANITIZE_THREAD__) || defined(ORDER_UNDER_TSAN)
#include "sm/sm.h"

#include <sanitizer/tsan_interface.h>

/*
 * Two endpoints of one process map a ring at different addresses, so ThreadSanitizer cannot see
 * that it orders them. One address stands for all rings, as it does there for all sockets.
 */
#define ORDER_GIVE() __tsan_release((void *)&core)
#define ORDER_TAKE() __tsan_acquire((void *)&core)
#define ORDER_FENCE() __sync_synchronize()
#else
#define ORDER_GIVE() ((void)0)
#define ORDER_TAKE() ((void)0)
/* Each side stores its news and then loads the other's, so at least one sees both. */
#define ORDER_FENCE() atomic_thread_fence(memory_order_seq_cst)
#endif

#endif
