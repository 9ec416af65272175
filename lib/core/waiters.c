#include "core/waiters.h"

#include "core/endpoint.h"
#include "sys/clock.h"
#include "sys/error.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define SPIN_NS (50 * MICROSECOND)

void waiters_init(struct waiters *waiters)
{
	*waiters = (struct waiters){.wake_fd = -1,
				    .handle_fd = -1,
				    .queue_fd = -1,
				    .condition = PTHREAD_COND_INITIALIZER};
}

static bool watch(int handle_fd, int fd)
{
	struct epoll_event interest = {.events = EPOLLIN};

	return epoll_ctl(handle_fd, EPOLL_CTL_ADD, fd, &interest) == 0;
}

static bool open_handle(struct endpoint *endpoint)
{
	struct waiters *waiters = &endpoint->waiters;

	waiters->queue_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (waiters->queue_fd < 0)
		return false;
	waiters->handle_fd = epoll_create1(EPOLL_CLOEXEC);
	if (waiters->handle_fd < 0)
		return false;
	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		if (!watch(waiters->handle_fd, endpoint->descriptors[i]))
			return false;
	return watch(waiters->handle_fd, waiters->queue_fd);
}

cci_status_t waiters_open(struct endpoint *endpoint, bool with_handle)
{
	endpoint->waiters.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (endpoint->waiters.wake_fd < 0 || (with_handle && !open_handle(endpoint)))
		return error_set_errno(errno, "cannot make the endpoint's descriptors");
	return CCI_SUCCESS;
}

void waiters_close(struct waiters *waiters)
{
	const int fds[] = {waiters->wake_fd, waiters->handle_fd, waiters->queue_fd};

	for (size_t i = 0; i < sizeof(fds) / sizeof(*fds); i++)
		if (fds[i] >= 0)
			(void)close(fds[i]);
	pthread_cond_destroy(&waiters->condition);
}

static void set_readable(int fd, bool *is_readable, bool wanted)
{
	eventfd_t count = 0;

	if (*is_readable == wanted)
		return;
	*is_readable = wanted;
	(void)(wanted ? eventfd_write(fd, 1) : eventfd_read(fd, &count));
}

void waiters_publish(struct endpoint *endpoint)
{
	struct waiters *waiters = &endpoint->waiters;

	if (waiters->handle_fd >= 0)
		set_readable(waiters->queue_fd, &waiters->handle_raised,
			     endpoint->events.queue.head != NULL);
	if (!waiters->news)
		return;
	waiters->news = false;
	if (waiters->leader_asleep)
		set_readable(waiters->wake_fd, &waiters->leader_woken, true);
	if (waiters->followers)
		pthread_cond_broadcast(&waiters->condition);
}

static void sleep_as_leader(struct endpoint *endpoint, uint64_t deadline_ns)
{
	struct waiters *waiters = &endpoint->waiters;
	struct pollfd fds[ENDPOINT_MAX_DESCRIPTORS + 1] = {{waiters->wake_fd, POLLIN, 0}};
	uint64_t wake_ns = min_u64(deadline_ns, engine_deadline_ns(endpoint));
	struct timespec timeout =
		clock_timespec(wake_ns - min_u64(wake_ns, endpoint->engine.now_ns));

	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		fds[i + 1] = (struct pollfd){endpoint->descriptors[i], POLLIN, 0};
	waiters->leader_asleep = true;
	endpoint_unlock(endpoint);
	(void)ppoll(fds, endpoint->descriptor_count + 1, wake_ns == NEVER ? NULL : &timeout, NULL);
	endpoint_lock(endpoint);
	waiters->leader_asleep = false;
	set_readable(waiters->wake_fd, &waiters->leader_woken, false);
}

/* The leader, or the background threads once it has gone, work for the followers. */
static void sleep_as_follower(struct endpoint *endpoint, uint64_t deadline_ns)
{
	struct waiters *waiters = &endpoint->waiters;
	struct timespec deadline = clock_timespec(deadline_ns);

	waiters->followers++;
	if (deadline_ns == NEVER)
		pthread_cond_wait(&waiters->condition, &endpoint->engine.lock);
	else
		pthread_cond_clockwait(&waiters->condition, &endpoint->engine.lock, CLOCK_MONOTONIC,
				       &deadline);
	waiters->followers--;
}

bool waiters_wait(struct endpoint *endpoint, bool (*test)(const void *subject), const void *subject,
		  uint64_t deadline_ns)
{
	uint64_t spin_end_ns = 0;

	for (;;) {
		bool arrived = engine_poll(endpoint);
		uint64_t now_ns = endpoint->engine.now_ns;

		if (test(subject))
			return true;
		if (now_ns >= deadline_ns)
			return false;
		if (arrived || !spin_end_ns)
			spin_end_ns = now_ns + SPIN_NS;
		if (now_ns < spin_end_ns) {
			endpoint_unlock_politely(endpoint);
			endpoint_lock(endpoint);
			continue;
		}
		waiters_publish(endpoint);
		if (endpoint->waiters.leader_asleep)
			sleep_as_follower(endpoint, deadline_ns);
		else
			sleep_as_leader(endpoint, deadline_ns);
	}
}
