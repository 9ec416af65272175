#include "calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

static struct plan {
	atomic_int error;
	atomic_uint first, period, made, failed;
} plans[CALL_COUNT];

void fault_set(enum call call, struct fault fault)
{
	struct plan *plan = &plans[call];

	plan->first = fault.first;
	plan->period = fault.period;
	plan->made = 0;
	plan->failed = 0;
	plan->error = fault.error;
}

void fault_impose(enum call call, int error)
{
	fault_set(call, (struct fault){.error = error, .first = 1, .period = 1});
}

void fault_lift(enum call call)
{
	plans[call].error = 0;
}

uint32_t calls_made(enum call call)
{
	return plans[call].made;
}

uint32_t calls_failed(enum call call)
{
	return plans[call].failed;
}

/* Counts the call, and sets errno if it is to fail. */
static bool fails(enum call call)
{
	struct plan *plan = &plans[call];
	uint32_t number = ++plan->made;
	int error = plan->error;

	if (!error || number < plan->first ||
	    (plan->period ? (number - plan->first) % plan->period : number - plan->first))
		return false;
	plan->failed++;
	errno = error;
	return true;
}

/* A sanitizer that is linked into the program is not "next", but must still see the call. */
#define DEFINE_REAL(name)                                                                          \
	static __typeof__(name) *real_##name;                                                      \
	__attribute__((constructor)) static void find_##name(void)                                 \
	{                                                                                          \
		void *intercepted = dlsym(RTLD_DEFAULT, "__interceptor_" #name);                   \
                                                                                                   \
		real_##name = intercepted ? intercepted : dlsym(RTLD_NEXT, #name);                 \
	}

DEFINE_REAL(socket)
DEFINE_REAL(setsockopt)
DEFINE_REAL(getsockopt)
DEFINE_REAL(bind)
DEFINE_REAL(connect)
DEFINE_REAL(getsockname)
DEFINE_REAL(epoll_create1)
DEFINE_REAL(epoll_ctl)
DEFINE_REAL(eventfd)
DEFINE_REAL(timerfd_create)
DEFINE_REAL(pthread_create)
DEFINE_REAL(sendto)
DEFINE_REAL(sendmsg)
DEFINE_REAL(sendmmsg)
DEFINE_REAL(recvfrom)
DEFINE_REAL(recvmsg)
DEFINE_REAL(recvmmsg)

static bool fails_to_segment(const struct msghdr *message)
{
	struct msghdr copy = *message;

	for (struct cmsghdr *at = CMSG_FIRSTHDR(&copy); at; at = CMSG_NXTHDR(&copy, at))
		if (at->cmsg_level == SOL_UDP && at->cmsg_type == UDP_SEGMENT)
			return fails(CALL_SEGMENTED_SEND);
	return false;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
int socket(int family, int type, int protocol)
{
	return fails(CALL_SOCKET) ? -1 : real_socket(family, type, protocol);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t length)
{
	if (fails(CALL_SETSOCKOPT) || (level == SOL_UDP && fails(CALL_OFFLOAD_OPTION)))
		return -1;
	return real_setsockopt(fd, level, name, value, length);
}

int getsockopt(int fd, int level, int name, void *value, socklen_t *length)
{
	return fails(CALL_GETSOCKOPT) ? -1 : real_getsockopt(fd, level, name, value, length);
}

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
	return fails(CALL_BIND) ? -1 : real_bind(fd, address, length);
}

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
	return fails(CALL_CONNECT) ? -1 : real_connect(fd, address, length);
}

int getsockname(int fd, __SOCKADDR_ARG address, socklen_t *length)
{
	return fails(CALL_GETSOCKNAME) ? -1 : real_getsockname(fd, address, length);
}

int epoll_create1(int flags)
{
	return fails(CALL_EPOLL_CREATE1) ? -1 : real_epoll_create1(flags);
}

int epoll_ctl(int set, int operation, int fd, struct epoll_event *interest)
{
	return fails(CALL_EPOLL_CTL) ? -1 : real_epoll_ctl(set, operation, fd, interest);
}

int eventfd(unsigned count, int flags)
{
	return fails(CALL_EVENTFD) ? -1 : real_eventfd(count, flags);
}

int timerfd_create(clockid_t clock, int flags)
{
	return fails(CALL_TIMERFD_CREATE) ? -1 : real_timerfd_create(clock, flags);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
		   void *argument)
{
	return fails(CALL_PTHREAD_CREATE) ? errno
					  : real_pthread_create(thread, attributes, body, argument);
}

ssize_t sendto(int fd, const void *bytes, size_t length, int flags, __CONST_SOCKADDR_ARG address,
	       socklen_t address_length)
{
	return fails(CALL_SENDTO) ? -1
				  : real_sendto(fd, bytes, length, flags, address, address_length);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	if (fails(CALL_SENDMSG) || fails_to_segment(message))
		return -1;
	return real_sendmsg(fd, message, flags);
}

/* As in the kernel, only the first message's failure is reported; a later one shortens the count.
 */
int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags)
{
	unsigned allowed = 1;

	if (fails(CALL_SENDMMSG) || fails_to_segment(&messages[0].msg_hdr))
		return -1;
	while (allowed < count && !fails(CALL_BATCH_MEMBER) &&
	       !fails_to_segment(&messages[allowed].msg_hdr))
		allowed++;
	return real_sendmmsg(fd, messages, allowed, flags);
}

ssize_t recvfrom(int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG address,
		 socklen_t *length)
{
	return fails(CALL_RECVFROM) ? -1 : real_recvfrom(fd, bytes, size, flags, address, length);
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	return fails(CALL_RECVMSG) ? -1 : real_recvmsg(fd, message, flags);
}

int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout)
{
	return fails(CALL_RECVMMSG) ? -1 : real_recvmmsg(fd, messages, count, flags, timeout);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
