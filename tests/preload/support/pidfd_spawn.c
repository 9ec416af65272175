/* glibc has had these since 2.39. As there, they start the program where the shim cannot see. */
#include "pidfd_spawn.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

static __typeof__(posix_spawn) *from_libc(const char *name)
{
	void *address = dlsym(dlopen(LIBC_SO, RTLD_NOW), name);
	__typeof__(posix_spawn) *function = NULL;

	memcpy(&function, &address, sizeof(address));
	return function;
}

int pidfd_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
		const posix_spawnattr_t *attributes, char *const arguments[],
		char *const environment[])
{
	return from_libc("posix_spawn")(child, path, actions, attributes, arguments, environment);
}

int pidfd_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
		 const posix_spawnattr_t *attributes, char *const arguments[],
		 char *const environment[])
{
	return from_libc("posix_spawnp")(child, name, actions, attributes, arguments, environment);
}
