/* Sending trains, with a fallback for each way of sending many datagrams at once. */
#include "common/binding.h"
#include "sock/udp/state.h"
#include "sock/wire.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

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

static struct channel *channel_for(struct udp *udp, const struct train *train)
{
	return address_equal(&train->path.remote, &udp->express_peer) ? &udp->express
								      : &udp->common;
}

static void describe(const struct train *train, bool connected, struct msghdr *message,
		     struct iovec *vector, struct control *control)
{
	const struct path *path = &train->path;
	uint16_t segment_bytes = (uint16_t)train->segment_bytes;

	*vector = (struct iovec){(void *)train->bytes, train->length};
	*message = (struct msghdr){.msg_name = connected ? NULL : (void *)&path->remote,
				   .msg_namelen = connected ? 0 : address_length(&path->remote),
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

/* One system call, for trains of one socket. Returns how many trains left, or 0 with errno set. */
static uint32_t transmit(struct udp *udp, const struct train *trains, uint32_t count)
{
	struct mmsghdr messages[UDP_MAX_TRAINS];
	struct iovec vectors[UDP_MAX_TRAINS];
	struct control controls[UDP_MAX_TRAINS];
	struct channel *channel = channel_for(udp, trains);
	bool connected = channel == &udp->express;
	const struct msghdr *first = &messages[0].msg_hdr;

	NOTE_SENDING();
	if (count > 1 && udp->has_mmsg) {
		for (uint32_t i = 0; i < count; i++)
			describe(&trains[i], connected, &messages[i].msg_hdr, &vectors[i],
				 &controls[i]);

		int sent = sendmmsg(channel->fd, messages, count, MSG_NOSIGNAL);

		/* A short count hides the error, which may have been the only word of a bounce. */
		channel->errors_queued |= sent != (int)count;
		if (sent >= 0 || errno != ENOSYS)
			return sent < 0 ? 0 : (uint32_t)sent;
		udp->has_mmsg = false;
	}
	describe(trains, connected, &messages[0].msg_hdr, vectors, controls);
	if (first->msg_controllen)
		return sendmsg(channel->fd, first, MSG_NOSIGNAL) >= 0;
	return sendto(channel->fd, trains->bytes, trains->length, MSG_NOSIGNAL,
		      (const struct sockaddr *)first->msg_name, first->msg_namelen) >= 0;
}

/* An ICMP error about any peer fails the next call, so a failure counts only if it repeats. */
static uint32_t transmit_past_errors(struct udp *udp, const struct train *trains, uint32_t count)
{
	int previous = 0;

	for (int i = 0; i < MAX_STALE_ERRORS; i++) {
		uint32_t sent = transmit(udp, trains, count);

		if (sent || errno == EAGAIN)
			return sent;
		channel_for(udp, trains)->errors_queued = true;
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

/* IPv4 allows fragments only socket by socket. Every path carries a small datagram whole. */
static bool suits(const struct channel *channel, const struct train *train)
{
	return train->path.may_fragment == channel->fragments ||
	       train->segment_bytes <= WIRE_SMALLEST_DATAGRAM;
}

/* Returns how many trains left, or 0 with errno set. */
static uint32_t send_some(struct udp *udp, const struct train *trains, uint32_t count)
{
	struct channel *channel = channel_for(udp, trains);
	uint32_t whole = 0;

	if (!suits(channel, trains)) {
		channel->fragments = trains->path.may_fragment;
		udp_allow_fragments(udp, channel->fd, channel->fragments);
	}
	while (whole < count && goes_whole(udp, &trains[whole]) && suits(channel, &trains[whole]) &&
	       (!whole || channel_for(udp, &trains[whole]) == channel))
		whole++;
	if (!whole)
		return transmit_segments(udp, trains);

	uint32_t sent = transmit_past_errors(udp, trains, whole);

	if (sent || !is_segmented(trains) || (errno != EIO && errno != EINVAL && errno != EMSGSIZE))
		return sent;

	/*
	 * Some routes and drivers refuse segmentation, and only a send finds that out. It is also
	 * refused for datagrams that need fragments, which says nothing about the others.
	 */
	const bool is_of_route = errno == EIO || (errno == EINVAL && !trains->path.may_fragment);

	sent = transmit_segments(udp, trains);
	*segment_refusal(udp, trains) = sent && is_of_route;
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
	outcome.device_gone = unroutable && binding_is_gone(core, &udp->bound);
	return outcome;
}

/* The express socket has one peer, for which the kernel keeps less than a buffer. */
uint64_t udp_room_below_half(const struct udp *udp)
{
	const int half = udp->send_buffer_bytes / 2;
	int queued = 0;

	(void)ioctl(udp->common.fd, SIOCOUTQ, &queued);
	return queued < half ? (uint64_t)(half - queued) : 0;
}
