/* Which RDMA device serves an address, and what it is like. Failures go through core->fail. */
#ifndef VERBS_SITE_H
#define VERBS_SITE_H

#include "verbs/state.h"

cci_status_t site_probe(void);
cci_status_t site_describe(const struct cci_ctp_binding *binding, struct cci_ctp_facts *facts);

/* RDMA cannot use loopback, for which the host's first address that has a device stands in. */
cci_status_t site_find(const struct cci_ctp_binding *binding, struct site *site);
cci_status_t site_open(const struct site *site, struct ibv_context **context);
/* Replaces a loopback address by the site's, of the same family if it has both. */
union cci_ctp_address site_stand_in(const struct site *site, const union cci_ctp_address *address);
/* Whether the connection manager has put the id on the site's device and port. */
bool site_has(const struct site *site, const struct rdma_cm_id *id);

/* Says that an action failed with this errno. */
cci_status_t fail_to(const char *action, int error);
/* The same for one that locks memory, as registering and making a queue do. */
cci_status_t fail_to_pin(const char *action, int error);

#endif
