/*
 * A port is one of the library's endpoints. An unconnected endpoint has its own, as does one that
 * counts remote writes. Those that share a receive context share its port, and other connected ones
 * share their domain's hub.
 */
#ifndef LIBFABRIC_PORT_H
#define LIBFABRIC_PORT_H

#include "libfabric/domain.h"

struct ep;

struct port {
	struct domain *domain;
	cci_endpoint_t *endpoint;
	char *uri;

	/* Under the domain's lock. */
	struct list member;
	uint32_t users;
	struct list tallies;
	struct list exposures;
	struct cntr *remote_writes; /* counts those to any region, or is NULL */

	struct lock lock;
	cci_group_t *group; /* only for its descriptor, once something sleeps */
	int handle;
	struct ep **slots; /* its endpoints and contexts; changes need the domain's lock too */
	uint32_t slot_count;
	uint32_t last_id;
	struct list spare_requests;
	struct directory *directory; /* NULL until it has an address vector */

	/* A thread moves handshakes on while there are any. */
	uint32_t handshakes;
	bool has_pacer, is_pacing;
	pthread_t pacer;
};

/* Opens one of the library's endpoints, with the provider's settings. */
int port_open_endpoint(const struct naming *naming, const union name *source, int flags,
		       uint32_t notices, cci_endpoint_t **endpoint, cci_os_handle_t *handle);

uint32_t port_linger_us(const struct port *port);
/* It lingers, so the domain's lock should not be held. Fails if data had to be dropped. */
int port_close(struct port *port);

/* The domain's lock is held for these. */
int port_open(struct domain *domain, const union name *source, struct port **made);
/* Returns whether that was its last user, who then closes it. */
bool port_leave(struct port *port);
/* Both, for one that can have nothing to deliver. */
void port_release(struct port *port);
/* Gives the endpoint a slot and an id. */
int port_attach(struct port *port, struct ep *ep);
void port_detach(struct port *port, const struct ep *ep);

/* These take the port's lock. The handle is a descriptor, or an error. */
void port_progress(struct port *port);
int port_handle(struct port *port);

/* The port's lock is held for these. */
/* Hands on a batch of events, and returns whether there were any. */
bool port_dispatch(struct port *port);
/* An id is never reused and is odd, which tells it from a pointer. NULL if its endpoint is gone. */
struct ep *port_find(const struct port *port, uintptr_t id);
int port_begin_handshake(struct port *port);
/* Gives the earlier limit. The provider lifts it for operations of its own, which cannot wait. */
uint32_t port_set_send_limit(const struct port *port, uint32_t limit);

#endif
