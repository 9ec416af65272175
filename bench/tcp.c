/* Kernel TCP with the default, autotuned buffers: one stream, pings, or both side by side. */
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "peer.h"
#include "report.h"

/* A thread that also serves pings keeps each call short, as a careful program would. */
#define SHARED_THREAD_STEP (64U << 10)

struct stream {
	int fd;
	int flags;
	size_t step; /* the most bytes for one call */
	const struct pattern *pattern;
	size_t sent;	 /* of the block in progress */
	size_t received; /* likewise */
	uint64_t blocks_received;
	uint8_t *slots;
	bool peer_closed;
};

static struct stream stream_open(int fd, const struct pattern *pattern, enum style style,
				 size_t step)
{
	return (struct stream){
		.fd = fd,
		.flags = style == BLOCKING ? 0 : MSG_DONTWAIT,
		.step = step,
		.pattern = pattern,
		.slots = allocate_resident(BULK_SLOTS * pattern->block_size),
	};
}

static struct pattern pattern_of_pings(void)
{
	struct pattern pattern;

	pattern_init(&pattern, PING_SIZE);
	return pattern;
}

static struct stream ping_stream_open(int fd, const struct pattern *pattern)
{
	peer_enable(fd, IPPROTO_TCP, TCP_NODELAY);
	return stream_open(fd, pattern, POLLED, SIZE_MAX);
}

static size_t next_step(const struct stream *stream, size_t done)
{
	size_t rest = stream->pattern->block_size - done;

	return rest < stream->step ? rest : stream->step;
}

/* Adds the result of a call to *done, and says whether that completes a block. */
static bool advance(const struct stream *stream, size_t *done, ssize_t moved)
{
	if (moved < 0 && errno == EAGAIN)
		return false;
	*done += (size_t)peer_require(moved, "move data");
	if (*done < stream->pattern->block_size)
		return false;
	*done = 0;
	return true;
}

/* Makes one call, and says whether the block is now sent. */
static bool stream_send(struct stream *stream, const uint8_t *block)
{
	return advance(stream, &stream->sent,
		       send(stream->fd, block + stream->sent, next_step(stream, stream->sent),
			    stream->flags | MSG_NOSIGNAL));
}

/* Makes one call, and gives the block, checked, if it is now whole. */
static const uint8_t *stream_receive(struct stream *stream)
{
	size_t size = stream->pattern->block_size;
	uint8_t *slot = stream->slots + slot_offset(stream->blocks_received, size);
	ssize_t moved = recv(stream->fd, slot + stream->received,
			     next_step(stream, stream->received), stream->flags);

	stream->peer_closed = moved == 0;
	if (!advance(stream, &stream->received, moved))
		return NULL;
	peer_check(stream->pattern, stream->blocks_received++, slot, size);
	return slot;
}

/* Makes one call, and says whether there is more to send. */
static bool send_bulk(struct stream *stream, struct meter *meter)
{
	if (meter->begun == meter->ended && !meter_begin(meter))
		return false;
	if (stream_send(stream, pattern_block(stream->pattern, meter->ended)))
		meter_end(meter);
	return true;
}

static void confirm_bulk(struct stream *stream)
{
	peer_require(send(stream->fd, &stream->blocks_received, sizeof(stream->blocks_received), 0),
		     "confirm");
	free(stream->slots);
}

static void finish_bulk(struct stream *stream, struct job *job)
{
	uint64_t confirmed = 0;

	peer_require(shutdown(stream->fd, SHUT_WR), "end the stream");
	peer_require(recv(stream->fd, &confirmed, sizeof(confirmed), MSG_WAITALL), "receive");
	peer_check_count(confirmed, job->meter.ended);
	peer_report(job);
	free(stream->slots);
}

static void sink(struct job *job)
{
	struct stream bulk =
		stream_open(peer_accept(peer_listen(job)), &job->pattern, job->style, SIZE_MAX);

	while (!bulk.peer_closed)
		stream_receive(&bulk);
	confirm_bulk(&bulk);
}

static void source(struct job *job)
{
	struct stream bulk = stream_open(peer_connect(job), &job->pattern, job->style, SIZE_MAX);

	peer_start(job);
	while (send_bulk(&bulk, &job->meter))
		continue;
	finish_bulk(&bulk, job);
}

/* Gives NULL once the peer has closed. */
static const uint8_t *await_ping(struct stream *pings, enum style style)
{
	const uint8_t *ping = NULL;

	while (!ping && !pings->peer_closed) {
		/* With a timeout as in cci-perf, since the timer has its cost. */
		if (style == BLOCKING)
			peer_require(poll(&(struct pollfd){pings->fd, POLLIN, 0}, 1, 1000), "poll");
		ping = stream_receive(pings);
	}
	return ping;
}

static void echo(struct job *job)
{
	struct stream pings = ping_stream_open(peer_accept(peer_listen(job)), &job->pattern);
	const uint8_t *ping = NULL;

	while ((ping = await_ping(&pings, job->style)))
		while (!stream_send(&pings, ping))
			continue;
	free(pings.slots);
}

static void send_pings(struct job *job)
{
	struct stream pings = ping_stream_open(peer_connect(job), &job->pattern);

	peer_start(job);
	while (meter_begin(&job->meter)) {
		while (!stream_send(&pings, pattern_block(&job->pattern, job->meter.ended)))
			continue;
		if (!await_ping(&pings, job->style))
			errx(EXIT_FAILURE, "the server has closed");
		meter_end(&job->meter);
	}
	peer_report(job);
	free(pings.slots);
}

static void sink_and_echo(struct job *job)
{
	int listener = peer_listen(job);
	struct pattern ping_pattern = pattern_of_pings();
	struct stream bulk =
		stream_open(peer_accept(listener), &job->pattern, job->style, SHARED_THREAD_STEP);
	struct stream pings = ping_stream_open(peer_accept(listener), &ping_pattern);

	while (!bulk.peer_closed) {
		const uint8_t *ping = stream_receive(&pings);

		while (ping && !stream_send(&pings, ping))
			continue;
		stream_receive(&bulk);
	}
	confirm_bulk(&bulk);
	free(pings.slots);
	pattern_free(&ping_pattern);
}

static void source_and_ping(struct job *job)
{
	static struct meter ping_meter;
	struct pattern ping_pattern = pattern_of_pings();
	struct stream bulk =
		stream_open(peer_connect(job), &job->pattern, job->style, SHARED_THREAD_STEP);
	struct stream pings = ping_stream_open(peer_connect(job), &ping_pattern);
	uint64_t next_ping_ns = 0;

	peer_start(job);
	meter_start(&ping_meter, (struct workload){TEST_LAT, PING_SIZE}, job->seconds);
	while (send_bulk(&bulk, &job->meter) || ping_meter.begun != ping_meter.ended) {
		if (ping_meter.begun != ping_meter.ended && stream_receive(&pings))
			meter_end(&ping_meter);
		if (peer_ping_is_due(&ping_meter, &next_ping_ns) && meter_begin(&ping_meter))
			while (!stream_send(&pings, pattern_block(&ping_pattern, ping_meter.ended)))
				continue;
	}
	meter_stop(&ping_meter);
	finish_bulk(&bulk, job);
	report_json(&ping_meter, NULL, NULL);
	free(pings.slots);
	pattern_free(&ping_pattern);
}

const struct mode peer_modes[] = {
	{"blocking", TEST_WRITE, BLOCKING, sink, source},
	{"polled", TEST_WRITE, POLLED, sink, source},
	{"ping", TEST_LAT, POLLED, echo, send_pings},
	{"wait", TEST_WAIT, BLOCKING, echo, send_pings},
	{"mixed", TEST_WRITE, POLLED, sink_and_echo, source_and_ping},
	{0},
};
