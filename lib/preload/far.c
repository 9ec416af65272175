/*
 * The side channel between hosts. The side that connected takes the UDP port with the number of its
 * TCP port, and the other knocks there. Every datagram is signed with the key, for this connection.
 */
#include "preload/key.h"
#include "preload/link.h"
#include "preload/rendezvous.h"
#include "preload/rules.h"
#include "util/bytes.h"
#include "util/stdio_guard.h"

#include <sys/random.h>

enum kind {
	KIND_KNOCK = 1,
	KIND_ANSWER, /* its signature covers the knock's nonce */
	KIND_OFFER,  /* with a URI; its signature covers the answer's nonce */
	KIND_TICKET  /* never sent */
};

enum {
	/* The version, the kind and the sender's nonce, and at the end the signature. */
	HEAD_BYTES = 2 + sizeof(uint64_t),
	SIGNATURE_BYTES = sizeof(uint64_t),
	DATAGRAM_BYTES = HEAD_BYTES + RENDEZVOUS_URI_BYTES - 1 + SIGNATURE_BYTES,
	FIRST_KNOCKS = 8,
	BATCH = 8
};

/* What the key makes of a datagram's bytes on this connection, in answer to a nonce. */
static struct siphash_key digest(const struct meeting *meeting, uint64_t answered,
				 const uint8_t *bytes, size_t length)
{
	uint8_t all[ENDS_NAME_BYTES + sizeof(answered) + DATAGRAM_BYTES];
	struct writer writer = writer_of(all + ENDS_NAME_BYTES, sizeof(all) - ENDS_NAME_BYTES);

	ends_name(&meeting->ends, all);
	write_u64(&writer, answered);
	write_bytes(&writer, bytes, length);
	return key_derive(&rules.key, all, (size_t)(writer.at - all));
}

static void write_head(struct writer *writer, enum kind kind, uint64_t nonce)
{
	write_u8(writer, LINK_VERSION);
	write_u8(writer, (uint8_t)kind);
	write_u64(writer, nonce);
}

static void set_ticket(struct meeting *meeting)
{
	uint8_t head[HEAD_BYTES];
	struct writer writer = writer_of(head, sizeof(head));

	write_head(&writer, KIND_TICKET, meeting->offers ? meeting->nonce : meeting->peer_nonce);
	meeting->ticket = digest(meeting, meeting->offers ? meeting->peer_nonce : meeting->nonce,
				 head, sizeof(head));
}

static void say(const struct meeting *meeting, enum kind kind, const char *uri)
{
	uint8_t bytes[DATAGRAM_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	write_head(&writer, kind, meeting->nonce);
	write_bytes(&writer, uri, strlen(uri));
	write_u64(&writer,
		  digest(meeting, meeting->peer_nonce, bytes, (size_t)(writer.at - bytes)).low);
	if (!writer.overrun)
		(void)send(meeting->channel, bytes, (size_t)(writer.at - bytes), 0);
}

/* Looks through what has come for a genuine datagram of that kind. */
static bool hear(struct meeting *meeting, enum kind kind, char uri[RENDEZVOUS_URI_BYTES])
{
	for (int i = 0; i < BATCH; i++) {
		uint8_t bytes[DATAGRAM_BYTES];
		union socket_address from = {0};
		ssize_t length = recvfrom(meeting->channel, bytes, sizeof(bytes), 0, &from.any,
					  &(socklen_t){sizeof(from)});

		if (length < 0 && errno != ECONNREFUSED)
			break;
		if (length < HEAD_BYTES + SIGNATURE_BYTES)
			continue;

		size_t signed_bytes = (size_t)length - SIGNATURE_BYTES;
		struct reader body = reader_of(bytes, signed_bytes);
		struct reader signature = reader_of(bytes + signed_bytes, SIGNATURE_BYTES);

		if (read_u8(&body) != LINK_VERSION || read_u8(&body) != kind ||
		    read_u64(&signature) != digest(meeting, kind == KIND_KNOCK ? 0 : meeting->nonce,
						   bytes, signed_bytes)
						    .low)
			continue;
		meeting->peer_nonce = read_u64(&body);
		read_bytes(&body, uri, body.left);
		return kind != KIND_KNOCK ||
		       connect(meeting->channel, &from.any, sizeof(from)) == 0;
	}
	return false;
}

static enum outcome look(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	char unused[RENDEZVOUS_URI_BYTES];

	if (hear(meeting, meeting->offers ? KIND_ANSWER : KIND_KNOCK, unused))
		return OUTCOME_FOUND;
	/* A plain peer gets ever fewer. */
	if (meeting->offers &&
	    (meeting->looks < FIRST_KNOCKS || !(meeting->looks & (meeting->looks - 1))))
		say(meeting, KIND_KNOCK, "");
	return OUTCOME_NOTHING;
}

static enum outcome open_channel(struct socket *subject)
{
	struct meeting *meeting = &subject->meeting;
	struct address here = meeting->ends.local;

	meeting->offers = !subject->has_connected;
	if (meeting->offers)
		here.port = 0;

	const union socket_address local = address_for_kernel(&here);
	const union socket_address peer = address_for_kernel(&meeting->ends.peer);

	meeting->channel = NEW_DESCRIPTOR(
		socket(local.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
	if (getrandom(&meeting->nonce, sizeof(meeting->nonce), 0) != sizeof(meeting->nonce) ||
	    bind(meeting->channel, &local.any, sizeof(local)) < 0 ||
	    (meeting->offers && connect(meeting->channel, &peer.any, sizeof(peer)) < 0))
		return OUTCOME_FAILED;
	return look(subject);
}

static enum outcome speak(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;

	set_ticket(meeting);
	say(meeting, meeting->offers ? KIND_OFFER : KIND_ANSWER,
	    meeting->offers ? meeting->carrier->uri : "");
	return meeting->offers ? OUTCOME_OFFERED : OUTCOME_NOTHING;
}

static enum outcome take_offer(struct socket *socket, char uri[RENDEZVOUS_URI_BYTES])
{
	if (!hear(&socket->meeting, KIND_OFFER, uri) || socket->meeting.offers)
		return OUTCOME_NOTHING;
	set_ticket(&socket->meeting);
	return OUTCOME_OFFER;
}

const struct rendezvous rendezvous_far = {open_channel, look, speak, take_offer, true};
