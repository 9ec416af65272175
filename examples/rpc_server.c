/* Answers calls from any number of clients, until interrupted. See rpc.h. */
#include <signal.h>
#include <string.h>

#include "rpc.h"

struct reply {
	size_t length;
	char bytes[];
};

static cci_endpoint_t *endpoint;
/* One takes requests while those in the other are being read. */
static char inboxes[2][16 * TEXT_MAX];
/* Clients choose the lengths, so the replies that are under way need a bound. */
#define REPLY_BYTES_MAX ((size_t)1 << 30)
static size_t reply_bytes;
static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	(void)number;
	interrupted = 1;
}

static void post_inbox(void *inbox)
{
	struct iovec part = {inbox, sizeof(inboxes[0])};

	CHECK(cci_post(endpoint,
		       &OP(CCI_OP_RECV, .channel = REQUESTS, .ignore = UINT64_MAX, .parts = &part,
			   .part_count = 1, .min_room = TEXT_MAX, .context = inbox)));
}

static cci_status_t repeat(const char *text, size_t text_length, uint64_t length,
			   struct reply **reply)
{
	if (text_length == 0 || text_length > TEXT_MAX)
		return CCI_EINVAL;
	if (length > REPLY_BYTES_MAX - reply_bytes || !(*reply = malloc(sizeof(**reply) + length)))
		return CCI_ENOMEM;
	for (size_t at = 0; at < length; at += text_length)
		memcpy((*reply)->bytes + at, text,
		       length - at < text_length ? length - at : text_length);
	(*reply)->length = length;
	reply_bytes += length;
	return CCI_SUCCESS;
}

static void end_reply(struct reply *reply, cci_status_t status)
{
	warn_unless_success(status, "reply");
	reply_bytes -= reply ? reply->length : 0;
	free(reply);
}

static void answer(cci_details_t request, cci_status_t outcome)
{
	struct reply *reply = NULL;
	int status = CCI_SUCCESS;

	if (outcome == CCI_SUCCESS)
		outcome = repeat(request.buffer, request.stored, request.data, &reply);

	/* A long reply goes from here into the client's buffer, so it is kept until its SEND. */
	struct iovec part = {reply ? reply->bytes : NULL, reply ? reply->length : 0};

	if (!request.address)
		status = cci_address_insert(endpoint, request.uri, &request.address);
	if (status == CCI_SUCCESS)
		status = cci_post(endpoint,
				  &OP(CCI_OP_SEND, .address = request.address, .channel = REPLIES,
				      .tag = request.tag, .flags = CCI_FLAG_DATA, .data = outcome,
				      .parts = &part, .part_count = 1, .context = reply));
	if (status != CCI_SUCCESS)
		end_reply(reply, (cci_status_t)status);
}

static void handle(cci_event_t *event)
{
	cci_details_t details = details_of(event);

	if (event->type == CCI_EVENT_MATCH)
		answer(details, event->send.status);
	else if (event->type == CCI_EVENT_RELEASED)
		post_inbox(event->send.context);
	else if (event->type == CCI_EVENT_SEND)
		end_reply(event->send.context, event->send.status);
	else if (event->type == CCI_EVENT_CONNECT_REQUEST)
		CHECK(cci_reject(event));
	else if (event->type == CCI_EVENT_CLOSED && details.address)
		CHECK(cci_address_remove(endpoint, details.address));
	CHECK(cci_return_event(event));
}

int main(void)
{
	const uint32_t notices = CCI_NOTICE_CLOSED;

	if (signal(SIGINT, on_signal) == SIG_ERR || signal(SIGTERM, on_signal) == SIG_ERR)
		err(EXIT_FAILURE, "signal");
	endpoint = open_addressed_endpoint();
	CHECK(cci_set_opt(endpoint, CCI_OPT_ENDPT_NOTICES, &notices));
	post_inbox(inboxes[0]);
	post_inbox(inboxes[1]);
	print_uri(endpoint);
	while (!interrupted || reply_bytes > 0) {
		cci_event_t *event = NULL;
		int status = cci_wait_event(endpoint, &event, &(struct timeval){.tv_usec = 100000});

		if (status == CCI_ETIMEDOUT)
			continue;
		check_status((cci_status_t)status, "cci_wait_event");
		handle(event);
	}
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
