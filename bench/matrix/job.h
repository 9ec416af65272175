/*
 * One end of one cell of the matrix:
 *
 *   PROGRAM serve|run ping|think|stream|threads|peers polled|blocking SIZE SECONDS ADDRESS
 *           CONTROL [PROVIDER]
 *
 * The ends exchange names, and agree on each batch of operations, over the Unix socket CONTROL. So
 * a link carries nothing but the blocks, and each end checks every byte that it gets. The server
 * prints "ready" once that socket listens, and the client prints its figures as JSON.
 */
#ifndef MATRIX_JOB_H
#define MATRIX_JOB_H

#include "link.h"

enum traffic {
	TRAFFIC_PING,
	TRAFFIC_THINK,	 /* a pause before each request */
	TRAFFIC_STREAM,	 /* no replies */
	TRAFFIC_THREADS, /* each pings on a link of its own */
	TRAFFIC_PEERS	 /* one thread pings on each link in turn */
};

struct job {
	enum traffic traffic;
	double seconds;
	uint32_t clients;
	int control;
	struct pattern pattern;
	struct link_spec spec;
};

/* The client orders a batch by its count, or the end by 0. The server answers with its CPU time. */
void job_say(const struct job *job, const void *bytes, size_t length);
/* Keeps the links going meanwhile. */
void job_hear(const struct job *job, struct link *const *links, uint32_t count, void *bytes,
	      size_t length);

void job_check(const struct job *job, struct message message, uint64_t index);
uint64_t process_cpu_ns(void);

void server_run(struct job *job);
void client_run(struct job *job);

#endif
