#include "support/node.h"

#include "support/pattern.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The file is in memory, so that a crash leaves nothing behind. A child gets its own. */
static int config_file(void)
{
	static pid_t owner;
	static int file;
	char path[32];

	if (owner == getpid())
		return file;
	owner = getpid();
	file = memfd_create("config", MFD_CLOEXEC);
	EXPECT_SYSCALL(file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	EXPECT_SYSCALL(setenv("CCI_CONFIG", path, 1));
	return file;
}

void config_create(void)
{
	(void)config_file();
}

void config_add(const char *name, const struct device_spec *device, const char *lines)
{
	int file = config_file();

	EXPECT_SYSCALL(dprintf(file, "[%s]\ntransport = %s\n", name, device->transport));
	if (device->ip)
		EXPECT_SYSCALL(dprintf(file, "ip = %s\n", device->ip));
	if (device->settings)
		EXPECT_SYSCALL(dprintf(file, "%s\n", device->settings));
	if (lines)
		EXPECT_SYSCALL(dprintf(file, "%s\n", lines));
}

void config_share(void)
{
	EXPECT_SYSCALL(fcntl(config_file(), F_SETFD, 0));
}

void library_init(void)
{
	uint32_t caps = 0;

	EXPECT_OK(cci_init(CCI_ABI_VERSION, 0, &caps));
}

void library_start(const struct device_spec *device, const char *lines)
{
	config_add("test", device, lines);
	library_init();
}

static struct node node_create(cci_device_t *device, const char *service, int flags,
			       bool with_handle)
{
	struct node node = {.handle = -1};
	cci_os_handle_t *handle = with_handle ? &node.handle : NULL;
	char *uri = NULL;

	if (service)
		EXPECT_OK(cci_create_endpoint_at(device, service, flags, &node.endpoint, handle));
	else
		EXPECT_OK(cci_create_endpoint(device, flags, &node.endpoint, handle));
	EXPECT_OK(cci_get_opt(node.endpoint, CCI_OPT_ENDPT_URI, &uri));
	snprintf(node.uri, sizeof(node.uri), "%s", uri);
	free(uri);
	return node;
}

struct node node_open_at(cci_device_t *device, const char *service)
{
	return node_create(device, service, 0, true);
}

struct node node_open_addressed(const char *service)
{
	return node_create(NULL, service, CCI_ENDPOINT_ADDRESSES, true);
}

struct node node_open_without_handle(void)
{
	return node_create(NULL, NULL, 0, false);
}

struct node node_open(void)
{
	return node_open_at(NULL, NULL);
}

void node_close(const struct node *node)
{
	EXPECT_OK(cci_destroy_endpoint(node->endpoint));
}

int node_abandon(const struct node *node)
{
	option_set(node->endpoint, CCI_OPT_ENDPT_LINGER, 0);
	return cci_destroy_endpoint(node->endpoint);
}

const char *uri_port(const char *uri)
{
	static _Thread_local char port[NODE_URI_BYTES];
	size_t length = strcspn(uri, "?");
	const char *start = (const char *)memrchr(uri, ':', length) + 1;

	if (!uri[length])
		return start;
	snprintf(port, sizeof(port), "%.*s", (int)(uri + length - start), start);
	return port;
}

uint32_t option_get(cci_opt_handle_t *handle, cci_opt_name_t name)
{
	uint32_t value = UINT32_MAX;

	EXPECT_OK(cci_get_opt(handle, name, &value));
	return value;
}

void option_set(cci_opt_handle_t *handle, cci_opt_name_t name, uint32_t value)
{
	EXPECT_OK(cci_set_opt(handle, name, &value));
}

cci_stats_t node_stats(const struct node *node)
{
	cci_stats_t stats;

	EXPECT_OK(cci_get_endpoint_stats(node->endpoint, &stats, sizeof(stats)));
	return stats;
}

cci_stats_t connection_stats(cci_connection_t *connection)
{
	cci_stats_t stats;

	EXPECT_OK(cci_get_connection_stats(connection, &stats, sizeof(stats)));
	return stats;
}

cci_event_t *next_event(const struct node *node)
{
	struct timeval patience = timeval_from_ms(PATIENCE_MS);
	cci_event_t *event = NULL;

	EXPECT_OK(cci_wait_event(node->endpoint, &event, &patience));
	return event;
}

cci_event_t *expect_event(const struct node *node, cci_event_type_t type)
{
	cci_event_t *event = next_event(node);

	REQUIRE(event->type == type, "got %s, not %s", cci_event_type_str(event->type),
		cci_event_type_str(type));
	return event;
}

void expect_no_event(const struct node *node)
{
	struct timeval quiet = timeval_from_ms(QUIET_MS);
	cci_event_t *event = NULL;
	int status = cci_wait_event(node->endpoint, &event, &quiet);

	REQUIRE(status != CCI_SUCCESS, "got an unexpected %s", cci_event_type_str(event->type));
	EXPECT_STATUS(status, CCI_ETIMEDOUT);
}

static void check_context(const void *context, uint32_t number)
{
	REQUIRE(context == CONTEXT(number), "the context is %zu, not %u",
		(size_t)(uintptr_t)context, number);
}

void connect_start(const struct node *node, const char *uri, cci_conn_attribute_t attribute,
		   uint32_t number, uint32_t timeout_ms)
{
	struct timeval timeout = timeval_from_ms(timeout_ms);

	EXPECT_OK(cci_connect(node->endpoint, uri, NULL, 0, attribute, CONTEXT(number), 0,
			      timeout_ms ? &timeout : NULL));
}

static void check_connection(const struct node *node, cci_connection_t *connection, uint32_t number,
			     cci_status_t status)
{
	if (status != CCI_SUCCESS) {
		REQUIRE(!connection, "a failed handshake gave a connection");
		return;
	}
	REQUIRE(connection && connection->endpoint == node->endpoint,
		"the connection is not this endpoint's");
	check_context(connection->context, number);
}

cci_connection_t *expect_connect(const struct node *node, uint32_t number, cci_status_t status)
{
	cci_event_t *event = expect_event(node, CCI_EVENT_CONNECT);
	cci_connection_t *connection = event->connect.connection;

	EXPECT_STATUS(event->connect.status, status);
	check_context(event->connect.context, number);
	check_connection(node, connection, number, status);
	EXPECT_OK(cci_return_event(event));
	return connection;
}

cci_connection_t *expect_accept(const struct node *node, uint32_t number)
{
	cci_event_t *event = expect_event(node, CCI_EVENT_ACCEPT);
	cci_connection_t *connection = event->accept.connection;

	EXPECT_OK(event->accept.status);
	check_context(event->accept.context, number);
	check_connection(node, connection, number, CCI_SUCCESS);
	EXPECT_OK(cci_return_event(event));
	return connection;
}

void accept_next(const struct node *node, uint32_t number)
{
	cci_event_t *request = expect_event(node, CCI_EVENT_CONNECT_REQUEST);

	EXPECT_OK(cci_accept(request, CONTEXT(number)));
	EXPECT_OK(cci_return_event(request));
}

cci_connection_t *connect_to(const struct node *node, const char *uri,
			     cci_conn_attribute_t attribute)
{
	connect_start(node, uri, attribute, 1, 0);
	return expect_connect(node, 1, CCI_SUCCESS);
}

struct pair pair_accept(const struct node *client, const struct node *server, uint32_t number)
{
	struct pair pair;

	accept_next(server, ~number);
	pair.client = expect_connect(client, number, CCI_SUCCESS);
	pair.server = expect_accept(server, ~number);
	return pair;
}

struct pair pair_open(const struct node *client, const struct node *server,
		      cci_conn_attribute_t attribute)
{
	connect_start(client, server->uri, attribute, 1, 0);
	return pair_accept(client, server, 1);
}

int send_numbered(cci_connection_t *connection, uint32_t number, uint32_t length, int flags)
{
	static _Thread_local uint8_t message[MAX_MESSAGE_BYTES + 1];

	REQUIRE(length <= sizeof(message), "no test message is %u bytes long", length);
	pattern_fill(message, length, number);
	return cci_send(connection, message, length, CONTEXT(number), flags);
}

void check_message(cci_event_t *event, uint32_t number, uint32_t length)
{
	REQUIRE(event->type == CCI_EVENT_RECV, "got %s in place of message %u",
		cci_event_type_str(event->type), number);
	REQUIRE(event->recv.len == length, "message %u has %u bytes, not %u", number,
		event->recv.len, length);
	REQUIRE((uintptr_t)event->recv.ptr % 8 == 0, "message %u is not aligned", number);
	REQUIRE(pattern_holds(event->recv.ptr, length, number),
		"message %u is damaged, or another came in its place", number);
}

void expect_message(const struct node *node, uint32_t number, uint32_t length)
{
	cci_event_t *event = next_event(node);

	check_message(event, number, length);
	EXPECT_OK(cci_return_event(event));
}

void expect_completion(const struct node *node, uint32_t number, cci_status_t status)
{
	cci_event_t *event = expect_event(node, CCI_EVENT_SEND);

	check_context(event->send.context, number);
	EXPECT_STATUS(event->send.status, status);
	EXPECT_OK(cci_return_event(event));
}

void send_series(cci_connection_t *connection, uint32_t count, uint32_t length, int flags)
{
	for (uint32_t number = 0; number < count; number++)
		EXPECT_OK(send_numbered(connection, number, length, flags));
}

void expect_messages(const struct node *node, uint32_t count, uint32_t length)
{
	for (uint32_t number = 0; number < count; number++)
		expect_message(node, number, length);
}

void expect_completions(const struct node *node, uint32_t count, cci_status_t status)
{
	for (uint32_t number = 0; number < count; number++)
		expect_completion(node, number, status);
}

uint32_t send_until_full(cci_connection_t *connection, uint32_t length)
{
	uint32_t limit = option_get(connection->endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT);
	uint32_t accepted = 0;
	int status;

	while ((status = send_numbered(connection, accepted, length, 0)) == CCI_SUCCESS) {
		accepted++;
		REQUIRE(accepted <= limit, "the queue took more than its %u sends", limit);
	}
	EXPECT_STATUS(status, CCI_ENOBUFS);
	return accepted;
}

void expect_delivery(cci_connection_t *connection, const struct node *receiver)
{
	EXPECT_OK(send_numbered(connection, 0xcc1, 100, CCI_FLAG_SILENT));
	expect_message(receiver, 0xcc1, 100);
}

void expect_disconnected(cci_connection_t *connection)
{
	int status = CCI_SUCCESS;

	WAIT_UNTIL((status = send_numbered(connection, 0, 8, CCI_FLAG_BLOCKING)) != CCI_SUCCESS);
	EXPECT_STATUS(status, CCI_ERR_DISCONNECTED);
	EXPECT_STATUS(send_numbered(connection, 0, 8, 0), CCI_ERR_DISCONNECTED);
}
