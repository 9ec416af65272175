/* An endpoint's progress and receive threads, each on a private libev loop. */
#include "core/progress.h"
#include "progress/porthole.h"
#include "sys/clock.h"
#include "sys/credentials.h"
#include "util/thread.h"

#include <ev.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Only the thread itself touches its loop. Others ring its bell: ev_async aborts without an fd. */
struct worker {
	struct ev_loop *loop;
	ev_io bell;
	int bell_fd;
	pthread_t thread;
	bool running;
};

/* What the progress thread waits for. */
enum duty {
	DUTY_ALARM,
	DUTY_PORTHOLE,
	DUTY_COUNT
};

struct progress {
	struct progress_client client;
	atomic_bool stopping;
	atomic_bool listening;
	struct worker timer, receiver;
	int alarm_fd;
	int porthole_fd; /* -1 if there is none: an endpoint works unseen */
	ev_io duties[DUTY_COUNT];
	ev_io inputs[];
};

static void on_alarm(struct ev_loop *loop, ev_io *watcher, int events)
{
	struct progress *progress = ev_userdata(loop);
	uint64_t expiries = 0;

	(void)events;
	/* The read fails if the alarm was pushed back after it rang. */
	if (read(watcher->fd, &expiries, sizeof(expiries)) > 0)
		progress->client.on_alarm(progress->client.context);
}

static void on_input(struct ev_loop *loop, ev_io *watcher, int events)
{
	struct progress *progress = ev_userdata(loop);

	(void)watcher;
	(void)events;
	progress->client.on_readable(progress->client.context);
}

static void on_question(struct ev_loop *loop, ev_io *watcher, int events)
{
	const struct progress *progress = ev_userdata(loop);

	(void)events;
	porthole_answer(watcher->fd, &progress->client);
}

static void watch_inputs(struct progress *progress, bool listening)
{
	for (uint32_t i = 0; i < progress->client.descriptor_count; i++) {
		if (listening)
			ev_io_start(progress->receiver.loop, &progress->inputs[i]);
		else
			ev_io_stop(progress->receiver.loop, &progress->inputs[i]);
	}
}

static void on_bell(struct ev_loop *loop, ev_io *watcher, int events)
{
	struct progress *progress = ev_userdata(loop);
	eventfd_t rings = 0;

	(void)events;
	(void)eventfd_read(watcher->fd, &rings);
	if (atomic_load(&progress->stopping))
		ev_break(loop, EVBREAK_ALL);
	else if (loop == progress->receiver.loop)
		watch_inputs(progress, atomic_load(&progress->listening));
}

/* Without a timerfd of its own, which the first periodic makes, libev wakes once a minute. */
static void allow_endless_sleep(struct ev_loop *loop)
{
	ev_periodic periodic;

	ev_periodic_init(&periodic, NULL, 0, 0, NULL);
	ev_periodic_start(loop, &periodic);
	ev_periodic_stop(loop, &periodic);
}

/*
 * Unlike epoll, select leaves nothing registered on a socket while its watcher is stopped. Unlike
 * poll, it works whatever RLIMIT_NOFILE is. libev sizes its sets to fit any descriptor.
 */
static int worker_open(struct worker *worker, struct progress *progress)
{
	worker->bell_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (worker->bell_fd < 0)
		return errno;
	worker->loop = ev_loop_new(EVBACKEND_SELECT | EVFLAG_NOENV | EVFLAG_NOSIGMASK);
	if (!worker->loop)
		return ENOMEM;
	ev_set_userdata(worker->loop, progress);
	allow_endless_sleep(worker->loop);
	ev_io_init(&worker->bell, on_bell, worker->bell_fd, EV_READ);
	ev_io_start(worker->loop, &worker->bell);
	return 0;
}

static void skip_callbacks(struct ev_loop *loop)
{
	(void)loop;
}

/* libev aborts if it cannot allocate, so it grows its arrays now, in a pass that calls nobody. */
static void worker_warm_up(struct worker *worker, ev_io *watchers, uint32_t count)
{
	ev_set_invoke_pending_cb(worker->loop, skip_callbacks);
	ev_feed_event(worker->loop, &worker->bell, EV_READ);
	for (uint32_t i = 0; i < count; i++)
		ev_feed_event(worker->loop, &watchers[i], EV_READ);
	(void)ev_run(worker->loop, EVRUN_NOWAIT);
	for (uint32_t i = 0; i < count; i++)
		(void)ev_clear_pending(worker->loop, &watchers[i]);
	ev_set_invoke_pending_cb(worker->loop, ev_invoke_pending);
}

static void *worker_run(void *argument)
{
	const struct worker *worker = argument;

	(void)ev_run(worker->loop, 0);
	return NULL;
}

static int worker_start(struct worker *worker, const pthread_attr_t *attributes, const char *name)
{
	int error = thread_start(&worker->thread, attributes, worker_run, worker);

	worker->running = !error;
	if (worker->running)
		(void)pthread_setname_np(worker->thread, name);
	return error;
}

static void worker_join(struct worker *worker)
{
	if (!worker->running)
		return;
	(void)eventfd_write(worker->bell_fd, 1);
	pthread_join(worker->thread, NULL);
}

/*
 * Only destroying a loop closes its timerfd. That is safe in a forked child, wherever the fork
 * caught the loop's thread, because a loop that is warmed up never moves its arrays.
 */
static void close_descriptors(struct progress *progress)
{
	const int fds[] = {progress->timer.bell_fd, progress->receiver.bell_fd, progress->alarm_fd,
			   progress->porthole_fd};

	if (progress->timer.loop)
		ev_loop_destroy(progress->timer.loop);
	if (progress->receiver.loop)
		ev_loop_destroy(progress->receiver.loop);
	for (size_t i = 0; i < sizeof(fds) / sizeof(*fds); i++)
		if (fds[i] >= 0)
			(void)close(fds[i]);
}

static void stop(struct progress *progress)
{
	atomic_store(&progress->stopping, true);
	worker_join(&progress->timer);
	worker_join(&progress->receiver);
	close_descriptors(progress);
	free(progress);
}

static int open_loops(struct progress *progress)
{
	const struct progress_client *client = &progress->client;

	progress->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);

	int error = progress->alarm_fd < 0 ? errno : worker_open(&progress->timer, progress);

	if (!error)
		error = worker_open(&progress->receiver, progress);
	if (error)
		return error;
	progress->porthole_fd = credentials_open_socket();

	const uint32_t duty_count = progress->porthole_fd < 0 ? DUTY_PORTHOLE : DUTY_COUNT;

	ev_io_init(&progress->duties[DUTY_ALARM], on_alarm, progress->alarm_fd, EV_READ);
	ev_io_init(&progress->duties[DUTY_PORTHOLE], on_question, progress->porthole_fd, EV_READ);
	for (uint32_t i = 0; i < duty_count; i++)
		ev_io_start(progress->timer.loop, &progress->duties[i]);
	for (uint32_t i = 0; i < client->descriptor_count; i++)
		ev_io_init(&progress->inputs[i], on_input, client->descriptors[i], EV_READ);
	watch_inputs(progress, true);
	worker_warm_up(&progress->timer, progress->duties, duty_count);
	worker_warm_up(&progress->receiver, progress->inputs, client->descriptor_count);
	return 0;
}

/* The receive thread comes last: once it runs, a failure could not join it under the lock. */
static int start_workers(struct progress *progress, struct cpus *cpus)
{
	pthread_attr_t attributes;
	int error = pthread_attr_init(&attributes);

	if (error)
		return error;
	if (cpus)
		error = pthread_attr_setaffinity_np(&attributes, sizeof(*cpus), cpus->sets);
	if (!error)
		error = worker_start(&progress->timer, &attributes, "cci-progress");
	if (!error && cpus)
		error = pthread_getaffinity_np(progress->timer.thread, sizeof(*cpus), cpus->sets);
	if (!error)
		error = worker_start(&progress->receiver, &attributes, "cci-receive");
	(void)pthread_attr_destroy(&attributes);
	return error;
}

static int start(const struct progress_client *client, struct progress **started)
{
	struct progress *progress =
		calloc(1, sizeof(*progress) + client->descriptor_count * sizeof(ev_io));

	if (!progress)
		return ENOMEM;
	progress->client = *client;
	progress->timer.bell_fd = -1;
	progress->receiver.bell_fd = -1;
	progress->porthole_fd = -1;
	atomic_init(&progress->listening, true);

	int error = open_loops(progress);

	if (!error)
		error = start_workers(progress, client->cpus);
	if (error) {
		stop(progress);
		return error;
	}
	/* Only now: a thread that waited for the caller's lock to answer could not be joined. */
	if (progress->porthole_fd >= 0)
		porthole_publish(progress->porthole_fd);
	*started = progress;
	return 0;
}

static void set_alarm(struct progress *progress, uint64_t deadline_ns)
{
	/* A time of zero disarms it. */
	struct itimerspec setting = {
		.it_value = clock_timespec(deadline_ns == NEVER ? 0 : max_u64(deadline_ns, 1))};

	(void)timerfd_settime(progress->alarm_fd, TFD_TIMER_ABSTIME, &setting, NULL);
}

static void set_listening(struct progress *progress, bool listening)
{
	atomic_store(&progress->listening, listening);
	(void)eventfd_write(progress->receiver.bell_fd, 1);
}

const struct progress_plugin cci_progress_plugin = {
	.abi_version = PROGRESS_ABI_VERSION,
	.start = start,
	.stop = stop,
	.abandon = close_descriptors,
	.set_alarm = set_alarm,
	.listen = set_listening,
};
