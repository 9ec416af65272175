#include "preload/sleep.h"

#include "preload/carrier.h"
#include "preload/clock.h"
#include "preload/guard.h"
#include "preload/keeper.h"
#include "preload/own.h"
#include "preload/watch.h"
#include "util/stdio_guard.h"

#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>

#define SPIN_NS (50 * MICROSECOND)
/* A spin asks the kernel, and lets a peer on the same core run, this often. */
#define LOOK_NS (8 * MICROSECOND)
/* Without its descriptors a sleeper can only look again and again. */
#define BLIND_NS (2 * MILLISECOND)

enum {
	MAX_SPARE_BELLS = 16,
	/* After each spin in vain, up to this many more waits go without. */
	MAX_SPIN_PENALTY = 64
};

struct sleeper {
	struct list member;
	uint64_t subjects;
	int bell;
	int cancel_type;
	bool has_news;
	bool is_asleep;
	bool is_rung;
	bool watches;
};

static struct list sleepers = {&sleepers, &sleepers};
static const struct sleeper *spinner;
static uint32_t asleep_count, watcher_count, bell_count;
static int spare_bells[MAX_SPARE_BELLS];
static uint32_t spare_count;
static bool are_blind;
static _Thread_local uint32_t spin_penalty, spins_to_skip;

static struct sleeper *sleeper_of(struct list *member)
{
	return CONTAINER_OF(member, struct sleeper, member);
}

static void ring(struct sleeper *sleeper)
{
	if (!sleeper->is_asleep || sleeper->is_rung || sleeper->bell < 0)
		return;
	sleeper->is_rung = true;
	(void)eventfd_write(sleeper->bell, 1);
}

void sleepers_wake(const void *subject)
{
	LIST_FOR_EACH (node, &sleepers) {
		struct sleeper *sleeper = sleeper_of(node);

		if (sleeper->subjects & subject_bit(subject)) {
			sleeper->has_news = true;
			ring(sleeper);
		}
	}
}

bool sleepers_are_watching(void)
{
	return watcher_count || spinner;
}

void sleepers_poll(void)
{
	keeper_alert();
	if (!asleep_count)
		carriers_pause(true);
	carriers_poll();
}

/* Returns whether any of the caller's descriptors is ready. */
static bool any_is_ready(const struct wait *wait)
{
	for (nfds_t i = 0; i < wait->fd_count; i++)
		if (wait->fds[i].revents)
			return true;
	return false;
}

static void look(struct sleeper *sleeper, const struct wait *wait)
{
	if (wait->fd_count && poll(wait->fds, wait->fd_count, 0) > 0)
		sleeper->has_news = true;
	watch_look();
}

static void spin(struct sleeper *sleeper, const struct wait *wait)
{
	uint64_t time_ns = now_ns();
	const uint64_t end_ns = time_ns + SPIN_NS;
	uint64_t look_ns = time_ns + LOOK_NS;

	spinner = sleeper;
	keeper_alert();
	carriers_pause(true);
	for (; !sleeper->has_news && time_ns < min_u64(end_ns, wait->deadline_ns);
	     time_ns = now_ns()) {
		carriers_poll();
		if (sleeper->has_news)
			break;
		if (time_ns >= look_ns) {
			guard_drop();
			sched_yield();
			guard_retake();
			look(sleeper, wait);
			look_ns = now_ns() + LOOK_NS;
		}
		guard_give_way();
	}
	spinner = NULL;
	/* A yield that cost a whole time slice is no success either. */
	spin_penalty = sleeper->has_news && time_ns < end_ns
			       ? 0
			       : min_u32(2 * spin_penalty + 1, MAX_SPIN_PENALTY);
	spins_to_skip = spin_penalty / 2;
}

static void take_bell(struct sleeper *sleeper)
{
	if (are_blind || watch_fd() < 0)
		return;
	sleeper->bell = spare_count ? spare_bells[--spare_count]
				    : NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	bell_count += sleeper->bell >= 0;
}

static void wake_up(struct sleeper *sleeper)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	pthread_setcanceltype(sleeper->cancel_type, NULL);
	this_thread.bell = 0;
	guard_retake();
	sleeper->is_asleep = false;
	asleep_count--;
	watcher_count -= sleeper->watches;
	if (sleeper->bell < 0)
		return;
	if (sleeper->is_rung || this_thread.deferred)
		(void)eventfd_read(sleeper->bell, &(eventfd_t){0});
	if (spare_count < MAX_SPARE_BELLS)
		spare_bells[spare_count++] = sleeper->bell;
	else
		own_close(&sleeper->bell);
	sleeper->bell = -1;
	bell_count--;
}

static void nap(struct sleeper *sleeper, const struct wait *wait)
{
	struct pollfd *spare = wait->fds + wait->fd_count;
	uint64_t duration_ns = time_until(wait->deadline_ns);

	take_bell(sleeper);

	const bool is_blind = sleeper->bell < 0;
	const struct timespec duration =
		timespec_of(is_blind ? min_u64(duration_ns, BLIND_NS) : duration_ns);

	if (!spinner)
		carriers_pause(false);
	sleeper->watches = !watcher_count && !is_blind;
	sleeper->is_asleep = true;
	sleeper->is_rung = false;
	watcher_count += sleeper->watches;
	asleep_count++;
	spare[0] = (struct pollfd){sleeper->bell, POLLIN, 0};
	spare[1] = (struct pollfd){sleeper->watches ? watch_fd() : -1, POLLIN, 0};
	this_thread.bell = is_blind ? 0 : sleeper->bell;
	guard_drop();
	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &sleeper->cancel_type);
	pthread_setcancelstate(this_thread.cancel_state, NULL);

	int count =
		guard_is_interrupted(wait->mask)
			? 0
			: ppoll(wait->fds, wait->fd_count + WAIT_SPARE_FDS,
				duration_ns == NEVER && !is_blind ? NULL : &duration, wait->mask);

	wake_up(sleeper);
	sleeper->has_news |= is_blind || (count > 0 && any_is_ready(wait));
	if (count > 0 && spare[1].revents)
		watch_look();
}

/* Someone must go on watching for those who still sleep. */
static void depart(struct sleeper *sleeper)
{
	if (sleeper->is_asleep)
		wake_up(sleeper);
	list_remove(&sleeper->member);
	keeper_alert();
	if (!asleep_count || spinner)
		return;
	carriers_pause(false);
	if (watcher_count)
		return;
	LIST_FOR_EACH (node, &sleepers) {
		if (sleeper_of(node)->is_asleep && sleeper_of(node)->bell >= 0) {
			ring(sleeper_of(node));
			return;
		}
	}
}

enum wake sleepers_wait(const struct wait *wait)
{
	AT_SCOPE_END(depart) struct sleeper sleeper = {.subjects = wait->subjects, .bell = -1};

	list_append(&sleepers, &sleeper.member);
	if (spins_to_skip)
		spins_to_skip--;
	else if (!spinner)
		spin(&sleeper, wait);
	while (!sleeper.has_news) {
		if (guard_is_interrupted(wait->mask))
			return WAKE_SIGNAL;
		if (!time_until(wait->deadline_ns))
			return WAKE_TIMEOUT;
		nap(&sleeper, wait);
	}
	return WAKE_NEWS;
}

enum wake sleepers_check(const struct wait *wait)
{
	bool is_over = !time_until(wait->deadline_ns);

	/* This lets in what only the call's mask allows. */
	if (is_over && wait->mask)
		(void)ppoll(NULL, 0, &(struct timespec){0}, wait->mask);
	if (guard_is_interrupted(wait->mask))
		return WAKE_SIGNAL;
	return is_over ? WAKE_TIMEOUT : sleepers_wait(wait);
}

static void close_spare_bells(void)
{
	while (spare_count)
		own_close(&spare_bells[--spare_count]);
}

void sleepers_give_up_descriptors(void)
{
	are_blind = true;
	while (bell_count) {
		LIST_FOR_EACH (node, &sleepers)
			ring(sleeper_of(node));
		guard_sleep(100 * MICROSECOND);
	}
	are_blind = false;
	close_spare_bells();
}

void sleepers_abandon(void)
{
	list_init(&sleepers);
	spinner = NULL;
	asleep_count = 0;
	watcher_count = 0;
	bell_count = 0;
	are_blind = false;
	close_spare_bells();
}
