/* How the handshake on a pipe treats text, silence, other versions and crowds. */
#include "core/endpoint.h"
#include "raw.h"
#include "support/runner.h"

#define GREETING_NS (10 * SECOND)
/* Longer than the lease of a program that has just taken an event. */
#define MOMENT_NS (2 * MILLISECOND)

enum {
	MAX_GREETERS = 1024,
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

/* The server says this in its own version, and then closes. */
static void expect_refusal(struct end *end, enum stream_verdict verdict)
{
	uint8_t bytes[2 * GREETING_BYTES] = {0};
	struct reader answer = reader_of(bytes, sizeof(bytes));

	world_run_for(MOMENT_NS);
	ck_assert_uint_eq(raw_read(end, bytes, sizeof(bytes)), GREETING_BYTES);
	ck_assert_uint_eq(read_u32(&answer), (uint32_t)STREAM_MAGIC << 8 | STREAM_VERSION);
	ck_assert_uint_eq(greeting_read(&answer).verdict, verdict);
	ck_assert(raw_has_ended(end));
}

static struct end *request(uint64_t connect_id)
{
	struct end *end = raw_connect(stranger, server);

	raw_greet(end,
		  &(struct stream_greeting){.max_message = MAX_MESSAGE, .connect_id = connect_id});
	return end;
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
	{VERDICT_ACCEPTED, .max_message = MAX_MESSAGE, .connect_id = 1},
	{.attribute = CCI_CONN_ATTR_UU_MC_TX, .max_message = MAX_MESSAGE, .connect_id = 1},
	{.data_len = CCI_CONN_REQ_LEN + 1, .max_message = MAX_MESSAGE, .connect_id = 1},
	{.max_message = 0, .connect_id = 1},
	{.max_message = MAX_MESSAGE, .connect_id = 0},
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
	struct end *end = raw_connect(stranger, server);
	const struct list *connections = &((const struct endpoint *)server->endpoint)->connections;

	world_run_for(MOMENT_NS);
	CONTAINER_OF(connections->next, struct connection, member)->ctp.own_datagrams = true;
	raw_greet(end, &(struct stream_greeting){.max_message = MAX_MESSAGE, .connect_id = 1});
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
						  .max_message = MAX_MESSAGE,
						  .connect_id = 1});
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

	for (uint64_t id = 1; id <= MAX_PENDING; id++) {
		request(id);
		last = expect_event(server, CCI_EVENT_CONNECT_REQUEST);
	}
	expect_refusal(request(MAX_PENDING + 1), VERDICT_AT_LIMIT);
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
	struct end *end = request(1);
	cci_event_t *event = expect_event(server, CCI_EVENT_CONNECT_REQUEST);

	raw_write(end, ping, sizeof(ping));
	expect_refusal(end, VERDICT_REJECTED);
	ck_assert_int_eq(cci_accept(event, NULL), CCI_SUCCESS);
	ck_assert_int_eq(expect_event(server, CCI_EVENT_ACCEPT)->accept.status,
			 CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(a_request_whose_pipe_is_lost_is_raised_once)
{
	connect_to(server);
	expect_event(server, CCI_EVENT_CONNECT_REQUEST);
	pipe_cut(pipes.latest);
	world_run_for(SECOND);
	expect_outcome(CCI_ECONNREFUSED);
	expect_no_event(server);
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
	return runner_run(suite);
}
