#include "system/host.h"

#include "sys/tunables.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/"

static uint64_t number_in(const char *path)
{
	uint64_t number = ABSENT;

	tunable_number(path, &number);
	return number;
}

static void read_names(struct host *host)
{
	static const char *const kinds[NAMESPACE_COUNT] = {"net", "pid", "mnt", "user"};
	struct utsname names = {0};

	uname(&names);
	snprintf(host->name, sizeof(host->name), "%s", names.nodename);
	snprintf(host->kernel, sizeof(host->kernel), "%s %s", names.sysname, names.release);
	host->identity = identity_read();
	if (identity_host_id(&host->identity))
		snprintf(host->id, sizeof(host->id), "%016" PRIx64,
			 identity_host_id(&host->identity));
	for (size_t i = 0; i < NAMESPACE_COUNT; i++) {
		struct stat facts;
		char path[32];

		snprintf(path, sizeof(path), "/proc/self/ns/%s", kinds[i]);
		host->namespaces[i] = (struct fact){kinds[i], kinds[i], false,
						    stat(path, &facts) ? ABSENT : facts.st_ino};
	}
}

/* The file lists the modes, with the chosen one in brackets. */
static void read_huge_pages(struct host *host)
{
	char modes[64];

	tunable_text(HUGE_PAGES "enabled", modes, sizeof(modes));

	const char *chosen = strchr(modes, '[');

	chosen = chosen ? chosen + 1 : "unsupported";
	snprintf(host->huge_pages, sizeof(host->huge_pages), "%.*s", (int)strcspn(chosen, "]"),
		 chosen);
	host->huge_page_bytes = number_in(HUGE_PAGES "hpage_pmd_size");
}

/* Older kernels hide the file from a network namespace, but a socket shows twice the cap. */
static uint64_t socket_buffer_cap(const struct host *host, const char *path, int option)
{
	uint64_t cap = number_in(path);
	int fd = host->interfaces.control_socket;
	int bytes = INT_MAX / 2;
	socklen_t length = sizeof(bytes);

	if (cap == ABSENT && setsockopt(fd, SOL_SOCKET, option, &bytes, length) == 0 &&
	    getsockopt(fd, SOL_SOCKET, option, &bytes, &length) == 0)
		return (uint64_t)bytes / 2;
	return cap;
}

static void read_limits(struct host *host)
{
	const struct fact limits[LIMIT_COUNT] = {
		[LIMIT_DESCRIPTORS] = {"descriptors", "descriptors", false,
				       limit_of(RLIMIT_NOFILE)},
		[LIMIT_HOST_DESCRIPTORS] = {"host_descriptors", "host's descriptors", false,
					    number_in("/proc/sys/fs/file-max")},
		[LIMIT_THREADS] = {"threads", "user's threads", false, limit_of(RLIMIT_NPROC)},
		[LIMIT_LOCKED_MEMORY] = {"locked_memory", "locked memory", true,
					 limit_of_locked_memory()},
		[LIMIT_SHARED_MEMORY] = {"shared_memory_file", "shared-memory file", true,
					 limit_of(RLIMIT_FSIZE)},
		[LIMIT_ADDRESS_SPACE] = {"address_space", "address space", true,
					 limit_of(RLIMIT_AS)},
		[LIMIT_MAPPINGS] = {"mappings", "mappings", false,
				    number_in("/proc/sys/vm/max_map_count")},
		[LIMIT_RECEIVE_BUFFER] = {"rmem_max", "rmem_max", true,
					  socket_buffer_cap(host, "/proc/sys/net/core/rmem_max",
							    SO_RCVBUF)},
		[LIMIT_SEND_BUFFER] = {"wmem_max", "wmem_max", true,
				       socket_buffer_cap(host, "/proc/sys/net/core/wmem_max",
							 SO_SNDBUF)},
	};

	memcpy(host->limits, limits, sizeof(limits));
}

static bool has_rdma_device(void)
{
	glob_t devices = {0};
	bool found = glob("/sys/class/infiniband/*", GLOB_NOSORT, NULL, &devices) == 0;

	globfree(&devices);
	return found;
}

cci_status_t host_survey(struct host *host)
{
	struct cpus own = cpus_of_thread();

	*host = (struct host){0};

	cci_status_t status = interfaces_read(&host->interfaces);

	if (status != CCI_SUCCESS)
		return status;
	read_names(host);
	tunable_text("/sys/devices/system/cpu/online", host->online_cpus, CPUS_TEXT_BYTES);
	cpus_format(&own, host->own_cpus);
	read_huge_pages(host);
	read_limits(host);
	host->ptrace_scope = number_in("/proc/sys/kernel/yama/ptrace_scope");
	host->has_rdma = has_rdma_device();
	return CCI_SUCCESS;
}

void host_free(struct host *host)
{
	interfaces_free(&host->interfaces);
}
