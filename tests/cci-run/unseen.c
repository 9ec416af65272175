#include "unseen.h"

#include "echo.h"

#include <err.h>
#include <errno.h>
#include <linux/io_uring.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The arguments after the fourth are 0. */
static long raw_call(long number, long first, long second, long third, long fourth)
{
	long result = -ENOSYS;

#if defined(__x86_64__)
	__asm__ volatile("mov %5, %%r10; xor %%r8d, %%r8d; xor %%r9d, %%r9d; syscall"
			 : "=a"(result)
			 : "a"(number), "D"(first), "S"(second), "d"(third), "r"(fourth)
			 : "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
#else
	errx(EXIT_SKIPPED, "raw system calls are written only for x86-64");
#endif
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

long raw_transfer(bool is_write, int fd, void *bytes, size_t length)
{
	return raw_call(is_write ? SYS_write : SYS_read, fd, (long)bytes, (long)length, 0);
}

/* It has one entry, so the zeroed index array already names that. */
static struct {
	long fd;
	struct io_uring_params layout;
	char *queues;
	struct io_uring_sqe *entry;
} ring;

static void *map_ring(size_t length, off_t part)
{
	void *mapped = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, (int)ring.fd, part);

	echo_require(mapped == MAP_FAILED ? -1 : 0, "map the ring");
	return mapped;
}

static void open_ring(void)
{
	ring.fd = raw_call(SYS_io_uring_setup, 1, (long)&ring.layout, 0, 0);
	if (ring.fd < 0)
		err(EXIT_SKIPPED, "the kernel refuses io_uring");
	if (!(ring.layout.features & IORING_FEAT_FAST_POLL))
		errx(EXIT_SKIPPED, "this kernel's io_uring is too old for sockets");
	ring.queues = map_ring(ring.layout.sq_off.array + sizeof(uint32_t), IORING_OFF_SQ_RING);
	ring.entry = map_ring(sizeof(*ring.entry), IORING_OFF_SQES);
}

static _Atomic uint32_t *counter_at(uint32_t offset)
{
	return (_Atomic uint32_t *)(ring.queues + offset);
}

long ring_transfer(bool is_write, int fd, void *bytes, size_t length)
{
	if (!ring.queues)
		open_ring();

	_Atomic uint32_t *head = counter_at(ring.layout.cq_off.head);
	const struct io_uring_cqe *results = (void *)(ring.queues + ring.layout.cq_off.cqes);

	*ring.entry = (struct io_uring_sqe){.opcode = is_write ? IORING_OP_SEND : IORING_OP_RECV,
					    .fd = fd,
					    .addr = (uintptr_t)bytes,
					    .len = (uint32_t)length};
	++*counter_at(ring.layout.sq_off.tail);
	for (long fresh = 1; *head == *counter_at(ring.layout.cq_off.tail); fresh = 0)
		echo_require(
			raw_call(SYS_io_uring_enter, ring.fd, fresh, 1, IORING_ENTER_GETEVENTS),
			"enter the ring");

	int result = results[*head % ring.layout.cq_entries].res;

	++*head;
	errno = -result;
	return result < 0 ? -1 : result;
}
