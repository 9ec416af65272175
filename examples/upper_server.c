/* Answers calls whose data goes by RMA, for many clients at once, until interrupted. See upper.h.
 */
#include <ctype.h>
#include <signal.h>
#include <stdbool.h>

#include "upper.h"

/* Clients choose the lengths, so the calls that are under way need a bound. */
#define CALLS_MAX 64

struct call {
	struct cci_rma_handle theirs;
	cci_rma_handle_t *ours;
	bool is_writing;
	size_t length;
	unsigned char text[];
};

static cci_endpoint_t *endpoint;
static unsigned call_count;
static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	(void)number;
	interrupted = 1;
}

static void refuse(cci_connection_t *connection, int status)
{
	const uint32_t reply = htobe32((uint32_t)status);

	warn_unless_success((cci_status_t)status, "call");
	/* If this fails too, the client has gone. */
	(void)cci_send(connection, &reply, sizeof(reply), NULL, 0);
}

static void end_call(cci_connection_t *connection, struct call *call, int status)
{
	if (status != CCI_SUCCESS)
		refuse(connection, status);
	if (call->ours)
		CHECK(cci_rma_deregister(endpoint, call->ours));
	free(call);
	call_count--;
}

static int read_text(cci_connection_t *connection, struct call *call)
{
	int status = cci_rma_register(endpoint, call->text, call->length, 0, &call->ours);

	if (status != CCI_SUCCESS)
		return status;
	return cci_rma(connection, NULL, 0, call->ours, 0, &call->theirs, 0, call->length, call,
		       CCI_FLAG_READ);
}

static int write_result(cci_connection_t *connection, struct call *call)
{
	const uint32_t reply = htobe32(CCI_SUCCESS);

	for (size_t i = 0; i < call->length; i++)
		call->text[i] = (unsigned char)toupper(call->text[i]);
	call->is_writing = true;
	return cci_rma(connection, &reply, sizeof(reply), call->ours, 0, &call->theirs, 0,
		       call->length, call, CCI_FLAG_WRITE);
}

static void on_request(const cci_event_recv_t *message)
{
	struct request request = {0};

	if (message->len == sizeof(request))
		memcpy(&request, message->ptr, sizeof(request));

	uint64_t length = be64toh(request.length_big_endian);

	if (length == 0 || length > TEXT_BYTES_MAX) {
		refuse(message->connection, CCI_EINVAL);
		return;
	}

	struct call *call = call_count < CALLS_MAX ? malloc(sizeof(*call) + length) : NULL;

	if (!call) {
		refuse(message->connection, CCI_ENOMEM);
		return;
	}
	*call = (struct call){.theirs = request.text, .length = length};
	call_count++;

	int status = read_text(message->connection, call);

	if (status != CCI_SUCCESS)
		end_call(message->connection, call, status);
}

static void on_rma_done(const cci_event_send_t *done)
{
	struct call *call = done->context;
	int status = (int)done->status;

	if (status == CCI_SUCCESS && !call->is_writing) {
		status = write_result(done->connection, call);
		if (status == CCI_SUCCESS)
			return;
	}
	end_call(done->connection, call, status);
}

static void handle(cci_event_t *event)
{
	if (event->type == CCI_EVENT_CONNECT_REQUEST)
		CHECK(cci_accept(event, NULL));
	else if (event->type == CCI_EVENT_RECV)
		on_request(&event->recv);
	else if (event->type == CCI_EVENT_SEND && event->send.context)
		on_rma_done(&event->send);
	else if (event->type == CCI_EVENT_KEEPALIVE_TIMEDOUT)
		CHECK(cci_disconnect(event->keepalive.connection));
	else if (event->type == CCI_EVENT_ENDPOINT_DEVICE_FAILED)
		errx(EXIT_FAILURE, "the device has failed");
	CHECK(cci_return_event(event));
}

int main(void)
{
	if (signal(SIGINT, on_signal) == SIG_ERR || signal(SIGTERM, on_signal) == SIG_ERR)
		err(EXIT_FAILURE, "signal");
	endpoint = open_endpoint(NULL);
	print_uri(endpoint);
	while (!interrupted || call_count > 0) {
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
