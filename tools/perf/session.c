#include "session.h"

#include <cci/ext.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "port.h"

static bool succeeded(int status, const char *action)
{
	if (status != CCI_SUCCESS)
		warnx("cannot %s: %s", action, cci_last_error());
	return status == CCI_SUCCESS;
}

struct session *session_open(cci_endpoint_t *endpoint, struct workload workload)
{
	static const enum bulk_role roles[TEST_COUNT] = {
		[TEST_WRITE] = BULK_SINK, [TEST_READ] = BULK_SOURCE};
	struct session *session = allocate_resident(sizeof(*session));

	session->endpoint = endpoint;
	session->workload = workload;
	if (succeeded(
		    buffers_open(&session->buffers, endpoint, workload.size, roles[workload.test]),
		    "register a buffer"))
		return session;
	session_close(session);
	return NULL;
}

void session_close(struct session *session)
{
	if (session->connection)
		require(cci_disconnect(session->connection), "disconnect");
	buffers_close(&session->buffers, session->endpoint);
	free(session);
}

static bool answer(const struct session *session, const void *message, size_t length)
{
	return succeeded(cci_send(session->connection, message, (uint32_t)length, NULL, 0),
			 "answer a client");
}

bool session_welcome(struct session *session, cci_connection_t *connection, const char *next_uri)
{
	const uint32_t keepalive_us = SILENCE_LIMIT_S * 1000000;
	uint8_t welcome[sizeof(cci_rma_handle_t) + WELCOME_URI_MAX] = {0};
	size_t uri_length = next_uri ? strnlen(next_uri, WELCOME_URI_MAX) : 0;

	session->connection = connection;
	if (session->buffers.region)
		memcpy(welcome, session->buffers.region, sizeof(cci_rma_handle_t));
	if (next_uri)
		memcpy(welcome + sizeof(cci_rma_handle_t), next_uri, uri_length);
	return answer(session, welcome, sizeof(cci_rma_handle_t) + uri_length) && !next_uri &&
	       succeeded(cci_set_opt(connection, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, &keepalive_us),
			 "watch a client");
}

static void count(struct session *session, bool intact)
{
	if (!intact && session->verdict.mismatched++ == 0)
		warnx("data mismatch: operation %" PRIu64 " of a %s test brought wrong bytes",
		      session->verdict.checked, test_name(session->workload.test));
	session->verdict.checked++;
}

bool session_receive(struct session *session, const cci_event_recv_t *message)
{
	uint64_t index = session->verdict.checked;
	enum test test = session->workload.test;

	if (message->len == 0) {
		uint8_t verdict[VERDICT_SIZE];

		verdict_encode(verdict, session->verdict);
		answer(session, verdict, sizeof(verdict));
		return false;
	}
	if (test == TEST_WRITE) {
		count(session, buffers_hold_block(&session->buffers, index));
		return answer(session, NOTICE, NOTICE_SIZE);
	}

	/* The echo goes first, so that the check overlaps its flight. */
	bool goes_on = (test != TEST_LAT && test != TEST_WAIT) ||
		       answer(session, message->ptr, message->len);

	count(session,
	      pattern_matches(&session->buffers.pattern, index, message->ptr, message->len));
	return goes_on;
}
