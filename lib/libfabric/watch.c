#include "libfabric/watch.h"

#include "libfabric/port.h"
#include "util/readiness.h"
#include "util/stdio_guard.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define SPIN_NS (50 * MICROSECOND)
#define LONGEST_BLIND_NAP_NS (100 * MILLISECOND)

struct feed {
	struct list member;
	struct port *port;
	uint32_t users;
};

static struct feed *feed_at(struct list *node)
{
	return CONTAINER_OF(node, struct feed, member);
}

static int include(const struct watch *watch, int fd)
{
	struct epoll_event interest = {.events = EPOLLIN};

	if (fd < 0)
		return fd;
	return epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd, &interest) == 0 || errno == EEXIST
		       ? 0
		       : -errno;
}

int watch_open(struct watch *watch, enum fi_wait_obj wait_obj)
{
	if (wait_obj != FI_WAIT_NONE && wait_obj != FI_WAIT_UNSPEC && wait_obj != FI_WAIT_FD &&
	    wait_obj != FI_WAIT_YIELD)
		return -FI_ENOSYS;
	*watch = (struct watch){.wait_obj = wait_obj,
				.epoll_fd = -1,
				.bell_fd = -1,
				.has_handles = wait_obj == FI_WAIT_FD};
	list_init(&watch->feeds);
	lock_init(&watch->lock, BIAS_AGAIN_AND_AGAIN);
	lock_init(&watch->news_lock, BIAS_AGAIN_AND_AGAIN);
	if (wait_obj == FI_WAIT_NONE)
		return 0;
	watch->epoll_fd = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
	watch->bell_fd =
		watch->epoll_fd < 0 ? -1 : NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));

	int result = watch->bell_fd < 0 ? -errno : include(watch, watch->bell_fd);

	if (result)
		watch_close(watch);
	return result;
}

void watch_close(struct watch *watch)
{
	if (watch->epoll_fd >= 0)
		(void)close(watch->epoll_fd);
	if (watch->bell_fd >= 0)
		(void)close(watch->bell_fd);
	lock_destroy(&watch->lock);
	lock_destroy(&watch->news_lock);
}

int watch_control(struct watch *watch, int command, void *argument)
{
	if (command == FI_GETWAITOBJ) {
		*(enum fi_wait_obj *)argument = watch->wait_obj;
		return 0;
	}
	if (command != FI_GETWAIT)
		return -FI_ENOSYS;
	if (watch->wait_obj != FI_WAIT_FD)
		return -FI_ENODATA;
	*(int *)argument = watch->epoll_fd;
	return 0;
}

static struct feed *find(const struct watch *watch, const struct port *port)
{
	LIST_FOR_EACH (node, &watch->feeds)
		if (feed_at(node)->port == port)
			return feed_at(node);
	return NULL;
}

static int add_feed(struct watch *watch, struct port *port)
{
	struct feed *feed = malloc(sizeof(*feed));
	int result = feed ? 0 : -FI_ENOMEM;

	if (feed && watch->has_handles)
		result = include(watch, port_handle(port));
	if (!feed || result) {
		free(feed);
		return result;
	}
	*feed = (struct feed){.port = port, .users = 1};
	list_append(&watch->feeds, &feed->member);
	return 0;
}

int watch_add(struct watch *watch, struct port *port)
{
	lock_take(&watch->lock);

	struct feed *feed = find(watch, port);
	int result = feed ? 0 : add_feed(watch, port);

	if (feed)
		feed->users++;
	lock_release(&watch->lock);
	return result;
}

void watch_remove(struct watch *watch, const struct port *port)
{
	lock_take(&watch->lock);

	struct feed *feed = find(watch, port);

	if (feed && --feed->users == 0) {
		if (watch->has_handles)
			(void)epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, port_handle(feed->port),
					NULL);
		list_remove(&feed->member);
		free(feed);
	}
	lock_release(&watch->lock);
}

void watch_progress(struct watch *watch)
{
	lock_take(&watch->lock);
	LIST_FOR_EACH (node, &watch->feeds)
		port_progress(feed_at(node)->port);
	lock_offer_bias(&watch->lock);
	lock_release(&watch->lock);
}

void watch_progress_for_sleep(struct watch *watch)
{
	lock_take(&watch->lock);
	LIST_FOR_EACH (node, &watch->feeds) {
		if (cci_arm_os_handle(feed_at(node)->port->endpoint, 0) != CCI_SUCCESS)
			port_progress(feed_at(node)->port);
	}
	lock_release(&watch->lock);
}

void watch_ring(struct watch *watch)
{
	if (watch->is_ringing || (!watch->sleepers && watch->wait_obj != FI_WAIT_FD))
		return;
	watch->is_ringing = true;
	(void)eventfd_write(watch->bell_fd, 1);
}

/* Not while a thread sleeps, which might not have heard it yet. */
void watch_hush(struct watch *watch)
{
	eventfd_t count = 0;

	if (!watch->is_ringing || watch->sleepers)
		return;
	watch->is_ringing = false;
	(void)eventfd_read(watch->bell_fd, &count);
}

/* It fails if the process can have no more descriptors. */
static bool take_handles(struct watch *watch)
{
	int result = 0;

	lock_take(&watch->lock);
	if (!watch->has_handles) {
		LIST_FOR_EACH (node, &watch->feeds)
			result = result ? result : include(watch, port_handle(feed_at(node)->port));
		watch->has_handles = !result;
	}
	lock_release(&watch->lock);
	return !result;
}

/* Gives 1 if the wait is over, 0 if it is worth another look, or an error. */
static int nap(struct watch *watch, const struct wait *wait, uint64_t duration_ns)
{
	struct timespec timeout = {(time_t)(duration_ns / SECOND), (long)(duration_ns % SECOND)};
	struct pollfd set = {watch->epoll_fd, POLLIN, 0};

	lock_take(&watch->news_lock);
	watch_hush(watch);
	watch->sleepers++;
	lock_release(&watch->news_lock);
	watch_progress_for_sleep(watch);

	int result = wait->is_over(wait->subject, true);

	if (!result && wait_readable(&set, 1, &timeout) < 0)
		result = -errno;
	lock_take(&watch->news_lock);
	watch->sleepers--;
	lock_release(&watch->news_lock);
	return result;
}

int watch_wait(struct watch *watch, const struct wait *wait)
{
	const uint64_t start_ns = clock_now_ns();
	const uint64_t deadline_ns =
		wait->timeout_ms < 0 ? NEVER : start_ns + (uint64_t)wait->timeout_ms * MILLISECOND;
	uint64_t spin_end_ns = start_ns + SPIN_NS;

	if (watch->wait_obj == FI_WAIT_NONE)
		return -FI_EINVAL;
	while (!wait->is_over(wait->subject, false)) {
		watch_progress(watch);
		if (wait->is_over(wait->subject, false))
			break;

		uint64_t time_ns = clock_now_ns();

		if (time_ns >= deadline_ns)
			return -FI_ETIMEDOUT;
		if (time_ns < spin_end_ns)
			continue;

		bool ports_wake_it =
			watch->wait_obj == FI_WAIT_FD || (!wait->is_rare && take_handles(watch));
		uint64_t longest_ns = ports_wake_it ? NEVER
						    : clamp_u64(time_ns - start_ns, MILLISECOND,
								LONGEST_BLIND_NAP_NS);
		int result = nap(watch, wait, min_u64(deadline_ns - time_ns, longest_ns));

		if (result)
			return result < 0 ? result : 0;
		spin_end_ns = clock_now_ns() + SPIN_NS;
	}
	return 0;
}
