/* Connect data that the library answers in the program's place. See docs/protocol.md. */
#ifndef CORE_PING_REQUEST_H
#define CORE_PING_REQUEST_H

#include "util/numbers.h"

/* It starts both an address vector's call and a ping. A byte of flags follows. */
#define LIBRARY_CALL_MARK                                                                          \
	0x00, 'c', 'c', 'i', 0xa7, 0x3e, 0x91, 0x5c, 0xd2, 0x08, 0x6b, 0xf4, 0x1d, 0xe9, 0x47

/* The server ends a ping's connection after this long. */
#define PING_LIFE_NS (30 * SECOND)

static const uint8_t ping_request[] = {LIBRARY_CALL_MARK, 5};

#endif
