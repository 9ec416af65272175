/* The rules file of cci-run, as far as the choice of a path. No key file is opened. */
#include "preload/key.h"
#include "preload/rules.h"
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In place of the real one, since the input may name any file. */
const char *key_load(const char *path, struct siphash_key *key)
{
	*key = (struct siphash_key){.low = strlen(path)};
	return *path ? NULL : "it has no name";
}

static void require(bool promise)
{
	if (!promise)
		abort();
}

/* It complains if and only if it fails, and sends a terminal nothing but text. */
static bool load(void)
{
	FILE *real_stderr = stderr;
	char *complaints = NULL;
	size_t length = 0;

	stderr = open_memstream(&complaints, &length);

	bool is_loaded = rules_load("server", "fuzz");

	fclose(stderr);
	stderr = real_stderr;
	require(is_loaded == !length);
	for (size_t i = 0; i < length; i++)
		require(complaints[i] == '\n' || (complaints[i] >= ' ' && complaints[i] <= '~'));
	free(complaints);
	return is_loaded;
}

static void check_choices(const struct address *peer, int family)
{
	const struct ends ends = {.peer = *peer, .family = family};
	const enum path near = rules_choose(&ends, true);
	const enum path far = rules_choose(&ends, false);

	require(near < PATH_COUNT && far < PATH_COUNT && far != PATH_SM);
	require(rules.has_key || (near <= PATH_SM && far == PATH_TCP));
	require(rules_allow_any() || (near == PATH_TCP && far == PATH_TCP));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("rules", MFD_CLOEXEC);
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	require(write(fd, data, size) == (ssize_t)size && setenv(RULES_VARIABLE, path, 1) == 0);
	if (load()) {
		require(rules.sq_size && rules.rq_size && rules.move_after);
		check_choices(&(struct address){.ip = IN6ADDR_LOOPBACK_INIT}, AF_INET6);
		for (uint32_t i = 0; i < rules.count; i++) {
			require(rules.list[i].range_bits <= 128);
			check_choices(&rules.list[i].range, AF_INET);
			check_choices(&rules.list[i].range, AF_INET6);
		}
	}
	close(fd);
	return 0;
}
