/* A fuzzer's input, read as a script of steps. */
#ifndef FUZZ_SCRIPT_H
#define FUZZ_SCRIPT_H

#include "util/bytes.h"

void script_open(const uint8_t *bytes, size_t size);
/* Lets the script choose steps until it ends. */
void script_play(void (*const *steps)(void), size_t count);

/* These take from the script, which gives zeros once it has run out. */
uint8_t script_byte(void);
/* Mostly the live value or one close to it, but it can be any. */
uint64_t script_near(uint64_t live);
/* Appends up to 255 bytes. */
void script_copy(struct writer *writer);

#endif
