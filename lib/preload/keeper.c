#include "preload/keeper.h"

#include "preload/carrier.h"
#include "preload/clock.h"
#include "preload/guard.h"
#include "preload/own.h"
#include "preload/rendezvous.h"
#include "preload/share.h"
#include "preload/sleep.h"
#include "preload/watch.h"
#include "util/stdio_guard.h"
#include "util/thread.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

#define TICK_NS (4 * MILLISECOND)
#define IDLE_NS (5 * SECOND)
#define NAP_NS (100 * MICROSECOND)

enum {
	/* Unlike the clock, these do not run on while the whole process is stopped. */
	STUCK_NAPS = 10000,
	QUIET_TICKS = 3,
	POKE_BATCH = 64
};

static struct list attended = {&attended, &attended};
static _Atomic int bell = -1;
static int pokes = -1;
static uint64_t id;
static _Atomic bool is_running;
static bool must_stop;
static void (*_Atomic errand)(void);
static bool is_ticking; /* or awake */
static _Thread_local bool is_keeper;
static uint32_t ticks_left;
static void (*on_idle)(void);

void keeper_alert(void)
{
	ticks_left = QUIET_TICKS;
	if (is_ticking || !is_running)
		return;
	is_ticking = true;
	(void)eventfd_write(bell, 1);
}

void keeper_attend(struct socket *socket)
{
	if (!list_is_linked(&socket->attended))
		list_append(&attended, &socket->attended);
	keeper_alert();
}

/* A tick attends its socket again, and that is no reason to go on ticking. */
static uint64_t tick_all(uint64_t time_ns)
{
	const uint32_t earlier_ticks = ticks_left;
	uint64_t next_ns = NEVER;

	LIST_FOR_EACH (node, &attended) {
		uint64_t due_ns = stream_tick(CONTAINER_OF(node, struct socket, attended), time_ns);

		if (due_ns == NEVER)
			list_remove(node);
		next_ns = min_u64(next_ns, due_ns);
	}
	ticks_left = earlier_ticks;
	return next_ns;
}

void keeper_keep_time(void)
{
	if (is_keeper)
		(void)tick_all(now_ns());
}

static void rest(uint64_t until_ns)
{
	struct pollfd fds[] = {{bell, POLLIN, 0}, {pokes, POLLIN, 0}, {-1, POLLIN, 0}};

	is_ticking = ticks_left > 0;
	if (is_ticking) {
		ticks_left--;
		until_ns = min_u64(until_ns, now_ns() + TICK_NS);
	} else if (!sleepers_are_watching()) {
		carriers_pause(false);
		fds[2].fd = watch_fd();
	}

	const struct timespec duration = timespec_of(time_until(until_ns));

	guard_drop();
	(void)ppoll(fds, sizeof(fds) / sizeof(*fds), until_ns == NEVER ? NULL : &duration, NULL);
	if (fds[0].revents)
		(void)eventfd_read(bell, &(eventfd_t){0});
	for (int i = 0; fds[1].revents && i < POKE_BATCH && recv(pokes, NULL, 0, 0) >= 0; i++)
		continue;
	guard_retake();
	is_ticking = true;
	if (!fds[1].revents)
		return;
	FOR_EACH_SOCKET(node)
	share_review(socket_of(node));
}

static void close_descriptors(void)
{
	own_close(&(int){atomic_exchange(&bell, -1)});
	own_close(&pokes);
	is_running = false;
	must_stop = false;
}

static void run_errand(void)
{
	void (*const function)(void) = errand;

	if (!function)
		return;
	function();
	errand = (void (*)(void))NULL;
}

static void *keep(void *unused)
{
	uint64_t idle_ns = NEVER;

	is_keeper = true;
	pthread_setname_np(pthread_self(), "cci-keeper");
	guard_retake();
	while (!must_stop) {
		watch_look();
		run_errand();

		uint64_t time_ns = now_ns();
		uint64_t next_ns = tick_all(time_ns);

		idle_ns = sockets_managed() ? NEVER : min_u64(idle_ns, time_ns + IDLE_NS);
		if (time_ns >= idle_ns)
			break;
		rest(min_u64(next_ns, idle_ns));
	}

	bool is_idle = !must_stop;

	close_descriptors();
	if (is_idle)
		on_idle();
	guard_drop();
	return unused;
}

static bool open_descriptors(void)
{
	if (getrandom(&id, sizeof(id), 0) != sizeof(id))
		return false;
	id |= 1;

	const struct unix_name name = unix_name_of("keeper", &id, sizeof(id));

	bell = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	pokes = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
	return bell >= 0 && pokes >= 0 && bind(pokes, &name.address.any, name.length) == 0;
}

static bool create_thread(void)
{
	pthread_t thread;

	return thread_start(&thread, NULL, keep, NULL) == 0 && pthread_detach(thread) == 0;
}

bool keeper_start(void (*when_idle)(void))
{
	if (is_running)
		return true;
	on_idle = when_idle;
	is_ticking = true;
	is_running = open_descriptors() && create_thread();
	if (!is_running)
		close_descriptors();
	return is_running;
}

void keeper_stop(void)
{
	must_stop = is_running;
	while (is_running) {
		(void)eventfd_write(bell, 1);
		guard_sleep(100 * MICROSECOND);
	}
}

bool keeper_run(void (*function)(void))
{
	const struct timespec nap = timespec_of(NAP_NS);
	uint64_t sleeps = guard_sleep_count();

	if (!is_running)
		return false;
	errand = function;
	(void)eventfd_write(bell, 1);
	for (uint32_t naps = 0; errand && is_running && naps < STUCK_NAPS; naps++) {
		nanosleep(&nap, NULL);
		if (sleeps != guard_sleep_count())
			naps = 0;
		sleeps = guard_sleep_count();
	}
	return !atomic_exchange(&errand, NULL) || is_running;
}

void keeper_abandon(void)
{
	errand = (void (*)(void))NULL;
	close_descriptors();
}

uint64_t keeper_id(void)
{
	return id;
}

bool keeper_poke(uint64_t keeper)
{
	const struct unix_name name = unix_name_of("keeper", &keeper, sizeof(keeper));
	int fd = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
	bool is_gone =
		sendto(fd, "", 1, 0, &name.address.any, name.length) < 0 && errno == ECONNREFUSED;

	own_close(&fd);
	return !is_gone;
}
