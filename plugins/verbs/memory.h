/* Registering memory. Failures go through core->fail. */
#ifndef VERBS_MEMORY_H
#define VERBS_MEMORY_H

#include "verbs/state.h"

/* A program's region: the state of a pin. */
struct pinned {
	struct ibv_mr *region;
	bool is_read_only;
	struct ibv_mr *sink; /* for our own reads, if they cannot use the region; or NULL */
};

/* The device may write it. Remote rights are ibv_access_flags. */
cci_status_t slab_open(const struct verbs *verbs, size_t length, unsigned remote_rights,
		       struct slab *slab);
/* Does nothing to a zeroed slab. */
void slab_close(const struct slab *slab);

cci_status_t memory_pin(struct cci_ctp_endpoint *endpoint, void *start, uint64_t length, int rights,
			struct cci_ctp_pin *pin);
void memory_unpin(struct cci_ctp_endpoint *endpoint, const struct cci_ctp_pin *pin);

#endif
