#include "preload/poller.h"

#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/own.h"
#include "util/stdio_guard.h"

#include <stdlib.h>
#include <sys/eventfd.h>

static struct list spare_pollers = {&spare_pollers, &spare_pollers};
static struct list pollers = {&pollers, &pollers};
static uint32_t nudge_count;

static struct poller *poller_of(struct list *member)
{
	return CONTAINER_OF(member, struct poller, member);
}

/* The poller's own address marks it, which the program cannot have put into an event. */
void poller_nudge(struct poller *poller)
{
	if (!poller->plain_waits || poller->nudge >= 0)
		return;
	poller->was_nudged = true;
	poller->nudge = NEW_DESCRIPTOR(eventfd(1, EFD_CLOEXEC));
	nudge_count += poller->nudge >= 0;
	(void)epoll_ctl(poller->entry.fd, EPOLL_CTL_ADD, poller->nudge,
			&(struct epoll_event){EPOLLIN, {.u64 = (uintptr_t)poller}});
}

static void end_nudge(struct poller *poller)
{
	if (poller->nudge < 0)
		return;
	(void)epoll_ctl(poller->entry.fd, EPOLL_CTL_DEL, poller->nudge, NULL);
	own_close(&poller->nudge);
	nudge_count--;
}

void poller_review_nudge(struct poller *poller)
{
	if (!poller->plain_waits || !poller->held_count)
		end_nudge(poller);
}

void poller_count_wait(struct poller *poller, bool is_waiting)
{
	poller->plain_waits += is_waiting ? 1 : UINT32_MAX;
	if (!poller->held_count)
		return;

	GUARD_SCOPE;

	poller_nudge(poller);
	poller_review_nudge(poller);
}

int poller_sift(const struct poller *poller, struct epoll_event *events, int count)
{
	for (int i = 0; poller->was_nudged && i < count; i++)
		if (events[i].data.u64 == (uintptr_t)poller)
			events[i] = events[--count];
	return count;
}

void pollers_await_nudges(void)
{
	while (nudge_count) {
		guard_sleep(100 * MICROSECOND);
		LIST_FOR_EACH (node, &pollers)
			poller_review_nudge(poller_of(node));
	}
}

static struct poller *take_spare(void)
{
	LIST_FOR_EACH (node, &spare_pollers) {
		if (!poller_of(node)->plain_waits && !poller_of(node)->callers) {
			list_remove(node);
			return poller_of(node);
		}
	}

	struct poller *poller = calloc(1, sizeof(*poller));

	if (poller)
		poller->entry.kind = ENTRY_POLLER;
	return poller;
}

void poller_track(int fd)
{
	struct poller *poller = take_spare();

	if (!poller)
		return;
	poller->entry.fd = fd;
	poller->entry.descriptors = 1;
	poller->nudge = -1;
	poller->is_inherited = false;
	poller->is_exposed = false;
	list_init(&poller->interests);
	list_init(&poller->ready);
	list_append(&pollers, &poller->member);
	table_set(fd, &poller->entry);
}

void poller_lose_descriptor(struct poller *poller, int fd)
{
	if (--poller->entry.descriptors) {
		if (poller->entry.fd == fd)
			poller->entry.fd = table_find(&poller->entry);
		return;
	}
	poller_drop_interests(poller);
	end_nudge(poller);
	poller->entry.fd = -1;
	list_remove(&poller->member);
	list_append(&spare_pollers, &poller->member);
}

void pollers_abandon(void)
{
	nudge_count = 0;
	LIST_FOR_EACH (node, &pollers) {
		struct poller *poller = poller_of(node);

		poller->nudge = -1;
		poller->plain_waits = 0;
		poller->callers = 0;
		poller->is_inherited = true;
		poller_disown_interests(poller);
	}
}
