/*
 * A user's program, in C99 and C++ at once. A server sends the handle of its region in a message.
 * A client, in another process, writes the region by RMA, and the server says what it found there.
 */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include <cci.h>
#ifndef ONLY_CCI_2
#include <cci/ext.h>
#endif

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 120
#define URI_BYTES 1024

static unsigned char region[1 << 18];
static cci_endpoint_t *endpoint;
static cci_os_handle_t os_handle;
static cci_rma_handle_t *region_handle;

static void require(int is_true, const char *otherwise)
{
	if (is_true)
		return;
	fprintf(stderr, "exchange: %s\n", otherwise);
	exit(EXIT_FAILURE);
}

static void check(int status)
{
#ifndef ONLY_CCI_2
	if (status != CCI_SUCCESS)
		fprintf(stderr, "exchange: %s\n", cci_last_error());
#endif
	require(status == CCI_SUCCESS, cci_strerror(NULL, (cci_status_t)status));
}

static unsigned char byte_at(size_t offset)
{
	return (unsigned char)(1 + offset % 251);
}

static void start(void)
{
	uint32_t capabilities = 0;

	alarm(PATIENCE_S);
	check(cci_init(CCI_ABI_VERSION, 0, &capabilities));
	check(cci_create_endpoint(NULL, 0, &endpoint, &os_handle));
	check(cci_rma_register(endpoint, region, sizeof(region), CCI_FLAG_READ | CCI_FLAG_WRITE,
			       &region_handle));
}

static cci_event_t *await(cci_event_type_t type)
{
	struct pollfd readable = {os_handle, POLLIN, 0};
	cci_event_t *event = NULL;
	int status;

	while ((status = cci_get_event(endpoint, &event)) == CCI_EAGAIN)
		poll(&readable, 1, -1);
	check(status);
	require(event->type == type, cci_event_type_str(event->type));
	return event;
}

static void receive(void *message, size_t length)
{
	cci_event_t *event = await(CCI_EVENT_RECV);

	require(event->recv.len == length, "a message has the wrong length");
	memcpy(message, event->recv.ptr, length);
	check(cci_return_event(event));
}

static void serve(int to_client)
{
	char *uri = NULL;
	char note[sizeof("written")];
	uint32_t right_bytes = 0;

	check(cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, (void *)&uri));
	require(write(to_client, uri, strlen(uri)) > 0, "cannot pass on the URI");
	free(uri);

	cci_event_t *event = await(CCI_EVENT_CONNECT_REQUEST);

	check(cci_accept(event, NULL));
	check(cci_return_event(event));
	event = await(CCI_EVENT_ACCEPT);
	check(event->accept.status);

	cci_connection_t *client = event->accept.connection;

	check(cci_return_event(event));
	check(cci_send(client, region_handle, sizeof(*region_handle), NULL, CCI_FLAG_BLOCKING));
	receive(note, sizeof(note));
	for (size_t i = 0; i < sizeof(region); i++)
		right_bytes += region[i] == byte_at(i);
	check(cci_send(client, &right_bytes, sizeof(right_bytes), NULL, CCI_FLAG_SILENT));
}

static void call(int from_server)
{
	char uri[URI_BYTES] = "";
	struct cci_rma_handle remote;
	uint32_t right_bytes = 0;

	require(read(from_server, uri, sizeof(uri) - 1) > 0, "the server gave no URI");
	check(cci_connect(endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL));

	cci_event_t *event = await(CCI_EVENT_CONNECT);
	cci_connection_t *server = event->connect.connection;

	check(event->connect.status);
	check(cci_return_event(event));
	receive(&remote, sizeof(remote));
	for (size_t i = 0; i < sizeof(region); i++)
		region[i] = byte_at(i);
	check(cci_rma(server, "written", sizeof("written"), region_handle, 0, &remote, 0,
		      sizeof(region), NULL, CCI_FLAG_WRITE | CCI_FLAG_BLOCKING));
	receive(&right_bytes, sizeof(right_bytes));
	require(right_bytes == sizeof(region), "the server found wrong bytes");
	printf("Messages and RMA work with %s\n", uri);
}

int main(void)
{
	int ends[2];
	int status = 0;

	require(pipe(ends) == 0, "cannot make a pipe");

	pid_t client = fork();

	require(client >= 0, "cannot fork");
	close(ends[client ? 0 : 1]);
	start();
	if (client) {
		serve(ends[1]);
		require(waitpid(client, &status, 0) == client && status == 0, "the client failed");
	} else {
		call(ends[0]);
	}
	check(cci_finalize());
	return EXIT_SUCCESS;
}
