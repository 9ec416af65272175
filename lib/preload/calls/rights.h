/* The descriptors that a message passes. */
#ifndef PRELOAD_CALLS_RIGHTS_H
#define PRELOAD_CALLS_RIGHTS_H

#include <string.h>
#include <sys/socket.h>

/* Calls the function for each, and writes to the message only if that gives another number. */
static inline void rights_replace(const struct msghdr *message, int (*replace)(int fd))
{
	char *const control = message->msg_control;
	struct cmsghdr header;

	for (size_t at = 0; control && at + sizeof(header) <= message->msg_controllen;
	     at += CMSG_ALIGN(header.cmsg_len)) {
		memcpy(&header, control + at, sizeof(header));
		if (header.cmsg_len < sizeof(header) ||
		    header.cmsg_len > message->msg_controllen - at)
			return;
		if (header.cmsg_level != SOL_SOCKET || header.cmsg_type != SCM_RIGHTS)
			continue;
		for (size_t offset = CMSG_LEN(0); offset + sizeof(int) <= header.cmsg_len;
		     offset += sizeof(int)) {
			int fd = -1;

			memcpy(&fd, control + at + offset, sizeof(fd));

			int other = replace(fd);

			if (other != fd)
				memcpy(control + at + offset, &other, sizeof(other));
		}
	}
}

#endif
