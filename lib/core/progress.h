/* The interface of cci_progress.so, which holds an endpoint's two background threads. */
#ifndef CORE_PROGRESS_H
#define CORE_PROGRESS_H

#include "sys/cpus.h"

#include <cci/ctp.h>

#define PROGRESS_ABI_VERSION 3

struct progress;
struct survey_page;

struct progress_client {
	const int *descriptors;
	uint32_t descriptor_count;
	/* NULL for the caller's. Only start uses it, and leaves in it those that it got. */
	struct cpus *cpus;
	void *context;
	void (*on_alarm)(void *context);    /* on the progress thread */
	void (*on_readable)(void *context); /* on the receive thread */
	/* On the progress thread, for cci-top: fills in a zeroed page. */
	void (*on_survey)(void *context, uint32_t place, struct survey_page *page);
};

struct progress_plugin {
	uint32_t abi_version; /* first in every version */
	/* Starts the threads, listening and with no alarm. Returns 0 or an errno. */
	int (*start)(const struct progress_client *client, struct progress **progress);
	/* Joins the threads, so the caller must hold no lock that the callbacks take. */
	void (*stop)(struct progress *progress);
	/* In a forked child: closes the descriptors. */
	void (*abandon)(struct progress *progress);
	void (*set_alarm)(struct progress *progress, uint64_t deadline_ns);
	/* Whether the receive thread waits on the descriptors or is parked. */
	void (*listen)(struct progress *progress, bool listening);
};

extern __attribute__((visibility("default"))) const struct progress_plugin cci_progress_plugin;

#endif
