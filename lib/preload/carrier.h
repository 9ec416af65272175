/* The CCI endpoints that carry links. Guard held. */
#ifndef PRELOAD_CARRIER_H
#define PRELOAD_CARRIER_H

#include "preload/address.h"
#include "preload/path.h"

#include <cci.h>

struct carrier {
	cci_endpoint_t *endpoint;
	char *uri;
	enum path path;
	struct address local; /* unless it is sm */
};

/* At the start of the process, with no guard. */
void carriers_note_environment(void);
/* These start and end the library, and drop the guard to do so. */
void carriers_load(void);
void carriers_unload(void);
bool carriers_are_loading(void);

/* Opens one if need be, or gives NULL. The watch is open. */
const struct carrier *carrier_for(enum path path, const struct address *local);
/* Takes every event, and gives each to its socket. */
void carriers_poll(void);
/* While they are paused, polling is cheaper and their news does not reach the watch. */
void carriers_pause(bool is_paused);

/* No socket has a link or holds an event. */
void carriers_close(void);
void carriers_abandon(void);

#endif
