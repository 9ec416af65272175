/* All that managed sockets need: the watch, the keeper and the carriers. Guard held. */
#ifndef PRELOAD_SERVICES_H
#define PRELOAD_SERVICES_H

#include <stdbool.h>

bool services_start(void);
/* Whether they are being stopped, so that no meeting may start. */
bool services_are_stopping(void);
/* Takes every connection back to TCP for now, and ends our threads and descriptors. Drops the
 * guard. */
void services_evict(void);
/* In a forked child. */
void services_abandon(void);

#endif
