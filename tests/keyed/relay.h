/* Stands between one client and one server of the test's own, on 127.0.0.1, and keeps a capture. */
#ifndef KEYED_RELAY_H
#define KEYED_RELAY_H

#include "support/node.h"

enum {
	RELAY_DATAGRAM_BYTES = 65536
};

struct datagram {
	size_t length;
	uint8_t bytes[RELAY_DATAGRAM_BYTES];
};

/* The type is SOCK_DGRAM or SOCK_STREAM. Gives the URI that the client must connect to. */
const char *relay_start(int type, const struct node *server);
void relay_stop(void);

/* Whether these bytes have passed, in either direction. */
bool relay_saw(const void *bytes, size_t length);
/* The start of what the client has sent. */
const uint8_t *relay_first_bytes(void);

/* Drops all that the client sends, and keeps the first datagram with a length in this range. */
void relay_hold(size_t shortest, size_t longest);
const struct datagram *relay_await_held(void);
void relay_release(void);
/* To the server, from the address that it knows the client by. */
void relay_send(const void *bytes, size_t length);

/* Flips a bit of the byte that is this far into what the client sends from now on. */
void relay_alter(size_t offset);

#endif
