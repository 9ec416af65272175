/* What the echo programs do with an event, however they come by it. */
#ifndef ECHO_H
#define ECHO_H

#include <string.h>

#include "example.h"

static inline void server_handle(cci_event_t *event)
{
	switch (event->type) {
	case CCI_EVENT_CONNECT_REQUEST:
		CHECK(cci_accept(event, NULL));
		break;
	case CCI_EVENT_ACCEPT:
		warn_unless_success(event->accept.status, "accept");
		break;
	case CCI_EVENT_RECV:
		/* The data is copied, so the event can be returned at once. */
		warn_unless_success((cci_status_t)cci_send(event->recv.connection, event->recv.ptr,
							   event->recv.len, NULL, 0),
				    "cci_send");
		break;
	case CCI_EVENT_SEND:
		warn_unless_success(event->send.status, "echo");
		break;
	case CCI_EVENT_KEEPALIVE_TIMEDOUT:
		CHECK(cci_disconnect(event->keepalive.connection));
		break;
	default:
		errx(EXIT_FAILURE, "%s", cci_event_type_str(event->type));
	}
	CHECK(cci_return_event(event));
}

/* Sends the messages in turn. *next is the one whose echo is due, and NULL after the last. */
static inline char **client_handle(cci_event_t *event, char **next)
{
	cci_connection_t *ready = NULL;

	switch (event->type) {
	case CCI_EVENT_CONNECT:
		CHECK(event->connect.status);
		ready = event->connect.connection;
		break;
	case CCI_EVENT_RECV:
		printf("%.*s\n", (int)event->recv.len, (const char *)event->recv.ptr);
		ready = event->recv.connection;
		next++;
		break;
	case CCI_EVENT_SEND:
		CHECK(event->send.status);
		break;
	default:
		errx(EXIT_FAILURE, "%s", cci_event_type_str(event->type));
	}
	if (ready && *next)
		CHECK(cci_send(ready, *next, (uint32_t)strlen(*next), NULL, 0));
	CHECK(cci_return_event(event));
	return next;
}

#endif
