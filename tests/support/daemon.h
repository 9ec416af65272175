/* What daemons do to their own process. */
#ifndef SUPPORT_DAEMON_H
#define SUPPORT_DAEMON_H

/* Closes descriptors 0 to 2, and starts a thread that prints to them all the time. */
void daemon_close_stdio(void);
/* They are closed and no print has reached anything. Opens them again. */
void daemon_expect_closed_stdio(void);

#endif
