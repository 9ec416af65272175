#include "sm/memory.h"

#include "sm/sm.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linux 5.14, which is newer than some C libraries. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
	SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL
};

cci_status_t memory_create(const char *name, size_t bytes, int *fd)
{
	struct rlimit file_size;

	/* Going over it would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < bytes)
		return core->fail_errno(EFBIG, "cannot make shared memory");
	*fd = CCI_CTP_NEW_DESCRIPTOR(core, memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
	if (*fd >= 0 && ftruncate(*fd, (off_t)bytes) == 0 && fcntl(*fd, F_ADD_SEALS, SEALS) == 0)
		return CCI_SUCCESS;

	int error = errno;

	if (*fd >= 0)
		(void)close(*fd);
	*fd = -1;
	return core->fail_errno(error, "cannot make shared memory");
}

cci_status_t memory_map(int fd, size_t bytes, void **memory)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct stat facts;

	if (seals < 0 || (seals & SEALS) != SEALS || fstat(fd, &facts) != 0 ||
	    facts.st_size != (off_t)bytes)
		return core->fail(CCI_EINVAL, "the shared memory is unsealed or of the wrong size");

	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (start == MAP_FAILED)
		return core->fail_errno(errno, "cannot map shared memory");
	(void)madvise(start, bytes, MADV_DONTFORK);
	*memory = start;
	return CCI_SUCCESS;
}

void memory_unmap(void *memory, size_t bytes)
{
	if (memory)
		(void)munmap(memory, bytes);
}

bool memory_commit(void *start, size_t bytes)
{
	if (madvise(start, bytes, MADV_POPULATE_WRITE) == 0 || errno == EINVAL)
		return true;
	errno = ENOMEM;
	return false;
}
