/* The read and recv families. */
#include "preload/calls/real.h"
#include "preload/calls/rights.h"
#include "preload/guard.h"
#include "preload/own.h"
#include "preload/transfer.h"

/* These read beside the stream, and only the kernel can have anything there. */
#define KERNEL_FLAGS (MSG_OOB | MSG_ERRQUEUE)

static struct transfer reading(int fd, const struct iovec *parts, size_t part_count, int flags)
{
	return (struct transfer){
		flags & KERNEL_FLAGS ? -1 : fd, INWARD, parts, part_count, flags, NULL, 0};
}

HOOK ssize_t read(int fd, void *buffer, size_t length)
{
	struct transfer transfer = reading(fd, &(struct iovec){buffer, length}, 1, 0);

	return transfer_divert(&transfer) ? transfer.result
					  : transfer_end(&transfer, REAL(read)(fd, buffer, length));
}

HOOK ssize_t readv(int fd, const struct iovec *parts, int count)
{
	struct transfer transfer = reading(fd, parts, (size_t)count, 0);

	return transfer_divert(&transfer) ? transfer.result
					  : transfer_end(&transfer, REAL(readv)(fd, parts, count));
}

HOOK ssize_t recv(int fd, void *buffer, size_t length, int flags)
{
	struct transfer transfer = reading(fd, &(struct iovec){buffer, length}, 1, flags);

	return transfer_divert(&transfer)
		       ? transfer.result
		       : transfer_end(&transfer, REAL(recv)(fd, buffer, length, flags));
}

HOOK ssize_t recvfrom(int fd, void *restrict buffer, size_t length, int flags, __SOCKADDR_ARG from,
		      socklen_t *restrict from_length)
{
	struct transfer transfer = reading(fd, &(struct iovec){buffer, length}, 1, flags);

	if (!transfer_divert(&transfer))
		return transfer_end(&transfer,
				    REAL(recvfrom)(fd, buffer, length, flags, from, from_length));
	if (transfer.result >= 0 && from.__sockaddr__ && from_length)
		*from_length = 0;
	return transfer.result;
}

HOOK ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	bool is_ours = message && socket_at(fd);
	struct transfer transfer =
		is_ours ? reading(fd, message->msg_iov, message->msg_iovlen, flags)
			: reading(-1, NULL, 0, 0);

	if (is_ours && transfer_divert(&transfer)) {
		if (transfer.result >= 0) {
			message->msg_namelen = message->msg_name ? 0 : message->msg_namelen;
			message->msg_controllen = 0;
			message->msg_flags = 0;
		}
		return transfer.result;
	}

	ssize_t result = transfer_end(&transfer, REAL(recvmsg)(fd, message, flags));

	if (result >= 0 && message && this_thread.is_inside)
		rights_replace(message, own_adopt);
	return result;
}

HOOK ssize_t __read_chk(int fd, void *buffer, size_t length, size_t room)
{
	if (length > room)
		__chk_fail();
	return read(fd, buffer, length);
}

HOOK ssize_t __recv_chk(int fd, void *buffer, size_t length, size_t room, int flags)
{
	if (length > room)
		__chk_fail();
	return recv(fd, buffer, length, flags);
}

HOOK ssize_t __recvfrom_chk(int fd, void *restrict buffer, size_t length, size_t room, int flags,
			    __SOCKADDR_ARG from, socklen_t *restrict from_length)
{
	if (length > room)
		__chk_fail();
	return recvfrom(fd, buffer, length, flags, from, from_length);
}
