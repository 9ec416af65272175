/* What lies between the hosts. A program links one medium, and the transport that runs on it. */
#ifndef SIM_MEDIUM_H
#define SIM_MEDIUM_H

#include "host.h"

struct program;

struct transit {
	uint64_t usual_ns, longest_ns;
};

struct medium {
	const char *soak_name;		    /* the program that replays a seed */
	const struct cci_ctp_value *values; /* for the transport's keys */
	uint32_t value_count;
	bool (*has_input)(const struct host *host);
	/* For a scenario: draws the conditions, and at each step may disturb them. */
	struct transit (*draw)(void);
	void (*disrupt)(struct host *host, double chance);

	/* These may be NULL. */
	const struct cci_ctp_core *(*intercept)(const struct cci_ctp_core *upcalls);
	/* Steers a program that has been drawn towards the paths that matter here. */
	void (*adjust)(struct program *program);
	/* May change a peer's copy of a handle into another that names the same region. */
	void (*vary_handle)(struct cci_rma_handle *handle);
	/* Every endpoint has closed: frees what is left. */
	void (*clear)(void);
};

extern const struct medium medium;

#endif
