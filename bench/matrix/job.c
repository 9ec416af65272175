#include "job.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

#include "meter.h"

void job_say(const struct job *job, const void *bytes, size_t length)
{
	peer_require(send(job->control, bytes, length, MSG_NOSIGNAL), "write to the other end");
}

void job_hear(const struct job *job, struct link *const *links, uint32_t count, void *bytes,
	      size_t length)
{
	struct pollfd control = {.fd = job->control, .events = POLLIN};

	while (!peer_require(poll(&control, 1, job->spec.sleeps), "poll"))
		for (uint32_t i = 0; i < count; i++)
			link_progress(links[i]);
	if (recv(job->control, bytes, length, 0) != (ssize_t)length)
		errx(EXIT_FAILURE, "the other end has gone");
}

void job_check(const struct job *job, struct message message, uint64_t index)
{
	if (!pattern_matches(&job->pattern, index, message.data, message.length))
		errx(EXIT_FAILURE, "data mismatch in block %" PRIu64, index);
}

uint64_t process_cpu_ns(void)
{
	struct timespec used;

	peer_require(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used), "read the CPU time");
	return (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
}

void *link_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(EXIT_FAILURE, "cannot allocate %zu bytes", size);
	return memory;
}
