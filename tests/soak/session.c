#include "session.h"

#include "content.h"
#include "soak.h"
#include "support/posting.h"

enum {
	REGION_BYTES = CELL_BYTES + BULK_BYTES,
	BUFFER_BYTES = REGION_BYTES + BULK_BYTES,
	DATAGRAM_MEMORY = 1024
};

struct session {
	enum role role;
	struct connect_data data;
	bool is_reliable;
	cci_endpoint_t *endpoint;
	cci_connection_t *connection;
	uint8_t *buffer;
	cci_rma_handle_t *handle;
	uint32_t received[ITEM_COUNT];
	uint32_t datagrams[DATAGRAM_MEMORY]; /* one more than the last number to fall on each */
};

static uint32_t open_count;

uint32_t sessions_open(void)
{
	return open_count;
}

void session_accept(cci_event_t *request)
{
	struct session *session = calloc(1, sizeof(*session));

	REQUIRE(session, "out of memory");
	REQUIRE(request->request.data_len == sizeof(session->data), "connect data is damaged");
	memcpy(&session->data, request->request.data_ptr, sizeof(session->data));
	session->role = ROLE_SESSION;
	session->is_reliable = request->request.attribute != CCI_CONN_ATTR_UU;
	open_count++;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it comes back as the context */
	EXPECT_OK(cci_accept(request, session));
}

static void session_close(struct session *session)
{
	if (session->connection)
		EXPECT_OK(cci_disconnect(session->connection));
	if (session->buffer) {
		EXPECT_OK(cci_rma_deregister(session->endpoint, session->handle));
		buffer_unmap(session->buffer, BUFFER_BYTES);
	}
	free(session);
	open_count--;
}

static void await_tagged(const struct session *session)
{
	POST(session, RECV, .connection = session->connection,
	     PART(session->buffer + REGION_BYTES, BULK_BYTES), .channel = CHANNEL_OF_VISITS,
	     .ignore = UINT64_MAX);
}

static void welcome(struct session *session)
{
	struct welcome message = {.heading.item = ITEM_WELCOME};

	session->buffer = buffer_map(BUFFER_BYTES, session->data.is_lifelong);
	EXPECT_OK(cci_rma_register(session->endpoint, session->buffer, REGION_BYTES,
				   CCI_FLAG_READ | CCI_FLAG_WRITE, &session->handle));
	message.handle = *session->handle;
	await_tagged(session);
	EXPECT_OK(cci_send(session->connection, &message, sizeof(message), NULL, CCI_FLAG_SILENT));
}

static void take_connection(struct session *session, cci_event_t *event)
{
	/* A UU visit waits for nothing, and so may be gone already. */
	if (!session->is_reliable && event->accept.status != CCI_SUCCESS) {
		session_close(session);
		return;
	}
	EXPECT_OK(event->accept.status);
	session->connection = event->accept.connection;
	session->endpoint = session->connection->endpoint;
	if (session->is_reliable)
		welcome(session);
}

static void expect_turn(struct session *session, struct heading heading)
{
	static const char *const names[ITEM_COUNT] = {"message", "write", "tagged message",
						      "welcome"};

	REQUIRE(heading.number == session->received[heading.item], "%s %u came in place of %u",
		names[heading.item], heading.number, session->received[heading.item]);
	session->received[heading.item]++;
}

static void confirm(const struct session *session, struct heading heading)
{
	EXPECT_OK(cci_send(session->connection, &heading, sizeof(heading), NULL, CCI_FLAG_SILENT));
}

static void take_datagram(struct session *session, cci_event_t *event)
{
	uint32_t number = heading_of(event).number;
	uint32_t *last = &session->datagrams[number % DATAGRAM_MEMORY];

	message_check(event, session->data.seed);
	REQUIRE(*last != number + 1, "UU message %u came twice", number);
	*last = number + 1;
	tally.datagrams_received++;
}

static void take_message(struct session *session, cci_event_t *event)
{
	struct heading heading = heading_of(event);
	uint32_t seed = session->data.seed;

	expect_turn(session, heading);
	if (heading.item == ITEM_WRITE) {
		struct content content = bulk_content(seed, ITEM_WRITE, heading.number);

		bulk_check(session->buffer + CELL_BYTES + content.offset, content, "a write");
		tally.rma++;
		confirm(session, heading);
		return;
	}
	message_check(event, seed);
	tally.messages++;
	EXPECT_OK(message_send(session->connection, seed, heading.number, NULL));
}

static void take_tagged(struct session *session, cci_event_t *event)
{
	cci_details_t details;

	EXPECT_OK(cci_get_details(event, &details, sizeof(details)));
	struct heading heading = {ITEM_TAGGED, (uint32_t)details.tag};
	struct content content = bulk_content(session->data.seed, ITEM_TAGGED, heading.number);

	expect_turn(session, heading);
	REQUIRE(details.length == content.length, "a tagged message has the wrong length");
	bulk_check(session->buffer + REGION_BYTES, content, "a tagged message");
	tally.tagged++;
	await_tagged(session);
	confirm(session, heading);
}

/*
 * The last receive fails when the visit leaves, and so may an answer whose ack was lost. The visit
 * itself notices if anything failed before that.
 */
void session_handle(struct session *session, cci_event_t *event)
{
	if (event->type == CCI_EVENT_ACCEPT)
		take_connection(session, event);
	else if (event->type == CCI_EVENT_RECV && session->is_reliable)
		take_message(session, event);
	else if (event->type == CCI_EVENT_RECV)
		take_datagram(session, event);
	else if (event->type == CCI_EVENT_MATCH && event->send.status == CCI_SUCCESS)
		take_tagged(session, event);
	else if (event->type == CCI_EVENT_CLOSED)
		session_close(session);
	else
		REQUIRE(event->type == CCI_EVENT_SEND || event->type == CCI_EVENT_MATCH,
			"a session got %s", cci_event_type_str(event->type));
}
