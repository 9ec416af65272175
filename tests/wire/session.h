/* The old peer's cryptography, as a client. */
#ifndef WIRE_SESSION_H
#define WIRE_SESSION_H

#include "old_peer.h"

/* The key is 64 hex digits. Remembers the first flight as $flight, with its $length. */
void session_start(const char *key);
/* Takes $answer, remembers the last flight likewise, and gives the keys. */
const struct sealer *session_finish(void);
/* What is sealed from now on is under the next run's key. */
void session_skip_to_next_run(void);

#endif
