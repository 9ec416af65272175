#include "session.h"

#include <cci/ext.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "port.h"
#include "posts.h"
#include "sums.h"

static bool succeeded(int status, const char *action)
{
	if (status != CCI_SUCCESS)
		warnx("cannot %s: %s", action, cci_last_error());
	return status == CCI_SUCCESS;
}

struct session *session_open(cci_endpoint_t *endpoint, struct workload workload)
{
	static const enum role roles[TEST_COUNT] = {
		[TEST_WRITE] = ROLE_SINK,      [TEST_READ] = ROLE_SOURCE,
		[TEST_TAGGED] = ROLE_RECEIVER, [TEST_LARGE] = ROLE_RECEIVER,
		[TEST_ATOMIC] = ROLE_TALLY,
	};
	struct session *session = allocate_resident(sizeof(*session));

	session->endpoint = endpoint;
	session->workload = workload;
	if (succeeded(
		    buffers_open(&session->buffers, endpoint, workload.size, roles[workload.test]),
		    "register a buffer"))
		return session;
	session_end(session);
	session_free(session);
	return NULL;
}

void session_end(struct session *session)
{
	if (session->connection)
		require(cci_disconnect(session->connection), "disconnect");
	session->connection = NULL;
	session->has_ended = true;
	buffers_withdraw(&session->buffers, session->endpoint);
}

void session_free(struct session *session)
{
	buffers_free(&session->buffers);
	free(session);
}

static bool answer(const struct session *session, const void *message, size_t length)
{
	return succeeded(cci_send(session->connection, message, (uint32_t)length, NULL, 0),
			 "answer a client");
}

static bool note_post(struct session *session, int status, const char *action)
{
	session->posted += status == CCI_SUCCESS;
	return succeeded(status, action);
}

static bool expect_block(struct session *session, uint64_t index)
{
	return note_post(session, post_slot(session->connection, &session->buffers, index, session),
			 "post a receive");
}

bool session_welcome(struct session *session, cci_connection_t *connection, const char *next_uri)
{
	const uint32_t keepalive_us = SILENCE_LIMIT_S * 1000000;
	uint8_t welcome[sizeof(cci_rma_handle_t) + WELCOME_URI_MAX] = {0};
	size_t uri_length = next_uri ? strnlen(next_uri, WELCOME_URI_MAX) : 0;

	session->connection = connection;
	if (session->workload.test == TEST_TAGGED || session->workload.test == TEST_LARGE)
		for (uint64_t index = 0; index < BULK_SLOTS; index++)
			if (!expect_block(session, index))
				return false;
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

/* Atomics raise no event here, so the counter says what the sums must have come to. */
static void check_sums(struct session *session)
{
	cci_counts_t counts;

	require(cci_counter_wait(session->buffers.counter, 0, NULL, &counts), "read a counter");
	session->verdict.checked = counts.successes;
	if (!sums_match(session->buffers.sums, session->workload.size, counts.successes)) {
		warnx("data mismatch: %" PRIu64 " atomics left wrong sums", counts.successes);
		session->verdict.mismatched++;
	}
}

bool session_receive(struct session *session, const cci_event_recv_t *message)
{
	uint64_t index = session->verdict.checked;
	enum test test = session->workload.test;

	if (message->len == 0) {
		uint8_t verdict[VERDICT_SIZE];

		if (test == TEST_ATOMIC)
			check_sums(session);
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

bool session_match(struct session *session, cci_event_t *event)
{
	cci_details_t match = event_details(event);

	/* As with an echo, the answer goes first. It is from the pattern, which frees the slot. */
	if (session->workload.test == TEST_TAGGED &&
	    !note_post(session,
		       post_block(session->connection, &session->buffers, match.tag, 0, session),
		       "answer a client"))
		return false;
	count(session, match_is_intact(&match, &session->buffers, match.tag));
	return expect_block(session, match.tag + BULK_SLOTS);
}
