/*
 * The shim's thread, which answers peers while the program is busy elsewhere. It ticks while the
 * program uses managed sockets, and otherwise sleeps on the watch. Guard held.
 */
#ifndef PRELOAD_KEEPER_H
#define PRELOAD_KEEPER_H

#include "preload/socket.h"

/* Once no socket has been managed for a while, the thread calls when_idle and ends. */
bool keeper_start(void (*when_idle)(void));
/* From another thread. Drops the guard. */
void keeper_stop(void);
void keeper_abandon(void);

/*
 * Has the thread run the function, and waits for that. It needs no guard, and gives up if the
 * thread is stuck, as it is behind a lock that the caller's interrupted code holds. False if there
 * is no thread.
 */
bool keeper_run(void (*errand)(void));

/* While an errand waits, this does the ticks that the thread would. Elsewhere it does nothing. */
void keeper_keep_time(void);

/* The program is at work, and may leave the carriers paused or the watch alone. */
void keeper_alert(void);
/* Has the stream ticked until it asks for no more. */
void keeper_attend(struct socket *socket);

/* By which a related process can poke it. */
uint64_t keeper_id(void);
/* Makes a keeper look at its shared sockets. Returns false if it is gone. */
bool keeper_poke(uint64_t id);

#endif
