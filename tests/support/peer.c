#include "support/peer.h"

#include "support/stream.h"

#include <poll.h>

enum command {
	COMMAND_REPORT,
	COMMAND_STOP
};

struct birth {
	const struct peer_spec *spec;
	struct peer *peer;
};

static void echo(const cci_event_recv_t *message)
{
	int status =
		cci_send(message->connection, message->ptr, message->len, NULL, CCI_FLAG_SILENT);

	/* Tests abandon connections on purpose. */
	if (status != CCI_ERR_DISCONNECTED && status != CCI_ERR_DEVICE_DEAD)
		EXPECT_OK(status);
}

static void drain(const struct node *node, struct peer_report *report)
{
	cci_event_t *event = NULL;

	while (cci_get_event(node->endpoint, &event) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_CONNECT_REQUEST) {
			report->requests++;
			EXPECT_OK(event->request.data_len == 0 ? cci_accept(event, NULL)
							       : cci_reject(event));
		} else if (event->type == CCI_EVENT_RECV) {
			report->messages++;
			echo(&event->recv);
		}
		EXPECT_OK(cci_return_event(event));
	}
}

static void serve(const struct node *node, int channel)
{
	struct pollfd sources[] = {{.fd = channel, .events = POLLIN},
				   {.fd = node->handle, .events = POLLIN}};
	struct peer_report report = {0};
	enum command command = COMMAND_REPORT;

	while (command != COMMAND_STOP) {
		EXPECT_SYSCALL(poll(sources, COUNT_OF(sources), -1));
		drain(node, &report);
		if (sources[0].revents == 0)
			continue;
		channel_receive(channel, &command, sizeof(command));
		report.stats = node_stats(node);
		channel_send(channel, &report, sizeof(report));
	}
}

static void peer_main(int channel, const void *argument)
{
	const struct birth *birth = argument;
	struct region *region = &birth->peer->region;
	char service[NODE_URI_BYTES];

	channel_receive(channel, service, sizeof(service));
	if (birth->spec->netns)
		netns_enter(*birth->spec->netns);
	library_start(&birth->spec->device, NULL);
	struct node node = node_open_at(NULL, service[0] ? service : NULL);

	region_register(region, &node, READ_AND_WRITE);
	channel_send(channel, node.uri, sizeof(node.uri));
	channel_send(channel, &region->handle, sizeof(region->handle));
	serve(&node, channel);
	EXPECT_OK(cci_finalize());
}

struct peer peer_prepare(const struct peer_spec *spec)
{
	size_t region_bytes = spec->region_bytes ? spec->region_bytes : KIB(4);
	struct peer peer = {.region = region_allocate(region_bytes, 0)};

	peer.process = child_start(peer_main, &(struct birth){spec, &peer});
	return peer;
}

void peer_launch(struct peer *peer, const char *service)
{
	char padded[NODE_URI_BYTES] = "";

	if (service)
		snprintf(padded, sizeof(padded), "%s", service);
	channel_send(peer->process.channel, padded, sizeof(padded));
	channel_receive(peer->process.channel, peer->uri, sizeof(peer->uri));
	channel_receive(peer->process.channel, &peer->region.handle, sizeof(peer->region.handle));
}

struct peer peer_start(const struct peer_spec *spec)
{
	struct peer peer = peer_prepare(spec);

	peer_launch(&peer, NULL);
	return peer;
}

static struct peer_report ask(const struct peer *peer, enum command command)
{
	struct peer_report report;

	channel_send(peer->process.channel, &command, sizeof(command));
	channel_receive(peer->process.channel, &report, sizeof(report));
	return report;
}

struct peer_report peer_report(const struct peer *peer)
{
	return ask(peer, COMMAND_REPORT);
}

void peer_stop(const struct peer *peer)
{
	ask(peer, COMMAND_STOP);
	child_join(&peer->process);
}

void connect_start_unwelcome(const struct node *node, const struct peer *peer, uint32_t number)
{
	EXPECT_OK(cci_connect(node->endpoint, peer->uri, "no", 2, CCI_CONN_ATTR_RO, CONTEXT(number),
			      0, NULL));
}

void expect_echoes(const struct node *node, cci_connection_t *connection)
{
	stream_run(&(struct stream){.sender = node,
				    .receiver = node,
				    .connection = connection,
				    .count = 50,
				    .window = 10,
				    .max_length = 5000});
}
