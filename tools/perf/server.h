/* Serves any number of clients at once. */
#ifndef PERF_SERVER_H
#define PERF_SERVER_H

#include "port.h"

/* From now on SIGINT and SIGTERM end server_run in place of the process. */
void server_catch_signals(void);

/* Serves on a polled port until a signal comes, and closes it. Says whether all data was intact. */
bool server_run(struct site site, struct port port);

#endif
