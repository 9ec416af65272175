#include "sys/limit.h"

#include "sys/tunables.h"
#include "util/numbers.h"
#include "util/stdio_guard.h"

#include <inttypes.h>
#include <linux/capability.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel gives the first user namespace this inode. Only its capabilities lift a limit. */
#define FIRST_USER_NAMESPACE 0xEFFFFFFDU
#define SYSCTL_DIRECTORY "/proc/sys/"

enum {
	PATH_BYTES = 512,
	FILE_BYTES = 4096,
	OVERCOMMIT_NEVER = 2,
	/* What a failed call had taken, and has given back by the time that it is explained. */
	UNDONE_MAPPINGS = 8,
	UNDONE_THREADS = 2
};

static _Atomic uint64_t most_files_of_host;

void limits_remember(void)
{
	uint64_t most = 0;

	(void)tunable_number(SYSCTL_DIRECTORY "fs/file-max", &most);
	atomic_store(&most_files_of_host, most);
}

uint64_t limit_of(int resource)
{
	struct rlimit limit;

	if (getrlimit((unsigned)resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
		return LIMIT_NONE;
	return limit.rlim_cur;
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
	struct stat users;

	if (stat("/proc/self/ns/user", &users) == 0 && users.st_ino != FIRST_USER_NAMESPACE)
		return false;
	return syscall(SYS_capget, &header, sets) == 0 && sets[0].effective >> capability & 1;
}

uint64_t limit_of_locked_memory(void)
{
	return has_capability(CAP_IPC_LOCK) ? LIMIT_NONE : limit_of(RLIMIT_MEMLOCK);
}

const char *limit_format_bytes(uint64_t bytes, char text[LIMIT_BYTES_TEXT])
{
	static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
	size_t unit = 0;

	for (; bytes && bytes % KIB == 0 && unit + 1 < sizeof(units) / sizeof(*units); unit++)
		bytes /= KIB;
	(void)snprintf(text, LIMIT_BYTES_TEXT, "%" PRIu64 " %s", bytes, units[unit]);
	return text;
}

__attribute__((format(printf, 2, 3))) static bool say(char *sentence, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(sentence, LIMIT_SENTENCE_BYTES, format, arguments);
	va_end(arguments);
	return true;
}

static bool blame_bytes(char *sentence, const char *name, uint64_t limit, char option)
{
	char bytes[LIMIT_BYTES_TEXT];

	return limit != LIMIT_NONE && say(sentence, "the %s limit is %s; raise it with ulimit -%c",
					  name, limit_format_bytes(limit, bytes), option);
}

static bool blame_count(char *sentence, const char *name, int resource, char option)
{
	return limit_of(resource) != LIMIT_NONE &&
	       say(sentence, "the %s limit is %" PRIu64 "; raise it with ulimit -%c", name,
		   limit_of(resource), option);
}

static bool read_sysctl(const char *key, uint64_t *value)
{
	char path[PATH_BYTES];

	(void)snprintf(path, sizeof(path), SYSCTL_DIRECTORY "%s", key);
	for (char *dot = strchr(path, '.'); dot; dot = strchr(dot, '.'))
		*dot = '/';
	return tunable_number(path, value);
}

/* The fallback is the value if it cannot be read now, or 0. */
static bool blame_sysctl(char *sentence, const char *name, const char *key, uint64_t fallback)
{
	uint64_t value = fallback;

	if (!read_sysctl(key, &value) && !fallback)
		return say(sentence, "the %s limit is reached; raise it with sysctl %s", name, key);
	return say(sentence, "the %s limit is %" PRIu64 "; raise it with sysctl %s", name, value,
		   key);
}

static bool blame_mappings(char *sentence)
{
	uint64_t most = 0;

	return read_sysctl("vm.max_map_count", &most) &&
	       tunable_lines("/proc/self/maps") + UNDONE_MAPPINGS >= most &&
	       blame_sysctl(sentence, "mapping", "vm.max_map_count", most);
}

/* Shared memory counts against it too. */
static bool blame_commit(char *sentence)
{
	static const char label[] = "CommitLimit:";
	char figures[FILE_BYTES];
	char bytes[LIMIT_BYTES_TEXT];
	uint64_t mode = 0;

	if (!read_sysctl("vm.overcommit_memory", &mode) || mode != OVERCOMMIT_NEVER)
		return false;
	(void)tunable_text("/proc/meminfo", figures, sizeof(figures));

	const char *line = strstr(figures, label);

	return line &&
	       say(sentence,
		   "the host's commit limit is %s; raise it with sysctl vm.overcommit_ratio",
		   limit_format_bytes(strtoull(line + strlen(label), NULL, 10) * KIB, bytes));
}

static bool blame_memory(char *sentence)
{
	return blame_mappings(sentence) ||
	       blame_bytes(sentence, "address-space", limit_of(RLIMIT_AS), 'v') ||
	       blame_bytes(sentence, "data", limit_of(RLIMIT_DATA), 'd') || blame_commit(sentence);
}

static bool stacks_cannot_fit(void)
{
	pthread_attr_t defaults;
	size_t stack_bytes = 0;
	uint64_t pages = 0;

	if (pthread_attr_init(&defaults) != 0)
		return false;
	(void)pthread_attr_getstacksize(&defaults, &stack_bytes);
	(void)pthread_attr_destroy(&defaults);
	(void)tunable_number("/proc/self/statm", &pages);
	return pages * (uint64_t)sysconf(_SC_PAGESIZE) + UNDONE_THREADS * stack_bytes >=
	       limit_of(RLIMIT_AS);
}

/* The marker comes before the group's path in /proc/self/cgroup. Any ancestor may be the one. */
static bool blame_cgroup(char *sentence, const char *marker, const char *root)
{
	char groups[FILE_BYTES];
	char path[PATH_BYTES];

	(void)tunable_text("/proc/self/cgroup", groups, sizeof(groups));

	const char *group = strstr(groups, marker);

	if (!group)
		return false;
	group += strlen(marker);
	for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
		uint64_t count = 0;
		uint64_t most = 0;

		if (!strchr("/\n", group[length]) || (length && group[length - 1] == '/'))
			continue;
		(void)snprintf(path, sizeof(path), "%s%.*s/pids.current", root, length, group);
		(void)tunable_number(path, &count);
		(void)snprintf(path, sizeof(path), "%s%.*s/pids.max", root, length, group);
		if (tunable_number(path, &most) && count + UNDONE_THREADS > most)
			return say(sentence,
				   "the control group's task limit is %" PRIu64 "; raise it in %s",
				   most, path);
	}
	return false;
}

static bool blame_threads(char *sentence)
{
	return blame_mappings(sentence) || (stacks_cannot_fit() && blame_memory(sentence)) ||
	       blame_cgroup(sentence, "0::", "/sys/fs/cgroup") ||
	       blame_cgroup(sentence, ":pids:", "/sys/fs/cgroup/pids") ||
	       (!has_capability(CAP_SYS_RESOURCE) &&
		blame_count(sentence, "user's thread", RLIMIT_NPROC, 'u')) ||
	       blame_sysctl(sentence, "host's thread", "kernel.threads-max", 0);
}

static bool blame_locked_memory(char *sentence, int error)
{
	uint64_t limit = limit_of_locked_memory();

	/* Only a limit of 0 gives EPERM. */
	return (error == ENOMEM || (error == EPERM && limit == 0)) &&
	       blame_bytes(sentence, "locked-memory", limit, 'l');
}

static bool blame_membership(char *sentence)
{
	uint64_t most = 0;

	/* Each group has a socket to itself. */
	if (read_sysctl("net.ipv4.igmp_max_memberships", &most) && most == 0)
		return blame_sysctl(sentence, "group", "net.ipv4.igmp_max_memberships", 0);
	return blame_sysctl(sentence, "socket option memory", "net.core.optmem_max", 0);
}

static bool blame(int error, enum cci_ctp_resource resource, char sentence[LIMIT_SENTENCE_BYTES])
{
	if (resource == CCI_CTP_LOCKED_MEMORY && blame_locked_memory(sentence, error))
		return true;
	switch (error) {
	case EMFILE:
	case ETOOMANYREFS:
		return blame_count(sentence, "descriptor", RLIMIT_NOFILE, 'n');
	case ENFILE:
		return blame_sysctl(sentence, "host's descriptor", "fs.file-max",
				    atomic_load(&most_files_of_host));
	case EFBIG:
		return blame_bytes(sentence, "file-size (and so shared-memory)",
				   limit_of(RLIMIT_FSIZE), 'f');
	case ENOMEM:
		return blame_memory(sentence);
	case EAGAIN:
		return resource == CCI_CTP_THREADS && blame_threads(sentence);
	case ENOSPC:
		return resource == CCI_CTP_WATCHES &&
		       blame_sysctl(sentence, "user's epoll", "fs.epoll.max_user_watches", 0);
	case ENOBUFS:
		return resource == CCI_CTP_MEMBERSHIPS && blame_membership(sentence);
	default:
		return false;
	}
}

bool limit_explain(int error, enum cci_ctp_resource resource, char sentence[LIMIT_SENTENCE_BYTES])
{
	stdio_hold();

	bool is_explained = blame(error, resource, sentence);

	(void)stdio_release(-1);
	return is_explained;
}
