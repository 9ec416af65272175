#include "preload/interest.h"

#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/share.h"
#include "preload/sleep.h"

#include <stdlib.h>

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

#define INTEREST_OF(node, list) CONTAINER_OF(node, struct interest, list)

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
		poller_nudge(poller);
	} else if (place != PLACE_HELD && was_held) {
		list_remove(&interest->ready);
		poller->held_count--;
		poller_review_nudge(poller);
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

void interests_withdraw(struct socket *socket)
{
	LIST_FOR_EACH (node, &socket->interests)
		if (INTEREST_OF(node, of_socket)->place == PLACE_KERNEL)
			(void)ask_kernel(INTEREST_OF(node, of_socket), EPOLL_CTL_DEL);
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

/* The set itself is still the parent's, which puts its interests back if the child asks. */
void poller_disown_interests(struct poller *poller)
{
	LIST_FOR_EACH (node, &poller->interests)
		if (INTEREST_OF(node, of_poller)->place == PLACE_HELD)
			set_place(INTEREST_OF(node, of_poller), PLACE_KERNEL);
}

void poller_drop_interests(struct poller *poller)
{
	LIST_FOR_EACH (node, &poller->interests)
		drop(INTEREST_OF(node, of_poller));
}
