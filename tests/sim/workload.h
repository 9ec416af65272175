/* What the hosts of a scenario run: a kind of random program, and the ledger that checks it. */
#ifndef SIM_WORKLOAD_H
#define SIM_WORKLOAD_H

#include "host.h"

enum {
	WORKLOAD_MAX_HOSTS = 12
};

struct tally {
	uint64_t successes, failures; /* of operations */
	uint64_t connections, offered_bytes;
};

struct workload {
	const char *soak_option; /* what follows the soak program's name */

	/* The life of one host's program. */
	void (*draw)(struct host *host, uint32_t send_timeout_us);
	void (*start)(struct host *host);
	void (*act)(struct host *host);
	void (*disrupt)(struct host *host, double chance);
	void (*stop)(struct host *host, bool killed);
	/* Does only what lets the work under way end. Returns 0 if there was nothing to do. */
	uint32_t (*wind_down)(struct host *host);
	/* Turns off whatever would keep the library busy for ever. */
	void (*fall_silent)(struct host *host);

	/* From now on any operation may fail. */
	void (*excuse_all)(void);
	/* The medium has broken a connection, whose client gave it this context. */
	void (*on_fault)(void *context, const struct host *client, const struct host *server);
	/* RMA on that connection may have changed memory. May be NULL. */
	void (*on_change)(void *context);

	/* Names something that has yet to happen, or gives NULL. */
	const char *(*awaited)(void);
	/* With all complete and the network whole, may start more and say so. May be NULL. */
	bool (*encore)(void);
	/* The last checks, once every event has been taken. */
	struct tally (*audit)(void);
	void (*clear)(void);
};

/* The messages and RMA of cci.h, and the posted operations of cci/ext.h. */
extern const struct workload plain_workload, posted_workload;

#endif
