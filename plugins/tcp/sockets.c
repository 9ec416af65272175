#include "tcp/sockets.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	IPV4_AND_TCP_HEADER_BYTES = 40,
	IPV6_AND_TCP_HEADER_BYTES = 60,
	LARGEST_MAXSEG = 32767,
	LARGEST_PACKET = 65535,
	DISCARDS_PER_CALL = 64
};

static void limit_segments(const struct tcp *tcp, int fd)
{
	uint32_t headers = tcp->local.any.sa_family == AF_INET ? IPV4_AND_TCP_HEADER_BYTES
							       : IPV6_AND_TCP_HEADER_BYTES;

	if (tcp->settings.mtu < LARGEST_PACKET)
		socket_set(fd, IPPROTO_TCP, TCP_MAXSEG,
			   (int)min_u32(tcp->settings.mtu - headers, LARGEST_MAXSEG));
}

int socket_new(const struct tcp *tcp)
{
	const struct settings *settings = &tcp->settings;
	int fd = CCI_CTP_NEW_DESCRIPTOR(
		core, socket(tcp->local.any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0));

	if (fd < 0)
		return -1;
	/* A client's too, or its remains would keep a server from the port that it happened on. */
	socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	socket_set(fd, IPPROTO_TCP, TCP_NODELAY, settings->nodelay);
	if (tcp->local.any.sa_family == AF_INET6)
		socket_set(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (settings->send_buffer_bytes)
		socket_set(fd, SOL_SOCKET, SO_SNDBUF, settings->send_buffer_bytes);
	if (settings->receive_buffer_bytes)
		socket_set(fd, SOL_SOCKET, SO_RCVBUF, settings->receive_buffer_bytes);
	limit_segments(tcp, fd);
	return fd;
}

int socket_buffer_granted(sa_family_t family, int option, int wanted)
{
	int fd = socket(family, SOCK_STREAM | SOCKET_FLAGS, 0);
	int doubled = 0;
	socklen_t length = sizeof(doubled);

	if (fd < 0)
		return 0;
	socket_set(fd, SOL_SOCKET, option, wanted);
	(void)getsockopt(fd, SOL_SOCKET, option, &doubled, &length);
	(void)close(fd);
	return doubled / 2;
}

bool socket_has_output(int fd)
{
	int bytes = 0;

	return ioctl(fd, SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

bool socket_discard_input(const struct tcp *tcp, int fd)
{
	size_t room = max_u64(tcp->settings.receive_segment_bytes, LEAST_INPUT_BYTES);

	for (int i = 0; i < DISCARDS_PER_CALL; i++) {
		ssize_t count = recv(fd, tcp->input, room, MSG_TRUNC);

		if (count <= 0)
			return count < 0 && errno == EAGAIN;
	}
	return true;
}

void socket_measure(int fd, cci_stats_t *stats)
{
	struct tcp_info info = {0};
	socklen_t length = sizeof(info);

	if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) != 0)
		return;
	stats->rtt_ns = info.tcpi_rtt * MICROSECOND;
	stats->window_bytes = (uint64_t)info.tcpi_snd_cwnd * info.tcpi_snd_mss;
	stats->path_mtu = info.tcpi_pmtu;
}
