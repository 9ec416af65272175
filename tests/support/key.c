#include "support/key.h"

#include "support/expect.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct key_file key_file_create(const char *text)
{
	struct key_file file = {.descriptor = memfd_create("key", MFD_CLOEXEC)};

	EXPECT_SYSCALL(file.descriptor);
	EXPECT_SYSCALL(fchmod(file.descriptor, S_IRUSR | S_IWUSR));
	snprintf(file.path, sizeof(file.path), "/proc/%d/fd/%d", getpid(), file.descriptor);
	snprintf(file.setting, sizeof(file.setting), "key_file = %s", file.path);
	key_file_rewrite(&file, text);
	return file;
}

void key_file_rewrite(const struct key_file *file, const char *text)
{
	EXPECT_SYSCALL(pwrite(file->descriptor, text, strlen(text), 0));
	EXPECT_SYSCALL(ftruncate(file->descriptor, (off_t)strlen(text)));
}
