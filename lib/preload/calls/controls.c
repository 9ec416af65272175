/* The calls that ask about a socket or change its state. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/gate.h"
#include "preload/guard.h"
#include "preload/kernel.h"
#include "preload/pin.h"
#include "preload/sleep.h"

#include <string.h>

/* The call is a use of the socket, which another process may have to give back first. */
static bool is_managed(int fd)
{
	bool result = false;
	struct socket *socket = gate_enter(fd, INWARD, &result);

	if (socket && !result)
		gate_leave(socket, INWARD, 0);
	return result;
}

/* Guard held. */
static struct socket *managed_at(int fd)
{
	struct socket *socket = socket_at(fd);

	return socket && socket->is_managed ? socket : NULL;
}

/* Follows a call that has changed the blocking or a timeout, and passes its result on. */
static int after_change(int fd, int result)
{
	if (result < 0 || !is_managed(fd))
		return result;

	GUARD_SCOPE;

	if (managed_at(fd))
		stream_read_settings(managed_at(fd));
	return result;
}

/* Under the guard, so that the socket cannot become managed and miss it. */
static int shut_down(int fd, int how)
{
	GUARD_SCOPE;

	if (managed_at(fd))
		sleepers_poll();
	if (managed_at(fd))
		return stream_shutdown(managed_at(fd), how);
	if (REAL(shutdown)(fd, how) < 0)
		return -errno;
	if (socket_at(fd))
		pin_socket(socket_at(fd), PIN_KEEP);
	return 0;
}

HOOK int shutdown(int fd, int how)
{
	if (this_thread.is_inside || !socket_at(fd))
		return REAL(shutdown)(fd, how);
	(void)is_managed(fd);
	return as_call(shut_down(fd, how));
}

HOOK int connect(int fd, __CONST_SOCKADDR_ARG to, socklen_t length)
{
	if (socket_at(fd) && to.__sockaddr__ && length >= sizeof(sa_family_t) &&
	    to.__sockaddr__->sa_family == AF_UNSPEC)
		pin_descriptor(fd, PIN_HAND_OVER);
	return REAL(connect)(fd, to, length);
}

/* The kernel has the shim's value while the stream is armed, and the program must see its own. */
static int use_linger(int fd, const void *to_set, void *to_get, socklen_t *length)
{
	GUARD_SCOPE;
	struct socket *socket = managed_at(fd);
	bool was_armed = socket && socket->stream.is_armed;

	if (was_armed)
		stream_set_armed(socket, false);

	int result = to_get ? REAL(getsockopt)(fd, SOL_SOCKET, SO_LINGER, to_get, length)
			    : REAL(setsockopt)(fd, SOL_SOCKET, SO_LINGER, to_set, *length);

	result = result < 0 ? -errno : 0;
	if (was_armed)
		stream_set_armed(socket, true);
	return result;
}

/* What is in flight must still fit into the kernel. */
static bool shrinks_window(int fd, const void *value, socklen_t length)
{
	int bytes = 0;

	if (!value || length < sizeof(bytes) || !is_managed(fd))
		return false;
	memcpy(&bytes, value, sizeof(bytes));

	GUARD_SCOPE;

	return managed_at(fd) && managed_at(fd)->stream.out >= OUT_CCI &&
	       (uint32_t)bytes < managed_at(fd)->stream.out_window;
}

HOOK int setsockopt(int fd, int level, int name, const void *value, socklen_t length)
{
	if (this_thread.is_inside || !socket_at(fd))
		return REAL(setsockopt)(fd, level, name, value, length);
	if (kernel_owns_option(level, name) ||
	    (level == SOL_SOCKET && (name == SO_SNDBUF || name == SO_SNDBUFFORCE) &&
	     shrinks_window(fd, value, length)))
		pin_descriptor(fd, PIN_KEEP);
	if (level == SOL_SOCKET && name == SO_LINGER && is_managed(fd))
		return as_call(use_linger(fd, value, NULL, &length));

	int result = REAL(setsockopt)(fd, level, name, value, length);

	return level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO)
		       ? after_change(fd, result)
		       : result;
}

HOOK int getsockopt(int fd, int level, int name, void *restrict value, socklen_t *restrict length)
{
	if (level == SOL_SOCKET && name == SO_LINGER && value && is_managed(fd))
		return as_call(use_linger(fd, NULL, value, length));
	return REAL(getsockopt)(fd, level, name, value, length);
}

static int control_file(int (*call)(int fd, int command, ...), int fd, int command, void *argument)
{
	if (command == F_SETFL && (uintptr_t)argument & O_ASYNC)
		pin_descriptor(fd, PIN_KEEP);

	int result = call(fd, command, argument);

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		return descriptor_copied(fd, result);
	return command == F_SETFL ? after_change(fd, result) : result;
}

/* Like the C library's own, these take an argument that may not be there. */

HOOK int fcntl(int fd, int command, ...)
{
	va_list arguments;

	va_start(arguments, command);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	return control_file(REAL(fcntl), fd, command, argument);
}

HOOK int fcntl64(int fd, int command, ...)
{
	va_list arguments;

	va_start(arguments, command);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	return control_file(REAL(fcntl64), fd, command, argument);
}

static bool count_unread(int fd, void *result)
{
	GUARD_SCOPE;

	sleepers_poll();
	if (managed_at(fd) && managed_at(fd)->stream.in == IN_ECHOED)
		stream_review(managed_at(fd));
	if (!managed_at(fd))
		return false;

	int count = (int)min_u64(stream_unread(managed_at(fd)), INT32_MAX);

	memcpy(result, &count, sizeof(count));
	return true;
}

HOOK int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if (request == FIONREAD && argument && is_managed(fd) && count_unread(fd, argument))
		return 0;
	if (request == FIOASYNC && argument && socket_at(fd) && *(const int *)argument)
		pin_descriptor(fd, PIN_KEEP);

	int result = REAL(ioctl)(fd, request, argument);

	return request == FIONBIO ? after_change(fd, result) : result;
}
