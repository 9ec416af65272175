/* Endpoints, and the contexts that scale or share them. */
#ifndef LIBFABRIC_EP_H
#define LIBFABRIC_EP_H

#include "libfabric/port.h"

enum side {
	TRANSMIT,
	RECEIVE,
	SIDES
};

enum counted {
	COUNT_SENDS,
	COUNT_RECEIVES,
	COUNT_READS,
	COUNT_WRITES,
	COUNT_REMOTE_WRITES,
	COUNT_KINDS
};

enum link_state {
	LINK_UNUSED,
	LINK_ASKING,   /* the client has called the passive endpoint */
	LINK_JOINING,  /* and now calls the endpoint that was named in the answer */
	LINK_INVITING, /* the server has answered, and waits for that call */
	LINK_ACCEPTING,
	LINK_OPEN,
	LINK_CLOSED
};

/* What the program holds: an endpoint itself, or an alias of one. */
struct handle {
	struct fid_ep fid;
	struct ep *ep;
	uint64_t op_flags[SIDES];
};

/* Of a connected endpoint, under the port's lock. */
struct link {
	enum link_state state;
	cci_connection_t *connection;
	struct invitation *invitation; /* that the endpoint was made for, until it accepts */
	uint64_t secret;	       /* by which the server knows its client */
	uint64_t countersign;	       /* and the client its server */
	time_t deadline_s;
	uint32_t peer_queue;
	union name peer;
	uint32_t data_length; /* of the server's answer */
	uint8_t data[CM_DATA_BYTES];
};

struct ep {
	struct handle handle; /* its class tells an endpoint from the kinds of context */
	struct domain *domain;
	enum fi_ep_type type;
	uint64_t caps;
	union name source;
	size_t min_multi_recv;
	size_t context_counts[SIDES]; /* of a scalable one, or FI_SHARED_CONTEXT */
	atomic_uint users;	      /* aliases, contexts, and endpoints that share it */

	/* Under the domain's lock until it is enabled, and constant from then on. */
	bool is_enabled;
	struct cq *cqs[SIDES];
	bool is_selective[SIDES];
	struct cntr *cntrs[COUNT_KINDS];
	cci_counter_t *counters[COUNT_KINDS];
	struct eq *eq;
	struct av *av;
	struct ep *shared[SIDES];
	struct ep *parent; /* of a scalable endpoint's context */
	uint32_t index;	   /* in that */
	uint32_t watches;  /* how many of its queues follow its port */

	struct port *port;
	uintptr_t id;
	uint32_t serial;
	uint16_t slot;
	uint32_t queue; /* its receives are in the channels twice this, and the next for tags */

	/* Under the port's lock. */
	struct ep **contexts; /* of a scalable one: MAX_CONTEXTS for each side */
	struct list requests[SIDES];
	struct link link;
	bool is_closing;  /* its operations complete in no queue */
	uint64_t dropped; /* by then */
	int drop_status;
};

static inline size_t ep_class(const struct ep *ep)
{
	return ep->handle.fid.fid.fclass;
}

static inline struct ep *ep_of(const void *fid)
{
	return ((const struct handle *)fid)->ep;
}

extern struct fi_ops ep_fid_ops;

int ep_open(struct fid_domain *domain, struct fi_info *info, struct fid_ep **made, void *context);
int ep_open_scalable(struct fid_domain *domain, struct fi_info *info, struct fid_ep **made,
		     void *context);
int ep_open_shared_transmit(struct fid_domain *domain, struct fi_tx_attr *attr,
			    struct fid_stx **made, void *context);
int ep_open_shared_receive(struct fid_domain *domain, struct fi_rx_attr *attr, struct fid_ep **made,
			   void *context);

/* As fi_getopt gives it. */
int ep_give_size(size_t size, void *value, size_t *length);

/* These take the domain's lock. Placing gives it a port. */
int ep_place(struct ep *ep);
int ep_enable(struct ep *ep);

#endif
