/* Stands between the plugin and the C library, to watch its calls and to hinder them. */
#ifndef TCP_SPY_H
#define TCP_SPY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spy_direction {
	atomic_size_t calls; /* that moved bytes */
	atomic_size_t most_vectors;
	atomic_size_t most_elsewhere; /* the longest vector outside the marked memory */
	atomic_size_t marked_bytes;   /* moved straight from or to it */
	_Atomic(const uint8_t *) marked;
	atomic_size_t marked_length;
};

struct spy {
	struct spy_direction writes, reads;
	atomic_size_t connects, peeks, most_ready;

	atomic_bool is_blind;	 /* no socket shows input or room */
	atomic_int clogged;	 /* a socket that takes only its allowance, or 0 */
	atomic_size_t allowance; /* in bytes */
	atomic_uint cutting;	 /* the state of a generator that cuts calls short, or 0 */
};

extern struct spy spy;

#endif
