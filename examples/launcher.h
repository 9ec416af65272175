/* What a cluster's job launcher would do, on one host: start processes and pass their URIs on. */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "posting.h"

#define PROCESSES_MAX 64

struct job {
	pthread_barrier_t barrier;
	uint32_t size;
	char uris[PROCESSES_MAX][512];
};

/* Returns in each new process, with its rank. The caller's own waits for them, and exits. */
static inline struct job *job_launch(uint32_t size, uint32_t *rank)
{
	struct job *job =
		mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_t shared;
	pid_t launcher = getpid();

	if (job == MAP_FAILED || pthread_barrierattr_init(&shared) != 0 ||
	    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) != 0 ||
	    pthread_barrier_init(&job->barrier, &shared, size) != 0)
		errx(EXIT_FAILURE, "cannot share memory with the processes");
	job->size = size;
	for (*rank = 0; *rank < size; ++*rank) {
		pid_t child = fork();

		if (child < 0)
			err(EXIT_FAILURE, "fork");
		if (child > 0)
			continue;
		/* The first failure ends the launcher, and so all the others. */
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != launcher)
			exit(EXIT_FAILURE);
		return job;
	}
	for (int status = 0; size > 0; size--)
		if (wait(&status) < 0 || status != 0)
			errx(EXIT_FAILURE, "a process failed");
	exit(EXIT_SUCCESS);
}

static inline void job_wait_for_all(struct job *job)
{
	int status = pthread_barrier_wait(&job->barrier);

	if (status != 0 && status != PTHREAD_BARRIER_SERIAL_THREAD)
		errx(EXIT_FAILURE, "cannot wait for the other processes");
}

/* Every process calls it once it is ready for the others, and gets their addresses by rank. */
static inline void job_join(struct job *job, uint32_t rank, cci_endpoint_t *endpoint,
			    cci_address_t addresses[PROCESSES_MAX])
{
	char *uri = NULL;

	CHECK(cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, (void *)&uri));
	if (snprintf(job->uris[rank], sizeof(job->uris[0]), "%s", uri) >= (int)sizeof(job->uris[0]))
		errx(EXIT_FAILURE, "%s is too long", uri);
	free(uri);
	job_wait_for_all(job);
	for (uint32_t i = 0; i < job->size; i++)
		CHECK(cci_address_insert(endpoint, job->uris[i], &addresses[i]));
}

#endif
