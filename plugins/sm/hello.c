#include "sm/hello.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct control {
	_Alignas(struct cmsghdr) char bytes[CMSG_SPACE(HELLO_FD_COUNT * sizeof(int))];
};

int hello_send(int fd, const struct hello *hello, const int *fds, uint32_t fd_count)
{
	struct control control = {0};
	struct iovec part = {(void *)hello, sizeof(*hello)};
	struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};

	if (fd_count) {
		struct cmsghdr header = {CMSG_LEN(fd_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};

		memcpy(control.bytes, &header, sizeof(header));
		memcpy(control.bytes + CMSG_LEN(0), fds, fd_count * sizeof(int));
		message.msg_control = control.bytes;
		message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
	}
	return sendmsg(fd, &message, MSG_NOSIGNAL) < 0 ? errno : 0;
}

int hello_receive(int fd, struct hello *hello, int fds[HELLO_FD_COUNT])
{
	struct control control = {0};
	struct iovec part = {hello, sizeof(*hello)};
	struct msghdr message = {.msg_iov = &part,
				 .msg_iovlen = 1,
				 .msg_control = control.bytes,
				 .msg_controllen = CMSG_LEN(HELLO_FD_COUNT * sizeof(int))};
	ssize_t length = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);

	fds[HELLO_BOARD] = -1;
	fds[HELLO_RINGS] = -1;
	if (length < 0)
		return errno;

	const struct cmsghdr *header = CMSG_FIRSTHDR(&message);

	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
		memcpy(fds, control.bytes + CMSG_LEN(0), header->cmsg_len - CMSG_LEN(0));
	if (!length)
		return ECONNRESET;
	if ((size_t)length < offsetof(struct hello, verdict) || hello->magic != HELLO_MAGIC)
		return EPROTO;
	if (hello->version != HELLO_VERSION)
		return 0;
	if (length != sizeof(*hello) || message.msg_flags & MSG_TRUNC)
		return EPROTO;
	/* The kernel drops the descriptors for which there is no room, here or in the process. */
	if (message.msg_flags & MSG_CTRUNC)
		return fds[HELLO_RINGS] < 0 ? EMFILE : EPROTO;
	return 0;
}
