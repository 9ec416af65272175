#include "verbs_counters.h"

#include <dlfcn.h>
#include <err.h>
#include <infiniband/verbs.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TRACEPOINT "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
/* The allocator runs before a sanitizer is ready, and dlsym would call it. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

enum {
	/* So far ahead that no timer that is set by the stopped clock rings. */
	STOPPED_AHEAD_S = 3600
};

static _Atomic uint64_t posts, signalled, receive_posts, arms, allocations;
static _Atomic uint64_t own_system_calls;
static _Atomic time_t stopped_s;
static struct ibv_context_ops provider;
static int tracer;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__interceptor_malloc(size_t size) __attribute__((weak));
void *__interceptor_calloc(size_t count, size_t size) __attribute__((weak));
void *__interceptor_realloc(void *memory, size_t size) __attribute__((weak));
void *__interceptor_memalign(size_t alignment, size_t size) __attribute__((weak));

UNSANITIZED void *malloc(size_t size)
{
	allocations++;
	return REAL(malloc)(size);
}

UNSANITIZED void *calloc(size_t count, size_t size)
{
	allocations++;
	return REAL(calloc)(count, size);
}

UNSANITIZED void *realloc(void *memory, size_t size)
{
	allocations++;
	return REAL(realloc)(memory, size);
}

UNSANITIZED void *aligned_alloc(size_t alignment, size_t size)
{
	allocations++;
	return REAL(memalign)(alignment, size);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (clock != CLOCK_MONOTONIC || !stopped_s)
		return (int)syscall(SYS_clock_gettime, clock, now);
	*now = (struct timespec){.tv_sec = stopped_s};
	return 0;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */

static int count_post(struct ibv_qp *queue_pair, struct ibv_send_wr *requests,
		      struct ibv_send_wr **refused)
{
	posts++;
	for (const struct ibv_send_wr *request = requests; request; request = request->next)
		signalled += (request->send_flags & IBV_SEND_SIGNALED) != 0;

	/* A software device's doorbell is a system call. Of these two, the tracer sees the first.
	 */
	own_system_calls++;
	(void)ioctl(tracer, PERF_EVENT_IOC_DISABLE, 0);
	int error = provider.post_send(queue_pair, requests, refused);

	(void)ioctl(tracer, PERF_EVENT_IOC_ENABLE, 0);
	return error;
}

static int count_receive_post(struct ibv_srq *queue, struct ibv_recv_wr *requests,
			      struct ibv_recv_wr **refused)
{
	receive_posts++;
	return provider.post_srq_recv(queue, requests, refused);
}

static int count_arm(struct ibv_cq *queue, int solicited_only)
{
	arms++;
	return provider.req_notify_cq(queue, solicited_only);
}

/* The calls of the fast path are inline functions that go through the context's table. */
struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct ibv_context *(*open_device)(struct ibv_device *) = NULL;
	void *library = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);

	*(void **)&open_device = library ? dlsym(library, "ibv_open_device") : NULL;
	if (!open_device)
		errx(EXIT_FAILURE, "cannot find libibverbs's ibv_open_device");
	struct ibv_context *context = open_device(device);

	if (context) {
		provider = context->ops;
		context->ops.post_send = count_post;
		context->ops.post_srq_recv = count_receive_post;
		context->ops.req_notify_cq = count_arm;
	}
	return context;
}

void counters_open(void)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_TRACEPOINT, .size = sizeof(event), .inherit = 1};
	FILE *file = fopen(TRACEPOINT, "re");
	char id[32];

	if (!file || !fgets(id, sizeof(id), file))
		err(EXIT_FAILURE, "cannot read " TRACEPOINT);
	(void)fclose(file);
	event.config = strtoull(id, NULL, 10);
	tracer = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (tracer < 0)
		err(EXIT_FAILURE, "cannot count system calls");
}

struct counts counters_read(void)
{
	uint64_t traced = 0;

	own_system_calls++;
	if (read(tracer, &traced, sizeof(traced)) != sizeof(traced))
		err(EXIT_FAILURE, "cannot read the count of system calls");
	return (struct counts){
		posts, signalled, receive_posts, arms, traced - own_system_calls, allocations};
}

void counters_stop_clock(void)
{
	struct timespec now = {0};

	(void)clock_gettime(CLOCK_MONOTONIC, &now);
	stopped_s = now.tv_sec + STOPPED_AHEAD_S;
}
