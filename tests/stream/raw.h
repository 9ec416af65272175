/* Ends of pipes that a test works by hand, on a host with no library. */
#ifndef STREAM_RAW_H
#define STREAM_RAW_H

#include "core/stream/wire.h"
#include "pipe.h"

/* Opens a pipe from a raw host. It may be written to at once. */
struct end *raw_connect(struct host *from, struct host *to);
void raw_write(struct end *end, const void *bytes, size_t length);
/* An unspent one of the host's, from a hello on a pipe of its own. */
struct ticket raw_ticket(struct host *from, struct host *to);
void raw_greet(struct end *end, const struct stream_greeting *greeting);
/* Answers a client's hello, and gives it the time to make its request. */
void raw_give_ticket(struct end *end);

/* Takes what has arrived, as far as it fits, and returns how much that was. */
size_t raw_read(struct end *end, uint8_t *bytes, size_t room);
/* Whether all has been read, and the other end has closed. */
bool raw_has_ended(const struct end *end);

#endif
