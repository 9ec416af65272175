#include "preload/calls/real.h"

#include <dlfcn.h>
#include <string.h>

struct real real;

static void resolve(const char *name, void *function)
{
	void *address = dlsym(RTLD_NEXT, name);

	memcpy(function, &address, sizeof(address));
}

void real_resolve(void)
{
	const int error = errno;

#define RESOLVE(name) resolve(#name, (void *)&real.name);
	FOR_EACH_REAL(RESOLVE)
#undef RESOLVE
	errno = error;
}
