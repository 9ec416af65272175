/* The checked-in packets. v2/README.md has their notation. */
#ifndef WIRE_RECORDING_H
#define WIRE_RECORDING_H

#include "support/expect.h"

enum {
	MAX_BYTES = 8192
};

struct bytes {
	size_t length;
	uint8_t at[MAX_BYTES];
};

void bytes_append(struct bytes *bytes, const void *more, size_t length);
/* These two are big-endian. */
void bytes_append_number(struct bytes *bytes, uint64_t number, size_t width);
uint64_t number_at(const uint8_t *at, size_t width);
void bytes_drop(struct bytes *bytes, size_t length);

/* Adds the entries of one file. */
void recording_load(const char *file);
struct bytes recording_make(const char *entry);
/* The length of what it matches, for an entry that fixes that. */
size_t recording_length(const char *entry);
bool recording_matches(const char *entry, const uint8_t *at, size_t length);

void recording_remember(const char *name, const void *at, size_t length);
const struct bytes *recording_recall(const char *name);

#endif
