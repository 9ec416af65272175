/* usage: echo-unseen listen|connect PORT WAY-TO-READ WAY-TO-WRITE */
#include "echo.h"
#include "unseen.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	LATE_BYTES = 4 << 20
};

typedef long transfer_fn(bool is_write, int fd, void *bytes, size_t length);

static size_t echoed_bytes;

static long libc_transfer(bool is_write, int fd, void *bytes, size_t length)
{
	return is_write ? write(fd, bytes, length) : read(fd, bytes, length);
}

static long mixed_transfer(bool is_write, int fd, void *bytes, size_t length)
{
	static unsigned calls[2];

	return (++calls[is_write] % 3 ? libc_transfer : raw_transfer)(is_write, fd, bytes, length);
}

static long late_transfer(bool is_write, int fd, void *bytes, size_t length)
{
	return (echoed_bytes < LATE_BYTES ? libc_transfer : raw_transfer)(is_write, fd, bytes,
									  length);
}

static transfer_fn *find_way(const char *name)
{
	static const struct {
		const char *name;
		transfer_fn *transfer;
	} ways[] = {{"libc", libc_transfer},
		    {"raw", raw_transfer},
		    {"io_uring", ring_transfer},
		    {"mixed", mixed_transfer},
		    {"late", late_transfer}};

	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		if (strcmp(ways[i].name, name) == 0)
			return ways[i].transfer;
	errx(EXIT_FAILURE, "there is no way \"%s\"", name);
}

int main(int count, char **arguments)
{
	static char buffer[1 << 16];

	if (count != 5)
		errx(EXIT_FAILURE, "it needs a role, a port, and the ways to read and to write");

	transfer_fn *const take = find_way(arguments[3]);
	transfer_fn *const give = find_way(arguments[4]);
	int fd = echo_open(arguments[1], arguments[2]);
	size_t filled = 0;

	while ((filled = (size_t)echo_require(take(false, fd, buffer, sizeof(buffer)), "read"))) {
		for (size_t done = 0; done < filled;)
			done += (size_t)echo_require(give(true, fd, buffer + done, filled - done),
						     "write");
		echoed_bytes += filled;
	}
	return EXIT_SUCCESS;
}
