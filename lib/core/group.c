#include "core/group.h"

#include "core/quick.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "util/readiness.h"
#include "util/stdio_guard.h"

#include <sys/epoll.h>
#include <unistd.h>

static struct list groups = {&groups, &groups};

static struct endpoint *endpoint_at(struct list *node)
{
	return CONTAINER_OF(node, struct endpoint, in_group);
}

cci_status_t group_open(bool with_handle, struct cci_group **made)
{
	struct cci_group *group = calloc(1, sizeof(*group));

	if (!group)
		return error_set(CCI_ENOMEM, "out of memory for a group");
	group->epoll_fd = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
	if (group->epoll_fd < 0) {
		cci_status_t status = error_set_errno(errno, "cannot make a group's descriptor");

		free(group);
		return status;
	}
	group->is_watched = with_handle;
	lock_init(&group->lock, BIAS_NEVER);
	list_init(&group->endpoints);
	list_append(&groups, &group->member);
	*made = group;
	return CCI_SUCCESS;
}

static void unwatch(const struct cci_group *group, const struct endpoint *endpoint)
{
	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		(void)epoll_ctl(group->epoll_fd, EPOLL_CTL_DEL, endpoint->descriptors[i], NULL);
	(void)epoll_ctl(group->epoll_fd, EPOLL_CTL_DEL, endpoint->waiters.queue_fd, NULL);
}

/* Not the endpoint's own handle, since the kernel limits how deep such sets may nest. */
static cci_status_t watch(const struct cci_group *group, struct endpoint *endpoint)
{
	endpoint_lock(endpoint);
	waiters_use_group_handle(endpoint);
	endpoint_unlock(endpoint);
	if (waiters_watch(endpoint, group->epoll_fd))
		return CCI_SUCCESS;

	cci_status_t status =
		error_set_resource(errno, CCI_CTP_WATCHES, "cannot watch an endpoint");

	unwatch(group, endpoint);
	return status;
}

static void leave(struct endpoint *endpoint)
{
	struct cci_group *group = endpoint->group;

	lock_take(&group->lock);
	if (group->is_watched)
		unwatch(group, endpoint);
	list_remove(&endpoint->in_group);
	lock_release(&group->lock);
	endpoint->group = NULL;
}

cci_status_t group_assign(struct endpoint *endpoint, struct cci_group *group)
{
	if (endpoint->group && endpoint->group != group)
		leave(endpoint);
	if (!group || endpoint->group)
		return CCI_SUCCESS;
	endpoint_lock(endpoint);

	cci_status_t status = waiters_prepare_for_group(&endpoint->waiters);

	endpoint_unlock(endpoint);
	lock_take(&group->lock);
	if (status == CCI_SUCCESS && group->is_watched)
		status = watch(group, endpoint);
	if (status == CCI_SUCCESS) {
		list_append(&group->endpoints, &endpoint->in_group);
		endpoint->group = group;
	}
	lock_release(&group->lock);
	return status;
}

cci_status_t group_close(struct cci_group *group)
{
	if (atomic_load(&group->callers))
		return error_set(CCI_EBUSY, "a thread is waiting on the group");
	LIST_FOR_EACH (node, &group->endpoints)
		leave(endpoint_at(node));
	list_remove(&group->member);
	(void)close(group->epoll_fd);
	lock_destroy(&group->lock);
	free(group);
	return CCI_SUCCESS;
}

void groups_close(void)
{
	LIST_FOR_EACH (node, &groups) {
		struct cci_group *group = CONTAINER_OF(node, struct cci_group, member);

		if (!group->inherited)
			(void)group_close(group);
	}
}

void groups_abandon(void)
{
	LIST_FOR_EACH (node, &groups)
		CONTAINER_OF(node, struct cci_group, member)->inherited = true;
}

enum effort {
	EFFORT_LOOK,
	EFFORT_POLL,
	EFFORT_BEFORE_SLEEP
};

static struct event *take_from(struct endpoint *endpoint, enum effort effort)
{
	endpoint_lock(endpoint);
	if (effort == EFFORT_BEFORE_SLEEP)
		engine_before_sleep(endpoint);
	else if (effort == EFFORT_POLL && !endpoint->events.queue.head && !quick_poll(endpoint))
		(void)engine_poll(endpoint);

	struct event *event = event_take(endpoint);

	if (event) {
		quick_note_taken(endpoint, 1);
		endpoint_unlock(endpoint);
	} else {
		endpoint_unlock_politely(endpoint);
	}
	return event;
}

static struct event *take(struct cci_group *group, enum effort effort)
{
	LIST_FOR_EACH (node, &group->endpoints) {
		struct event *event = take_from(endpoint_at(node), effort);

		if (event) {
			list_remove(node);
			list_append(&group->endpoints, node);
			return event;
		}
	}
	return NULL;
}

static cci_status_t watch_all(struct cci_group *group)
{
	LIST_FOR_EACH (node, &group->endpoints) {
		cci_status_t status = watch(group, endpoint_at(node));

		if (status != CCI_SUCCESS) {
			while ((node = node->previous) != &group->endpoints)
				unwatch(group, endpoint_at(node));
			return status;
		}
	}
	group->is_watched = true;
	return CCI_SUCCESS;
}

/* Events that are queued come first, or each would cost a poll of every idle endpoint. */
static cci_status_t try_once(struct cci_group *group, bool will_sleep, struct event **event)
{
	lock_take(&group->lock);

	cci_status_t status = will_sleep && !group->is_watched ? watch_all(group) : CCI_SUCCESS;

	if (status == CCI_SUCCESS)
		*event = take(group, EFFORT_LOOK);
	if (status == CCI_SUCCESS && !*event)
		*event = take(group, will_sleep ? EFFORT_BEFORE_SLEEP : EFFORT_POLL);

	bool contended = atomic_load_explicit(&group->lock.contenders, memory_order_relaxed);

	lock_release(&group->lock);
	if (contended)
		sched_yield();
	return status;
}

static void step_out(void *group)
{
	atomic_fetch_sub(&((struct cci_group *)group)->callers, 1);
	waiters_awaited = NULL;
}

static void nap(struct cci_group *group, uint64_t duration_ns, int cancel_state)
{
	struct timespec timeout = clock_timespec(duration_ns);
	struct pollfd set = {group->epoll_fd, POLLIN, 0};

	pthread_cleanup_push(step_out, group);
	pthread_setcancelstate(cancel_state, NULL);
	(void)wait_readable(&set, 1, &timeout);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	pthread_cleanup_pop(0);
}

cci_status_t group_wait(struct cci_group *group, uint64_t timeout_ns, struct event **event)
{
	uint64_t now_ns = timeout_ns ? clock_now_ns() : 0;
	uint64_t deadline_ns = saturating_add(now_ns, timeout_ns);
	uint64_t spin_end_ns = now_ns + SPIN_NS;
	cci_status_t status = CCI_SUCCESS;
	int cancel_state = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	waiters_awaited = group;
	atomic_fetch_add(&group->callers, 1);
	for (;;) {
		bool will_sleep = now_ns >= spin_end_ns && now_ns < deadline_ns;

		status = try_once(group, will_sleep, event);
		if (status != CCI_SUCCESS || *event || now_ns >= deadline_ns)
			break;
		if (will_sleep)
			nap(group, deadline_ns - now_ns, cancel_state);
		now_ns = clock_now_ns();
		if (will_sleep)
			spin_end_ns = now_ns + SPIN_NS;
	}
	step_out(group);
	pthread_setcancelstate(cancel_state, NULL);
	return status == CCI_SUCCESS && !*event ? CCI_ETIMEDOUT : status;
}
