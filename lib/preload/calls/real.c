#include "preload/calls/real.h"

#include <dlfcn.h>
#include <string.h>

struct real real;

UNCHECKED void real_find(const char *name, void *function)
{
	void *address = dlsym(RTLD_NEXT, name);

	memcpy(function, &address, sizeof(address));
}

UNCHECKED void real_resolve(void)
{
	const int error = errno;

#define RESOLVE(name) real_find(#name, (void *)&real.name);
	FOR_EACH_REAL(RESOLVE)
#undef RESOLVE
	errno = error;
}
