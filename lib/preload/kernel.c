#include "preload/kernel.h"

#include "preload/clock.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <stddef.h>
#include <sys/ioctl.h>

enum {
	STATE_ESTABLISHED = 1,
	AUDIT_TRIES = 4
};

static const struct option {
	int level, name;
	int usual; /* what kernel_option gives while it is not in use */
} owned_options[] = {
	{SOL_SOCKET, SO_RCVLOWAT, 1},	  {SOL_SOCKET, SO_PEEK_OFF, -1},
	{SOL_SOCKET, SO_TIMESTAMP, 0},	  {SOL_SOCKET, SO_TIMESTAMPNS, 0},
	{SOL_SOCKET, SO_TIMESTAMPING, 0}, {SOL_SOCKET, SO_ZEROCOPY, 0},
	{IPPROTO_TCP, TCP_INQ, 0},	  {IPPROTO_TCP, TCP_REPAIR, 0},
	{IPPROTO_TCP, TCP_ULP, 0},
};

enum {
	OWNED_OPTION_COUNT = sizeof(owned_options) / sizeof(*owned_options)
};

static struct tcp_info info_of(int fd)
{
	struct tcp_info info = {0};

	(void)getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof(info)});
	return info;
}

static uint64_t queued(int fd, unsigned long request)
{
	int bytes = 0;

	return ioctl(fd, request, &bytes) == 0 && bytes > 0 ? (uint64_t)bytes : 0;
}

enum audit kernel_audit_reads(int fd, uint64_t counted)
{
	for (int i = 0; i < AUDIT_TRIES; i++) {
		uint64_t received = info_of(fd).tcpi_bytes_received;
		uint64_t unread = kernel_unread(fd);

		if (info_of(fd).tcpi_bytes_received == received)
			return received - unread == counted ? AUDIT_AGREES : AUDIT_DIFFERS;
	}
	return AUDIT_UNSURE;
}

enum audit kernel_audit_writes(int fd, uint64_t counted, bool has_connected)
{
	for (int i = 0; i < AUDIT_TRIES; i++) {
		const struct tcp_info info = info_of(fd);
		const uint64_t acked = info.tcpi_bytes_acked;
		const bool is_empty = !info.tcpi_unacked && !info.tcpi_notsent_bytes;
		const uint64_t unacked = is_empty ? 0 : kernel_unacked(fd);

		/* The side that connected counts its SYN as a byte. */
		if (is_empty || info_of(fd).tcpi_bytes_acked == acked)
			return acked + unacked == counted + has_connected ? AUDIT_AGREES
									  : AUDIT_DIFFERS;
	}
	return AUDIT_UNSURE;
}

uint32_t kernel_events(int fd)
{
	struct pollfd question = {fd, POLLIN | POLLOUT | POLLRDHUP, 0};

	return poll(&question, 1, 0) > 0 ? (uint16_t)question.revents : 0;
}

uint64_t kernel_unread(int fd)
{
	return queued(fd, FIONREAD);
}

uint64_t kernel_unacked(int fd)
{
	return queued(fd, SIOCOUTQ);
}

int kernel_option(int fd, int level, int name)
{
	int value = 0;

	return getsockopt(fd, level, name, &value, &(socklen_t){sizeof(value)}) == 0 ? value : -1;
}

uint64_t kernel_timeout_ns(int fd, int name)
{
	struct timeval timeout = {0};

	(void)getsockopt(fd, SOL_SOCKET, name, &timeout, &(socklen_t){sizeof(timeout)});
	if (!timeout.tv_sec && !timeout.tv_usec)
		return NEVER;
	return duration_of((uint64_t)timeout.tv_sec, (uint64_t)timeout.tv_usec * MICROSECOND);
}

bool kernel_owns_option(int level, int name)
{
	for (size_t i = 0; i < OWNED_OPTION_COUNT; i++)
		if (owned_options[i].level == level && owned_options[i].name == name)
			return true;
	return false;
}

bool kernel_can_let_go(int fd)
{
	for (size_t i = 0; i < OWNED_OPTION_COUNT; i++) {
		int value = kernel_option(fd, owned_options[i].level, owned_options[i].name);

		/* An option that this kernel lacks cannot be in use. */
		if (value != -1 && value != owned_options[i].usual)
			return false;
	}
	return info_of(fd).tcpi_state == STATE_ESTABLISHED && !(fcntl(fd, F_GETFL) & O_ASYNC);
}

void kernel_set_linger(int fd, struct linger linger)
{
	(void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger));
}

bool kernel_reset(int fd)
{
	const struct sockaddr nowhere = {.sa_family = AF_UNSPEC};

	if (connect(fd, &nowhere, sizeof(nowhere)) == 0)
		return true;
	/* Some kernels refuse that while a thread waits on the socket. */
	kernel_set_linger(fd, (struct linger){.l_onoff = 1});
	return false;
}
