/*
 * The side channel on one host. Anyone can take its name, so each side shows its TCP socket, and
 * only to a process that is known to hold the other one.
 */
#include "preload/kernel.h"
#include "preload/own.h"
#include "preload/rendezvous.h"
#include "preload/rules.h"
#include "preload/share.h"
#include "util/bytes.h"
#include "util/stdio_guard.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHANNEL_TYPE (SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK)

enum note {
	NOTE_CLAIM = 1, /* u32: the sender's descriptor for its socket */
	NOTE_SOCKET,	/* with that socket */
	NOTE_OFFER	/* the ticket and a URI, with the memory that peer.h describes */
};

enum {
	NOTE_BYTES = 1 + sizeof(struct siphash_key) + RENDEZVOUS_URI_BYTES
};

union rights {
	_Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(int))];
};

static bool is_our_user(struct meeting *meeting, int channel)
{
	struct ucred peer = {0};

	if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0)
		return false;
	meeting->peer_pid = peer.pid;
	return peer.uid == geteuid();
}

static enum outcome open_channel(struct socket *subject)
{
	struct meeting *meeting = &subject->meeting;
	uint8_t ends[ENDS_NAME_BYTES];

	ends_name(&meeting->ends, ends);

	const struct unix_name name = unix_name_of("tcp", ends, sizeof(ends));

	meeting->channel = NEW_DESCRIPTOR(socket(AF_UNIX, CHANNEL_TYPE, 0));
	/* The peer may be doing the same at this moment. */
	for (int i = 0; i < 2 && meeting->channel >= 0; i++) {
		if (connect(meeting->channel, &name.address.any, name.length) == 0)
			return is_our_user(meeting, meeting->channel) ? OUTCOME_FOUND
								      : OUTCOME_FAILED;
		if (bind(meeting->channel, &name.address.any, name.length) == 0) {
			meeting->offers = true;
			return listen(meeting->channel, 1) == 0 ? OUTCOME_NOTHING : OUTCOME_FAILED;
		}
	}
	return OUTCOME_FAILED;
}

static enum outcome look(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	int channel =
		NEW_DESCRIPTOR(accept4(meeting->channel, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));

	if (channel < 0 || !is_our_user(meeting, channel)) {
		own_close(&channel);
		return OUTCOME_NOTHING;
	}
	own_close(&meeting->channel);
	meeting->channel = channel;
	return OUTCOME_FOUND;
}

/* The descriptor goes with the note, unless it is -1. */
static bool say(const struct meeting *meeting, const uint8_t *note, const struct writer *end,
		int fd)
{
	const struct cmsghdr header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
	const ssize_t length = end->at - note;
	union rights rights = {0};
	const struct msghdr message = {.msg_iov = &(struct iovec){(void *)note, (size_t)length},
				       .msg_iovlen = 1,
				       .msg_control = rights.bytes,
				       .msg_controllen = fd < 0 ? 0 : sizeof(rights.bytes)};

	memcpy(rights.bytes, &header, sizeof(header));
	memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof(fd));
	return !end->overrun && sendmsg(meeting->channel, &message, MSG_NOSIGNAL) == length;
}

static enum outcome claim(struct socket *socket)
{
	uint8_t note[NOTE_BYTES];
	struct writer writer = writer_of(note, sizeof(note));

	write_u8(&writer, NOTE_CLAIM);
	write_u32(&writer, (uint32_t)socket->entry.fd);
	return say(&socket->meeting, note, &writer, -1) ? OUTCOME_NOTHING : OUTCOME_FAILED;
}

static bool show_socket(struct socket *socket)
{
	uint8_t note[1];
	struct writer writer = writer_of(note, sizeof(note));

	if (socket->meeting.has_shown_socket)
		return true;
	socket->meeting.has_shown_socket = true;
	socket->is_with_peer = !share_has_heirs(socket);
	write_u8(&writer, NOTE_SOCKET);
	return say(&socket->meeting, note, &writer, socket->entry.fd);
}

/* A descriptor that only names the socket, as O_PATH gives, takes no option and proves nothing. */
static bool is_peers_socket(const struct meeting *meeting, int shown)
{
	struct stat facts;

	return kernel_option(shown, SOL_SOCKET, SO_PROTOCOL) == IPPROTO_TCP &&
	       fstat(shown, &facts) == 0 && facts.st_ino == meeting->peer_inode;
}

/* If /proc does not tell, the peer may still be able to check us, and then goes first. */
static enum outcome take_claim(struct socket *socket, uint32_t fd)
{
	struct holding theirs;
	struct holding ours;

	if (!socket->meeting.peer_pid ||
	    !neighbour_read_holding(socket->meeting.peer_pid, fd, &theirs) ||
	    !neighbour_read_holding(0, (uint32_t)socket->entry.fd, &ours))
		return OUTCOME_NOTHING;
	return theirs.mount == ours.mount && theirs.inode == socket->meeting.peer_inode &&
			       !(theirs.flags & O_PATH) && show_socket(socket)
		       ? OUTCOME_NOTHING
		       : OUTCOME_FAILED;
}

static enum outcome offer(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	uint8_t note[NOTE_BYTES];
	struct writer writer = writer_of(note, sizeof(note));

	if (getrandom(&meeting->ticket, sizeof(meeting->ticket), 0) != sizeof(meeting->ticket))
		return OUTCOME_FAILED;
	write_u8(&writer, NOTE_OFFER);
	write_u64(&writer, meeting->ticket.low);
	write_u64(&writer, meeting->ticket.high);
	write_bytes(&writer, meeting->carrier->uri, strlen(meeting->carrier->uri));

	int records = peer_create_records(&socket->stream.peer,
					  (size_t)max_u32(rules.sq_size, rules.rq_size) *
						  RULES_QUEUE_UNIT);
	const bool is_said = records >= 0 && say(meeting, note, &writer, records);

	own_close(&records);
	return is_said ? OUTCOME_OFFERED : OUTCOME_FAILED;
}

/* It keeps the descriptor of the right one. */
static enum outcome take_socket(struct socket *socket, int *shown)
{
	struct peer *peer = &socket->stream.peer;

	if (peer->fd >= 0 || !is_peers_socket(&socket->meeting, *shown) || !show_socket(socket))
		return OUTCOME_FAILED;
	peer->fd = *shown;
	*shown = -1;
	return socket->meeting.offers ? offer(socket) : OUTCOME_NOTHING;
}

static enum outcome take_offer(struct socket *socket, struct reader *note, int records,
			       char uri[RENDEZVOUS_URI_BYTES])
{
	struct meeting *meeting = &socket->meeting;
	struct peer *peer = &socket->stream.peer;

	if (meeting->offers || peer->fd < 0 || !peer_map_records(peer, records))
		return OUTCOME_FAILED;
	meeting->ticket.low = read_u64(note);
	meeting->ticket.high = read_u64(note);
	if (note->overrun || note->left >= RENDEZVOUS_URI_BYTES)
		return OUTCOME_FAILED;
	read_bytes(note, uri, note->left);
	return OUTCOME_OFFER;
}

static enum outcome take_note(struct socket *socket, char uri[RENDEZVOUS_URI_BYTES])
{
	uint8_t bytes[NOTE_BYTES];
	union rights rights = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){bytes, sizeof(bytes)},
				 .msg_iovlen = 1,
				 .msg_control = rights.bytes,
				 .msg_controllen = CMSG_LEN(sizeof(int))};

	stdio_hold();

	ssize_t length = recvmsg(socket->meeting.channel, &message, MSG_CMSG_CLOEXEC);

	(void)stdio_release(-1);

	struct reader note = reader_of(bytes, length > 0 ? (size_t)length : 0);
	enum note kind = read_u8(&note);
	enum outcome outcome = OUTCOME_FAILED;
	int shown = -1;

	if (length < 0)
		return errno == EAGAIN ? OUTCOME_NOTHING : OUTCOME_FAILED;
	if (message.msg_controllen >= CMSG_LEN(sizeof(int)))
		memcpy(&shown, rights.bytes + CMSG_LEN(0), sizeof(shown));
	if (kind == NOTE_CLAIM && note.left == sizeof(uint32_t))
		outcome = take_claim(socket, read_u32(&note));
	else if (kind == NOTE_SOCKET)
		outcome = take_socket(socket, &shown);
	else if (kind == NOTE_OFFER)
		outcome = take_offer(socket, &note, shown, uri);
	own_close(&shown);
	return outcome;
}

const struct rendezvous rendezvous_near = {open_channel, look, claim, take_note, false};
