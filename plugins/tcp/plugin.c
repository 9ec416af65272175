/* tcp: a socket for each connection, all in one epoll set. */
#include "tcp/address.h"
#include "tcp/dial.h"
#include "tcp/listener.h"
#include "tcp/output.h"
#include "tcp/pipe.h"
#include "tcp/progress.h"
#include "tcp/settings.h"
#include "tcp/sockets.h"

#include <unistd.h>

const struct cci_ctp_core *core;

static cci_status_t tcp_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return CCI_SUCCESS;
}

/* The estimates are sock's, scaled by the ratios that cci-perf measured on one host. */
static cci_status_t tcp_describe(const struct cci_ctp_binding *binding, struct cci_ctp_facts *facts)
{
	(void)binding;
	facts->latency_ns = 7 * MICROSECOND;
	facts->bytes_per_second = 4000000000;
	return CCI_SUCCESS;
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		(void)close(fd);
}

/* A child shares the sockets and the set with its parent, so it may do nothing but close. */
static void tcp_abandon(struct cci_ctp_endpoint *endpoint)
{
	struct tcp *tcp = endpoint->state;

	for (int phase = 0; phase < PIPE_PHASES; phase++)
		LIST_FOR_EACH (node, &tcp->pipes[phase])
			close_if_open(CONTAINER_OF(node, struct pipe, member)->fd);
	close_if_open(tcp->listener);
	close_if_open(tcp->address_watch);
	close_if_open(tcp->epoll_fd);
}

static void tcp_close(struct cci_ctp_endpoint *endpoint)
{
	struct tcp *tcp = endpoint->state;

	/* With no input unread, the kernel goes on sending after the close. */
	LIST_FOR_EACH (node, &tcp->pipes[PIPE_LINGERING])
		pipe_linger(CONTAINER_OF(node, struct pipe, member));
	for (int phase = 0; phase < PIPE_PHASES; phase++)
		LIST_FOR_EACH (node, &tcp->pipes[phase])
			pipe_free(CONTAINER_OF(node, struct pipe, member));
	/* This frees the port even if a child that has yet to exec holds the socket. */
	if (tcp->listener >= 0)
		(void)shutdown(tcp->listener, SHUT_RDWR);
	tcp_abandon(endpoint);
	output_close(tcp);
	free(tcp->vectors);
	free(tcp->ready);
	free(tcp->input);
	free(tcp);
}

static cci_status_t open_parts(struct tcp *tcp, const struct cci_ctp_binding *binding)
{
	const struct settings *settings = &tcp->settings;

	tcp->vectors = calloc(settings->max_iov, sizeof(*tcp->vectors));
	tcp->ready = calloc(settings->poll_batch, sizeof(*tcp->ready));
	tcp->input = malloc(max_u64(settings->receive_segment_bytes, LEAST_INPUT_BYTES));
	if (!tcp->vectors || !tcp->ready || !tcp->input || !output_reserve(tcp))
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");
	tcp->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (tcp->epoll_fd < 0)
		return core->fail_errno(errno, "cannot make an epoll set");
	return listener_open(tcp, &binding->address);
}

static cci_status_t tcp_open(struct cci_ctp_endpoint *endpoint,
			     const struct cci_ctp_binding *binding)
{
	struct tcp *tcp = malloc(sizeof(*tcp));

	if (!tcp)
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");
	*tcp = (struct tcp){.endpoint = endpoint,
			    .settings = settings_read(binding),
			    .local = binding->address,
			    .epoll_fd = -1,
			    .listener = -1,
			    .listen_again_ns = NEVER,
			    .transmit_again_ns = NEVER,
			    .address_watch = -1,
			    .address_check_ns = NEVER};
	tcp->local.v4.sin_port = 0;
	for (int phase = 0; phase < PIPE_PHASES; phase++)
		list_init(&tcp->pipes[phase]);
	endpoint->state = tcp;

	cci_status_t status = open_parts(tcp, binding);

	if (status != CCI_SUCCESS) {
		tcp_close(endpoint);
		return status;
	}
	address_watch_open(tcp);
	endpoint->descriptors[endpoint->descriptor_count++] = tcp->epoll_fd;
	return CCI_SUCCESS;
}

static cci_status_t tcp_connect(struct cci_ctp_endpoint *endpoint,
				struct cci_ctp_connection *connection,
				const union cci_ctp_address *peer, const void *data,
				uint32_t data_len)
{
	(void)data;
	(void)data_len;
	return dial_start(endpoint->state, connection, peer);
}

static void tcp_release(struct cci_ctp_connection *connection)
{
	pipe_release(connection->state);
}

static void tcp_measure(struct cci_ctp_endpoint *endpoint, struct cci_ctp_connection *connection,
			cci_stats_t *stats)
{
	const struct tcp *tcp = endpoint->state;

	if (!connection)
		return;

	const struct pipe *pipe = connection->state;

	socket_measure(pipe->fd, stats);
	stats->path_mtu = min_u64(stats->path_mtu, tcp->settings.mtu);
	if (endpoint->measured_peer)
		(void)getpeername(pipe->fd, &endpoint->measured_peer->address.any,
				  &(socklen_t){sizeof(union cci_ctp_address)});
	if (endpoint->measured_local)
		(void)getsockname(pipe->fd, &endpoint->measured_local->any,
				  &(socklen_t){sizeof(union cci_ctp_address)});
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "tcp",
	.takes_key = true,
	.keys = settings_keys,
	.key_count = KEY_COUNT,
	.probe = tcp_probe,
	.open = tcp_open,
	.close = tcp_close,
	.abandon = tcp_abandon,
	.connect = tcp_connect,
	.release = tcp_release,
	.progress = progress_run,
	.flush = progress_set_deadline,
	.transmit = output_transmit,
	.describe = tcp_describe,
	.arm = progress_arm,
	.measure = tcp_measure,
};
