/* Copies the file that a file-serve offers, by RMA reads, with a progress bar. */
#include <string.h>

#include "file_copy.h"

static char chunk[4 << 20];

static void show_progress(uint64_t done, uint64_t size)
{
	static const char bar[] = "########################################";
	const int width = sizeof(bar) - 1;
	double part = size ? (double)done / (double)size : 1;

	fprintf(stderr, "\r[%-*.*s] %3.0f%% of %.1f MB%s", width, (int)(part * width), bar,
		part * 100, (double)size / 1e6, done == size ? "\n" : "");
}

static cci_connection_t *get_offer(cci_endpoint_t *endpoint, const char *uri, struct offer *offer)
{
	start_connecting(endpoint, uri);

	cci_event_t *event = expect_event(endpoint, CCI_EVENT_CONNECT);
	cci_connection_t *connection = event->connect.connection;

	CHECK(event->connect.status);
	CHECK(cci_return_event(event));

	event = expect_event(endpoint, CCI_EVENT_RECV);
	if (event->recv.len != sizeof(*offer))
		errx(EXIT_FAILURE, "%s is not a file-serve", uri);
	memcpy(offer, event->recv.ptr, sizeof(*offer));
	CHECK(cci_return_event(event));
	return connection;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: file-fetch URI OUTPUT");

	struct offer offer;
	cci_endpoint_t *endpoint = open_endpoint(NULL);
	cci_connection_t *connection = get_offer(endpoint, argv[1], &offer);
	uint64_t size = be64toh(offer.size_big_endian);
	cci_rma_handle_t *region = NULL;
	FILE *output = fopen(argv[2], "wb");

	if (!output)
		err(EXIT_FAILURE, "%s", argv[2]);
	/* The flags are what peers may do to a region, and our own reads need none. */
	CHECK(cci_rma_register(endpoint, chunk, sizeof(chunk), 0, &region));
	show_progress(0, size);
	for (uint64_t done = 0; done < size;) {
		size_t length = size - done < sizeof(chunk) ? (size_t)(size - done) : sizeof(chunk);

		CHECK(cci_rma(connection, NULL, 0, region, 0, &offer.file, done, length, NULL,
			      CCI_FLAG_READ | CCI_FLAG_BLOCKING));
		if (fwrite(chunk, 1, length, output) != length)
			err(EXIT_FAILURE, "%s", argv[2]);
		done += length;
		show_progress(done, size);
	}
	if (fclose(output) != 0)
		err(EXIT_FAILURE, "%s", argv[2]);

	CHECK(cci_send(connection, "", 0, NULL, CCI_FLAG_BLOCKING));
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
