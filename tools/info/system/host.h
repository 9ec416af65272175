/* The facts about this host and this process that bear on the library's speed. */
#ifndef INFO_SYSTEM_HOST_H
#define INFO_SYSTEM_HOST_H

#include "sys/cpus.h"
#include "sys/identity.h"
#include "sys/interfaces.h"
#include "sys/limit.h"

/* Of a number: there is no limit, or the host does not say. */
#define ABSENT LIMIT_NONE

enum namespace_kind {
	NAMESPACE_NET,
	NAMESPACE_PID,
	NAMESPACE_MNT,
	NAMESPACE_USER,
	NAMESPACE_COUNT
};

enum limit_kind {
	LIMIT_DESCRIPTORS,
	LIMIT_HOST_DESCRIPTORS,
	LIMIT_THREADS,
	LIMIT_LOCKED_MEMORY,
	LIMIT_SHARED_MEMORY,
	LIMIT_ADDRESS_SPACE,
	LIMIT_MAPPINGS,
	LIMIT_RECEIVE_BUFFER,
	LIMIT_SEND_BUFFER,
	LIMIT_COUNT
};

struct fact {
	const char *key; /* in JSON */
	const char *label;
	bool in_bytes;
	uint64_t value;
};

struct host {
	char name[256];
	char kernel[256];
	struct identity identity;
	char id[17]; /* empty if unknown */
	struct fact namespaces[NAMESPACE_COUNT];
	char online_cpus[CPUS_TEXT_BYTES];
	char own_cpus[CPUS_TEXT_BYTES];
	char huge_pages[16]; /* always, madvise, never or, if the kernel has none, unsupported */
	uint64_t huge_page_bytes;
	uint64_t ptrace_scope;
	bool has_rdma;
	struct fact limits[LIMIT_COUNT];
	struct interfaces interfaces;
};

/* A failure leaves a sentence, and nothing to free. */
cci_status_t host_survey(struct host *host);
void host_free(struct host *host);

#endif
