/* The write and send families, and sendfile. */
#include "preload/calls/real.h"
#include "preload/calls/rights.h"
#include "preload/gate.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/transfer.h"

enum {
	SENDFILE_BYTES = 128 << 10
};

static struct transfer writing(int fd, const struct iovec *parts, size_t part_count, int flags)
{
	if (flags & MSG_OOB) {
		pin_descriptor(fd, PIN_KEEP);
		fd = -1;
	}
	return (struct transfer){fd, OUTWARD, parts, part_count, flags, NULL, 0};
}

/* The program's stderr may be anything, so the library logs there only if it has been asked to. */
static bool is_unwanted_log(int fd, const void *line, size_t length)
{
	static const char prefix[] = "cci: ";

	return fd == STDERR_FILENO && this_thread.is_inside && length >= strlen(prefix) &&
	       memcmp(line, prefix, strlen(prefix)) == 0 && !getenv("CCI_DEBUG");
}

HOOK ssize_t write(int fd, const void *buffer, size_t length)
{
	if (is_unwanted_log(fd, buffer, length))
		return (ssize_t)length;
	struct transfer transfer = writing(fd, &(struct iovec){(void *)buffer, length}, 1, 0);

	return transfer_divert(&transfer)
		       ? transfer.result
		       : transfer_end(&transfer, REAL(write)(fd, buffer, length));
}

HOOK ssize_t writev(int fd, const struct iovec *parts, int count)
{
	struct transfer transfer = writing(fd, parts, (size_t)count, 0);

	return transfer_divert(&transfer) ? transfer.result
					  : transfer_end(&transfer, REAL(writev)(fd, parts, count));
}

HOOK ssize_t send(int fd, const void *buffer, size_t length, int flags)
{
	struct transfer transfer = writing(fd, &(struct iovec){(void *)buffer, length}, 1, flags);

	return transfer_divert(&transfer)
		       ? transfer.result
		       : transfer_end(&transfer, REAL(send)(fd, buffer, length, flags));
}

HOOK ssize_t sendto(int fd, const void *buffer, size_t length, int flags, __CONST_SOCKADDR_ARG to,
		    socklen_t to_length)
{
	struct transfer transfer = writing(fd, &(struct iovec){(void *)buffer, length}, 1, flags);

	return transfer_divert(&transfer)
		       ? transfer.result
		       : transfer_end(&transfer,
				      REAL(sendto)(fd, buffer, length, flags, to, to_length));
}

static int hand_over(int fd)
{
	pin_descriptor(fd, PIN_HAND_OVER);
	return fd;
}

HOOK ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	if (!message)
		return REAL(sendmsg)(fd, message, flags);
	if (message->msg_controllen) {
		pin_descriptor(fd, PIN_KEEP);
		rights_replace(message, hand_over);
	}

	struct transfer transfer = writing(fd, message->msg_iov, message->msg_iovlen, flags);

	return transfer_divert(&transfer)
		       ? transfer.result
		       : transfer_end(&transfer, REAL(sendmsg)(fd, message, flags));
}

HOOK int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags)
{
	pin_descriptor(fd, PIN_KEEP);
	for (unsigned i = 0; messages && !this_thread.is_inside && i < count; i++)
		rights_replace(&messages[i].msg_hdr, hand_over);
	return REAL(sendmmsg)(fd, messages, count, flags);
}

static void free_buffer(char *const *buffer)
{
	free(*buffer);
}

/* Gives how much it has sent, or -1 if that is nothing because of an error. */
static ssize_t copy_file(int to, int from, off64_t start, size_t length)
{
	AT_SCOPE_END(free_buffer) char *const buffer = malloc(SENDFILE_BYTES);
	const int error = errno;
	size_t done = 0;
	ssize_t count = buffer ? 0 : -1;

	while (buffer && done < length) {
		ssize_t taken = pread64(from, buffer, min_u64(length - done, SENDFILE_BYTES),
					start + (off64_t)done);

		count = taken > 0 ? send(to, buffer, (size_t)taken, done ? MSG_NOSIGNAL : 0)
				  : taken;
		done += count > 0 ? (size_t)count : 0;
		if (count <= 0 || count < taken)
			break;
	}
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it knows nothing of cleanup functions */
	if (!done && count < 0) {
		errno = errno == ESPIPE || errno == EISDIR ? EINVAL : errno;
		return -1;
	}
	errno = error;
	return (ssize_t)done;
}

HOOK ssize_t sendfile64(int to, int from, off64_t *offset, size_t length)
{
	bool is_managed = false;

	pin_descriptor(from, PIN_HAND_OVER);

	struct socket *socket = gate_enter(to, OUTWARD, &is_managed);

	if (!is_managed)
		return transfer_end(&(struct transfer){.direction = OUTWARD, .plain = socket},
				    REAL(sendfile64)(to, from, offset, length));

	off64_t start = offset ? *offset : lseek64(from, 0, SEEK_CUR);

	if (start < 0)
		return as_call(!offset && errno == EBADF ? -EBADF : -EINVAL);

	ssize_t count = copy_file(to, from, start, min_u64(length, INT32_MAX));

	if (count > 0 && offset)
		*offset += count;
	else if (count > 0)
		(void)lseek64(from, start + count, SEEK_SET);
	return count;
}

HOOK ssize_t sendfile(int to, int from, off_t *offset, size_t length)
{
	off64_t wide = offset ? *offset : 0;
	ssize_t count = sendfile64(to, from, offset ? &wide : NULL, length);

	if (offset)
		*offset = (off_t)wide;
	return count;
}
