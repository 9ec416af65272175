/* The moments in a process's life that concern all its sockets. Guard not held. */
#ifndef PRELOAD_PROCESS_H
#define PRELOAD_PROCESS_H

/* Another program is about to start, with the descriptors that are not close-on-exec. */
void process_prepare_spawn(void);
/* The same, in place of this one. */
void process_prepare_exec(void);
/* The exec has failed. Passes its result on. */
int process_resume(int result);
void process_prepare_exit(void);
/* The process is about to fork and exit, within the C library. */
void process_prepare_daemon(void);
/* Takes everything back to TCP, and lets nothing move again. */
void process_turn_off(void);

#endif
