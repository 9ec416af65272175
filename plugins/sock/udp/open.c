/* Opening and closing an endpoint's sockets. */
#include "sock/udp/state.h"

#include <linux/sock_diag.h>
#include <netinet/ip.h>
#include <sys/epoll.h>

enum {
	/* A port that nothing sends from. */
	PARKING_PORT = 1
};

int udp_new_socket(sa_family_t family, int buffer_bytes)
{
	int fd = CCI_CTP_NEW_DESCRIPTOR(
		core, socket(family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));

	if (fd >= 0 && buffer_bytes) {
		(void)set_int(fd, SOL_SOCKET, SO_RCVBUF, buffer_bytes);
		(void)set_int(fd, SOL_SOCKET, SO_SNDBUF, buffer_bytes);
	}
	return fd;
}

/* Without fragments, what ICMP has told the kernel of a path is ignored too. */
void udp_allow_fragments(const struct udp *udp, int fd, bool allowed)
{
	(void)set_int(fd, IPPROTO_IP, IP_MTU_DISCOVER,
		      allowed ? IP_PMTUDISC_DONT : IP_PMTUDISC_PROBE);
	if (udp->bound.any.sa_family != AF_INET6)
		return;
	(void)set_int(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER,
		      allowed ? IPV6_PMTUDISC_WANT : IPV6_PMTUDISC_PROBE);
	(void)set_int(fd, IPPROTO_IPV6, IPV6_DONTFRAG, !allowed);
}

/* An IPv6 socket takes the IPv4 options too, for mapped peers. Each is optional. */
static void tune(struct udp *udp, int fd, const struct udp_options *options)
{
	const union cci_ctp_address *bound = &udp->bound;
	struct ip_mreqn outlet = {.imr_ifindex = (int)udp->interface_index};
	bool is_v6 = bound->any.sa_family == AF_INET6;

	udp_allow_fragments(udp, fd, false);
	(void)set_int(fd, IPPROTO_IP, IP_RECVERR, 1);
	(void)set_int(fd, IPPROTO_IP, IP_MULTICAST_ALL, 0);
	(void)setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &outlet, sizeof(outlet));
	if (is_v6) {
		(void)set_int(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_RECVERR, 1);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, outlet.imr_ifindex);
	}
	udp->is_wildcard = address_is_wildcard(bound);
	if (udp->is_wildcard)
		(void)set_int(fd, is_v6 ? IPPROTO_IPV6 : IPPROTO_IP,
			      is_v6 ? IPV6_RECVPKTINFO : IP_PKTINFO, 1);
	if (options->ecn && set_int(fd, IPPROTO_IP, IP_RECVTOS, 1))
		(void)set_int(fd, IPPROTO_IP, IP_TOS, IPTOS_ECN_ECT0);
	if (options->ecn && is_v6 && set_int(fd, IPPROTO_IPV6, IPV6_RECVTCLASS, 1))
		(void)set_int(fd, IPPROTO_IPV6, IPV6_TCLASS, IPTOS_ECN_ECT0);
	if (options->offload) {
		udp->can_segment = set_int(fd, SOL_UDP, UDP_SEGMENT, 0);
		(void)set_int(fd, SOL_UDP, UDP_GRO, 1);
	}
}

/* It is only faster, so any failure leaves the endpoint without it. */
static void open_express(struct udp *udp, const struct udp_options *options,
			 union cci_ctp_address address)
{
	int fd = udp_new_socket(address.any.sa_family, udp->buffer_bytes);

	if (fd < 0)
		return;
	tune(udp, fd, options);

	/* The port is shareable only for this moment. */
	bool usable = set_int(udp->common.fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
		      set_int(fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
		      bind(fd, &address.any, address_length(&address)) == 0;

	(void)set_int(udp->common.fd, SOL_SOCKET, SO_REUSEADDR, 0);
	(void)set_int(fd, SOL_SOCKET, SO_REUSEADDR, 0);
	address.v4.sin_port = htons(PARKING_PORT);
	if (usable && connect(fd, &address.any, address_length(&address)) == 0)
		udp->express.fd = fd;
	else
		(void)close(fd);
}

static int open_descriptors(struct udp *udp, const struct udp_options *options,
			    struct udp_facts *facts)
{
	union cci_ctp_address named = udp->bound;
	socklen_t length = sizeof(named);
	int receive_bytes = 0;
	int send_bytes = 0;
	socklen_t option_length = sizeof(int);
	int fd = udp_new_socket(udp->bound.any.sa_family, udp->buffer_bytes);

	if (fd < 0)
		return errno;
	udp->common.fd = fd;
	tune(udp, fd, options);
	if (bind(fd, &udp->bound.any, address_length(&udp->bound)) != 0 ||
	    getsockname(fd, &named.any, &length) != 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_RCVBUF, &receive_bytes, &option_length) != 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_SNDBUF, &send_bytes, &option_length) != 0)
		return errno;
	udp->groups_fd = epoll_create1(EPOLL_CLOEXEC);
	if (udp->groups_fd < 0)
		return errno;
	/* Connecting would fix a wildcard socket's own address. */
	if (options->offload && !udp->is_wildcard)
		open_express(udp, options, named);
	udp->send_buffer_bytes = send_bytes;
	*facts = (struct udp_facts){.port = ntohs(named.v4.sin_port),
				    .receive_buffer_bytes = (uint32_t)receive_bytes,
				    .send_buffer_bytes = (uint32_t)send_bytes,
				    .descriptor_count = udp->express.fd < 0 ? 2 : 3,
				    .descriptors = {fd, udp->groups_fd, udp->express.fd}};
	return 0;
}

int udp_open(const struct udp_options *options, struct udp **opened, struct udp_facts *facts)
{
	struct udp *udp = malloc(sizeof(*udp));

	if (!udp)
		return ENOMEM;
	/* The slots are left untouched, so that an idle endpoint does not pay for them. */
	memset(udp, 0, offsetof(struct udp, slots));
	udp->common.fd = -1;
	udp->express.fd = -1;
	udp->lead = &udp->common;
	udp->groups_fd = -1;
	udp->bound = options->binding->address;
	udp->interface_index = options->binding->interface_index;
	udp->buffer_bytes = (int)options->binding->socket_buffer_bytes;
	udp->has_mmsg = options->offload;
	list_init(&udp->groups);
	udp_prepare_slots(udp);

	int error = open_descriptors(udp, options, facts);

	if (error)
		udp_close(udp);
	else
		*opened = udp;
	return error;
}

void udp_abandon(struct udp *udp)
{
	const int fds[] = {udp->common.fd, udp->express.fd, udp->groups_fd};

	udp_abandon_groups(udp);
	for (size_t i = 0; i < sizeof(fds) / sizeof(*fds); i++)
		if (fds[i] >= 0)
			(void)close(fds[i]);
}

void udp_close(struct udp *udp)
{
	udp_abandon(udp);
	free(udp);
}

static uint64_t drops_of(int fd)
{
	uint32_t figures[SK_MEMINFO_VARS] = {0};
	socklen_t length = sizeof(figures);

	if (fd >= 0)
		(void)getsockopt(fd, SOL_SOCKET, SO_MEMINFO, figures, &length);
	return figures[SK_MEMINFO_DROPS];
}

uint64_t udp_host_drops(const struct udp *udp)
{
	return drops_of(udp->common.fd) + drops_of(udp->express.fd);
}
