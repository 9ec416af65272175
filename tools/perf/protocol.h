/*
 * What the two ends say. Each test has an RO connection of its own:
 *
 * 1. The client connects with a request.
 * 2. The server sends a welcome: the handle of its region, or zeros. A URI after the handle tells
 *    the client to start again there.
 * 3. lat and wait: the server echoes each message. rate and read: it says nothing. write: a notice
 *    follows each block, and the server answers with one once it has checked the slot.
 *    tagged: the server answers each block with its own copy of it. large and atomic: it says
 * nothing.
 * 4. The client sends an empty message, and the server answers with its verdict.
 */
#ifndef PERF_PROTOCOL_H
#define PERF_PROTOCOL_H

#include <cci.h>

#include "workload.h"

#define REQUEST_SIZE 24
#define VERDICT_SIZE 16
#define WELCOME_URI_MAX 512
#define NOTICE "."
#define NOTICE_SIZE 1

struct verdict {
	uint64_t checked;
	uint64_t mismatched;
};

/* The decoders refuse a wrong length and values out of range. */
void request_encode(uint8_t bytes[REQUEST_SIZE], struct workload workload);
bool request_decode(struct workload *workload, const void *bytes, size_t length);

void verdict_encode(uint8_t bytes[VERDICT_SIZE], struct verdict verdict);
bool verdict_decode(struct verdict *verdict, const void *bytes, size_t length);

#endif
