#include "sys/entropy.h"

#include <errno.h>
#include <unistd.h>

int entropy_fill(void *bytes, size_t length)
{
	return getentropy(bytes, length) == 0 ? 0 : errno;
}
