#include "preload/peer.h"

#include "preload/kernel.h"
#include "preload/own.h"
#include "util/stdio_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	/* A record takes memory only as far as it is written. */
	RECORD_UNIT = 64 << 10
};

static bool map(struct peer *peer, int fd, size_t bytes, bool is_creator)
{
	char *both = mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (both == MAP_FAILED)
		return false;
	peer->record_bytes = bytes;
	peer->ours = (void *)(both + (is_creator ? 0 : bytes));
	peer->its = (void *)(both + (is_creator ? bytes : 0));
	return true;
}

int peer_create_records(struct peer *peer, size_t window)
{
	const size_t bytes = (window / RECORD_UNIT + 1) * RECORD_UNIT;
	int fd = NEW_DESCRIPTOR(memfd_create("cci-preload", MFD_CLOEXEC | MFD_ALLOW_SEALING));

	if (ftruncate(fd, (off_t)(2 * bytes)) < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0 ||
	    !map(peer, fd, bytes, true))
		own_close(&fd);
	return fd;
}

bool peer_map_records(struct peer *peer, int fd)
{
	const int seals = fcntl(fd, F_GET_SEALS);
	struct stat facts;

	return !peer->ours && seals > 0 && seals & F_SEAL_SHRINK && fstat(fd, &facts) == 0 &&
	       facts.st_size <= INT32_MAX && facts.st_size / 2 % RECORD_UNIT == 0 &&
	       map(peer, fd, (size_t)facts.st_size / 2, false);
}

/* As much of that range as lies together. */
static struct iovec spill_at(const struct peer *peer, struct peer_record *record, uint64_t offset,
			     uint64_t length)
{
	const size_t at = offset % peer_spill_bytes(peer);

	return (struct iovec){record->spill + at, min_u64(length, peer_spill_bytes(peer) - at)};
}

void peer_spill(struct peer *peer, uint64_t offset, const struct view *view)
{
	if (peer->ours->spill_end != offset)
		peer->ours->spill_start = offset;
	for (uint32_t i = 1; i <= view->count; i++) {
		const struct iovec *part = &view->parts[i];

		for (size_t done = 0; done < part->iov_len;) {
			const struct iovec room =
				spill_at(peer, peer->ours, offset, part->iov_len - done);

			memcpy(room.iov_base, (const char *)part->iov_base + done, room.iov_len);
			done += room.iov_len;
			offset += room.iov_len;
		}
	}
	atomic_store_explicit(&peer->ours->spill_end, offset, memory_order_release);
}

bool peer_take_spill(const struct peer *peer, uint64_t received, struct queue *queue)
{
	const uint64_t end = peer->its->spill_end;

	if (end > received &&
	    (peer->its->spill_start > received || end - received > peer_spill_bytes(peer)))
		return false;
	while (received < end) {
		const struct iovec run = spill_at(peer, peer->its, received, end - received);

		if (!queue_add_copy(queue, run.iov_base, run.iov_len))
			return false;
		received += run.iov_len;
	}
	return true;
}

static void make_close_reset(const struct peer *peer)
{
	kernel_set_linger(peer->fd, (struct linger){.l_onoff = 1});
}

static void add_to_echo(void *subject, const uint8_t *bytes, size_t length)
{
	struct peer *peer = subject;

	if (peer->fd < 0 || queue_add_copy(&peer->echo, bytes, length))
		return;
	make_close_reset(peer);
	peer_release(peer);
}

/* Returns whether there is more to write later. */
static bool write_echo(struct peer *peer)
{
	while (peer->echo.bytes) {
		const struct iovec front = queue_front(&peer->echo);
		ssize_t count =
			send(peer->fd, front.iov_base, front.iov_len, MSG_DONTWAIT | MSG_NOSIGNAL);

		if (count < 0)
			return errno == EAGAIN;
		queue_drop(&peer->echo, (uint64_t)count);
	}
	return false;
}

void peer_start_echo(struct peer *peer, const struct queue *bytes)
{
	/* Its send buffer has room for a window, unless this limit applies. */
	(void)setsockopt(peer->fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){INT32_MAX}, sizeof(int));
	queue_visit(bytes, add_to_echo, peer);
	(void)write_echo(peer);
}

void peer_finish(struct peer *peer)
{
	if (!write_echo(peer))
		peer_release(peer);
}

void peer_release(struct peer *peer)
{
	if (peer->echo.bytes)
		make_close_reset(peer);
	queue_clear(&peer->echo);
	own_close(&peer->fd);
	if (peer->ours)
		(void)munmap(peer->ours < peer->its ? peer->ours : peer->its,
			     2 * peer->record_bytes);
	peer->ours = NULL;
	peer->its = NULL;
}
