/* Membership of multicast groups. */
#include "sock/udp/state.h"

#include <sys/epoll.h>

struct udp_group {
	struct udp *udp;
	struct list member;
	void *owner;
	int fd;
};

/* A group has a socket of its own, bound to it, because its port is not the endpoint's. */
static bool subscribe(struct udp_group *group, union cci_ctp_address address)
{
	const struct udp *udp = group->udp;
	struct group_req request = {.gr_interface = udp->interface_index};
	struct epoll_event interest = {.events = EPOLLIN, .data.ptr = group};
	struct in_addr v4;
	bool is_v4 = address_as_v4(&address, &v4);

	if (is_v4)
		address.v4 = (struct sockaddr_in){
			.sin_family = AF_INET, .sin_port = address.v4.sin_port, .sin_addr = v4};
	else if (!address.v6.sin6_scope_id)
		address.v6.sin6_scope_id = udp->interface_index;
	memcpy(&request.gr_group, &address, address_length(&address));
	group->fd = udp_new_socket(address.any.sa_family, udp->buffer_bytes);
	return group->fd >= 0 && set_int(group->fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
	       bind(group->fd, &address.any, address_length(&address)) == 0 &&
	       setsockopt(group->fd, is_v4 ? IPPROTO_IP : IPPROTO_IPV6, MCAST_JOIN_GROUP, &request,
			  sizeof(request)) == 0 &&
	       epoll_ctl(udp->groups_fd, EPOLL_CTL_ADD, group->fd, &interest) == 0;
}

int udp_join(struct udp *udp, const union cci_ctp_address *address, void *owner,
	     struct udp_group **joined)
{
	struct udp_group *group = malloc(sizeof(*group));

	if (!group)
		return ENOMEM;
	*group = (struct udp_group){.udp = udp, .owner = owner};
	if (!subscribe(group, *address)) {
		int error = errno;

		udp_leave(group);
		return error;
	}
	list_append(&udp->groups, &group->member);
	*joined = group;
	return 0;
}

void udp_leave(struct udp_group *group)
{
	list_remove(&group->member);
	if (group->fd >= 0) {
		(void)epoll_ctl(group->udp->groups_fd, EPOLL_CTL_DEL, group->fd, NULL);
		(void)close(group->fd);
	}
	free(group);
}

void udp_abandon_groups(struct udp *udp)
{
	LIST_FOR_EACH (node, &udp->groups)
		(void)close(CONTAINER_OF(node, struct udp_group, member)->fd);
}

uint32_t udp_receive_group(struct udp *udp, const struct train **trains, void **owner)
{
	struct epoll_event ready;

	if (list_is_empty(&udp->groups) || epoll_wait(udp->groups_fd, &ready, 1, 0) != 1)
		return 0;

	const struct udp_group *group = ready.data.ptr;

	*owner = group->owner;
	return udp_receive_from(udp, group->fd, trains);
}
