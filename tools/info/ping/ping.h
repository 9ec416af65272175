/* Connects to a peer as a program here would, and measures the path or finds what is wrong. */
#ifndef PING_PING_H
#define PING_PING_H

#include "finding.h"

struct ping_options {
	const char *uri;
	const char *device; /* NULL for the first that can take the URI */
	uint64_t timeout_ns;
};

void ping(const struct ping_options *options, struct finding *finding);

#endif
