/* The secret by which shims on different hosts know each other. */
#ifndef PRELOAD_KEY_H
#define PRELOAD_KEY_H

#include "util/siphash.h"

/* Reads a file of 64 hex digits. Gives NULL, or what is wrong. */
const char *key_load(const char *path, struct siphash_key *key);
/* A secret that only a holder of the key can make from these bytes. */
struct siphash_key key_derive(const struct siphash_key *key, const void *bytes, size_t length);

#endif
