#include "preload/stats.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct stats *stats;

void stats_open(void)
{
	const char *path = secure_getenv(STATS_VARIABLE);
	int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
	struct stats *mapped = MAP_FAILED;
	struct stat facts;

	if (fd < 0)
		return;
	/* A program that outlives cci-run may find another file there. */
	if (fstat(fd, &facts) == 0 && facts.st_size == sizeof(*mapped))
		mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	(void)close(fd);
	if (mapped == MAP_FAILED)
		return;
	if (mapped->magic == STATS_MAGIC)
		stats = mapped;
	else
		(void)munmap(mapped, sizeof(*mapped));
}
