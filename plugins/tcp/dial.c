#include "tcp/dial.h"

#include "common/binding.h"
#include "tcp/address.h"
#include "tcp/listener.h"
#include "tcp/pipe.h"
#include "tcp/sockets.h"

#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
	/* The kernel's own retries grow to a minute apart, and a fresh attempt starts them anew. */
	SYN_RETRIES = 2,
	PROBE_INTERVAL_S = 2,
	PROBES = 30
};

/* With nobody at a port of this host, the kernel may choose that very port to connect from. */
static bool is_connected_to_itself(int fd, const union cci_ctp_address *peer)
{
	union cci_ctp_address own = {0};
	socklen_t length = sizeof(own);

	if (getsockname(fd, &own.any, &length) != 0 || own.v4.sin_port != peer->v4.sin_port)
		return false;
	return peer->any.sa_family == AF_INET
		       ? own.v4.sin_addr.s_addr == peer->v4.sin_addr.s_addr
		       : IN6_ARE_ADDR_EQUAL(&own.v6.sin6_addr, &peer->v6.sin6_addr);
}

/* Returns an errno. */
static int start(const struct tcp *tcp, int fd, const union cci_ctp_address *peer)
{
	/* Chosen at the connect, one port can serve many peers. */
	socket_set(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
	socket_set(fd, IPPROTO_TCP, TCP_SYNCNT, SYN_RETRIES);
	/* A client sends nothing while the server decides, and would miss that its host restarted.
	 */
	socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_INTERVAL_S);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_INTERVAL_S);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
	socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	if (bind(fd, &tcp->local.any, address_length(&tcp->local)) != 0 ||
	    (connect(fd, &peer->any, address_length(peer)) != 0 && errno != EINPROGRESS))
		return errno;
	if (!is_connected_to_itself(fd, peer))
		return 0;
	/* A reset leaves nothing in the server's way. */
	(void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
			 sizeof(struct linger));
	return ECONNREFUSED;
}

/* Most failures come from routes and filters, which may change, and so are waited out. */
static cci_status_t explain(struct tcp *tcp, int error, const union cci_ctp_address *peer)
{
	if (error == ENOMEM || error == ENOBUFS)
		return core->fail_errno(ENOMEM, "cannot connect a TCP socket");
	if (error != ECONNREFUSED && binding_is_gone(core, &tcp->local))
		address_was_missed(tcp);
	else if ((error == EADDRNOTAVAIL || error == EADDRINUSE) && address_can_reach(tcp, peer))
		return core->fail(CCI_ENOBUFS,
				  "no local TCP port is free for this peer; close connections, "
				  "or widen net.ipv4.ip_local_port_range");
	core->log(CCI_CTP_LOG_CONN, "a TCP connect failed: %s", strerror(error));
	return CCI_EAGAIN;
}

cci_status_t dial_start(struct tcp *tcp, struct cci_ctp_connection *connection,
			const union cci_ctp_address *peer)
{
	if (connection->attribute > CCI_CONN_ATTR_UU)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED,
				  "tcp has no multicast; use a sock device");
	if (connection->attempts > tcp->settings.connect_retries)
		return core->fail(CCI_ETIMEDOUT, "nobody answered, and connect_retries is %u",
				  tcp->settings.connect_retries);

	int fd = socket_new(tcp);

	if (fd < 0 && listener_free_descriptor(tcp, errno))
		fd = socket_new(tcp);
	if (fd < 0)
		return core->fail_errno(errno, "cannot open a TCP socket");

	int error = start(tcp, fd, peer);

	if (error) {
		(void)close(fd);
		return explain(tcp, error, peer);
	}

	struct pipe *pipe = pipe_new(tcp, fd, PIPE_CONNECTING);

	if (!pipe)
		return core->fail_resource(errno, CCI_CTP_WATCHES, "cannot watch a TCP socket");
	pipe->awaits_answer = true;
	pipe->connection = connection;
	connection->state = pipe;
	return CCI_SUCCESS;
}
