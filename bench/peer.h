/*
 * What the benchmark programs share. Each is one end of one measurement:
 *
 *   PROGRAM MODE serve|run ADDRESS SIZE SECONDS [CONNECTIONS]
 *
 * It prints "ready" when it is set up. A client then waits for the end of its input, so that
 * several can be started together, and prints its results as cci-perf --json does. A server runs
 * until it is stopped. A failure or a wrong byte ends either with a message and a status of 1.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <netinet/in.h>

#include "meter.h"
#include "pattern.h"
#include "require.h"

/* Every server has a network namespace to itself, so one number does for all. */
#define PEER_PORT 4711

#define PING_SIZE 64

enum style {
	POLLED,
	BLOCKING,
	CONNECTED, /* polled, on a connected UDP socket */
};

struct job {
	enum style style;
	const char *address;
	double seconds;
	uint32_t connections;
	struct workload workload;
	struct pattern pattern;
	struct meter meter;
};

struct mode {
	const char *name;
	enum test test;
	enum style style;
	void (*serve)(struct job *job); /* NULL if the mode has no server */
	void (*run)(struct job *job);
};

/* Each program defines its own. The list ends with a NULL name. */
extern const struct mode peer_modes[];

void peer_ready(const char *uri); /* NULL unless clients need it */
void peer_await_start(void);

/* Says ready, waits for the start, and starts the job's meter. */
void peer_start(struct job *job);

/* Stops the job's meter and prints its figures. */
void peer_report(struct job *job);

void peer_check(const struct pattern *pattern, uint64_t index, const void *data, size_t length);
void peer_check_count(uint64_t received, uint64_t sent);

/* Pings beside a bulk transfer are paced, or the quiet moments would give most of the samples. */
bool peer_ping_is_due(const struct meter *pings, uint64_t *next_ns);

struct sockaddr_in peer_address(const struct job *job);

/* Kernel TCP. A listener says that it is ready. */
void peer_enable(int fd, int level, int option);
int peer_listen(const struct job *job);
int peer_accept(int listener);
int peer_connect(const struct job *job);

#endif
