/*
 * Reads a key file again for a caller that holds an endpoint's lock, and so must not wait for a
 * disk. A thread does the reading. It ends after one read unless the file is slow, in which case it
 * keeps reading, so that the keys are fresh without anyone having to wait.
 */
#ifndef CRYPTO_KEY_READER_H
#define CRYPTO_KEY_READER_H

#include "crypto/key_file.h"

#include <cci/ctp.h>
#include <stdbool.h>

struct key_reader;

struct key_reading {
	int error; /* as from key_file_read */
	struct key_list list;
	char problem[KEY_FILE_PROBLEM_BYTES];
};

/* NULL without memory. */
struct key_reader *key_reader_new(const struct cci_ctp_core *core, const char *path);
/* Does not wait for a read that is under way. */
void key_reader_free(struct key_reader *reader);

/* False if there is nothing new yet. Only the call that starts a thread waits, up to 50 ms. */
bool key_reader_take(struct key_reader *reader, struct key_reading *reading);

#endif
