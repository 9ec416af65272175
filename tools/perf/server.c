#include "server.h"

#include <cci/ext.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "session.h"

#define STOP_CHECK_MS 100
/* Clients choose the size, so what they can make the server allocate needs a bound. */
#define MEMORY_LIMIT (UINT64_C(2) << 30)

struct server {
	struct site site;
	struct port port;
	LIST_HEAD(, session) sessions;
	LIST_HEAD(, session) draining; /* ended, but with operations still posted */
	uint64_t sessions_ended;
	uint64_t memory_used;
	bool saw_mismatch;

	/*
	 * An OS handle changes how an endpoint works, so only the wait test may have one. Its
	 * clients are sent on to a second server with a thread of its own, started for the first of
	 * them.
	 */
	struct server *blocking;
	char *blocking_uri;
	pthread_t blocking_thread;
};

static atomic_bool stopping;

static void *serve(void *argument);

static void on_signal(int number)
{
	(void)number;
	stopping = true;
}

void server_catch_signals(void)
{
	const struct sigaction action = {.sa_handler = on_signal};

	if (sigaction(SIGINT, &action, NULL) != 0 || sigaction(SIGTERM, &action, NULL) != 0)
		err(EXIT_FAILURE, "cannot catch signals");
}

static const char *blocking_server_uri(struct server *server)
{
	if (!server->blocking) {
		server->blocking = allocate_resident(sizeof(*server->blocking));
		server->blocking->port = port_open(server->site, PORT_BLOCKING);
		server->blocking_uri = port_uri(server->blocking->port);
		errno = pthread_create(&server->blocking_thread, NULL, serve, server->blocking);
		if (errno != 0)
			err(EXIT_FAILURE, "cannot start a thread");
	}
	return server->blocking_uri;
}

static uint64_t memory_needed(struct workload workload)
{
	return (uint64_t)workload.size * (BULK_SLOTS + 1) + PATTERN_PERIOD;
}

static void free_session(struct server *server, struct session *session)
{
	LIST_REMOVE(session, link);
	server->memory_used -= memory_needed(session->workload);
	session_free(session);
}

static void end_session(struct server *server, struct session *session)
{
	LIST_REMOVE(session, link);
	LIST_INSERT_HEAD(&server->draining, session, link);
	server->sessions_ended++;
	server->saw_mismatch |= session->verdict.mismatched > 0;
	session_end(session);
	if (session->posted == 0)
		free_session(server, session);
}

/* Goes by the list, since the context of a connection that was closed here is gone. */
static void drop_client(struct server *server, const cci_connection_t *connection,
			const char *cause)
{
	for (struct session *session = LIST_FIRST(&server->sessions); session;
	     session = LIST_NEXT(session, link)) {
		if (session->connection == connection) {
			warnx("lost a client: %s", cause);
			end_session(server, session);
			return;
		}
	}
}

static struct session *admit(struct server *server, const cci_event_connect_request_t *request)
{
	struct workload workload;

	if (request->attribute != CCI_CONN_ATTR_RO ||
	    !request_decode(&workload, request->data_ptr, request->data_len)) {
		warnx("refused a client that is not this version of cci-perf");
		return NULL;
	}
	if (server->memory_used + memory_needed(workload) > MEMORY_LIMIT) {
		warnx("refused a client: the tests in progress would need too much memory");
		return NULL;
	}
	return session_open(server->port.endpoint, workload);
}

static void on_request(struct server *server, cci_event_t *event)
{
	struct session *session = admit(server, &event->request);

	if (!session) {
		require(cci_reject(event), "refuse a client");
		return;
	}
	LIST_INSERT_HEAD(&server->sessions, session, link);
	server->memory_used += memory_needed(session->workload);
	require(cci_accept(event, session), "accept a client");
}

static void on_accept(struct server *server, const cci_event_accept_t *accept)
{
	struct session *session = accept->context;
	bool sent_on = session->workload.test == TEST_WAIT && server->port.handle == NO_HANDLE;

	if (accept->status != CCI_SUCCESS ||
	    !session_welcome(session, accept->connection,
			     sent_on ? blocking_server_uri(server) : NULL))
		end_session(server, session);
}

static void on_posted(struct server *server, cci_event_t *event)
{
	struct session *session = event->send.context;

	session->posted--;
	if (session->has_ended) {
		if (session->posted == 0)
			free_session(server, session);
	} else if (event->send.status != CCI_SUCCESS) {
		drop_client(server, session->connection, cci_strerror(NULL, event->send.status));
	} else if (event->type == CCI_EVENT_MATCH && !session_match(session, event)) {
		end_session(server, session);
	}
}

static void dispatch(struct server *server, cci_event_t *event)
{
	switch ((int)event->type) {
	case CCI_EVENT_RECV:
		if (!session_receive(event->recv.connection->context, &event->recv))
			end_session(server, event->recv.connection->context);
		break;
	case CCI_EVENT_MATCH:
		on_posted(server, event);
		break;
	case CCI_EVENT_SEND:
		if (event->send.context)
			on_posted(server, event);
		else if (event->send.status != CCI_SUCCESS)
			drop_client(server, event->send.connection,
				    cci_strerror(NULL, event->send.status));
		break;
	case CCI_EVENT_CONNECT_REQUEST:
		on_request(server, event);
		break;
	case CCI_EVENT_ACCEPT:
		on_accept(server, &event->accept);
		break;
	case CCI_EVENT_KEEPALIVE_TIMEDOUT:
		drop_client(server, event->keepalive.connection, "it has died or gone silent");
		break;
	default:
		errx(EXIT_FAILURE, "unexpected event: %s", cci_event_type_str(event->type));
	}
}

/* An event that ends a session makes the rest of its batch stale. */
static bool is_stale(const struct server *server, const cci_event_t *event)
{
	if (event->type != CCI_EVENT_RECV)
		return false;
	for (const struct session *session = LIST_FIRST(&server->sessions); session;
	     session = LIST_NEXT(session, link))
		if (session->connection == event->recv.connection)
			return false;
	return true;
}

static void serve_batch(struct server *server)
{
	cci_event_t *events[BATCH_EVENTS];
	uint32_t count = port_poll_batch(server->port, events);
	uint64_t ended = server->sessions_ended;

	for (uint32_t i = 0; i < count; i++)
		if (ended == server->sessions_ended || !is_stale(server, events[i]))
			dispatch(server, events[i]);
	if (count)
		require(cci_return_events(events, count), "return events");
}

/* A polled server spins only while it has a client. */
static cci_event_t *next_event(const struct server *server)
{
	static const struct timeval timeout = {.tv_usec = STOP_CHECK_MS * 1000L};
	cci_event_t *event = NULL;

	if (server->port.handle != NO_HANDLE)
		return port_await(server->port, STOP_CHECK_MS);
	if (!LIST_EMPTY(&server->sessions))
		return port_poll(server->port);

	int status = cci_wait_event(server->port.endpoint, &event, &timeout);

	if (status != CCI_ETIMEDOUT)
		require(status, "wait for a client");
	return event;
}

static void *serve(void *argument)
{
	struct server *server = argument;

	while (!stopping) {
		if (server->port.is_batched && !LIST_EMPTY(&server->sessions)) {
			serve_batch(server);
			continue;
		}

		cci_event_t *event = next_event(server);

		if (event) {
			dispatch(server, event);
			require(cci_return_event(event), "return an event");
		}
	}
	while (!LIST_EMPTY(&server->sessions))
		end_session(server, LIST_FIRST(&server->sessions));
	port_close(server->port);
	for (struct session *next = LIST_FIRST(&server->draining); next;) {
		struct session *session = next;

		next = LIST_NEXT(session, link);
		session_free(session);
	}
	return NULL;
}

bool server_run(struct site site, struct port port)
{
	struct server server = {.site = site, .port = port};

	serve(&server);
	if (server.blocking) {
		pthread_join(server.blocking_thread, NULL);
		server.saw_mismatch |= server.blocking->saw_mismatch;
		free(server.blocking);
		free(server.blocking_uri);
	}
	return !server.saw_mismatch;
}
