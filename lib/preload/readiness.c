/* What poll says about a stream, and the half-closes that change it. */
#include "preload/kernel.h"
#include "preload/link.h"

#include <poll.h>

static uint32_t kernels_part(const struct socket *socket, uint32_t wanted, bool has_prefix)
{
	const struct stream *stream = &socket->stream;
	uint32_t trusted = POLLIN | POLLRDHUP | POLLERR | POLLHUP;

	/* The link says how the stream ends, after its last bytes. */
	if (stream->in == IN_CCI)
		trusted = has_prefix ? POLLIN : 0;
	if (stream->out < OUT_CCI)
		trusted |= POLLOUT;
	if (!stream->link || stream->is_write_shut || stream->got_closed)
		wanted |= POLLHUP;
	return wanted & trusted && !stream->is_cut ? kernel_events(socket->entry.fd) & trusted : 0;
}

uint32_t stream_events(struct socket *socket, uint32_t wanted)
{
	struct stream *stream = &socket->stream;
	bool has_prefix = stream_prefix_left(socket) > 0;

	if (wanted & POLLRDNORM)
		wanted |= POLLIN;
	if (wanted & POLLWRNORM)
		wanted |= POLLOUT;

	uint32_t events = kernels_part(socket, wanted & (POLLIN | POLLOUT | POLLRDHUP), has_prefix);

	stream->is_touched |= (wanted & POLLIN) != 0;
	if (stream->unread.bytes && !has_prefix)
		events |= POLLIN;
	if (stream->is_read_shut || stream->is_cut ||
	    (stream->sees_fin &&
	     (!has_prefix || stream_unread(socket) > stream_prefix_left(socket))))
		events |= POLLIN | POLLRDHUP;
	if (wanted & POLLOUT &&
	    (stream->is_cut ||
	     (stream->out >= OUT_CCI && (stream->is_write_shut || stream_has_room(stream)))))
		events |= POLLOUT;
	if (events & POLLRDHUP && stream->is_write_shut)
		events |= POLLHUP;
	return events | (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
}

/* The kernel hears of it only once that direction is on TCP, so that it can still go back. */
int stream_shutdown(struct socket *socket, int how)
{
	struct stream *stream = &socket->stream;

	if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR)
		return -EINVAL;
	if (!stream->is_cut && (!stream->link || stream->got_closed) &&
	    kernel_events(socket->entry.fd) & POLLHUP && !stream->is_read_shut)
		return -ENOTCONN;
	if (how != SHUT_WR && !stream->is_read_shut) {
		stream->is_read_shut = true;
		stream->owes_shutdown[INWARD] = true;
	}
	if (how != SHUT_RD && !stream->is_write_shut) {
		stream->is_write_shut = true;
		stream->owes_shutdown[OUTWARD] = true;
		if (stream->out == OUT_INVITED)
			stream->out = OUT_TCP;
		if (stream->out == OUT_CCI && stream->link)
			link_send(stream, MESSAGE_FIN, NULL, 0);
		stream->has_written = true;
	}
	socket_stir(socket, POLLIN | POLLOUT | POLLRDHUP | POLLHUP);
	stream_review(socket);
	return 0;
}
