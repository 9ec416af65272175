/* Event queues. */
#ifndef LIBFABRIC_EQ_H
#define LIBFABRIC_EQ_H

#include "libfabric/fabric.h"
#include "libfabric/watch.h"

struct eq {
	struct fid_eq fid;
	struct fabric *fabric;
	atomic_uint users;
	bool is_writable;
	struct watch watch;

	struct list entries;
	bool has_overrun;
	uint8_t error_data[CM_DATA_BYTES]; /* of the last error that was read */
};

int eq_open(struct fid_fabric *fabric, struct fi_eq_attr *attr, struct fid_eq **made,
	    void *context);
int eq_try_wait(struct eq *eq);

/* The data is at most CM_DATA_BYTES. The queue takes over the info, which may be NULL. */
void eq_add_connection_event(struct eq *eq, uint32_t type, struct fid *fid, struct fi_info *info,
			     const void *data, size_t length);
/* The status is the library's. */
void eq_add_error(struct eq *eq, struct fid *fid, int status, const void *data, size_t length);
/* Drops the entries of an object that is being closed. */
void eq_forget(struct eq *eq, const struct fid *fid);

#endif
