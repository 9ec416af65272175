/* Lets one file-fetch read a file by RMA. This side only waits: the library serves the reads. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_copy.h"

/* NULL for an empty file, which can be neither mapped nor registered. */
static void *map_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat facts;

	if (fd < 0 || fstat(fd, &facts) != 0)
		err(EXIT_FAILURE, "%s", path);
	if (!S_ISREG(facts.st_mode))
		errx(EXIT_FAILURE, "%s: not a regular file", path);
	*size = (size_t)facts.st_size;

	void *contents = *size ? mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;

	if (contents == MAP_FAILED || close(fd) != 0)
		err(EXIT_FAILURE, "%s", path);
	return contents;
}

static cci_connection_t *accept_client(cci_endpoint_t *endpoint)
{
	cci_event_t *event = expect_event(endpoint, CCI_EVENT_CONNECT_REQUEST);

	CHECK(cci_accept(event, NULL));
	CHECK(cci_return_event(event));

	event = expect_event(endpoint, CCI_EVENT_ACCEPT);
	CHECK(event->accept.status);

	cci_connection_t *connection = event->accept.connection;

	CHECK(cci_return_event(event));
	return connection;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: file-serve FILE");

	size_t size = 0;
	void *contents = map_file(argv[1], &size);
	cci_endpoint_t *endpoint = open_endpoint(NULL);
	struct offer offer = {.size_big_endian = htobe64(size)};

	if (contents) {
		cci_rma_handle_t *region = NULL;

		CHECK(cci_rma_register(endpoint, contents, size, CCI_FLAG_READ, &region));
		offer.file = *region;
	}
	print_uri(endpoint);
	CHECK(cci_send(accept_client(endpoint), &offer, sizeof(offer), NULL, CCI_FLAG_BLOCKING));
	CHECK(cci_return_event(expect_event(endpoint, CCI_EVENT_RECV)));

	/* This also closes the connection and deregisters the region. */
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
