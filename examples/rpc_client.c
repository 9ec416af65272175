/* Makes one call to an rpc-server for each text, all at once, and checks the replies. See rpc.h. */
#include <inttypes.h>
#include <string.h>

#include "rpc.h"

static cci_endpoint_t *endpoint;

/* The reply's place is posted first, so that the reply need not wait for it. */
static void start_call(cci_address_t server, uint64_t tag, char *text, size_t length)
{
	struct iovec request = {text, strlen(text)};
	struct iovec reply = {malloc(length), length};

	if (!reply.iov_base)
		err(EXIT_FAILURE, "a reply of %zu bytes", length);
	CHECK(cci_post(endpoint, &OP(CCI_OP_RECV, .address = server, .channel = REPLIES, .tag = tag,
				     .parts = &reply, .part_count = 1, .context = reply.iov_base)));
	/* The first request opens the connection. Only one that fails raises an event. */
	CHECK(cci_post(endpoint, &OP(CCI_OP_SEND, .address = server, .channel = REQUESTS,
				     .tag = tag, .flags = CCI_FLAG_DATA | CCI_FLAG_SILENT,
				     .data = length, .parts = &request, .part_count = 1)));
}

static void finish_call(char *const *texts, size_t length)
{
	cci_event_t *event = NULL;

	CHECK(cci_wait_event(endpoint, &event, NULL));
	if (event->type != CCI_EVENT_MATCH && event->type != CCI_EVENT_SEND)
		errx(EXIT_FAILURE, "%s", cci_event_type_str(event->type));
	check_status(event->send.status, "call");

	cci_details_t reply = details_of(event);
	char *bytes = event->send.context;
	const char *text = texts[reply.tag];
	size_t text_length = strlen(text);

	check_status((cci_status_t)reply.data, "the server refused");
	if (reply.length != length)
		errx(EXIT_FAILURE, "%s: the reply has %" PRIu64 " bytes", text, reply.length);
	/* It starts with the text, and equals itself a text further on. */
	if (memcmp(bytes, text, length < text_length ? length : text_length) != 0 ||
	    (length > text_length && memcmp(bytes, bytes + text_length, length - text_length) != 0))
		errx(EXIT_FAILURE, "%s: the reply is wrong", text);
	printf("%zu bytes of %.20s\n", length, text);
	free(bytes);
	CHECK(cci_return_event(event));
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(EXIT_FAILURE, "usage: rpc-client URI BYTES TEXT...");

	size_t length = parse_count(argv[2], UINT32_MAX);
	char *const *texts = &argv[3];
	cci_address_t server = 0;

	endpoint = open_addressed_endpoint();
	CHECK(cci_address_insert(endpoint, argv[1], &server));
	for (size_t i = 0; texts[i]; i++)
		start_call(server, i, texts[i], length);
	for (size_t i = 0; texts[i]; i++)
		finish_call(texts, length);
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
