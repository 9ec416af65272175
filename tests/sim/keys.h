/* A program that links keys.c gives every host the same key, with the real cryptography. */
#ifndef SIM_KEYS_H
#define SIM_KEYS_H

#include "host.h"

/* What the sessions of all hosts have done, since a test last zeroed it. */
extern struct key_tally {
	uint64_t handshakes; /* one for each side that finished */
	uint64_t genuine, forged, replayed;
	uint64_t key_changes; /* that a receiver followed */
	uint64_t stragglers;  /* genuine, under a key that the receiver had left */
} key_tally;

/* May alter what is about to be sealed, as a faulty holder of the key would. May be NULL. */
extern void (*keys_before_seal)(uint8_t *plain, size_t length);

#endif
