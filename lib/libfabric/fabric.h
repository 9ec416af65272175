/* A fabric is one of the library's devices. */
#ifndef LIBFABRIC_FABRIC_H
#define LIBFABRIC_FABRIC_H

#include "libfabric/name.h"

struct fabric {
	struct fid_fabric fid;
	struct naming naming;
	atomic_uint users;
};

bool fabric_is_ours(const struct fid *fid);
int fabric_open(struct fi_fabric_attr *attr, struct fid_fabric **made, void *context);

#endif
