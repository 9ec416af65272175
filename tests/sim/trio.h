/* Three hosts with address vectors on a sound network, for tests of one exact moment. */
#ifndef SIM_TRIO_H
#define SIM_TRIO_H

#include "network.h"
#include "support/runner.h"

#include <cci/ext.h>

/* Each host's send timeout, at first. */
#define TIMEOUT_NS SECOND

extern struct host *server, *client, *victim;

void open_hosts(void);
void set_option(const struct host *host, cci_opt_name_t name, uint32_t value);
/* Inserts the peer if need be. */
cci_address_t address_of(const struct host *peer, const struct host *host);

/* Fills in the size. The operation then has the time to arrive. */
void post_op(const struct host *host, cci_op_t op);
/* To or from the server, or all peers if the host is the server. */
void post(const struct host *host, cci_op_kind_t kind, int flags, size_t length);
/* Gives EAGAIN if there is no event. */
int next_status(const struct host *host);

#endif
