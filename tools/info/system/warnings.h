/* The host's settings that cost speed. */
#ifndef INFO_SYSTEM_WARNINGS_H
#define INFO_SYSTEM_WARNINGS_H

#include "system/host.h"

struct warning {
	const char *topic;
	char problem[256];
	char remedy[256];
};

struct warning_reader {
	void (*take)(void *context, const struct warning *warning);
	void *context;
};

void warnings_find(const struct host *host, struct warning_reader reader);

#endif
