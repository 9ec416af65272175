/* Connect data that the library answers in the program's place. See docs/protocol.md. */
#ifndef CORE_PING_REQUEST_H
#define CORE_PING_REQUEST_H

#include "util/numbers.h"

#include <cci/ctp.h>
#include <string.h>

/* It starts both an address vector's call and a ping. A byte of flags follows. */
#define LIBRARY_CALL_MARK                                                                          \
	0x00, 'c', 'c', 'i', 0xa7, 0x3e, 0x91, 0x5c, 0xd2, 0x08, 0x6b, 0xf4, 0x1d, 0xe9, 0x47

/* The server ends a ping's connection after this long. */
#define PING_LIFE_NS (30 * SECOND)

enum call_flag {
	CALL_ALWAYS = 1,
	/* The caller is closing its earlier connections, and drops what comes on them. */
	CALL_SUPERSEDES = 2,
	CALL_PINGS = 4,
	CALL_INQUIRES = 8
};

static const uint8_t library_call_mark[] = {LIBRARY_CALL_MARK};
static const uint8_t ping_request[] = {LIBRARY_CALL_MARK, CALL_ALWAYS | CALL_PINGS};

static inline bool is_library_call(const struct cci_ctp_request *request)
{
	return request->data_len > sizeof(library_call_mark) &&
	       memcmp(request->data, library_call_mark, sizeof(library_call_mark)) == 0;
}

static inline bool is_inquiry(const struct cci_ctp_request *request)
{
	return is_library_call(request) &&
	       ((const uint8_t *)request->data)[sizeof(library_call_mark)] & CALL_INQUIRES;
}

#endif
