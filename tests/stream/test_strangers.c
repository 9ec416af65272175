/* How the handshake on a pipe treats text, silence, other versions and crowds. */
#include "core/endpoint.h"
#include "raw.h"
#include "support/runner.h"

#define GREETING_NS (10 * SECOND)
/* Longer than the lease of a program that has just taken an event. */
#define MOMENT_NS (2 * MILLISECOND)

enum {
	MAX_GREETERS = 1024,
	MANY_REQUESTS = 1100,
	MAX_PENDING = 3,
	MAX_MESSAGE = 65536
};

static const char text[] = "GET / HTTP/1.1\r\nHost: cluster\r\n\r\n";
static const uint8_t next_version[] = {'C', 'C', 'I', STREAM_VERSION + 1};
static struct host *server, *client, *stranger;

static void setup(void)
{
	world_reset(1);
	pipes_reset();
	server = hosts_create(3);
	client = server + 1;
	stranger = server + 2;
	server->max_pending = MAX_PENDING;
	station_of(stranger)->is_raw = true;
	ck_assert_int_eq(host_open(server), CCI_SUCCESS);
	ck_assert_int_eq(host_open(client), CCI_SUCCESS);
}

static cci_stats_t stats_of(const struct host *host)
{
	cci_stats_t stats;

	ck_assert_int_eq(cci_get_endpoint_stats(host->endpoint, &stats, sizeof(stats)),
			 CCI_SUCCESS);
	return stats;
}

static cci_event_t *expect_event(const struct host *host, cci_event_type_t type)
{
	cci_event_t *event = NULL;

	world_run_for(MOMENT_NS);
	ck_assert_int_eq(cci_get_event(host->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->type, type);
	return event;
}

static void expect_no_event(const struct host *host)
{
	cci_event_t *event = NULL;

	world_run_for(MOMENT_NS);
	ck_assert_int_eq(cci_get_event(host->endpoint, &event), CCI_EAGAIN);
}

static void connect_to(const struct host *host)
{
	ck_assert_int_eq(
		cci_connect(client->endpoint, host->uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_SUCCESS);
	world_run_for(MOMENT_NS);
}

static void expect_outcome(cci_status_t status)
{
	ck_assert_int_eq(expect_event(client, CCI_EVENT_CONNECT)->connect.status, status);
}

static void expect_a_client_to_be_served(void)
{
	connect_to(server);
	ck_assert_int_eq(cci_accept(expect_event(server, CCI_EVENT_CONNECT_REQUEST), NULL),
			 CCI_SUCCESS);
	expect_outcome(CCI_SUCCESS);
	ck_assert_int_eq(expect_event(server, CCI_EVENT_ACCEPT)->accept.status, CCI_SUCCESS);
}

static struct stream_greeting expect_greeting(struct end *end, enum stream_verdict verdict)
{
	uint8_t bytes[2 * GREETING_BYTES] = {0};
	struct reader reader = reader_of(bytes, sizeof(bytes));

	world_run_for(MOMENT_NS);
	ck_assert_uint_eq(raw_read(end, bytes, sizeof(bytes)), GREETING_BYTES);
	ck_assert_uint_eq(read_u32(&reader), (uint32_t)STREAM_MAGIC << 8 | STREAM_VERSION);

	struct stream_greeting greeting = greeting_read(&reader);

	ck_assert_uint_eq(greeting.verdict, verdict);
	return greeting;
}

/* The server says this in its own version, and then closes. */
static void expect_refusal(struct end *end, enum stream_verdict verdict)
{
	expect_greeting(end, verdict);
	ck_assert(raw_has_ended(end));
}

static struct end *request_with(struct ticket ticket)
{
	struct end *end = raw_connect(stranger, server);

	raw_greet(end, &(struct stream_greeting){.max_message = MAX_MESSAGE, .ticket = ticket});
	return end;
}

static struct end *request(void)
{
	return request_with(raw_ticket(stranger, server));
}

START_TEST(text_gets_no_answer_and_leaves_nothing_behind)
{
	uint64_t blocks = world.live_blocks;
	struct end *end = raw_connect(stranger, server);

	raw_write(end, text, strlen(text));
	expect_no_event(server);
	ck_assert(raw_has_ended(end));
	ck_assert_uint_eq(stats_of(server).dropped_malformed, 1);
	ck_assert_uint_eq(world.live_blocks, blocks);
	expect_a_client_to_be_served();
}
END_TEST

static const struct stream_greeting invalid_requests[] = {
	{VERDICT_ACCEPTED, .max_message = MAX_MESSAGE},
	{.attribute = CCI_CONN_ATTR_UU_MC_TX, .max_message = MAX_MESSAGE},
	{.data_len = CCI_CONN_REQ_LEN + 1, .max_message = MAX_MESSAGE},
	{.max_message = 0},
	{VERDICT_TICKET, .max_message = MAX_MESSAGE},
};

START_TEST(an_invalid_request_never_reaches_the_program)
{
	struct end *end = raw_connect(stranger, server);

	raw_greet(end, &invalid_requests[_i]);
	expect_no_event(server);
	ck_assert(raw_has_ended(end));
	ck_assert_uint_eq(stats_of(server).dropped_malformed, 1);
}
END_TEST

START_TEST(a_pipe_with_datagrams_beside_it_cannot_become_reliable)
{
	struct ticket ticket = raw_ticket(stranger, server);
	struct end *end = raw_connect(stranger, server);
	const struct list *connections = &((const struct endpoint *)server->endpoint)->connections;

	world_run_for(MOMENT_NS);
	CONTAINER_OF(connections->next, struct connection, member)->ctp.own_datagrams = true;
	raw_greet(end, &(struct stream_greeting){.max_message = MAX_MESSAGE, .ticket = ticket});
	expect_no_event(server);
	ck_assert(raw_has_ended(end));
}
END_TEST

START_TEST(neither_silence_nor_a_dribble_outlasts_the_greetings_timeout)
{
	uint64_t blocks = world.live_blocks;
	struct end *silent = raw_connect(stranger, server);
	struct end *slow = raw_connect(stranger, server);

	raw_greet(slow, &(struct stream_greeting){.data_len = CCI_CONN_REQ_LEN,
						  .max_message = MAX_MESSAGE});
	for (int i = 0; i < 100; i++) {
		raw_write(slow, "x", 1);
		world_run_for(GREETING_NS / 100 - MICROSECOND);
	}
	ck_assert(!raw_has_ended(silent) && !raw_has_ended(slow));
	expect_no_event(server);
	ck_assert(raw_has_ended(silent) && raw_has_ended(slow));
	ck_assert_uint_eq(world.live_blocks, blocks);
}
END_TEST

START_TEST(a_silent_crowd_loses_its_oldest_and_keeps_no_client_out)
{
	enum {
		EXCESS = 300
	};
	static struct end *crowd[MAX_GREETERS + EXCESS];

	for (int i = 0; i < MAX_GREETERS + EXCESS; i++) {
		crowd[i] = raw_connect(stranger, server);
		world_run_for(MICROSECOND);
	}
	expect_no_event(server);
	for (int i = 0; i < MAX_GREETERS + EXCESS; i++)
		ck_assert_int_eq(raw_has_ended(crowd[i]), i < EXCESS);
	ck_assert_uint_eq(stats_of(server).dropped_no_room, EXCESS);
	expect_a_client_to_be_served();
}
END_TEST

START_TEST(a_client_that_is_turned_away_unanswered_tries_again)
{
	connect_to(stranger);
	end_close(&pipes.latest->server);

	const struct pipe *first = pipes.latest;

	world_run_for(10 * MOMENT_NS);
	ck_assert_ptr_ne(pipes.latest, first);
	expect_no_event(client);
}
END_TEST

START_TEST(a_client_of_another_version_is_told_ours)
{
	struct end *end = raw_connect(stranger, server);

	raw_write(end, next_version, sizeof(next_version));
	expect_refusal(end, VERDICT_REJECTED);
	expect_no_event(server);
}
END_TEST

START_TEST(a_server_of_another_version_or_protocol_refuses_for_good)
{
	connect_to(stranger);

	struct pipe *pipe = pipes.latest;

	if (_i)
		raw_write(&pipe->server, text, strlen(text));
	else
		raw_write(&pipe->server, next_version, sizeof(next_version));
	end_close(&pipe->server);
	expect_outcome(CCI_ECONNREFUSED);
	world_run_for(SECOND);
	ck_assert_ptr_eq(pipes.latest, pipe);
}
END_TEST

START_TEST(a_request_beyond_max_pending_is_refused_until_one_is_answered)
{
	cci_event_t *last = NULL;

	for (int i = 0; i < MAX_PENDING; i++) {
		request();
		last = expect_event(server, CCI_EVENT_CONNECT_REQUEST);
	}
	expect_refusal(request(), VERDICT_AT_LIMIT);
	connect_to(server);
	expect_outcome(CCI_ECONNREFUSED);
	expect_no_event(server);
	ck_assert_uint_eq(stats_of(server).dropped_no_room, 2);
	ck_assert_int_eq(cci_reject(last), CCI_SUCCESS);
	expect_a_client_to_be_served();
}
END_TEST

START_TEST(records_before_the_answer_end_the_request)
{
	static const uint8_t ping[RECORD_WORD_BYTES] = {RECORD_PING << 4};
	struct end *end = request();
	cci_event_t *event = expect_event(server, CCI_EVENT_CONNECT_REQUEST);

	raw_write(end, ping, sizeof(ping));
	expect_refusal(end, VERDICT_REJECTED);
	ck_assert_int_eq(cci_accept(event, NULL), CCI_SUCCESS);
	ck_assert_int_eq(expect_event(server, CCI_EVENT_ACCEPT)->accept.status,
			 CCI_ERR_DISCONNECTED);
}
END_TEST

static void answer_request(bool accept)
{
	cci_event_t *event = expect_event(server, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_int_eq(accept ? cci_accept(event, NULL) : cci_reject(event), CCI_SUCCESS);
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
}

/* The client makes its next attempt only after them. */
static void lose_pipe_and_serve_many(struct pipe *pipe)
{
	client->paused_until_ns = world.now_ns + MANY_REQUESTS * SECOND;
	pipe_cut(pipe);
	for (int i = 0; i < MANY_REQUESTS; i++) {
		request();
		answer_request(false);
	}
	world_run_for(MANY_REQUESTS * SECOND);
}

START_TEST(a_request_whose_pipe_is_lost_is_raised_once)
{
	connect_to(server);
	expect_event(server, CCI_EVENT_CONNECT_REQUEST);
	lose_pipe_and_serve_many(pipes.latest);
	expect_no_event(server);
	expect_outcome(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(a_request_that_was_lost_with_its_pipe_is_made_again)
{
	ck_assert_int_eq(cci_connect(client->endpoint, server->uri, NULL, 0, CCI_CONN_ATTR_RO, NULL,
				     0, NULL),
			 CCI_SUCCESS);

	struct pipe *pipe = pipes.latest;

	while (pipe->client.connection->stats.bytes_sent < UINT64_C(2) * GREETING_BYTES)
		ck_assert(world_step(NEVER));
	end_sever(&pipe->client);
	lose_pipe_and_serve_many(pipe);
	answer_request(true);
	expect_outcome(CCI_SUCCESS);
}
END_TEST

START_TEST(a_ticket_that_the_server_never_gave_is_refused)
{
	struct ticket own = raw_ticket(stranger, server);
	struct ticket next = raw_ticket(stranger, server);

	expect_refusal(request_with((struct ticket){next.serial, own.issuer, own.tag}),
		       VERDICT_REJECTED);

	struct ticket foreign = raw_ticket(stranger, client);
	struct end *end = request_with(foreign);

	ck_assert_uint_eq(expect_greeting(end, VERDICT_TICKET).ticket.issuer, own.issuer);
	raw_greet(end, &(struct stream_greeting){.max_message = MAX_MESSAGE, .ticket = foreign});
	expect_refusal(end, VERDICT_REJECTED);
	expect_no_event(server);
	request_with(next);
	answer_request(false);
}
END_TEST

/* Or a crowd could have each of its pipes dropped, again and again, while its ticket travels. */
START_TEST(a_client_that_is_dropped_with_its_ticket_comes_back_with_its_request)
{
	connect_to(stranger);
	expect_greeting(&pipes.latest->server, VERDICT_HELLO);
	raw_greet(&pipes.latest->server,
		  &(struct stream_greeting){VERDICT_TICKET, .ticket = {.serial = 7}});
	end_close(&pipes.latest->server);
	world_run_for(10 * MOMENT_NS);
	ck_assert_uint_eq(expect_greeting(&pipes.latest->server, VERDICT_REQUEST).ticket.serial, 7);
}
END_TEST

START_TEST(a_pipe_gets_one_ticket)
{
	struct end *end = raw_connect(stranger, server);

	for (int i = 0; i < 2; i++)
		raw_greet(end, &(struct stream_greeting){.verdict = VERDICT_HELLO});
	expect_no_event(server);
	ck_assert_uint_eq(stats_of(server).dropped_malformed, 1);
}
END_TEST

START_TEST(a_connect_gives_up_when_server_after_server_dies_of_it)
{
	connect_to(server);
	for (int i = 0; i < MAX_HELD_TICKETS; i++) {
		expect_event(server, CCI_EVENT_CONNECT_REQUEST);
		host_kill(server);
		ck_assert_int_eq(host_open(server), CCI_SUCCESS);
		world_run_for(SECOND);
	}
	expect_no_event(server);
	expect_outcome(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(a_server_that_restarts_while_it_decides_is_asked_again)
{
	ck_assert_int_eq(cci_connect(client->endpoint, server->uri, text, sizeof(text),
				     CCI_CONN_ATTR_RO, NULL, 0, NULL),
			 CCI_SUCCESS);
	expect_event(server, CCI_EVENT_CONNECT_REQUEST);
	host_kill(server);
	world_run_for(SECOND);
	ck_assert_int_eq(host_open(server), CCI_SUCCESS);
	world_run_for(SECOND);

	cci_event_t *event = expect_event(server, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_str_eq(event->request.data_ptr, text);
	ck_assert_int_eq(cci_accept(event, NULL), CCI_SUCCESS);
	expect_outcome(CCI_SUCCESS);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("strangers on pipes");
	TCase *topic = runner_add_topic(suite, "strangers", setup, hosts_destroy);

	tcase_add_test(topic, text_gets_no_answer_and_leaves_nothing_behind);
	tcase_add_loop_test(topic, an_invalid_request_never_reaches_the_program, 0,
			    sizeof(invalid_requests) / sizeof(*invalid_requests));
	tcase_add_test(topic, a_pipe_with_datagrams_beside_it_cannot_become_reliable);
	tcase_add_test(topic, neither_silence_nor_a_dribble_outlasts_the_greetings_timeout);
	tcase_add_test(topic, a_silent_crowd_loses_its_oldest_and_keeps_no_client_out);
	tcase_add_test(topic, a_client_that_is_turned_away_unanswered_tries_again);
	tcase_add_test(topic, a_client_of_another_version_is_told_ours);
	tcase_add_loop_test(topic, a_server_of_another_version_or_protocol_refuses_for_good, 0, 2);
	tcase_add_test(topic, a_request_beyond_max_pending_is_refused_until_one_is_answered);
	tcase_add_test(topic, records_before_the_answer_end_the_request);
	tcase_add_test(topic, a_request_whose_pipe_is_lost_is_raised_once);
	tcase_add_test(topic, a_server_that_restarts_while_it_decides_is_asked_again);
	tcase_add_test(topic, a_request_that_was_lost_with_its_pipe_is_made_again);
	tcase_add_test(topic, a_ticket_that_the_server_never_gave_is_refused);
	tcase_add_test(topic, a_pipe_gets_one_ticket);
	tcase_add_test(topic, a_connect_gives_up_when_server_after_server_dies_of_it);
	tcase_add_test(topic, a_client_that_is_dropped_with_its_ticket_comes_back_with_its_request);
	return runner_run(suite);
}
