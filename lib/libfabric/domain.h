/* A domain: the ports that share its memory regions, and may share its address vectors. */
#ifndef LIBFABRIC_DOMAIN_H
#define LIBFABRIC_DOMAIN_H

#include "libfabric/fabric.h"
#include "util/table.h"

struct domain {
	struct fid_domain fid;
	struct fabric *fabric;
	struct naming naming;
	atomic_uint users;

	/* Held for all that opens, binds, enables or closes, and never on the path of a message. */
	pthread_mutex_t lock;
	struct list ports;
	struct port *hub;    /* of connected endpoints that share no receive context */
	struct list regions; /* that peers may reach */
	struct table keys;   /* the same */
	uint32_t counted_regions, counted_ports;
};

bool domain_is_ours(const struct fid *fid);
int domain_open(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **made,
		void *context);

#endif
