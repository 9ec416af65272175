#include "preload/own.h"

#include "preload/table.h"
#include "util/numbers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

enum {
	/* Higher numbers would make the kernel's table, which every fork copies, too large. */
	HIGHEST_FLOOR = 12288,
	/* For an endpoint and the threads that wait on it. */
	RESERVE = 24
};

static struct entry own = {.kind = ENTRY_OWN};
static _Atomic uint32_t count;

static uint64_t descriptor_limit(void)
{
	struct rlimit limit = {0};

	(void)getrlimit(RLIMIT_NOFILE, &limit);
	return min_u64(limit.rlim_cur, TABLE_SIZE);
}

static void mark(int fd)
{
	if (fd < 0 || fd >= TABLE_SIZE || table_get(fd) == &own)
		return;
	table_set(fd, &own);
	count++;
}

static int copy_high(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, (int)min_u64(descriptor_limit() / 4 * 3, HIGHEST_FLOOR));
}

int own_adopt(int fd)
{
	if (fd < 0)
		return fd;

	const int copy = fd <= STDERR_FILENO ? own_copy(fd) : copy_high(fd);

	if (copy >= 0 || fd <= STDERR_FILENO) {
		(void)close(fd);
		fd = copy;
	}
	mark(fd);
	return fd;
}

int own_copy(int fd)
{
	int copy = copy_high(fd);

	if (copy < 0)
		copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	mark(copy);
	return copy;
}

void own_forget(int fd)
{
	if (table_get(fd) != &own)
		return;
	table_set(fd, NULL);
	count--;
}

void own_close(int *fd)
{
	if (*fd >= 0)
		(void)close(*fd);
	*fd = -1;
}

void own_close_all(void)
{
	for (int fd = 0; count && fd < table_end(); fd++)
		if (table_get(fd) == &own)
			(void)close(fd);
}

bool own_exist(void)
{
	return count > 0;
}

bool own_have_room(void)
{
	return count + RESERVE <= descriptor_limit() / 4;
}

int own_trim_select(int end)
{
	const int error = errno;
	DIR *directory = table_get(end - 1) == &own || fcntl(end - 1, F_GETFD) < 0
				 ? opendir("/proc/self/fd")
				 : NULL;
	long needed = directory ? FD_SETSIZE : end;

	for (const struct dirent *link = directory ? readdir(directory) : NULL; link;
	     link = readdir(directory)) {
		long fd = strtol(link->d_name, NULL, 10);

		if (fd >= needed && fd < end && table_get((int)fd) != &own)
			needed = fd + 1;
	}
	if (directory)
		closedir(directory);
	errno = error;
	return (int)needed;
}

struct rdma_descriptors own_list_rdma(void)
{
	struct rdma_descriptors found = {0};
	DIR *directory = opendir("/proc/self/fd");

	if (!directory)
		return found;
	for (const struct dirent *link = readdir(directory); link && found.count < OWN_MAX_RDMA;
	     link = readdir(directory)) {
		char target[64] = "";

		if (readlinkat(dirfd(directory), link->d_name, target, sizeof(target) - 1) > 0 &&
		    (strstr(target, "/dev/infiniband/") == target ||
		     strstr(target, "anon_inode:[infiniband") == target))
			found.fds[found.count++] = (int)strtol(link->d_name, NULL, 10);
	}
	closedir(directory);
	return found;
}

void own_adopt_rdma(const struct rdma_descriptors *earlier)
{
	const struct rdma_descriptors present = own_list_rdma();

	for (uint32_t i = 0; i < present.count; i++) {
		bool is_new = true;

		for (uint32_t j = 0; j < earlier->count; j++)
			is_new &= earlier->fds[j] != present.fds[i];
		if (is_new)
			mark(present.fds[i]);
	}
}
