#include "spy.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

struct spy spy;

static __typeof__(sendmsg) *real_sendmsg;
static __typeof__(recvmsg) *real_recvmsg;
static __typeof__(connect) *real_connect;
static __typeof__(epoll_wait) *real_epoll_wait;

__attribute__((constructor)) static void find_real_calls(void)
{
	real_sendmsg = NEXT(sendmsg);
	real_recvmsg = NEXT(recvmsg);
	real_connect = NEXT(connect);
	real_epoll_wait = NEXT(epoll_wait);
}

static void raise_to(atomic_size_t *most, size_t value)
{
	size_t seen = *most;

	while (seen < value && !atomic_compare_exchange_weak(most, &seen, value))
		continue;
}

/* From 0 to 64 Ki, with every order of magnitude as likely. */
static size_t next_cut(void)
{
	uint32_t state = spy.cutting;

	if (!state)
		return SIZE_MAX;
	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	spy.cutting = state;
	return (state >> 16) >> (state & 15);
}

/* Copies the vectors that hold the first bytes, up to the limit. */
static size_t cut(const struct msghdr *message, size_t limit, struct iovec *vectors)
{
	size_t count = 0;

	for (; count < message->msg_iovlen && limit; count++) {
		vectors[count] = message->msg_iov[count];
		if (vectors[count].iov_len > limit)
			vectors[count].iov_len = limit;
		limit -= vectors[count].iov_len;
	}
	return count;
}

static ssize_t note(struct spy_direction *direction, const struct msghdr *message, ssize_t moved)
{
	size_t left = moved > 0 ? (size_t)moved : 0;

	direction->calls += left > 0;
	raise_to(&direction->most_vectors, message->msg_iovlen);
	for (const struct iovec *vector = message->msg_iov; left; vector++) {
		size_t part = vector->iov_len < left ? vector->iov_len : left;

		if ((uintptr_t)vector->iov_base - (uintptr_t)direction->marked <
		    direction->marked_length)
			direction->marked_bytes += part;
		else
			raise_to(&direction->most_elsewhere, part);
		left -= part;
	}
	return moved;
}

static ssize_t would_block(void)
{
	errno = EAGAIN;
	return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	struct iovec vectors[IOV_MAX];
	struct msghdr shorter = *message;
	bool is_clogged = fd == spy.clogged;

	shorter.msg_iov = vectors;
	shorter.msg_iovlen = cut(message, is_clogged ? spy.allowance : next_cut(), vectors);
	if (!shorter.msg_iovlen)
		return would_block();

	ssize_t sent = note(&spy.writes, message, real_sendmsg(fd, &shorter, flags));

	if (is_clogged && sent > 0)
		spy.allowance -= (size_t)sent;
	return sent;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	struct iovec vectors[IOV_MAX];
	struct msghdr shorter = *message;

	/* A discard, or another part of the library. */
	if (flags & MSG_TRUNC || message->msg_name)
		return real_recvmsg(fd, message, flags);
	spy.peeks += (flags & MSG_PEEK) != 0;
	shorter.msg_iov = vectors;
	shorter.msg_iovlen = cut(message, spy.is_blind ? 0 : next_cut(), vectors);
	if (!shorter.msg_iovlen)
		return would_block();
	return note(&spy.reads, message, real_recvmsg(fd, &shorter, flags));
}

ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
	struct iovec vector = {(void *)bytes, length};

	return sendmsg(fd, &(struct msghdr){.msg_iov = &vector, .msg_iovlen = 1}, flags);
}

ssize_t recv(int fd, void *bytes, size_t length, int flags)
{
	struct iovec vector = {bytes, length};

	return recvmsg(fd, &(struct msghdr){.msg_iov = &vector, .msg_iovlen = 1}, flags);
}

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
	int type = 0;

	if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof(type)}) == 0)
		spy.connects += type == SOCK_STREAM;
	return real_connect(fd, address, length);
}

int epoll_wait(int epoll_fd, struct epoll_event *events, int capacity, int timeout_ms)
{
	/* The plugin never waits, so that is another part of the library. */
	if (timeout_ms)
		return real_epoll_wait(epoll_fd, events, capacity, timeout_ms);

	int count = spy.is_blind ? 0 : real_epoll_wait(epoll_fd, events, capacity, 0);

	raise_to(&spy.most_ready, count > 0 ? (size_t)count : 0);
	return count;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
