#include "support/stream.h"

#include "support/pattern.h"

#include <poll.h>

struct tally {
	uint32_t count;
	bool *seen;
};

struct stream_state {
	struct stream stream;
	uint32_t sent;
	struct tally completed;
	struct tally arrived;
};

static uint32_t length_of(const struct stream *stream, uint32_t number)
{
	return stream->max_length - number * 7919 % (stream->max_length - 3);
}

static void record(const struct stream_state *state, struct tally *tally, uint32_t number,
		   const char *verb)
{
	REQUIRE(number < state->sent, "message %u %s but was never sent", number, verb);
	REQUIRE(!tally->seen[number], "message %u %s twice", number, verb);
	if (state->stream.connection->attribute == CCI_CONN_ATTR_RO)
		REQUIRE(number == tally->count, "message %u %s before %u", number, verb,
			tally->count);
	tally->seen[number] = true;
	tally->count++;
}

static uint32_t finished(const struct stream_state *state)
{
	uint32_t completed = state->completed.count;

	return completed < state->arrived.count ? completed : state->arrived.count;
}

static void fill_window(struct stream_state *state)
{
	const struct stream *stream = &state->stream;

	for (; state->sent < stream->count && state->sent - finished(state) < stream->window;
	     state->sent++)
		EXPECT_OK(send_numbered(stream->connection, state->sent,
					length_of(stream, state->sent), 0));
}

static void drain(struct stream_state *state, const struct node *node)
{
	cci_event_t *event = NULL;
	int status;

	while ((status = cci_get_event(node->endpoint, &event)) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_SEND) {
			EXPECT_OK(event->send.status);
			record(state, &state->completed, (uint32_t)(uintptr_t)event->send.context,
			       "completed");
		} else {
			REQUIRE(event->type == CCI_EVENT_RECV && event->recv.len >= 4,
				"got a foreign %s", cci_event_type_str(event->type));
			uint32_t number = pattern_seed(event->recv.ptr);

			record(state, &state->arrived, number, "arrived");
			check_message(event, number, length_of(&state->stream, number));
		}
		EXPECT_OK(cci_return_event(event));
	}
	EXPECT_STATUS(status, CCI_EAGAIN);
}

struct stream_state *stream_begin(const struct stream *stream)
{
	struct stream_state *state = calloc(1, sizeof(*state));

	REQUIRE(state, "out of memory");
	state->stream = *stream;
	state->completed.seen = calloc(stream->count, sizeof(bool));
	state->arrived.seen = calloc(stream->count, sizeof(bool));
	REQUIRE(state->completed.seen && state->arrived.seen, "out of memory");
	fill_window(state);
	return state;
}

void stream_finish(struct stream_state *state)
{
	const struct stream *stream = &state->stream;
	struct pollfd handles[] = {{.fd = stream->sender->handle, .events = POLLIN},
				   {.fd = stream->receiver->handle, .events = POLLIN}};

	while (finished(state) < stream->count) {
		REQUIRE(poll(handles, COUNT_OF(handles), PATIENCE_MS) > 0,
			"stuck with %u sent, %u completed and %u arrived", state->sent,
			state->completed.count, state->arrived.count);
		drain(state, stream->receiver);
		drain(state, stream->sender);
		fill_window(state);
	}
	expect_no_event(stream->receiver);
	free(state->completed.seen);
	free(state->arrived.seen);
	free(state);
}

void stream_run(const struct stream *stream)
{
	stream_finish(stream_begin(stream));
}
