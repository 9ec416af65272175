/* Calls after which bytes pass the shim by. Their sockets go back to TCP first. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/pin.h"

static int handed_over(int fd)
{
	pin_descriptor(fd, PIN_HAND_OVER);
	return fd;
}

/* For a call that only writes. */
static int pinned(int fd)
{
	pin_descriptor(fd, PIN_KEEP);
	return fd;
}

HOOK FILE *fdopen(int fd, const char *mode)
{
	return REAL(fdopen)(mode[0] == 'r' || mode[1] ? handed_over(fd) : pinned(fd), mode);
}

/* It closes the descriptor within the C library. */
HOOK int fclose(FILE *file)
{
	const int error = errno;
	int fd = table_end() ? fileno(file) : -1;

	if (socket_at(fd))
		(void)descriptor_prepare_close(fd);
	errno = error;
	return REAL(fclose)(file);
}

HOOK int vdprintf(int fd, const char *restrict format, va_list arguments)
{
	return REAL(vdprintf)(pinned(fd), format, arguments);
}

HOOK int __vdprintf_chk(int fd, int level, const char *format, va_list arguments)
{
	return REAL(__vdprintf_chk)(pinned(fd), level, format, arguments);
}

HOOK int dprintf(int fd, const char *restrict format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int result = REAL(vdprintf)(pinned(fd), format, arguments);

	va_end(arguments);
	return result;
}

HOOK int __dprintf_chk(int fd, int level, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int result = __vdprintf_chk(fd, level, format, arguments);

	va_end(arguments);
	return result;
}

HOOK ssize_t splice(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t length,
		    unsigned flags)
{
	return REAL(splice)(handed_over(from), from_offset, pinned(to), to_offset, length, flags);
}

HOOK int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags,
		  struct timespec *timeout)
{
	return REAL(recvmmsg)(handed_over(fd), messages, count, flags, timeout);
}

HOOK ssize_t preadv2(int fd, const struct iovec *parts, int count, off_t offset, int flags)
{
	return REAL(preadv2)(handed_over(fd), parts, count, offset, flags);
}

HOOK ssize_t preadv64v2(int fd, const struct iovec *parts, int count, off64_t offset, int flags)
{
	return REAL(preadv64v2)(handed_over(fd), parts, count, offset, flags);
}

HOOK ssize_t pwritev2(int fd, const struct iovec *parts, int count, off_t offset, int flags)
{
	return REAL(pwritev2)(pinned(fd), parts, count, offset, flags);
}

HOOK ssize_t pwritev64v2(int fd, const struct iovec *parts, int count, off64_t offset, int flags)
{
	return REAL(pwritev64v2)(pinned(fd), parts, count, offset, flags);
}

HOOK int aio_read(struct aiocb *request)
{
	(void)handed_over(request->aio_fildes);
	return REAL(aio_read)(request);
}

HOOK int aio_read64(struct aiocb64 *request)
{
	(void)handed_over(request->aio_fildes);
	return REAL(aio_read64)(request);
}

HOOK int aio_write(struct aiocb *request)
{
	(void)pinned(request->aio_fildes);
	return REAL(aio_write)(request);
}

HOOK int aio_write64(struct aiocb64 *request)
{
	(void)pinned(request->aio_fildes);
	return REAL(aio_write64)(request);
}

HOOK int lio_listio(int mode, struct aiocb *const requests[restrict], int count,
		    struct sigevent *restrict notice)
{
	for (int i = 0; i < count; i++)
		if (requests[i])
			(void)handed_over(requests[i]->aio_fildes);
	return REAL(lio_listio)(mode, requests, count, notice);
}

HOOK int lio_listio64(int mode, struct aiocb64 *const requests[restrict], int count,
		      struct sigevent *restrict notice)
{
	for (int i = 0; i < count; i++)
		if (requests[i])
			(void)handed_over(requests[i]->aio_fildes);
	return REAL(lio_listio64)(mode, requests, count, notice);
}
