#include "sys/identity.h"

#include "util/siphash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct identity identity_read(void)
{
	struct identity identity = {0};
	struct stat facts;
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		if (read(fd, identity.boot_id, BOOT_ID_BYTES - 1) != BOOT_ID_BYTES - 1)
			identity.boot_id[0] = '\0';
		(void)close(fd);
	}
	if (stat("/proc/thread-self/ns/net", &facts) == 0)
		identity.network_namespace = facts.st_ino;
	return identity;
}

uint64_t identity_host_id(const struct identity *identity)
{
	struct siphash_key key = {identity->network_namespace, 0};

	if (!identity->boot_id[0] || !identity->network_namespace)
		return 0;
	return siphash(&key, identity->boot_id, BOOT_ID_BYTES - 1) | 1;
}
