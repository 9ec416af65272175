/* Unix datagrams that count only if the kernel says that this process's user sent them. */
#ifndef SYS_CREDENTIALS_H
#define SYS_CREDENTIALS_H

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct unix_name {
	struct sockaddr_un address;
	socklen_t length;
};

/* Neither call on it waits. Gives -1 and errno if it fails. */
static inline int credentials_open_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0)
		return fd;

	int error = errno;

	(void)close(fd);
	errno = error;
	return -1;
}

/* Takes one datagram and gives its whole length, or -1. Another user's gives EPERM. */
static inline ssize_t credentials_receive(int fd, void *bytes, size_t room, struct unix_name *from)
{
	/* With room for nothing else, the kernel discards any descriptors that were sent. */
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))] = {0};
	struct msghdr message = {.msg_name = &from->address,
				 .msg_namelen = sizeof(from->address),
				 .msg_iov = &(struct iovec){bytes, room},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	ssize_t length = recvmsg(fd, &message, MSG_TRUNC | MSG_CMSG_CLOEXEC);
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	struct ucred sender = {.uid = (uid_t)-1};

	if (length < 0)
		return -1;
	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_CREDENTIALS)
		memcpy(&sender, CMSG_DATA(header), sizeof(sender));
	from->length = message.msg_namelen;
	if (sender.uid == geteuid())
		return length;
	errno = EPERM;
	return -1;
}

/* Left to itself, the kernel would give the real user and not the effective one. */
static inline ssize_t credentials_send(int fd, void *bytes, size_t length, struct unix_name *to)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))] = {0};
	const struct ucred self = {getpid(), geteuid(), getegid()};
	struct msghdr message = {.msg_name = to ? &to->address : NULL,
				 .msg_namelen = to ? to->length : 0,
				 .msg_iov = &(struct iovec){bytes, length},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);

	header->cmsg_len = CMSG_LEN(sizeof(self));
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_CREDENTIALS;
	memcpy(CMSG_DATA(header), &self, sizeof(self));
	return sendmsg(fd, &message, MSG_NOSIGNAL);
}

#endif
