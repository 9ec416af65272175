/* A program that posts what the script tells it to, and checks what comes of it. */
#ifndef FUZZ_POSTER_H
#define FUZZ_POSTER_H

#include "host.h"

enum {
	POSTER_REGION_BYTES = 8192,
	POSTER_LONG_BYTES = 70000,
	POSTER_TIMEOUT_US = 1000000,
	/* The regions' keys are their rights. */
	POSTER_LAST_KEY = CCI_FLAG_READ | CCI_FLAG_WRITE
};

/* Opens the host's endpoint, with an address vector, three regions and tight limits. */
void poster_open(struct host *host, const struct host *peer);
/* With the peer silent, requires that every operation ends once, and that no right was exceeded. */
void poster_finish(void);

void poster_connect(cci_conn_attribute_t attribute);
/* Whether later operations go to the peer's address, or on the latest connection. */
void poster_use_address(bool by_address);
void poster_send_by_address(void);
void poster_take_events(void);

/* Steps. */
void step_post(void);
void step_receive(void);
void step_cancel(void);
void step_abandon(void);

#endif
