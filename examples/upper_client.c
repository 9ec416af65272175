/* Has an upper-server turn standard input into upper case, and prints the result. See upper.h. */
#include "upper.h"

static char text[TEXT_BYTES_MAX + 1];

static void start_call(cci_connection_t *connection, size_t length)
{
	cci_rma_handle_t *region = NULL;

	CHECK(cci_rma_register(connection->endpoint, text, length, CCI_FLAG_READ | CCI_FLAG_WRITE,
			       &region));

	struct request request = {*region, htobe64(length)};

	CHECK(cci_send(connection, &request, sizeof(request), NULL, 0));
}

static cci_status_t status_in(const cci_event_recv_t *reply)
{
	uint32_t status_big_endian = 0;

	if (reply->len != sizeof(status_big_endian))
		errx(EXIT_FAILURE, "the peer is not an upper-server");
	memcpy(&status_big_endian, reply->ptr, sizeof(status_big_endian));
	return (cci_status_t)be32toh(status_big_endian);
}

static void call(const char *uri, size_t length)
{
	cci_endpoint_t *endpoint = open_endpoint(NULL);

	start_connecting(endpoint, uri);
	for (cci_event_type_t type = CCI_EVENT_NONE; type != CCI_EVENT_RECV;) {
		cci_event_t *event = NULL;

		CHECK(cci_wait_event(endpoint, &event, NULL));
		type = event->type;
		if (type == CCI_EVENT_CONNECT) {
			CHECK(event->connect.status);
			start_call(event->connect.connection, length);
		} else if (type == CCI_EVENT_SEND) {
			CHECK(event->send.status);
		} else if (type == CCI_EVENT_RECV) {
			check_status(status_in(&event->recv), "the server refused");
		} else {
			errx(EXIT_FAILURE, "%s", cci_event_type_str(type));
		}
		CHECK(cci_return_event(event));
	}
	close_endpoint(endpoint);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: upper-client URI <TEXT");

	size_t length = fread(text, 1, sizeof(text), stdin);

	if (ferror(stdin))
		err(EXIT_FAILURE, "standard input");
	if (length > TEXT_BYTES_MAX)
		errx(EXIT_FAILURE, "the text is over %zu MiB", TEXT_BYTES_MAX >> 20);
	if (length > 0)
		call(argv[1], length);
	if (fwrite(text, 1, length, stdout) != length || fflush(stdout) != 0)
		err(EXIT_FAILURE, "standard output");
	return EXIT_SUCCESS;
}
