/* The command line of cci-perf. */
#ifndef PERF_OPTIONS_H
#define PERF_OPTIONS_H

#include "workload.h"

struct options {
	bool server;
	bool json;
	unsigned port_flags;   /* for every endpoint of this end */
	const char *uri;       /* NULL if not given */
	const char *transport; /* NULL if not given */
	bool one_test;
	enum test test;
	uint32_t size; /* 0 if not given */
	double seconds;
};

/* Exits after --help, and on a mistake. */
struct options options_parse(int argc, char **argv);

#endif
