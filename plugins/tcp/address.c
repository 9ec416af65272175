#include "tcp/address.h"

#include "common/binding.h"
#include "tcp/sockets.h"

#include <linux/filter.h>
#include <linux/rtnetlink.h>
#include <unistd.h>

/* Connections survive an address that is only taken away to be set again. */
#define GRACE_NS (500 * MILLISECOND)

enum {
	NEWS_PER_TURN = 64
};

/* Every renewal of a lease is announced too, and would wake an idle endpoint. */
static void hear_only_removals(int fd)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, offsetof(struct nlmsghdr, nlmsg_type)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htons(RTM_DELADDR), 0, 1),
		BPF_STMT(BPF_RET | BPF_K, sizeof(struct nlmsghdr)),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = {sizeof(steps) / sizeof(*steps), steps};

	(void)setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
}

void address_watch_open(struct tcp *tcp)
{
	struct sockaddr_nl groups = {.nl_family = AF_NETLINK,
				     .nl_groups = tcp->local.any.sa_family == AF_INET
							  ? RTMGRP_IPV4_IFADDR
							  : RTMGRP_IPV6_IFADDR};
	struct epoll_event interest = {EPOLLIN, {.ptr = &tcp->address_watch}};
	int fd = address_is_wildcard(&tcp->local)
			 ? -1
			 : socket(AF_NETLINK, SOCK_RAW | SOCKET_FLAGS, NETLINK_ROUTE);

	if (fd < 0)
		return;
	hear_only_removals(fd);
	if (bind(fd, (struct sockaddr *)&groups, sizeof(groups)) == 0 &&
	    epoll_ctl(tcp->epoll_fd, EPOLL_CTL_ADD, fd, &interest) == 0)
		tcp->address_watch = fd;
	else
		(void)close(fd);
}

/* The news is only a reason to look, so it does not matter what it says or if some was lost. */
void address_take_news(struct tcp *tcp)
{
	struct nlmsghdr header;

	for (int i = 0; i < NEWS_PER_TURN; i++)
		if (recv(tcp->address_watch, &header, sizeof(header), 0) < 0)
			break;
	tcp->address_check_ns = min_u64(tcp->address_check_ns, tcp->now_ns + GRACE_NS);
}

void address_was_missed(struct tcp *tcp)
{
	tcp->address_is_wanted = true;
	tcp->address_check_ns =
		min_u64(tcp->address_check_ns, core->now_ns(tcp->endpoint) + GRACE_NS);
}

void address_check(struct tcp *tcp)
{
	bool is_in_use = tcp->address_is_wanted || !list_is_empty(&tcp->pipes[PIPE_OPEN]);

	tcp->address_is_wanted = false;
	tcp->address_check_ns = NEVER;
	if (is_in_use && binding_is_gone(core, &tcp->local))
		core->device_failed(tcp->endpoint);
}

bool address_can_reach(const struct tcp *tcp, const union cci_ctp_address *peer)
{
	int error = binding_try(core, tcp->local, peer);

	return error != EADDRNOTAVAIL && error != ENETUNREACH;
}
