#include "preload/watch.h"

#include "preload/carrier.h"
#include "preload/own.h"

#include <sys/epoll.h>

enum {
	BATCH_EVENTS = 64,
	/* Added to a socket's address. A handle has no address. */
	CHANNEL_MARK = 1
};

static int set = -1;

bool watch_open(void)
{
	if (set < 0)
		set = epoll_create1(EPOLL_CLOEXEC);
	return set >= 0;
}

void watch_close(void)
{
	own_close(&set);
}

int watch_fd(void)
{
	return set;
}

static bool add(int fd, uint32_t events, uintptr_t subject)
{
	return epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.u64 = subject}}) ==
	       0;
}

bool watch_socket(struct socket *socket)
{
	return add(socket->entry.fd, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, (uintptr_t)socket);
}

bool watch_channel(struct socket *socket)
{
	return add(socket->meeting.channel, EPOLLIN, (uintptr_t)socket + CHANNEL_MARK);
}

bool watch_handle(int fd)
{
	return add(fd, EPOLLIN, 0);
}

void watch_forget(int fd)
{
	(void)epoll_ctl(set, EPOLL_CTL_DEL, fd, NULL);
}

void watch_look(void)
{
	struct epoll_event news[BATCH_EVENTS];
	int count = epoll_wait(set, news, BATCH_EVENTS, 0);

	/* What the kernel shows often has its explanation there. */
	carriers_poll();
	for (int i = 0; i < count; i++) {
		uintptr_t subject = (uintptr_t)news[i].data.u64;

		if (subject & CHANNEL_MARK)
			meeting_listen((struct socket *)(subject - CHANNEL_MARK));
		else if (subject)
			stream_alert((struct socket *)subject, news[i].events);
	}
}
