/* What poll says about a stream. */
#include "preload/kernel.h"
#include "preload/socket.h"

#include <poll.h>

static uint32_t kernels_part(const struct socket *socket, uint32_t wanted, bool has_prefix)
{
	const struct stream *stream = &socket->stream;
	uint32_t trusted = POLLIN | POLLRDHUP | POLLERR | POLLHUP;

	/* The link says how the stream ends, after its last bytes. */
	if (stream_owns_input(stream))
		trusted = has_prefix ? POLLIN : 0;
	if (stream->out < OUT_CCI)
		trusted |= POLLOUT;
	if (!stream->link || stream->sent_stop || stream->got_closed)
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

	if (stream->unread.bytes && !has_prefix)
		events |= POLLIN;
	if (stream->is_read_shut || stream->is_cut)
		events |= POLLIN | POLLRDHUP;
	if (wanted & POLLOUT &&
	    (stream->is_cut ||
	     (stream->out >= OUT_CCI && (stream->is_write_shut || stream_has_room(socket)))))
		events |= POLLOUT;
	if (events & POLLRDHUP && stream->is_write_shut)
		events |= POLLHUP;
	return events | (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
}
