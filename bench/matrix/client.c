#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "job.h"
#include "meter.h"

enum {
	THINK_NS = 1000000,
	/* The warm-up ends with a batch that takes this part of the time. */
	WARM_UP_PART = 8,
	LEAST_ROUNDS = 2
};

/* A link, and what has gone over it. */
struct caller {
	const struct job *job;
	struct link_spec spec;
	struct link *link;
	uint64_t sent;
	uint64_t rounds; /* that its thread is to make */
	struct histogram trips;
};

struct cost {
	uint64_t elapsed_ns;
	uint64_t cpu_ns; /* of both ends */
};

static struct caller callers[LINK_MAX_PEERS];
static struct link *links[LINK_MAX_PEERS];

/* Gives the time at its end, so that a round trip costs one reading of the clock. */
static uint64_t ping(struct caller *caller, uint64_t start_ns)
{
	link_send(caller->link, 0, caller->sent);
	job_check(caller->job, link_receive(caller->link), caller->sent++);

	uint64_t end_ns = monotonic_ns();

	histogram_add(&caller->trips, end_ns - start_ns);
	return end_ns;
}

static uint64_t think(const struct job *job, uint64_t start_ns)
{
	if (job->spec.sleeps)
		nanosleep(&(struct timespec){.tv_nsec = THINK_NS}, NULL);
	while (monotonic_ns() < start_ns + THINK_NS)
		continue;
	return monotonic_ns();
}

static void *ping_alone(void *argument)
{
	struct caller *caller = argument;

	for (uint64_t now_ns = monotonic_ns(); caller->rounds; caller->rounds--)
		now_ns = ping(caller, now_ns);
	return NULL;
}

static void ping_in_threads(const struct job *job, uint64_t rounds)
{
	pthread_t threads[LINK_MAX_PEERS];
	const uint32_t count = job->clients;

	for (uint32_t i = 0; i < count; i++) {
		callers[i].rounds = rounds;
		errno = pthread_create(&threads[i], NULL, ping_alone, &callers[i]);
		peer_require(errno ? -1 : 0, "start a thread");
	}
	for (uint32_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void ping_in_turn(const struct job *job, uint64_t rounds, bool thinks)
{
	for (uint64_t now_ns = monotonic_ns(); rounds; rounds--)
		for (uint32_t i = 0; i < job->clients; i++)
			now_ns = ping(&callers[i], thinks ? think(job, now_ns) : now_ns);
}

/* A round is one operation on each link. The batch ends when the server has checked them all. */
static struct cost run_batch(const struct job *job, uint64_t rounds, bool thinks)
{
	const uint64_t count = rounds * job->clients;
	uint64_t server_ns = 0;

	job_say(job, &count, sizeof(count));

	const struct cost start = {monotonic_ns(), process_cpu_ns()};

	if (job->traffic == TRAFFIC_STREAM)
		while (rounds--)
			link_send(callers->link, 0, callers->sent++);
	else if (job->traffic == TRAFFIC_THREADS)
		ping_in_threads(job, rounds);
	else
		ping_in_turn(job, rounds, thinks);
	job_hear(job, links, job->clients, &server_ns, sizeof(server_ns));
	return (struct cost){monotonic_ns() - start.elapsed_ns,
			     process_cpu_ns() - start.cpu_ns + server_ns};
}

/* Gives the number of rounds that will take about the job's time. */
static uint64_t warm_up(const struct job *job)
{
	const double goal_ns = job->seconds * NS_PER_S;
	uint64_t rounds = 1;
	double round_ns = 0;

	/* Some libraries connect at their first send. */
	run_batch(job, rounds, false);
	do {
		rounds *= 2;
		round_ns = (double)run_batch(job, rounds, false).elapsed_ns / (double)rounds;
	} while (round_ns * (double)rounds < goal_ns / WARM_UP_PART);
	rounds = (uint64_t)(goal_ns / (round_ns + (job->traffic == TRAFFIC_THINK ? THINK_NS : 0)));
	return rounds > LEAST_ROUNDS ? rounds : LEAST_ROUNDS;
}

static void report(const struct job *job, struct cost cost, uint64_t count)
{
	struct histogram *trips = &callers->trips;

	for (uint32_t i = 1; i < job->clients; i++)
		histogram_merge(trips, &callers[i].trips);
	printf("{\"each_us\": %g, \"cpu_us\": %g, \"p50_us\": %g, \"p99_us\": %g}\n",
	       (double)cost.elapsed_ns / 1e3 / (double)count,
	       (double)cost.cpu_ns / 1e3 / (double)count,
	       (double)histogram_percentile_ns(trips, 50) / 1e3,
	       (double)histogram_percentile_ns(trips, 99) / 1e3);
	peer_require(fflush(stdout), "write to stdout");
}

static void join(const struct job *job, uint32_t number)
{
	struct caller *caller = &callers[number];
	struct link_name name = {0};

	caller->job = job;
	caller->spec = job->spec;
	caller->spec.number = number;
	caller->link = links[number] = link_open(&caller->spec, &name);
	job_say(job, &name, sizeof(name));
	job_hear(job, NULL, 0, &name, sizeof(name));
	link_join(caller->link, 0, &name);
}

void client_run(struct job *job)
{
	for (uint32_t i = 0; i < job->clients; i++)
		join(job, i);

	const uint64_t rounds = warm_up(job);

	for (uint32_t i = 0; i < job->clients; i++)
		memset(&callers[i].trips, 0, sizeof(callers[i].trips));
	report(job, run_batch(job, rounds, job->traffic == TRAFFIC_THINK), rounds * job->clients);
	job_say(job, &(uint64_t){0}, sizeof(uint64_t));
}
