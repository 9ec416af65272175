#include "preload/interest.h"

#include "preload/guard.h"
#include "preload/own.h"
#include "preload/pin.h"
#include "preload/share.h"
#include "preload/sleep.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#define ALWAYS_WANTED (EPOLLERR | EPOLLHUP)

enum place {
	PLACE_KERNEL,
	PLACE_HELD,
	PLACE_NOWHERE /* a spent one-shot, which the kernel could not be given as such */
};

struct interest {
	struct socket *socket;
	struct poller *poller;
	int fd;
	struct epoll_event event;
	enum place place;
	bool is_armed; /* known only while it is held */
	struct list of_socket, of_poller, ready;
};

/* Nothing is freed, since a signal handler may close a descriptor. */
static struct list spare_interests = {&spare_interests, &spare_interests};
static struct list spare_pollers = {&spare_pollers, &spare_pollers};
static struct list pollers = {&pollers, &pollers};
static uint32_t nudge_count;

#define INTEREST_OF(node, list) CONTAINER_OF(node, struct interest, list)

static struct poller *poller_of(struct list *member)
{
	return CONTAINER_OF(member, struct poller, member);
}

/* The poller's own address marks it, which the program cannot have put into an event. */
static void nudge(struct poller *poller)
{
	if (!poller->plain_waits || poller->nudge >= 0)
		return;
	poller->was_nudged = true;
	poller->nudge = eventfd(1, EFD_CLOEXEC);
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

static void review_nudge(struct poller *poller)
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

	nudge(poller);
	review_nudge(poller);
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
			review_nudge(poller_of(node));
	}
}

static void make_ready(struct interest *interest)
{
	if (interest->place != PLACE_HELD || !interest->is_armed ||
	    list_is_linked(&interest->ready))
		return;
	list_append(&interest->poller->ready, &interest->ready);
	sleepers_wake(interest->poller);
}

static void set_place(struct interest *interest, enum place place)
{
	struct poller *poller = interest->poller;
	bool was_held = interest->place == PLACE_HELD;

	interest->place = place;
	if (place == PLACE_HELD && !was_held) {
		poller->held_count++;
		nudge(poller);
	} else if (place != PLACE_HELD && was_held) {
		list_remove(&interest->ready);
		poller->held_count--;
		review_nudge(poller);
	}
}

static int ask_kernel(struct interest *interest, int operation)
{
	return epoll_ctl(interest->poller->entry.fd, operation, interest->fd, &interest->event) < 0
		       ? -errno
		       : 0;
}

static void drop(struct interest *interest)
{
	set_place(interest, PLACE_NOWHERE);
	list_remove(&interest->of_socket);
	list_remove(&interest->of_poller);
	list_append(&spare_interests, &interest->of_poller);
}

static void hand_back(struct interest *interest)
{
	if (interest->place == PLACE_HELD)
		set_place(interest, interest->is_armed && ask_kernel(interest, EPOLL_CTL_ADD) == 0
					    ? PLACE_KERNEL
					    : PLACE_NOWHERE);
}

void interests_hold(struct socket *socket)
{
	LIST_FOR_EACH (node, &socket->interests) {
		struct interest *interest = INTEREST_OF(node, of_socket);

		if (interest->place == PLACE_KERNEL)
			(void)ask_kernel(interest, EPOLL_CTL_DEL);
		interest->is_armed = !(interest->event.events & EPOLLONESHOT);
		set_place(interest, PLACE_HELD);
		make_ready(interest);
	}
}

void interests_hand_back(struct socket *socket)
{
	LIST_FOR_EACH (node, &socket->interests)
		hand_back(INTEREST_OF(node, of_socket));
}

void interests_stir(struct socket *socket, uint32_t events)
{
	events |= (events & EPOLLIN ? EPOLLRDNORM : 0) | (events & EPOLLOUT ? EPOLLWRNORM : 0);
	LIST_FOR_EACH (node, &socket->interests) {
		struct interest *interest = INTEREST_OF(node, of_socket);

		if (events & (interest->event.events | ALWAYS_WANTED))
			make_ready(interest);
	}
}

void interests_drop(struct socket *socket, int fd)
{
	LIST_FOR_EACH (node, &socket->interests)
		if (fd == ANY_DESCRIPTOR || INTEREST_OF(node, of_socket)->fd == fd)
			drop(INTEREST_OF(node, of_socket));
}

/* In any poller, if that is NULL. */
static struct interest *find(const struct socket *socket, const struct poller *poller, int fd)
{
	LIST_FOR_EACH (node, &socket->interests) {
		struct interest *interest = INTEREST_OF(node, of_socket);

		if (interest->fd == fd && (!poller || interest->poller == poller))
			return interest;
	}
	return NULL;
}

bool interests_name(const struct socket *socket, int fd)
{
	return find(socket, NULL, fd) != NULL;
}

uint32_t interests_one_shot(const struct socket *socket)
{
	uint32_t count = 0;

	LIST_FOR_EACH (node, &socket->interests)
		count += (INTEREST_OF(node, of_socket)->event.events & EPOLLONESHOT) != 0;
	return count;
}

static int add(struct poller *poller, struct socket *socket, int fd,
	       const struct epoll_event *event)
{
	bool has_spare = !list_is_empty(&spare_interests);
	struct interest *interest = has_spare ? INTEREST_OF(spare_interests.next, of_poller)
					      : malloc(sizeof(*interest));

	if (!interest)
		return -ENOMEM;
	if (has_spare)
		list_remove(&interest->of_poller);
	*interest = (struct interest){socket, poller, fd, *event, PLACE_KERNEL, .is_armed = true};
	list_append(&socket->interests, &interest->of_socket);
	list_append(&poller->interests, &interest->of_poller);
	if (socket->is_managed) {
		set_place(interest, PLACE_HELD);
		make_ready(interest);
		return 0;
	}

	int result = ask_kernel(interest, EPOLL_CTL_ADD);

	if (result < 0)
		drop(interest);
	return result;
}

static int modify(struct interest *interest, const struct epoll_event *event)
{
	bool is_in_kernel = interest->place == PLACE_KERNEL;

	if ((event->events | interest->event.events) & EPOLLEXCLUSIVE)
		return -EINVAL;
	interest->event = *event;
	interest->is_armed = true;
	if (interest->place == PLACE_HELD) {
		make_ready(interest);
		return 0;
	}
	interest->place = PLACE_KERNEL;
	return ask_kernel(interest, is_in_kernel ? EPOLL_CTL_MOD : EPOLL_CTL_ADD);
}

static int change(struct interest *interest, int operation, const struct epoll_event *event)
{
	int result = 0;

	switch (operation) {
	case EPOLL_CTL_ADD:
		return -EEXIST;
	case EPOLL_CTL_MOD:
		return modify(interest, event);
	case EPOLL_CTL_DEL:
		if (interest->place == PLACE_KERNEL)
			result = ask_kernel(interest, EPOLL_CTL_DEL);
		drop(interest);
		return result;
	default:
		return -EINVAL;
	}
}

static void try_on_rearm(struct socket *socket, const struct poller *poller, int operation, int fd)
{
	const struct interest *interest = poller ? find(socket, poller, fd) : NULL;

	if (operation != EPOLL_CTL_DEL)
		meeting_try(socket, interest && operation == EPOLL_CTL_MOD &&
					    interest->event.events & EPOLLONESHOT);
}

int poller_control(int epoll_fd, int operation, int fd, struct epoll_event *event)
{
	struct poller *poller = poller_at(epoll_fd);
	bool is_ours = poller && !poller->is_exposed &&
		       !(event && operation == EPOLL_CTL_ADD && event->events & EPOLLEXCLUSIVE);

	if (!event && operation != EPOLL_CTL_DEL)
		return -EFAULT;
	if (poller && poller->is_inherited)
		poller_claim(poller);
	if (socket_at(fd))
		share_claim(socket_at(fd));
	if (!is_ours && socket_at(fd) && operation == EPOLL_CTL_ADD)
		pin_socket(socket_at(fd), PIN_HAND_OVER);

	if (socket_at(fd) && socket_at(fd)->awaits_rearm && !this_thread.handler_depth)
		try_on_rearm(socket_at(fd), poller, operation, fd);

	struct socket *socket = socket_at(fd);
	struct interest *interest = socket && poller ? find(socket, poller, fd) : NULL;

	if (interest)
		return change(interest, operation, event);
	if (socket && is_ours && operation == EPOLL_CTL_ADD && poller_at(epoll_fd) == poller)
		return add(poller, socket, fd, event);
	return epoll_ctl(epoll_fd, operation, fd, event) < 0 ? -errno : 0;
}

int poller_collect(struct poller *poller, struct epoll_event *events, int capacity)
{
	const struct list *const last = poller->ready.previous;
	int count = 0;

	for (bool is_done = list_is_empty(&poller->ready); !is_done && count < capacity;) {
		struct interest *interest = INTEREST_OF(poller->ready.next, ready);
		uint32_t wanted = interest->event.events | ALWAYS_WANTED;
		uint32_t present = stream_events(interest->socket, wanted) & wanted;

		is_done = &interest->ready == last;
		list_remove(&interest->ready);
		if (!present)
			continue;
		events[count++] = (struct epoll_event){present, interest->event.data};
		if (wanted & EPOLLONESHOT)
			interest->is_armed = false;
		else if (!(wanted & EPOLLET))
			list_append(&poller->ready, &interest->ready);
	}
	return count;
}

static struct socket *find_unpinned(struct poller *poller)
{
	LIST_FOR_EACH (node, &poller->interests)
		if (!INTEREST_OF(node, of_poller)->socket->is_pinned)
			return INTEREST_OF(node, of_poller)->socket;
	return NULL;
}

void poller_claim(struct poller *poller)
{
	for (struct socket *socket = find_unpinned(poller); socket; socket = find_unpinned(poller))
		pin_socket(socket, PIN_HAND_OVER);
	poller->is_inherited = false;
}

void poller_expose(struct poller *poller)
{
	if (poller->is_exposed)
		return;
	poller->is_exposed = true;
	poller_claim(poller);
	LIST_FOR_EACH (node, &poller->interests)
		hand_back(INTEREST_OF(node, of_poller));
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
	LIST_FOR_EACH (node, &poller->interests)
		drop(INTEREST_OF(node, of_poller));
	end_nudge(poller);
	poller->entry.fd = -1;
	list_remove(&poller->member);
	list_append(&spare_pollers, &poller->member);
}

/* The set itself is still the parent's, which puts its interests back if the child asks. */
static void disown_interests(struct poller *poller)
{
	LIST_FOR_EACH (node, &poller->interests)
		if (INTEREST_OF(node, of_poller)->place == PLACE_HELD)
			set_place(INTEREST_OF(node, of_poller), PLACE_KERNEL);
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
		disown_interests(poller);
	}
}
