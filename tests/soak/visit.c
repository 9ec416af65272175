#include "visit.h"

#include "support/pattern.h"
#include "support/posting.h"

#include <inttypes.h>

enum {
	ROUND_MS = 50,
	MAX_BURST = 16,

	/* The buffer's parts. */
	WRITE_SOURCE = 0,
	READ_TARGET = BULK_BYTES,
	REGISTERED_BYTES = 2 * BULK_BYTES,
	BUFFER_BYTES = REGISTERED_BYTES + VISIT_MAX_TAGGED * BULK_BYTES
};

/* An operation's context is one of these, above the number of its call. */
enum operation {
	OPERATION_SEND,
	OPERATION_READ,
	OPERATION_TAGGED,
	OPERATION_ATOMIC,
	OPERATION_COUNT
};

static const void *call_context(struct visit *visit, enum operation operation)
{
	visit->completions_due++;
	return CONTEXT((uintptr_t)visit->calls++ * OPERATION_COUNT + operation);
}

static bool is_reliable(const struct visit *visit)
{
	return visit->connection->attribute != CCI_CONN_ATTR_UU;
}

void visit_open(struct visit *visit, cci_endpoint_t *endpoint, const char *uri,
		cci_conn_attribute_t attribute, uint32_t seed, uint32_t rounds)
{
	struct connect_data data = {seed, rounds == VISIT_LIFELONG};

	*visit = (struct visit){.role = ROLE_VISIT,
				.is_open = true,
				.endpoint = endpoint,
				.seed = seed,
				.rounds_left = rounds,
				.round_ms = now_ms(),
				.completions_due = 1};
	if (attribute != CCI_CONN_ATTR_UU) {
		visit->answers_due = 1;
		visit->buffer = buffer_map(BUFFER_BYTES, data.is_lifelong);
		EXPECT_OK(cci_rma_register(endpoint, visit->buffer, REGISTERED_BYTES,
					   CCI_FLAG_READ | CCI_FLAG_WRITE, &visit->local));
	}
	EXPECT_OK(cci_connect(endpoint, uri, &data, sizeof(data), attribute, visit, 0, NULL));
}

static void visit_close(struct visit *visit)
{
	EXPECT_OK(cci_disconnect(visit->connection));
	if (visit->buffer) {
		EXPECT_OK(cci_rma_deregister(visit->endpoint, visit->local));
		buffer_unmap(visit->buffer, BUFFER_BYTES);
	}
	*visit = (struct visit){0};
}

static void send_messages(struct visit *visit, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		EXPECT_OK(message_send(visit->connection, visit->seed, visit->sent[ITEM_MESSAGE]++,
				       call_context(visit, OPERATION_SEND)));
	if (is_reliable(visit))
		visit->answers_due += count;
	else
		tally.datagrams_sent += count;
}

static struct content last_write(const struct visit *visit)
{
	return bulk_content(visit->seed, ITEM_WRITE, visit->sent[ITEM_WRITE] - 1);
}

static void start_write(struct visit *visit)
{
	struct heading heading = {ITEM_WRITE, visit->sent[ITEM_WRITE]++};
	struct content content = last_write(visit);

	pattern_fill(visit->buffer + WRITE_SOURCE, content.length, content.seed);
	EXPECT_OK(cci_rma(visit->connection, &heading, sizeof(heading), visit->local, WRITE_SOURCE,
			  &visit->remote, CELL_BYTES + content.offset, content.length,
			  call_context(visit, OPERATION_SEND), CCI_FLAG_WRITE));
	visit->answers_due++;
}

static void read_back(struct visit *visit)
{
	struct content content = last_write(visit);

	EXPECT_OK(cci_rma(visit->connection, NULL, 0, visit->local, READ_TARGET, &visit->remote,
			  CELL_BYTES + content.offset, content.length,
			  call_context(visit, OPERATION_READ), CCI_FLAG_READ));
}

/* The session posts one receive at a time, so all but the first are unexpected. */
static void send_tagged(struct visit *visit)
{
	for (size_t i = 0; i < VISIT_MAX_TAGGED; i++) {
		uint32_t number = visit->sent[ITEM_TAGGED]++;
		struct content content = bulk_content(visit->seed, ITEM_TAGGED, number);
		uint8_t *source = visit->buffer + REGISTERED_BYTES + i * BULK_BYTES;

		pattern_fill(source, content.length, content.seed);
		POST(visit, SEND, .connection = visit->connection, PART(source, content.length),
		     .channel = CHANNEL_OF_VISITS, .tag = number,
		     .context = CONTEXT(OPERATION_TAGGED));
		visit->completions_due++;
		visit->answers_due++;
	}
}

static void add_one(struct visit *visit)
{
	const uint64_t one = 1;

	visit->fetched = UINT64_MAX;
	POST(visit, ATOMIC, .connection = visit->connection, PART(&one, sizeof(one)),
	     .key = cci_rma_key(&visit->remote), .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64,
	     .result = &visit->fetched, .context = CONTEXT(OPERATION_ATOMIC));
	visit->completions_due++;
}

/* The first has some of everything, so that even the shortest run does. */
static void start_round(struct visit *visit)
{
	uint32_t draw = scramble(~visit->seed, visit->rounds);
	bool is_first = visit->rounds++ == 0;

	visit->round_ms = now_ms();
	if (visit->rounds_left != VISIT_LIFELONG)
		visit->rounds_left--;
	if (is_reliable(visit) && (is_first || draw % 4 == 0))
		start_write(visit);
	send_messages(visit, 1 + (draw >> 8) % MAX_BURST);
	if (is_reliable(visit) && (is_first || (draw >> 16) % 4 == 0))
		send_tagged(visit);
	if (is_reliable(visit))
		add_one(visit);
}

bool visit_is_idle(const struct visit *visit)
{
	return visit->completions_due == 0 && visit->answers_due == 0;
}

void visit_advance(struct visit *visit)
{
	uint64_t age_ms = now_ms() - visit->round_ms;

	if (!visit->is_open)
		return;
	if (!visit_is_idle(visit))
		REQUIRE(age_ms < STALL_MS, "round %u still lacks %u completions and %u answers",
			visit->rounds, visit->completions_due, visit->answers_due);
	else if (visit->rounds_left == 0)
		visit_close(visit);
	else if (visit->rounds == 0 || age_ms >= scaled(ROUND_MS, 10 * ROUND_MS))
		start_round(visit);
}

void visit_wind_down(struct visit *visit)
{
	visit->rounds_left = visit->is_open && visit->rounds == 0;
}

static void take_connection(struct visit *visit, cci_event_t *event)
{
	const char *transport = NULL;

	EXPECT_OK(event->connect.status);
	REQUIRE(!visit->connection, "a connect completed twice");
	visit->connection = event->connect.connection;
	visit->completions_due--;
	EXPECT_OK(cci_get_opt(visit->connection, CCI_OPT_CONN_TRANSPORT, (void *)&transport));
	tally.connections++;
	tally.connections_by_sm += strcmp(transport, "sm") == 0;
}

static void take_completion(struct visit *visit, cci_event_t *event)
{
	uintptr_t context = (uintptr_t)event->send.context;
	enum operation operation = context % OPERATION_COUNT;

	EXPECT_OK(event->send.status);
	REQUIRE(visit->completions_due-- > 0, "an operation completed twice");
	if (operation == OPERATION_SEND || operation == OPERATION_READ) {
		REQUIRE(visit->connection->attribute != CCI_CONN_ATTR_RO ||
				context / OPERATION_COUNT == visit->calls_completed,
			"call %zu completed in place of call %u", (size_t)context / OPERATION_COUNT,
			visit->calls_completed);
		visit->calls_completed++;
	}
	if (operation == OPERATION_READ) {
		bulk_check(visit->buffer + READ_TARGET, last_write(visit), "a read");
		tally.rma++;
	}
	if (operation == OPERATION_ATOMIC) {
		REQUIRE(visit->fetched == visit->additions,
			"the cell held %" PRIu64 " after %" PRIu64 " additions", visit->fetched,
			visit->additions);
		visit->additions++;
		tally.atomics++;
	}
}

static void take_answer(struct visit *visit, cci_event_t *event)
{
	struct heading heading = heading_of(event);

	REQUIRE(visit->answers_due-- > 0, "an answer came that was not due");
	REQUIRE(heading.number == visit->answered[heading.item],
		"answer %u came in place of answer %u", heading.number,
		visit->answered[heading.item]);
	visit->answered[heading.item]++;
	if (heading.item == ITEM_MESSAGE) {
		message_check(event, visit->seed);
		tally.messages++;
	} else if (heading.item == ITEM_WRITE) {
		read_back(visit);
	} else if (heading.item == ITEM_WELCOME) {
		REQUIRE(event->recv.len == sizeof(struct welcome), "a welcome is damaged");
		visit->remote = ((const struct welcome *)event->recv.ptr)->handle;
	}
}

void visit_handle(struct visit *visit, cci_event_t *event)
{
	REQUIRE(visit->is_open, "%s came after a disconnect", cci_event_type_str(event->type));
	if (event->type == CCI_EVENT_CONNECT)
		take_connection(visit, event);
	else if (event->type == CCI_EVENT_RECV)
		take_answer(visit, event);
	else if (event->type == CCI_EVENT_SEND)
		take_completion(visit, event);
	else
		fail_at(__FILE__, __LINE__, "a visit got %s with %s",
			cci_event_type_str(event->type), cci_strerror(NULL, event->send.status));
}
