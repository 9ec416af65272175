#include "core/waiters.h"

#include "core/endpoint.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "util/readiness.h"
#include "util/stdio_guard.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Arrivals prolong a spin, but only a nap lets a cancellation in. */
#define LONGEST_SPIN_NS MILLISECOND

_Thread_local const void *waiters_awaited;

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

bool waiters_watch(const struct endpoint *endpoint, int epoll_fd)
{
	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		if (!watch(epoll_fd, endpoint->descriptors[i]))
			return false;
	return watch(epoll_fd, endpoint->waiters.queue_fd);
}

static bool open_queue_fd(struct waiters *waiters)
{
	if (waiters->queue_fd < 0)
		waiters->queue_fd = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	return waiters->queue_fd >= 0;
}

static bool open_handle(struct endpoint *endpoint)
{
	struct waiters *waiters = &endpoint->waiters;

	if (!open_queue_fd(waiters))
		return false;
	waiters->has_handle = true;
	waiters->handle_fd = epoll_create1(EPOLL_CLOEXEC);
	return waiters->handle_fd >= 0 && waiters_watch(endpoint, waiters->handle_fd);
}

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		(void)close(*fd);
	*fd = -1;
}

cci_status_t waiters_prepare_for_group(struct waiters *waiters)
{
	return open_queue_fd(waiters)
		       ? CCI_SUCCESS
		       : error_set_errno(errno, "cannot make a descriptor for a group's member");
}

void waiters_use_group_handle(struct endpoint *endpoint)
{
	if (endpoint->waiters.has_handle)
		return;
	endpoint->waiters.has_handle = true;
	(void)engine_clock(endpoint);
	engine_arm(endpoint);
	engine_help(endpoint);
}

cci_status_t waiters_open(struct endpoint *endpoint, bool with_handle)
{
	endpoint->waiters.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (endpoint->waiters.wake_fd < 0 || (with_handle && !open_handle(endpoint)))
		return error_set_resource(errno, CCI_CTP_WATCHES,
					  "cannot make the endpoint's descriptors");
	return CCI_SUCCESS;
}

void waiters_close(struct waiters *waiters)
{
	close_if_open(&waiters->wake_fd);
	close_if_open(&waiters->handle_fd);
	close_if_open(&waiters->queue_fd);
	pthread_cond_destroy(&waiters->condition);
}

static void set_readable(struct endpoint *endpoint, int fd, bool *is_readable, bool wanted)
{
	eventfd_t count = 0;

	if (*is_readable == wanted)
		return;
	engine_shield(&endpoint->engine);
	*is_readable = wanted;
	(void)(wanted ? eventfd_write(fd, 1) : eventfd_read(fd, &count));
}

void waiters_raise_handle(struct endpoint *endpoint)
{
	struct waiters *waiters = &endpoint->waiters;

	if (waiters_handle_is_live(waiters))
		set_readable(endpoint, waiters->queue_fd, &waiters->handle_raised, true);
}

void waiters_pause_handle(struct endpoint *endpoint, bool is_paused)
{
	struct waiters *waiters = &endpoint->waiters;

	waiters->handle_paused = is_paused;
	if (is_paused)
		set_readable(endpoint, waiters->queue_fd, &waiters->handle_raised, false);
	(void)engine_clock(endpoint);
	engine_arm(endpoint);
	if (!is_paused)
		engine_before_sleep(endpoint);
}

static bool has_work(const struct endpoint *endpoint)
{
	for (uint32_t i = 0; i < endpoint->link_count; i++)
		if (endpoint->links[i].hides_input)
			return true;
	return endpoint->events.queue.head != NULL;
}

APART void waiters_publish(struct endpoint *endpoint)
{
	struct waiters *waiters = &endpoint->waiters;

	if (waiters_handle_is_live(waiters))
		set_readable(endpoint, waiters->queue_fd, &waiters->handle_raised,
			     has_work(endpoint));
	if (!waiters->news)
		return;
	waiters->news = false;
	if (waiters->leader_asleep)
		set_readable(endpoint, waiters->wake_fd, &waiters->leader_woken, true);
	if (waiters->followers)
		pthread_cond_broadcast(&waiters->condition);
}

/* One thread's sleep. */
struct nap {
	struct endpoint *endpoint;
	uint64_t deadline_ns;
	int cancel_state; /* while it sleeps */
	bool leads;
};

static void sleep_as_leader(const struct nap *nap)
{
	struct endpoint *endpoint = nap->endpoint;
	struct pollfd fds[ENDPOINT_MAX_DESCRIPTORS + 1] = {{endpoint->waiters.wake_fd, POLLIN, 0}};

	endpoint->waiters.leader_asleep = true;
	engine_shield(&endpoint->engine);
	engine_arm(endpoint);

	uint64_t wake_ns = min_u64(nap->deadline_ns, engine_deadline_ns(endpoint));
	struct timespec timeout =
		clock_timespec(wake_ns - min_u64(wake_ns, endpoint->engine.now_ns));

	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		fds[i + 1] = (struct pollfd){endpoint->descriptors[i], POLLIN, 0};
	endpoint_unlock(endpoint);
	pthread_setcancelstate(nap->cancel_state, NULL);
	(void)wait_readable(fds, endpoint->descriptor_count + 1,
			    wake_ns == NEVER ? NULL : &timeout);
}

static void sleep_as_follower(const struct nap *nap)
{
	struct waiters *waiters = &nap->endpoint->waiters;
	struct engine *engine = &nap->endpoint->engine;
	struct timespec deadline = clock_timespec(nap->deadline_ns);

	waiters->followers++;
	engine->shielded = false;
	pthread_setcancelstate(nap->cancel_state, NULL);
	if (nap->deadline_ns == NEVER)
		pthread_cond_wait(&waiters->condition, &engine->lock.mutex);
	else
		pthread_cond_clockwait(&waiters->condition, &engine->lock.mutex, CLOCK_MONOTONIC,
				       &deadline);
}

static void wake_up(const struct nap *nap)
{
	struct waiters *waiters = &nap->endpoint->waiters;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	if (!nap->leads) {
		waiters->followers--;
		return;
	}
	endpoint_lock(nap->endpoint);
	waiters->leader_asleep = false;
	set_readable(nap->endpoint, waiters->wake_fd, &waiters->leader_woken, false);
}

/* A follower must take the lead, and a thread that is destroying the endpoint counts callers. */
static void leave(struct endpoint *endpoint)
{
	endpoint->waiters.callers--;
	waiters_awaited = NULL;
	endpoint->waiters.news |= !endpoint->waiters.leader_asleep || endpoint->closing;
}

static void on_cancel(void *argument)
{
	const struct nap *nap = argument;

	wake_up(nap);
	leave(nap->endpoint);
	(void)engine_poll(nap->endpoint);
	endpoint_unlock(nap->endpoint);
}

static void take_nap(struct nap *nap)
{
	waiters_publish(nap->endpoint);
	nap->leads = !nap->endpoint->waiters.leader_asleep;
	pthread_cleanup_push(on_cancel, nap);
	(nap->leads ? sleep_as_leader : sleep_as_follower)(nap);
	wake_up(nap);
	pthread_cleanup_pop(0);
}

static bool poll_until(const struct wait *wait, struct nap *nap)
{
	struct endpoint *endpoint = nap->endpoint;
	uint64_t spin_end_ns = 0;
	uint64_t nap_due_ns = NEVER;

	for (;;) {
		bool arrived = engine_poll(endpoint);
		uint64_t now_ns = endpoint->engine.now_ns;

		if (wait->is_over(wait->subject))
			return true;
		if (now_ns >= wait->deadline_ns)
			return false;
		if (arrived || !spin_end_ns)
			spin_end_ns = now_ns + SPIN_NS;
		nap_due_ns = min_u64(nap_due_ns, now_ns + LONGEST_SPIN_NS);
		if (now_ns >= min_u64(spin_end_ns, nap_due_ns)) {
			take_nap(nap);
			nap_due_ns = NEVER;
		} else {
			endpoint_unlock_politely(endpoint);
			endpoint_lock(endpoint);
		}
	}
}

APART bool waiters_wait(struct endpoint *endpoint, struct wait wait)
{
	struct engine *engine = &endpoint->engine;

	/* Dropping the lock on the way must not let a cancellation in. */
	engine_shield(engine);

	int callers_state = engine->cancel_state;
	struct nap nap = {.endpoint = endpoint,
			  .deadline_ns = wait.deadline_ns,
			  .cancel_state =
				  wait.cancellable ? callers_state : PTHREAD_CANCEL_DISABLE};

	engine->cancel_state = PTHREAD_CANCEL_DISABLE;
	waiters_awaited = endpoint;
	endpoint->waiters.callers++;

	bool is_over = poll_until(&wait, &nap);

	leave(endpoint);
	engine->cancel_state = callers_state;
	return is_over;
}
