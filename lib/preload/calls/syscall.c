/* System calls by number, and prctl. Each has the effect on the shim that its function has. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/process.h"

#include <linux/aio_abi.h>
#include <sys/syscall.h>

enum {
	SYSTEM_CALL_ARGUMENTS = 6
};

static void *pointer_of(long argument)
{
	return (void *)argument; /* NOLINT(performance-no-int-to-ptr): as the kernel takes it */
}

/* Those whose function takes just what the kernel does. Gives false for any other. */
static bool call_function(long number, const long *arguments, long *result)
{
	const int first = (int)arguments[0];
	const int second = (int)arguments[1];
	const int third = (int)arguments[2];

	switch (number) {
	case SYS_close:
		*result = close(first);
		return true;
	case SYS_close_range:
		*result = close_range((unsigned)first, (unsigned)second, third);
		return true;
	case SYS_dup:
		*result = dup(first);
		return true;
#ifdef SYS_dup2
	case SYS_dup2:
		*result = dup2(first, second);
		return true;
#endif
	case SYS_dup3:
		*result = dup3(first, second, third);
		return true;
	case SYS_fcntl:
		*result = fcntl(first, second, arguments[2]);
		return true;
	case SYS_ioctl:
		*result = ioctl(first, (unsigned)second, arguments[2]);
		return true;
	case SYS_connect:
		*result = connect(first, (const struct sockaddr *)pointer_of(arguments[1]),
				  (socklen_t)third);
		return true;
	case SYS_setsockopt:
		*result = setsockopt(first, second, third, pointer_of(arguments[3]),
				     (socklen_t)arguments[4]);
		return true;
	case SYS_sendmsg:
		*result = sendmsg(first, pointer_of(arguments[1]), third);
		return true;
	case SYS_sendmmsg:
		*result = sendmmsg(first, pointer_of(arguments[1]), (unsigned)third,
				   (int)arguments[3]);
		return true;
	case SYS_prlimit64:
		*result = prlimit64(first, (__rlimit_resource_t)second, pointer_of(arguments[2]),
				    pointer_of(arguments[3]));
		return true;
	case SYS_unshare:
		*result = unshare(first);
		return true;
	case SYS_setns:
		*result = setns(first, second);
		return true;
	default:
		return false;
	}
}

static void hand_over_requests(struct iocb *const *requests, long count)
{
	for (long i = 0; requests && i < count && requests[i]; i++)
		pin_descriptor((int)requests[i]->aio_fildes, PIN_HAND_OVER);
}

static void turn_off(void)
{
	if (shim_is_on)
		process_turn_off();
}

static void prepare(long number, const long *arguments)
{
	switch (number) {
	case SYS_read:
	case SYS_readv:
	case SYS_preadv2:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_shutdown:
		pin_descriptor((int)arguments[0], PIN_HAND_OVER);
		break;
	case SYS_write:
	case SYS_writev:
	case SYS_pwritev2:
	case SYS_sendto:
		pin_descriptor((int)arguments[0], PIN_KEEP);
		break;
	case SYS_sendfile:
		pin_descriptor((int)arguments[1], PIN_HAND_OVER);
		pin_descriptor((int)arguments[0], PIN_KEEP);
		break;
	case SYS_splice:
		pin_descriptor((int)arguments[0], PIN_HAND_OVER);
		pin_descriptor((int)arguments[2], PIN_KEEP);
		break;
	case SYS_io_submit:
		hand_over_requests(pointer_of(arguments[2]), arguments[1]);
		break;
	case SYS_execve:
	case SYS_execveat:
		process_prepare_exec();
		break;
	case SYS_exit_group:
		process_prepare_exit();
		break;
	case SYS_exit:
		if (gettid() == getpid())
			turn_off();
		break;
	case SYS_prctl:
		if (arguments[0] == PR_SET_SECCOMP)
			turn_off();
		break;
	/* After these, any socket may be used or awaited unseen, or our own calls forbidden. */
	case SYS_io_uring_setup:
	case SYS_io_uring_enter:
	case SYS_epoll_ctl:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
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
		turn_off();
		break;
	default:
		break;
	}
}

/* It cannot know how many arguments there are, and may read one from its caller's stack. */
HOOK __attribute__((no_sanitize_address)) long syscall(long number, ...)
{
	long arguments[SYSTEM_CALL_ARGUMENTS];
	long result = 0;
	va_list list;

	va_start(list, number);
	for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	if (call_function(number, arguments, &result))
		return result;
	prepare(number, arguments);
	result = REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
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
	if (option == PR_SET_SECCOMP)
		turn_off();
	return REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}
