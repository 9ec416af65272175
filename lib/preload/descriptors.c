#include "preload/descriptors.h"

#include "preload/calls/real.h"
#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/kernel.h"
#include "preload/own.h"
#include "preload/pin.h"
#include "preload/services.h"
#include "preload/stats.h"

#include <fcntl.h>
#include <unistd.h>

_Atomic bool shim_is_on;

/* Only the kernel keeps an interest alive whose descriptor is closed, or lingers in a close. */
static bool closes_in_kernel(const struct socket *socket, int fd)
{
	struct linger linger = socket->stream.linger;

	if (socket->entry.descriptors > 1)
		return interests_name(socket, fd);
	if (socket->is_managed && !socket->stream.is_armed)
		(void)getsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, &(socklen_t){sizeof(linger)});
	return socket->is_managed && linger.l_onoff && linger.l_linger;
}

/* If it is not open, it was closed in a way that the shim does not see. Guard held. */
static void release(int fd, bool is_open)
{
	struct socket *socket = socket_at(fd);

	if (socket && is_open && closes_in_kernel(socket, fd))
		pin_socket(socket, PIN_KEEP);

	struct entry *entry = table_get(fd);

	if (!entry)
		return;
	if (entry->kind == ENTRY_OWN) {
		own_forget(fd);
		return;
	}
	table_set(fd, NULL);
	if (entry->kind == ENTRY_SOCKET)
		socket_lose_descriptor((struct socket *)entry, fd, is_open);
	else
		poller_lose_descriptor((struct poller *)entry, fd);
}

/* stdio reads and writes the first three without calling anything that the shim can replace. */
static bool can_track(int fd)
{
	return fd > STDERR_FILENO && fd < TABLE_SIZE;
}

int descriptor_created(int fd, enum creation creation)
{
	if (this_thread.is_inside)
		return own_adopt(fd);
	if (!can_track(fd) || (!table_get(fd) && (creation == CREATED_OTHER || !shim_is_on)))
		return fd;

	GUARD_SCOPE;

	release(fd, false);
	/* What accept gives is otherwise checked only when it has done enough work to move. */
	if (!shim_is_on || (creation == CREATED_BY_ACCEPT && stats &&
			    kernel_option(fd, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_TCP))
		return fd;
	if (creation == CREATED_POLLER)
		poller_track(fd);
	else if (creation != CREATED_OTHER)
		socket_track(fd, creation == CREATED_SOCKET);
	return fd;
}

int descriptor_copied(int original, int copy)
{
	if (this_thread.is_inside || copy < 0 || copy == original ||
	    (!table_get(original) && !table_get(copy)))
		return copy;
	if (!can_track(copy)) {
		int error = errno;

		pin_descriptor(original, PIN_HAND_OVER);
		errno = error;
		return copy;
	}

	GUARD_SCOPE;

	release(copy, false);

	struct entry *entry = table_get(original);

	if (entry && entry->kind != ENTRY_OWN) {
		entry->descriptors++;
		table_set(copy, entry);
	}
	return copy;
}

bool descriptors_make_room(void)
{
	if (this_thread.is_inside || errno != EMFILE || !own_exist())
		return false;

	GUARD_SCOPE;

	services_evict();
	return true;
}

/* The copy is made under the guard, so that no descriptor of ours can take its place meanwhile. */
static int replace(int original, int copy, int flags)
{
	GUARD_SCOPE;

	if (fcntl(original, F_GETFD) < 0)
		return -EBADF;
	if (table_has(copy, ENTRY_OWN))
		services_evict();
	else
		release(copy, true);
	return dup3(original, copy, flags) < 0 ? -errno : copy;
}

int descriptor_copy_onto(int original, int copy, int flags)
{
	int result = 0;

	if (this_thread.is_inside || copy == original || flags & ~O_CLOEXEC || !table_get(copy))
		result = REAL(dup3)(original, copy, flags);
	else
		result = as_call(replace(original, copy, flags));
	return descriptor_copied(original, result);
}

bool descriptor_prepare_close(int fd)
{
	if (!table_get(fd))
		return true;
	if (this_thread.is_inside) {
		own_forget(fd);
		return true;
	}

	GUARD_SCOPE;

	if (table_has(fd, ENTRY_OWN))
		return false;
	release(fd, true);
	return true;
}

int descriptors_close_range(unsigned first, unsigned last,
			    int (*close_some)(unsigned first, unsigned last))
{
	GUARD_SCOPE;

	for (unsigned fd = first; fd <= last && fd < (unsigned)table_end(); fd++)
		if (!table_has((int)fd, ENTRY_OWN))
			release((int)fd, true);
	for (unsigned fd = first; fd <= last && fd < (unsigned)table_end(); fd++) {
		if (!table_has((int)fd, ENTRY_OWN))
			continue;
		if (first < fd && close_some(first, fd - 1) < 0)
			return -errno;
		first = fd + 1;
	}
	return first <= last && close_some(first, last) < 0 ? -errno : 0;
}
