#include "sock/udp.h"

#include "util/list.h"

#include <linux/errqueue.h>
#include <linux/sock_diag.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	RECEIVE_SLOTS = 16,
	/* One coalesced train. A shorter buffer would lose the rest. */
	SLOT_BYTES = 64 << 10,
	/* Keeps the slots' first bytes out of each other's cache sets. */
	SLOT_STRIDE = SLOT_BYTES + 1536,
	/* Larger trains are taken one by one, into one buffer that stays in the cache. */
	LARGE_TRAIN_BYTES = 16 << 10,
	CONTROL_BYTES = 192,
	ADDRESS_CLASSES = 256,
	MAX_STALE_ERRORS = 64
};

struct control {
	_Alignas(struct cmsghdr) uint8_t bytes[CONTROL_BYTES];
};

struct udp_group {
	struct udp *udp;
	struct list member;
	void *owner;
	int fd;
};

struct udp {
	int fd;
	int groups_fd; /* an epoll set */
	struct list groups;
	union cci_ctp_address bound;
	uint32_t interface_index;
	int buffer_bytes;
	bool can_segment, has_mmsg;
	bool errors_queued;
	bool last_was_large;
	bool is_wildcard;
	bool refuses_segments[ADDRESS_CLASSES]; /* by a hash of the address */
	struct train trains[RECEIVE_SLOTS];
	struct mmsghdr messages[RECEIVE_SLOTS];
	struct iovec vectors[RECEIVE_SLOTS];
	struct control controls[RECEIVE_SLOTS];
	_Alignas(16) uint8_t slots[RECEIVE_SLOTS][SLOT_STRIDE];
};

static socklen_t length_of(const union cci_ctp_address *address)
{
	return address->any.sa_family == AF_INET ? sizeof(address->v4) : sizeof(address->v6);
}

static bool set_int(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value)) == 0;
}

static int open_socket(sa_family_t family, int buffer_bytes)
{
	int fd = socket(family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && buffer_bytes) {
		(void)set_int(fd, SOL_SOCKET, SO_RCVBUF, buffer_bytes);
		(void)set_int(fd, SOL_SOCKET, SO_SNDBUF, buffer_bytes);
	}
	return fd;
}

/* An IPv6 socket takes the IPv4 options too, for mapped peers. Each is optional. */
static void tune(struct udp *udp, const struct udp_options *options)
{
	const union cci_ctp_address *bound = &udp->bound;
	struct ip_mreqn outlet = {.imr_ifindex = (int)udp->interface_index};
	bool is_v6 = bound->any.sa_family == AF_INET6;
	int fd = udp->fd;

	(void)set_int(fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
	(void)set_int(fd, IPPROTO_IP, IP_RECVERR, 1);
	(void)set_int(fd, IPPROTO_IP, IP_MULTICAST_ALL, 0);
	(void)setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &outlet, sizeof(outlet));
	if (is_v6) {
		(void)set_int(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_DONTFRAG, 1);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_RECVERR, 1);
		(void)set_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, outlet.imr_ifindex);
	}
	udp->is_wildcard = is_v6 ? IN6_IS_ADDR_UNSPECIFIED(&bound->v6.sin6_addr)
				 : bound->v4.sin_addr.s_addr == htonl(INADDR_ANY);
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

static int open_descriptors(struct udp *udp, const struct udp_options *options,
			    struct udp_facts *facts)
{
	union cci_ctp_address named = udp->bound;
	socklen_t length = sizeof(named);
	int buffer_bytes = 0;
	socklen_t option_length = sizeof(buffer_bytes);

	udp->fd = open_socket(udp->bound.any.sa_family, udp->buffer_bytes);
	if (udp->fd < 0)
		return errno;
	tune(udp, options);
	if (bind(udp->fd, &udp->bound.any, length_of(&udp->bound)) != 0 ||
	    getsockname(udp->fd, &named.any, &length) != 0 ||
	    getsockopt(udp->fd, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, &option_length) != 0)
		return errno;
	udp->groups_fd = epoll_create1(EPOLL_CLOEXEC);
	if (udp->groups_fd < 0)
		return errno;
	*facts = (struct udp_facts){.port = ntohs(named.v4.sin_port),
				    .receive_buffer_bytes = (uint32_t)buffer_bytes,
				    .descriptors = {udp->fd, udp->groups_fd}};
	return 0;
}

/* The kernel overwrites the lengths. */
static void prepare_slot(struct udp *udp, uint32_t slot)
{
	udp->vectors[slot] = (struct iovec){udp->slots[slot], SLOT_BYTES};
	udp->messages[slot].msg_hdr = (struct msghdr){.msg_name = &udp->trains[slot].path.remote,
						      .msg_namelen = sizeof(union cci_ctp_address),
						      .msg_iov = &udp->vectors[slot],
						      .msg_iovlen = 1,
						      .msg_control = udp->controls[slot].bytes,
						      .msg_controllen = CONTROL_BYTES};
}

int udp_open(const struct udp_options *options, struct udp **opened, struct udp_facts *facts)
{
	struct udp *udp = malloc(sizeof(*udp));

	if (!udp)
		return ENOMEM;
	/* The slots are left untouched, so that an idle endpoint does not pay for them. */
	memset(udp, 0, offsetof(struct udp, slots));
	udp->groups_fd = -1;
	udp->bound = options->binding->address;
	udp->interface_index = options->binding->interface_index;
	udp->buffer_bytes = (int)options->binding->socket_buffer_bytes;
	udp->has_mmsg = options->offload;
	list_init(&udp->groups);
	for (uint32_t slot = 0; slot < RECEIVE_SLOTS; slot++)
		prepare_slot(udp, slot);

	int error = open_descriptors(udp, options, facts);

	if (error)
		udp_close(udp);
	else
		*opened = udp;
	return error;
}

void udp_abandon(struct udp *udp)
{
	LIST_FOR_EACH (node, &udp->groups)
		(void)close(CONTAINER_OF(node, struct udp_group, member)->fd);
	if (udp->fd >= 0)
		(void)close(udp->fd);
	if (udp->groups_fd >= 0)
		(void)close(udp->groups_fd);
}

void udp_close(struct udp *udp)
{
	udp_abandon(udp);
	free(udp);
}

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
	memcpy(&request.gr_group, &address, length_of(&address));
	group->fd = open_socket(address.any.sa_family, udp->buffer_bytes);
	return group->fd >= 0 && set_int(group->fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
	       bind(group->fd, &address.any, length_of(&address)) == 0 &&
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

static void add_control(struct msghdr *message, int level, int type, const void *data, size_t size)
{
	struct cmsghdr header = {
		.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
	uint8_t *at = (uint8_t *)message->msg_control + message->msg_controllen;

	memset(at, 0, CMSG_SPACE(size));
	memcpy(at, &header, sizeof(header));
	memcpy(at + CMSG_LEN(0), data, size);
	message->msg_controllen += CMSG_SPACE(size);
}

static bool is_segmented(const struct train *train)
{
	return train->length > train->segment_bytes;
}

static void describe(const struct train *train, struct msghdr *message, struct iovec *vector,
		     struct control *control)
{
	const struct path *path = &train->path;
	uint16_t segment_bytes = (uint16_t)train->segment_bytes;

	*vector = (struct iovec){(void *)train->bytes, train->length};
	*message = (struct msghdr){.msg_name = (void *)&path->remote,
				   .msg_namelen = length_of(&path->remote),
				   .msg_iov = vector,
				   .msg_iovlen = 1,
				   .msg_control = control->bytes};
	if (is_segmented(train))
		add_control(message, SOL_UDP, UDP_SEGMENT, &segment_bytes, sizeof(segment_bytes));
	if (IN6_IS_ADDR_UNSPECIFIED(&path->local))
		return;
	if (path->remote.any.sa_family == AF_INET) {
		struct in_pktinfo source = {0};

		memcpy(&source.ipi_spec_dst, &path->local, sizeof(source.ipi_spec_dst));
		add_control(message, IPPROTO_IP, IP_PKTINFO, &source, sizeof(source));
	} else {
		struct in6_pktinfo source = {path->local, path->local_scope};

		add_control(message, IPPROTO_IPV6, IPV6_PKTINFO, &source, sizeof(source));
	}
}

/* One system call. Returns how many trains left, or 0 with errno set. */
static uint32_t transmit(struct udp *udp, const struct train *trains, uint32_t count)
{
	struct mmsghdr messages[UDP_MAX_TRAINS];
	struct iovec vectors[UDP_MAX_TRAINS];
	struct control controls[UDP_MAX_TRAINS];

	if (count > 1 && udp->has_mmsg) {
		for (uint32_t i = 0; i < count; i++)
			describe(&trains[i], &messages[i].msg_hdr, &vectors[i], &controls[i]);

		int sent = sendmmsg(udp->fd, messages, count, MSG_NOSIGNAL);

		/* A short count hides the error, which may have been the only word of a bounce. */
		udp->errors_queued |= sent != (int)count;
		if (sent >= 0 || errno != ENOSYS)
			return sent < 0 ? 0 : (uint32_t)sent;
		udp->has_mmsg = false;
	}
	describe(trains, &messages[0].msg_hdr, vectors, controls);
	if (messages[0].msg_hdr.msg_controllen)
		return sendmsg(udp->fd, &messages[0].msg_hdr, MSG_NOSIGNAL) >= 0;
	return sendto(udp->fd, trains->bytes, trains->length, MSG_NOSIGNAL,
		      &trains->path.remote.any, length_of(&trains->path.remote)) >= 0;
}

/* An ICMP error about any peer fails the next call, so a failure counts only if it repeats. */
static uint32_t transmit_past_errors(struct udp *udp, const struct train *trains, uint32_t count)
{
	int previous = 0;

	for (int i = 0; i < MAX_STALE_ERRORS; i++) {
		uint32_t sent = transmit(udp, trains, count);

		if (sent || errno == EAGAIN)
			return sent;
		udp->errors_queued = true;
		if (errno == previous && errno != ECONNREFUSED)
			break;
		previous = errno;
	}
	return 0;
}

/* Returns whether any left. If the socket fills part of the way through, the rest are lost. */
static bool transmit_segments(struct udp *udp, const struct train *train)
{
	struct train singles[UDP_MAX_SEGMENTS];
	uint32_t count = 0;
	uint32_t done = 0;
	bool any = false;

	for (uint32_t at = 0; at < train->length; at += train->segment_bytes, count++) {
		singles[count] = *train;
		singles[count].bytes += at;
		singles[count].length = train->length - at < train->segment_bytes
						? train->length - at
						: train->segment_bytes;
	}
	while (done < count) {
		uint32_t sent = transmit_past_errors(udp, singles + done, count - done);

		if (!sent)
			break;
		any = true;
		done += sent;
	}
	return any;
}

static bool *segment_refusal(struct udp *udp, const struct train *train)
{
	uint8_t key[ADDRESS_KEY_BYTES];
	uint8_t hash = 0;

	address_key(&train->path.remote, key);
	for (size_t i = sizeof(in_port_t); i < sizeof(key); i++)
		hash = (uint8_t)(hash * 31 + key[i]);
	return &udp->refuses_segments[hash];
}

static bool goes_whole(struct udp *udp, const struct train *train)
{
	return !is_segmented(train) || (udp->can_segment && !*segment_refusal(udp, train));
}

static bool address_is_gone(const struct udp *udp)
{
	union cci_ctp_address address = udp->bound;
	int fd = open_socket(address.any.sa_family, 0);

	if (fd < 0)
		return false;
	address.v4.sin_port = 0;

	bool gone = bind(fd, &address.any, length_of(&address)) != 0 &&
		    (errno == EADDRNOTAVAIL || errno == ENODEV);

	(void)close(fd);
	return gone;
}

/* Returns how many trains left, or 0 with errno set. */
static uint32_t send_some(struct udp *udp, const struct train *trains, uint32_t count)
{
	uint32_t whole = 0;

	while (whole < count && goes_whole(udp, &trains[whole]))
		whole++;
	if (!whole)
		return transmit_segments(udp, trains);

	uint32_t sent = transmit_past_errors(udp, trains, whole);

	/* Some routes and drivers refuse segmentation, and only a send finds that out. */
	if (!sent && is_segmented(trains) && (errno == EIO || errno == EINVAL)) {
		sent = transmit_segments(udp, trains);
		*segment_refusal(udp, trains) = sent;
	}
	return sent;
}

struct udp_outcome udp_send(struct udp *udp, const struct train *trains, uint32_t count)
{
	struct udp_outcome outcome = {0};
	bool unroutable = false;

	while (outcome.finished < count) {
		uint32_t sent = send_some(udp, trains + outcome.finished, count - outcome.finished);

		if (!sent && errno == EAGAIN)
			break;
		if (!sent) {
			unroutable |= errno == ENETUNREACH || errno == EINVAL || errno == ENODEV ||
				      errno == EADDRNOTAVAIL || errno == ENETDOWN;
			outcome.refused++;
		}
		outcome.finished += sent ? sent : 1;
	}
	outcome.device_gone = unroutable && address_is_gone(udp);
	return outcome;
}

static int control_int(struct cmsghdr *control)
{
	int value = 0;

	memcpy(&value, CMSG_DATA(control), sizeof(value));
	return value;
}

static void read_v6_destination(const uint8_t *data, struct path *path)
{
	struct in6_pktinfo destination;

	memcpy(&destination, data, sizeof(destination));
	path->local = destination.ipi6_addr;
	path->local_scope = IN6_IS_ADDR_LINKLOCAL(&path->local) ? destination.ipi6_ifindex : 0;
}

static void read_control(struct cmsghdr *control, struct train *train)
{
	const uint8_t *data = CMSG_DATA(control);
	int level = control->cmsg_level;
	int type = control->cmsg_type;

	if (level == SOL_UDP && type == UDP_GRO && control_int(control) > 0)
		train->segment_bytes = (uint32_t)control_int(control);
	else if (level == IPPROTO_IP && type == IP_TOS)
		train->marked = IPTOS_ECN(*data) == IPTOS_ECN_CE;
	else if (level == IPPROTO_IPV6 && type == IPV6_TCLASS)
		train->marked = IPTOS_ECN(control_int(control)) == IPTOS_ECN_CE;
	else if (level == IPPROTO_IP && type == IP_PKTINFO)
		memcpy(&train->path.local, data + offsetof(struct in_pktinfo, ipi_spec_dst),
		       sizeof(struct in_addr));
	else if (level == IPPROTO_IPV6 && type == IPV6_PKTINFO)
		read_v6_destination(data, &train->path);
}

static void finish_slot(struct udp *udp, uint32_t slot)
{
	struct msghdr *message = &udp->messages[slot].msg_hdr;
	struct train *train = &udp->trains[slot];

	train->path.local = in6addr_any;
	train->bytes = udp->slots[slot];
	train->length = udp->messages[slot].msg_len;
	train->segment_bytes = 0;
	train->marked = false;
	for (struct cmsghdr *at = CMSG_FIRSTHDR(message); at; at = CMSG_NXTHDR(message, at))
		read_control(at, train);
	prepare_slot(udp, slot);
}

/* Returns the number of slots filled, or -1 with errno set. */
static int fill_slots(struct udp *udp, int fd, uint32_t wanted, int flags)
{
	if (wanted > 1 && udp->has_mmsg) {
		int count = recvmmsg(fd, udp->messages, wanted, MSG_DONTWAIT, NULL);

		if (count >= 0 || errno != ENOSYS)
			return count;
		udp->has_mmsg = false;
	}

	ssize_t length = recvmsg(fd, &udp->messages[0].msg_hdr, MSG_DONTWAIT | flags);

	udp->messages[0].msg_len = (unsigned)length;
	return length < 0 ? -1 : 1;
}

static uint32_t finish_slots(struct udp *udp, int count, const struct train **trains)
{
	for (int slot = 0; slot < count; slot++)
		finish_slot(udp, (uint32_t)slot);
	*trains = udp->trains;
	return count < 0 ? 0 : (uint32_t)count;
}

/* Without control messages, which make a call about a third dearer. */
static int fill_bare_slot(struct udp *udp, int flags)
{
	struct mmsghdr *message = udp->messages;
	ssize_t length = recvfrom(udp->fd, udp->slots[0], SLOT_BYTES, MSG_DONTWAIT | flags,
				  &udp->trains[0].path.remote.any, &message->msg_hdr.msg_namelen);

	if (length < 0)
		return -1;
	message->msg_len = (unsigned)length;
	message->msg_hdr.msg_controllen = 0;
	return 1;
}

void udp_discard(struct udp *udp)
{
	/* If an ICMP error gets in the way every time, the datagram is read again as a duplicate.
	 */
	for (int i = 0; i < MAX_STALE_ERRORS; i++) {
		if (recvfrom(udp->fd, NULL, 0, MSG_DONTWAIT, NULL, NULL) >= 0 || errno == EAGAIN)
			return;
		udp->errors_queued = true;
	}
}

uint32_t udp_receive(struct udp *udp, enum udp_appetite appetite, const struct train **trains,
		     bool *drained)
{
	uint32_t wanted = appetite != UDP_MANY || udp->last_was_large ? 1 : RECEIVE_SLOTS;
	int flags = appetite == UDP_PEEK_BARE ? MSG_PEEK : 0;
	int count = appetite >= UDP_ONE_BARE && !udp->is_wildcard
			    ? fill_bare_slot(udp, flags)
			    : fill_slots(udp, udp->fd, wanted, flags);

	*drained = count < 0 ? errno == EAGAIN : udp->has_mmsg && count < (int)wanted;
	udp->errors_queued |= count < 0 && !*drained;
	if (count > 0)
		udp->last_was_large = udp->messages[count - 1].msg_len >= LARGE_TRAIN_BYTES;
	return finish_slots(udp, count, trains);
}

uint32_t udp_receive_group(struct udp *udp, const struct train **trains, void **owner)
{
	struct epoll_event ready;

	if (list_is_empty(&udp->groups) || epoll_wait(udp->groups_fd, &ready, 1, 0) != 1)
		return 0;

	const struct udp_group *group = ready.data.ptr;

	*owner = group->owner;
	return finish_slots(udp, fill_slots(udp, group->fd, RECEIVE_SLOTS, 0), trains);
}

static bool says_port_is_closed(struct msghdr *message)
{
	for (struct cmsghdr *at = CMSG_FIRSTHDR(message); at; at = CMSG_NXTHDR(message, at)) {
		struct sock_extended_err error;

		if ((at->cmsg_level != IPPROTO_IP || at->cmsg_type != IP_RECVERR) &&
		    (at->cmsg_level != IPPROTO_IPV6 || at->cmsg_type != IPV6_RECVERR))
			continue;
		memcpy(&error, CMSG_DATA(at), sizeof(error));
		return error.ee_errno == ECONNREFUSED && (error.ee_origin == SO_EE_ORIGIN_ICMP ||
							  error.ee_origin == SO_EE_ORIGIN_ICMP6);
	}
	return false;
}

const struct train *udp_next_bounce(struct udp *udp)
{
	for (int i = 0; udp->errors_queued && i < MAX_STALE_ERRORS; i++) {
		struct msghdr *message = &udp->messages[0].msg_hdr;
		ssize_t length = recvmsg(udp->fd, message, MSG_ERRQUEUE | MSG_DONTWAIT);

		if (length < 0) {
			udp->errors_queued = errno != EAGAIN;
			break;
		}

		bool bounced = says_port_is_closed(message);

		udp->messages[0].msg_len = (unsigned)length;
		finish_slot(udp, 0);
		if (bounced)
			return udp->trains;
	}
	return NULL;
}

uint64_t udp_host_drops(const struct udp *udp)
{
	uint32_t figures[SK_MEMINFO_VARS] = {0};
	socklen_t length = sizeof(figures);

	(void)getsockopt(udp->fd, SOL_SOCKET, SO_MEMINFO, figures, &length);
	return figures[SK_MEMINFO_DROPS];
}
