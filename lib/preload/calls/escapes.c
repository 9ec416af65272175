/* Calls after which bytes pass the shim by. Their sockets go back to TCP first. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/process.h"

#include <sys/syscall.h>

enum {
	SYSTEM_CALL_ARGUMENTS = 6
};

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

static void prepare_system_call(long number, const long *arguments)
{
	switch (number) {
	case SYS_read:
	case SYS_readv:
	case SYS_preadv2:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_dup:
	case SYS_shutdown:
		(void)handed_over((int)arguments[0]);
		break;
	case SYS_write:
	case SYS_writev:
	case SYS_pwritev2:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendmmsg:
	case SYS_sendfile:
		(void)pinned((int)arguments[0]);
		break;
	case SYS_splice:
		(void)handed_over((int)arguments[0]);
		(void)pinned((int)arguments[2]);
		break;
	case SYS_execve:
	case SYS_execveat:
		process_prepare_exec();
		break;
	case SYS_exit_group:
		process_prepare_exit();
		break;
	/* After these, any socket may be used or awaited unseen, or our own calls forbidden. */
	case SYS_io_uring_setup:
	case SYS_epoll_ctl:
	case SYS_epoll_pwait:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_clone:
	case SYS_clone3:
	case SYS_seccomp:
#ifdef SYS_poll
	case SYS_poll:
	case SYS_select:
	case SYS_epoll_wait:
	case SYS_fork:
#endif
		if (shim_is_on)
			process_turn_off();
		break;
	default:
		break;
	}
}

/* It cannot know how many arguments there are, and may read one from its caller's stack. */
HOOK __attribute__((no_sanitize_address)) long syscall(long number, ...)
{
	long arguments[SYSTEM_CALL_ARGUMENTS];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_close)
		return close((int)arguments[0]);
	if (number == SYS_close_range)
		return close_range((unsigned)arguments[0], (unsigned)arguments[1],
				   (int)arguments[2]);
	if (number == SYS_dup3)
		return dup3((int)arguments[0], (int)arguments[1], (int)arguments[2]);
#ifdef SYS_dup2
	if (number == SYS_dup2)
		return dup2((int)arguments[0], (int)arguments[1]);
#endif
	prepare_system_call(number, arguments);
	long result = REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
				    arguments[4], arguments[5]);

	return number == SYS_execve || number == SYS_execveat ? process_resume((int)result)
							      : result;
}

HOOK int prctl(int option, ...)
{
	unsigned long arguments[4];
	va_list list;

	va_start(list, option);
	for (int i = 0; i < 4; i++)
		arguments[i] = va_arg(list, unsigned long);
	va_end(list);
	if (option == PR_SET_SECCOMP && shim_is_on)
		process_turn_off();
	return REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}
