#include "preload/link.h"

#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/stats.h"
#include "util/bytes.h"

#include <cci/ext.h>
#include <poll.h>

#define COUNT_MASK ((UINT64_C(1) << 56) - 1)

enum {
	/* Up to here, one more copy costs less than gathering. */
	SHORT_BYTES = 256
};

uint32_t link_payload_bytes(const struct stream *stream)
{
	return stream->link->max_send_size - LINK_HEADER_BYTES;
}

int link_send_view(struct stream *stream, enum message type, struct view *view)
{
	uint8_t start[LINK_HEADER_BYTES + SHORT_BYTES];
	struct writer writer = writer_of(start, sizeof(start));
	int status = CCI_SUCCESS;

	write_u64(&writer, (uint64_t)type << 56 | (stream->consumed & COUNT_MASK));
	if (view->length <= SHORT_BYTES) {
		for (uint32_t i = 1; i <= view->count; i++)
			write_bytes(&writer, view->parts[i].iov_base, view->parts[i].iov_len);
		status = cci_send(stream->link, start, (uint32_t)(writer.at - start), NULL,
				  CCI_FLAG_SILENT);
	} else {
		view->parts[0] = (struct iovec){start, LINK_HEADER_BYTES};
		status = cci_sendv(stream->link, view->parts, view->count + 1, NULL,
				   CCI_FLAG_SILENT);
		view->parts[0].iov_base = NULL;
	}
	if (status == CCI_SUCCESS) {
		stream->reported = stream->consumed;
		return 0;
	}
	return status == CCI_ENOMEM || status == CCI_ENOBUFS ? ENOMEM : EAGAIN;
}

void link_send(struct stream *stream, enum message type, const void *body, size_t length)
{
	struct view view = {
		.parts[1] = {(void *)body, length}, .count = length > 0, .length = length};

	if (!stream->is_broken && link_send_view(stream, type, &view) == ENOMEM)
		stream->is_broken = true;
}

uint32_t link_pending(const struct stream *stream)
{
	uint32_t bytes = 0;

	if (stream->link)
		(void)cci_get_opt(stream->link, CCI_OPT_CONN_UNSENT_BYTES, &bytes);
	return bytes;
}

static bool is_open(const struct stream *stream)
{
	return stream->link && !stream->sent_stop && !stream->sent_closed && !stream->got_closed;
}

/* Bytes that have passed the shim by, in either direction, have no place in the stream. */
static void audit(struct socket *socket)
{
	socket->stream.is_broken |=
		stream_has_stray_bytes(socket) || stream_has_written_unseen(socket);
}

bool link_may_leave(const struct stream *stream)
{
	return is_open(stream) && !stream->sent_leave;
}

void link_ask_to_leave(struct stream *stream)
{
	if (!link_may_leave(stream))
		return;
	stream->sent_leave = true;
	link_send(stream, MESSAGE_LEAVE, NULL, 0);
}

void link_stop(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (!is_open(stream))
		return;
	audit(socket);
	stream->sent_stop = true;
	stream->has_written = true;
	stream->out = stream->out == OUT_CCI ? OUT_RETURNING : OUT_TCP;

	link_send(stream, MESSAGE_STOP, NULL, 0);
	STATS_ADD(returned, stream->has_moved);
}

void link_close(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (stream_needs_return(stream))
		link_stop(socket);
	if (!is_open(stream))
		return;
	audit(socket);
	stream->sent_closed = true;
	stream->has_written = true;
	link_send(stream, MESSAGE_CLOSED, NULL, 0);
}

static uint64_t still_to_return(const struct stream *stream)
{
	return stream->sent - stream->credited - stream->returned.bytes;
}

/* The functions that take a message give false if it is against the protocol. */

static bool take_credit(struct socket *socket, uint64_t count)
{
	struct stream *stream = &socket->stream;
	uint64_t more = (count - stream->credited) & COUNT_MASK;

	if (more > still_to_return(stream))
		return false;
	stream->credited += more;
	if (more && stream->wants_room && stream_has_room(socket))
		socket_stir(socket, POLLOUT);
	return true;
}

static bool take_data(struct socket *socket, cci_event_t *event, const struct reader *body)
{
	struct stream *stream = &socket->stream;

	if (stream->in != IN_CCI || body->left > stream->in_window - stream->unread.bytes ||

	    !queue_add_message(&stream->unread, event, body->at, body->left))
		return false;
	socket_stir(socket, POLLIN);
	keeper_attend(socket);
	return true;
}

static bool take_invite(struct stream *stream, struct reader *body)
{
	uint32_t window = read_u32(body);

	if (window < LINK_LEAST_WINDOW || stream->out_window)
		return false;
	stream->out_window = window;
	if (is_open(stream))
		stream->out = OUT_INVITED;
	return true;
}

static bool take_move(struct socket *socket, struct reader *body)
{
	struct stream *stream = &socket->stream;
	uint64_t offset = read_u64(body);
	uint32_t window = read_u32(body);

	if (stream->in != IN_INVITED || offset < socket->tcp_bytes[INWARD] ||
	    window < LINK_LEAST_WINDOW || window > stream->in_window)
		return false;
	stream->in = IN_CCI;
	stream->move_offset = offset;
	stream->in_window = window;
	STATS_ADD(moved, !stream->has_moved);
	stream->has_moved = true;
	link_send(stream, MESSAGE_MOVED, NULL, 0);
	return true;
}

static void take_closed(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	stream->got_closed = true;
	stream->awaits_moved = false;
	stream->is_lossy = false;
	if (stream->path == PATH_SM)
		stream_echo_for_peer(socket);
	else
		stream->in = stream->in == IN_CCI ? IN_ENDED : IN_TCP;
	stream->out = OUT_TCP;
	queue_clear(&stream->held);
}

static void give_back(void *subject, const uint8_t *bytes, size_t length)
{
	struct stream *stream = subject;

	for (size_t at = 0; at < length; at += link_payload_bytes(stream))
		link_send(stream, MESSAGE_RETURN, bytes + at,
			  min_u64(length - at, link_payload_bytes(stream)));
}

void link_answer_stop(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	stream->stop_is_waiting = !stream->sent_stop && streams_expect_death();
	if (stream->stop_is_waiting || !stream->link || stream->got_stop || stream->sent_closed ||
	    stream->got_closed)
		return;
	link_stop(socket);
	stream->is_broken |= stream_has_stray_bytes(socket);
	if (stream->is_broken)
		return;
	stream->got_stop = true;
	/* RETURNED lets the peer drop its copy. */
	if (stream_is_at_risk(stream))
		stream_set_armed(socket, true);
	queue_visit(&stream->unread, give_back, stream);
	link_send(stream, MESSAGE_RETURNED, NULL, 0);
	stream->in = stream->unread.bytes ? IN_ECHOED : IN_TCP;
}

static bool take_returned(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (!stream->got_stop || stream->got_returned || still_to_return(stream) ||
	    stream_has_written_unseen(socket))
		return false;
	stream->got_returned = true;
	if (stream->out == OUT_RETURNING)
		stream->out = OUT_BACKLOG;
	/* They will be counted where they do arrive. */
	STATS_ADD(bytes[stream->path][OUTWARD], 0 - stream->returned.bytes);
	return true;
}

static bool take_control(struct socket *socket, enum message type, struct reader *body)
{
	struct stream *stream = &socket->stream;

	switch (type) {
	case MESSAGE_INVITE:
		return take_invite(stream, body);
	case MESSAGE_MOVE:
		return take_move(socket, body);
	case MESSAGE_MOVED:
		stream->awaits_moved = false;
		return true;
	case MESSAGE_CLOSED:
		if (stream->got_stop || stream_has_stray_bytes(socket))
			return false;
		take_closed(socket);
		return true;
	case MESSAGE_LEAVE:
		stream->got_leave = true;
		return true;
	case MESSAGE_STOP:
		link_answer_stop(socket);
		return true;
	case MESSAGE_RETURN:
		return stream->got_stop && stream->out == OUT_RETURNING && body->left &&
		       body->left <= still_to_return(stream) &&
		       queue_add_copy(&stream->returned, body->at, body->left);
	case MESSAGE_RETURNED:
		return take_returned(socket);
	default:
		return type == MESSAGE_CREDIT;
	}
}

void link_take(struct socket *socket, cci_event_t *event)
{
	struct stream *stream = &socket->stream;
	struct reader body = reader_of(event->recv.ptr, event->recv.len);
	uint64_t header = read_u64(&body);
	enum message type = (enum message)(header >> 56);
	bool is_valid = !body.overrun && (stream->got_returned || take_credit(socket, header));

	/* After a CLOSED, nothing goes back any more. */
	if (stream->got_closed || (stream->sent_closed && type >= MESSAGE_STOP))
		type = MESSAGE_CREDIT;
	if (is_valid && type == MESSAGE_DATA && body.left && take_data(socket, event, &body))
		return;
	is_valid = is_valid && take_control(socket, type, &body) && !body.overrun;
	(void)cci_return_event(event);
	stream->is_broken |= !is_valid;
	if (type != MESSAGE_CREDIT)
		socket_stir(socket, POLLIN | POLLOUT | POLLRDHUP);
	if (type != MESSAGE_CREDIT || stream->is_broken)
		stream_review(socket);
}
