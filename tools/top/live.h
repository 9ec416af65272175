/* The view that refreshes itself on a terminal. */
#ifndef TOP_LIVE_H
#define TOP_LIVE_H

#include <stdbool.h>
#include <stdint.h>

/* Runs until the user quits. False, with a message on stderr, if a snapshot fails. */
bool live_run(uint32_t process_id, uint64_t interval_ns);

#endif
