#include "preload/share.h"

#include "preload/clock.h"
#include "preload/guard.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/pin.h"
#include "preload/stats.h"

#include <stdlib.h>
#include <sys/mman.h>

#define PATIENCE_NS (60 * SECOND)
/* A keeper is also out of reach from another network namespace, and then answers at its tick. */
#define TICK_PATIENCE_NS SECOND

/* The shares that one fork has made, as this process sees them. */
struct sheet {
	struct share *shares;
	size_t bytes;
	uint32_t users;
};

pid_t process_id;

void share_claim(struct socket *socket)
{
	pid_t nobody = 0;

	if (share_needs_claim(socket) &&
	    !atomic_compare_exchange_strong(&socket->share->user, &nobody, process_id))
		share_contest(socket);
}

/* A user that has died, or does not answer, may have had bytes of the stream. */
static void await_return(struct socket *socket)
{
	const struct share *share = socket->share;
	const uint64_t start_ns = now_ns();

	for (uint64_t keeper = share->keeper; keeper; keeper = share->keeper) {
		uint64_t waited_ns = now_ns() - start_ns;

		if (waited_ns >= (keeper_poke(keeper) ? PATIENCE_NS : TICK_PATIENCE_NS) &&
		    share->keeper) {
			(void)kernel_reset(socket->entry.fd);
			STATS_ADD(reset, 1);
			return;
		}
		guard_sleep(clamp_u64(waited_ns / 4, 100 * MICROSECOND, 100 * MILLISECOND));
		if (!socket->entry.descriptors)
			return;
	}
}

void share_contest(struct socket *socket)
{
	if (!socket->share || socket->is_pinned)
		return;
	socket->share->is_contested = true;
	if (socket->is_managed)
		return;
	/* This keeps the socket and its share from being recycled. */
	socket->plain_calls[INWARD]++;
	await_return(socket);
	socket->is_pinned = true;
	socket->plain_calls[INWARD]--;
}

bool share_begin_managing(struct socket *socket)
{
	struct share *share = socket->share;

	if (!share)
		return true;
	if (share->user != process_id)
		return false;
	share->keeper = keeper_id();
	if (!share->is_contested)
		return true;
	share->keeper = 0;
	socket->is_pinned = true;
	return false;
}

void share_end_managing(struct socket *socket)
{
	if (socket->share)
		socket->share->keeper = 0;
}

void share_set_held(struct socket *socket, bool is_held)
{
	if (!socket->share || socket->holds_share == is_held)
		return;
	socket->holds_share = is_held;
	socket->share->holders += is_held ? 1 : UINT32_MAX;
}

bool share_has_heirs(const struct socket *socket)
{
	return socket->share && socket->share->holders > (uint32_t)socket->holds_share;
}

void share_drop(struct socket *socket)
{
	struct sheet *sheet = socket->sheet;

	socket->share = NULL;
	socket->sheet = NULL;
	if (!sheet || --sheet->users)
		return;
	(void)munmap(sheet->shares, sheet->bytes);
	free(sheet);
}

static bool needs_share(const struct socket *socket)
{
	return !socket->share && socket->entry.descriptors &&
	       (socket->is_managed || !socket->is_pinned);
}

static struct sheet *sheet_new(size_t count)
{
	struct sheet *sheet = malloc(sizeof(*sheet));

	if (!sheet)
		return NULL;
	*sheet = (struct sheet){.bytes = count * sizeof(struct share)};
	sheet->shares =
		mmap(NULL, sheet->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (sheet->shares != MAP_FAILED)
		return sheet;
	free(sheet);
	return NULL;
}

static void give_share(struct socket *socket, struct sheet *sheet)
{
	struct share *share = &sheet->shares[sheet->users++];

	if (socket->is_managed || socket->plain_calls[INWARD] || socket->plain_calls[OUTWARD])
		share->user = process_id;
	if (socket->is_managed && !socket->stream.is_cut)
		share->keeper = keeper_id();
	socket->sheet = sheet;
	socket->share = share;
	share_set_held(socket, true);
}

void shares_prepare_fork(void)
{
	size_t count = 0;

	FOR_EACH_SOCKET(node)
	{
		socket_of(node)->is_with_peer = false;
		count += needs_share(socket_of(node));
		/* The peer must not find a process that may never use the socket again. */
		if (!socket_of(node)->is_managed)
			meeting_end(socket_of(node));
	}
	if (!count)
		return;

	struct sheet *sheet = sheet_new(count);

	if (!sheet) {
		pin_sockets(needs_share);
		return;
	}
	FOR_EACH_SOCKET(node)
	if (needs_share(socket_of(node)))
		give_share(socket_of(node), sheet);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the sockets that were counted have it */
}

void shares_count_child(void)
{
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		if (socket->holds_share && socket->entry.descriptors)
			socket->share->holders++;
		if (socket->is_managed)
			keeper_attend(socket);
	}
}

void share_review(struct socket *socket)
{
	if (!socket->is_managed || !socket->share || !socket->share->is_contested)
		return;
	socket->is_pinned = true;
	stream_demand(&socket->stream);
	stream_leave(socket);
	/* The rest of an echo may fit only once the other process reads. */
	if (socket->stream.peer.echo.bytes && stream_is_settled(socket))
		share_end_managing(socket);
}
