/* Receiving trains and ICMP errors, and choosing the express socket's peer. */
#include "sock/udp/state.h"

#include <linux/errqueue.h>
#include <netinet/ip.h>

/* How long the quiet socket may go untried while the other is empty, and while it is busy. */
#define QUIET_GAP_NS (3 * MICROSECOND)
#define BUSY_GAP_NS (20 * MICROSECOND)
#define RECENT_NS MILLISECOND
#define EXPRESS_TENURE_NS (10 * MILLISECOND)

enum {
	TRAINS_TO_EARN_EXPRESS = 64
};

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

void udp_prepare_slots(struct udp *udp)
{
	for (uint32_t slot = 0; slot < RECEIVE_SLOTS; slot++)
		prepare_slot(udp, slot);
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
static int fill_bare_slot(struct udp *udp, int fd, int flags)
{
	struct mmsghdr *message = udp->messages;
	ssize_t length = recvfrom(fd, udp->slots[0], SLOT_BYTES, MSG_DONTWAIT | flags,
				  &udp->trains[0].path.remote.any, &message->msg_hdr.msg_namelen);

	if (length < 0)
		return -1;
	NOTE_RECEIVED();
	message->msg_len = (unsigned)length;
	message->msg_hdr.msg_controllen = 0;
	return 1;
}

uint32_t udp_receive_from(struct udp *udp, int fd, const struct train **trains)
{
	return finish_slots(udp, fill_slots(udp, fd, RECEIVE_SLOTS, 0), trains);
}

void udp_discard(struct udp *udp)
{
	/* If an ICMP error gets in the way every time, the datagram is read again as a duplicate.
	 */
	for (int i = 0; i < MAX_STALE_ERRORS; i++) {
		if (recvfrom(udp->lead->fd, NULL, 0, MSG_DONTWAIT, NULL, NULL) >= 0 ||
		    errno == EAGAIN)
			return;
		udp->lead->errors_queued = true;
	}
}

static void note_source(struct udp *udp, const struct train *train)
{
	if (address_equal(&train->path.remote, &udp->recent_peer)) {
		udp->recent_trains += udp->recent_trains < TRAINS_TO_EARN_EXPRESS;
	} else {
		udp->recent_peer = train->path.remote;
		udp->recent_trains = 0;
	}
}

static bool express_is_earned(const struct udp *udp, uint64_t now_ns)
{
	const union cci_ctp_address *peer = &udp->recent_peer;

	/* Connecting to a link-local address would tie the socket to that link. */
	return udp->recent_trains == TRAINS_TO_EARN_EXPRESS && udp->lead == &udp->common &&
	       now_ns >= udp->express_until_ns &&
	       (peer->any.sa_family == AF_INET || !peer->v6.sin6_scope_id);
}

/* Both sockets must be empty, or the two peers' datagrams would be read out of order. */
static void give_express(struct udp *udp, uint64_t now_ns)
{
	if (connect(udp->express.fd, &udp->recent_peer.any, address_length(&udp->recent_peer)) == 0)
		udp->express_peer = udp->recent_peer;
	udp->express_until_ns = now_ns + EXPRESS_TENURE_NS;
	udp->recent_trains = 0;
}

static uint32_t read_channel(struct udp *udp, struct channel *channel, const struct udp_wish *wish,
			     const struct train **trains, bool *drained)
{
	uint32_t wanted = wish->appetite != UDP_MANY || udp->last_was_large ? 1 : RECEIVE_SLOTS;
	int flags = wish->appetite == UDP_PEEK_BARE ? MSG_PEEK : 0;
	int count = wish->appetite >= UDP_ONE_BARE && !udp->is_wildcard
			    ? fill_bare_slot(udp, channel->fd, flags)
			    : fill_slots(udp, channel->fd, wanted, flags);

	channel->read_ns = wish->now_ns;
	*drained = count < 0 ? errno == EAGAIN : udp->has_mmsg && count < (int)wanted;
	if (count <= 0) {
		channel->errors_queued |= !*drained;
		return 0;
	}
	channel->heard_ns = wish->now_ns;
	udp->lead = channel;
	udp->last_was_large = udp->messages[count - 1].msg_len >= LARGE_TRAIN_BYTES;
	for (int slot = 0; slot < count; slot++)
		note_source(udp, &udp->trains[slot]);
	return finish_slots(udp, count, trains);
}

static bool is_due(const struct udp *udp, const struct channel *quiet, const struct udp_wish *wish)
{
	return wish->thorough || wish->now_ns >= quiet->read_ns + QUIET_GAP_NS ||
	       wish->now_ns < quiet->heard_ns + RECENT_NS || udp->common.errors_queued ||
	       udp->express.errors_queued || express_is_earned(udp, wish->now_ns);
}

uint32_t udp_receive(struct udp *udp, const struct udp_wish *wish, const struct train **trains,
		     bool *drained)
{
	struct channel *first = udp->lead;
	struct channel *second = first == &udp->common ? &udp->express : &udp->common;

	if (second->fd < 0)
		return read_channel(udp, first, wish, trains, drained);

	bool swaps = wish->appetite == UDP_MANY && wish->now_ns >= second->read_ns + BUSY_GAP_NS;
	bool tries_both = swaps || is_due(udp, second, wish);
	uint32_t count = read_channel(udp, swaps ? second : first, wish, trains, drained);

	if (count || !*drained || !tries_both) {
		*drained &= !tries_both;
		return count;
	}
	count = read_channel(udp, swaps ? first : second, wish, trains, drained);
	if (!count && *drained && express_is_earned(udp, wish->now_ns))
		give_express(udp, wish->now_ns);
	return count;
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

static const struct train *next_bounce(struct udp *udp, struct channel *channel)
{
	for (int i = 0; channel->errors_queued && i < MAX_STALE_ERRORS; i++) {
		struct msghdr *message = &udp->messages[0].msg_hdr;
		ssize_t length = recvmsg(channel->fd, message, MSG_ERRQUEUE | MSG_DONTWAIT);

		if (length < 0) {
			channel->errors_queued = errno != EAGAIN;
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

const struct train *udp_next_bounce(struct udp *udp)
{
	const struct train *bounce = next_bounce(udp, &udp->common);

	return bounce ? bounce : next_bounce(udp, &udp->express);
}
