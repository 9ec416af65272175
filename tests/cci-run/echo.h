/* What the echo programs share. Each serves one connection on loopback, until its end. */
#ifndef CCI_RUN_ECHO_H
#define CCI_RUN_ECHO_H

/* Passes on the result of a call that fails with -1 and errno. */
long echo_require(long result, const char *action);
/* Gives the connection. The role is "listen" or "connect". */
int echo_open(const char *role, const char *port);

#endif
