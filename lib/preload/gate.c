#include "preload/gate.h"

#include "preload/guard.h"
#include "preload/share.h"
#include "preload/stats.h"

#define BYTES_PER_WORK (64 * KIB)

struct socket *gate_enter(int fd, enum direction direction, bool *is_managed)
{
	for (;;) {
		struct socket *socket = this_thread.is_inside ? NULL : socket_at(fd);

		*is_managed = socket && socket->is_managed;
		if (!socket || *is_managed)
			return socket;
		socket->plain_calls[direction]++;
		if (socket_at(fd) == socket && share_needs_claim(socket)) {
			GUARD_SCOPE;

			share_claim(socket);
		}
		if (socket_at(fd) == socket && !socket->is_managed)
			return socket;
		gate_leave(socket, direction, 0);
	}
}

void gate_leave(struct socket *socket, enum direction direction, uint64_t bytes)
{
	bool is_due = false;

	if (bytes) {
		/* Threads may lose each other's additions, which only delays a try. */
		uint64_t work = atomic_load_explicit(&socket->work, memory_order_relaxed) + 1 +
				bytes / BYTES_PER_WORK;

		atomic_store_explicit(&socket->work, work, memory_order_relaxed);
		/* A try allocates, and a handler may have interrupted the allocator. */
		is_due = work >= socket->next_try && !this_thread.handler_depth;
		socket->tcp_bytes[direction] += bytes;
		STATS_ADD(bytes[PATH_TCP][direction], bytes);
	}
	socket->plain_calls[direction]--;
	if (!is_due && !socket->is_managed)
		return;

	GUARD_SCOPE;

	if (socket->is_managed)
		stream_review(socket);
	else
		meeting_try(socket, false);
}
