/*
 * Short cuts for a poller whose traffic is all in memory, where a turn would cost more than the
 * message. For some microseconds after a turn, calls use its time and leave timers, the lease and
 * the other transports to the next. Lock held.
 */
#ifndef CORE_QUICK_H
#define CORE_QUICK_H

#include "core/endpoint.h"

/* After a poller's turn, while no thread sleeps in the library: allows them if they apply. */
void quick_begin(struct endpoint *endpoint);
/* Puts the next turn off, at most once, since the peer is about to ask for something. */
void quick_prolong(struct connection *connection);

/* These return false, having done nothing, if the caller must take the long way. */
bool quick_poll(struct endpoint *endpoint);
/* Sends the operation that has just been put in line. */
bool quick_send(struct connection *connection, int flags, bool follows_others);

/* Keeps the background threads from cutting in while the program works through a long queue. */
void quick_note_taken(struct endpoint *endpoint, uint32_t count);

#endif
