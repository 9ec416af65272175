#include "system/warnings.h"

#include "system/offloads.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_BUFSIZE (4 * MIB)
#define FEW_DESCRIPTORS 4096

#define WRITE(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

static void check_socket_buffer(const struct fact *cap, struct warning_reader reader)
{
	struct warning warning = {.topic = cap->key};
	char bytes[LIMIT_BYTES_TEXT];

	if (cap->value >= DEFAULT_BUFSIZE)
		return;
	WRITE(warning.problem, "Socket buffers are capped at %s, which slows bulk traffic on sock",
	      limit_format_bytes(cap->value, bytes));
	WRITE(warning.remedy, "sysctl -w net.core.%s=%" PRIu64, cap->key, DEFAULT_BUFSIZE);
	reader.take(reader.context, &warning);
}

static void check_locked_memory(const struct host *host, struct warning_reader reader)
{
	const struct fact *limit = &host->limits[LIMIT_LOCKED_MEMORY];
	struct warning warning = {limit->key, "",
				  "ulimit -l unlimited, or memlock in /etc/security/limits.conf"};
	char bytes[LIMIT_BYTES_TEXT];

	if (!host->has_rdma || limit->value == ABSENT)
		return;
	WRITE(warning.problem, "Only %s can be locked, and RMA by hardware needs locked memory",
	      limit_format_bytes(limit->value, bytes));
	reader.take(reader.context, &warning);
}

static void check_descriptors(const struct fact *limit, struct warning_reader reader)
{
	struct warning warning = {limit->key, "",
				  "ulimit -n 65536, or nofile in /etc/security/limits.conf"};

	if (limit->value >= FEW_DESCRIPTORS)
		return;
	WRITE(warning.problem,
	      "Only %" PRIu64 " descriptors can be open, and each connection of sm or tcp takes "
	      "one",
	      limit->value);
	reader.take(reader.context, &warning);
}

static void check_ptrace_scope(uint64_t scope, struct warning_reader reader)
{
	struct warning warning = {.topic = "ptrace_scope"};

	if (scope == 0 || scope == ABSENT)
		return;
	WRITE(warning.problem,
	      "With a ptrace scope of %" PRIu64 ", peers cannot read each other's memory, so RMA "
	      "on sm copies twice",
	      scope);
	WRITE(warning.remedy, "%s, if a user's processes may trace one another",
	      scope < 3 ? "sysctl -w kernel.yama.ptrace_scope=0"
			: "boot with kernel.yama.ptrace_scope=0");
	reader.take(reader.context, &warning);
}

static void check_huge_pages(const struct host *host, struct warning_reader reader)
{
	static const struct warning warning = {
		"huge_pages", "Transparent huge pages are off, which slows queues while they grow",
		"echo madvise > /sys/kernel/mm/transparent_hugepage/enabled"};

	if (strcmp(host->huge_pages, "never") == 0)
		reader.take(reader.context, &warning);
}

static void check_offloads(const struct host *host, const struct interface *interface,
			   struct warning_reader reader)
{
	struct offloads offloads = offloads_read(&host->interfaces, interface);

	for (size_t i = 0; i < OFFLOAD_COUNT; i++) {
		struct warning warning = {.topic = "offload"};

		if (offloads.states[i] != OFFLOAD_OFF)
			continue;
		WRITE(warning.problem, "%s has %s off, so the kernel handles each packet by itself",
		      interface->name, offload_names[i]);
		WRITE(warning.remedy, "ethtool -K %s %s on", interface->name, offload_names[i]);
		reader.take(reader.context, &warning);
	}
}

void warnings_find(const struct host *host, struct warning_reader reader)
{
	check_socket_buffer(&host->limits[LIMIT_RECEIVE_BUFFER], reader);
	check_socket_buffer(&host->limits[LIMIT_SEND_BUFFER], reader);
	check_locked_memory(host, reader);
	check_descriptors(&host->limits[LIMIT_DESCRIPTORS], reader);
	check_ptrace_scope(host->ptrace_scope, reader);
	check_huge_pages(host, reader);
	for (size_t i = 0; i < host->interfaces.count; i++) {
		const struct interface *interface = &host->interfaces.list[i];

		if (interface->up && interface_address(interface, AF_UNSPEC))
			check_offloads(host, interface, reader);
	}
}
