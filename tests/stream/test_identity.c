/* Claims to an address on a transport that cannot vouch for them. */
#include "proto/posted/call.h"
#include "proto/protocol.h"
#include "raw.h"
#include "support/runner.h"

#define MOMENT_NS (10 * MILLISECOND)

enum {
	CROWD = 60
};

static struct host *server, *client, *stranger;

static void open_host(struct host *host)
{
	host->endpoint_flags = CCI_ENDPOINT_ADDRESSES;
	ck_assert_int_eq(host_open(host), CCI_SUCCESS);
}

static void setup(void)
{
	world_reset(1);
	pipes_reset();
	server = hosts_create(3);
	client = server + 1;
	stranger = server + 2;
	station_of(stranger)->is_raw = true;
	open_host(server);
	open_host(client);
}

static struct endpoint *inside(const struct host *host)
{
	return (struct endpoint *)host->endpoint;
}

static cci_address_t insert(const struct host *host, const char *uri)
{
	cci_address_t address = 0;

	ck_assert_int_eq(cci_address_insert(host->endpoint, uri, &address), CCI_SUCCESS);
	return address;
}

static void post(const struct host *host, cci_op_kind_t kind, cci_address_t address, int flags)
{
	const cci_op_t op = {.size = sizeof(op), .kind = kind, .address = address, .flags = flags};

	ck_assert_int_eq(cci_post(host->endpoint, &op), CCI_SUCCESS);
}

static void send_to(const struct host *from, const char *uri)
{
	post(from, CCI_OP_SEND, insert(from, uri), CCI_FLAG_SILENT);
}

struct news {
	int status; /* EAGAIN if there is no event */
	cci_address_t address;
	char uri[URI_WITH_ID_BYTES];
};

static struct news next_news(const struct host *host)
{
	cci_event_t *event = NULL;
	cci_details_t details;

	world_run_for(MOMENT_NS);
	struct news news = {.status = cci_get_event(host->endpoint, &event)};

	if (!event)
		return news;
	ck_assert_int_eq(cci_get_details(event, &details, sizeof(details)), CCI_SUCCESS);
	news.status = (int)event->send.status;
	news.address = details.address;
	snprintf(news.uri, sizeof(news.uri), "%s", details.uri);
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	return news;
}

static struct news receive_from(const struct host *host, cci_address_t address)
{
	post(host, CCI_OP_RECV, address, 0);

	struct news news = next_news(host);

	ck_assert_int_eq(news.status, CCI_SUCCESS);
	return news;
}

START_TEST(two_that_call_at_about_one_time_end_with_one_connection_and_no_closed_event)
{
	struct host *const ends[] = {_i % 2 ? client : server, _i % 2 ? server : client};

	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(cci_set_opt(ends[i]->endpoint, CCI_OPT_ENDPT_NOTICES,
					     &(uint32_t){CCI_NOTICE_CLOSED}),
				 CCI_SUCCESS);
		insert(ends[i], ends[1 - i]->uri);
	}
	send_to(ends[0], ends[1]->uri);
	world_run_for((uint64_t)(_i / 2) * pipes.delay_ns * 2 / 3);
	send_to(ends[1], ends[0]->uri);
	for (int i = 0; i < 2; i++)
		receive_from(ends[i], insert(ends[i], ends[1 - i]->uri));
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(next_news(ends[i]).status, CCI_EAGAIN);
		ck_assert_uint_eq(inside(ends[i])->live_connections, 1);
		ck_assert_uint_eq(inside(ends[i])->inquiries, 0);
	}
}
END_TEST

START_TEST(claim_to_an_address_that_is_not_inserted_causes_no_call)
{
	send_to(client, server->uri);
	const struct pipe *call = pipes.latest;

	send_to(server, receive_from(server, 0).uri);
	receive_from(client, 0);
	world_run_for(2 * HOLD_NS);
	ck_assert_ptr_eq(pipes.latest, call);
}
END_TEST

START_TEST(peer_that_cannot_be_called_is_held_briefly_and_recognised_when_it_can)
{
	cci_address_t to_client = insert(server, client->uri);

	station_of(client)->is_listening = false;
	post(server, CCI_OP_RECV, 0, 0);
	send_to(client, server->uri);
	send_to(client, server->uri);
	ck_assert_int_eq(next_news(server).status, CCI_EAGAIN);
	world_run_for(HOLD_NS + HOLD_NS / 4);
	struct news first = next_news(server);

	ck_assert(first.status == CCI_SUCCESS && first.address == 0);
	post(server, CCI_OP_RECV, to_client, 0);
	ck_assert_int_eq(next_news(server).status, CCI_EAGAIN);
	station_of(client)->is_listening = true;
	world_run_for(SECOND);
	ck_assert_uint_eq(next_news(server).address, to_client);
}
END_TEST

START_TEST(peer_that_is_stopped_before_it_can_answer_keeps_its_address)
{
	cci_address_t to_client = insert(server, client->uri);

	station_of(client)->is_listening = false;
	post(server, CCI_OP_RECV, 0, 0);
	send_to(client, server->uri);
	world_run_for(MOMENT_NS);
	client->paused_until_ns = world.now_ns + 3 * HOLD_NS;
	station_of(client)->is_listening = true;
	world_run_for(3 * HOLD_NS - 2 * MOMENT_NS);
	ck_assert_int_eq(next_news(server).status, CCI_EAGAIN);
	world_run_for(SECOND);
	ck_assert_uint_eq(next_news(server).address, to_client);
}
END_TEST

START_TEST(inquiry_ends_with_the_caller_that_it_is_about)
{
	insert(server, client->uri);
	station_of(client)->is_listening = false;
	send_to(client, server->uri);
	struct pipe *call = pipes.latest;

	world_run_for(MOMENT_NS);
	ck_assert_uint_eq(inside(server)->inquiries, 1);
	pipe_cut(call);
	world_run_for(SECOND);
	ck_assert_uint_eq(inside(server)->inquiries, 0);
	ck_assert(list_is_empty(&office_of(inside(server))->sites));
}
END_TEST

START_TEST(closing_peer_still_proves_itself)
{
	cci_address_t to_client = insert(server, client->uri);

	world_run_for(HOLD_NS);
	send_to(client, server->uri);
	ck_assert_int_eq(host_close(client), CCI_SUCCESS);
	receive_from(server, to_client);
}
END_TEST

START_TEST(peers_at_max_connections_still_prove_themselves)
{
	server->device.limits.max_connections = client->device.limits.max_connections = 1;
	cci_address_t to_client = insert(server, client->uri);

	send_to(client, server->uri);
	receive_from(server, to_client);
}
END_TEST

/* The server has room to check one caller at a time. */
static void setup_crowd(void)
{
	world_reset(1);
	pipes_reset();
	server = hosts_create(1 + CROWD);
	server->max_pending = 1;
	for (int i = 0; i <= CROWD; i++)
		open_host(server + i);
}

START_TEST(senders_that_wait_their_turn_to_be_checked_all_get_their_addresses)
{
	for (int i = 1; i <= CROWD; i++) {
		send_to(server + i, server->uri);
		world_run_for(MOMENT_NS);
	}
	for (int i = 1; i <= CROWD; i++)
		insert(server, server[i].uri);
	for (int i = 1; i <= CROWD; i++)
		post(server, CCI_OP_RECV, 0, 0);
	world_run_for(4 * HOLD_NS);
	for (int i = 1; i <= CROWD; i++) {
		struct news news = next_news(server);

		ck_assert_int_eq(news.status, CCI_SUCCESS);
		ck_assert_uint_ne(news.address, 0);
	}
}
END_TEST

static void write_record(struct end *end, struct stream_record record, const void *bytes)
{
	uint8_t word[RECORD_WORD_BYTES];
	struct writer writer = writer_of(word, sizeof(word));

	record_write(&writer, record);
	raw_write(end, word, sizeof(word));
	if (record.value)
		raw_write(end, bytes, record.value);
}

/* The client has called the stranger, who knows all that a callee can. */
START_TEST(callee_that_passes_a_call_on_is_not_taken_for_its_caller)
{
	static const uint8_t message[TAGGED_HEADER_BYTES] = {FRAME_TAGGED};
	cci_address_t to_client = insert(server, client->uri);
	uint8_t bytes[CCI_CONN_REQ_LEN];

	send_to(client, server->uri);
	struct news genuine = receive_from(server, to_client);

	send_to(client, stranger->uri);
	world_run_for(MOMENT_NS);
	struct end *call = &pipes.latest->server;

	raw_give_ticket(call);
	for (int greetings = 0; greetings < 2; greetings++)
		ck_assert_uint_eq(raw_read(call, bytes, GREETING_BYTES), GREETING_BYTES);
	size_t length = raw_read(call, bytes, sizeof(bytes));
	const struct stream_greeting request = {.verdict = VERDICT_REQUEST,
						.data_len = (uint16_t)length,
						.max_message = 65536,
						.ticket = raw_ticket(stranger, server)};
	struct end *end = raw_connect(stranger, server);

	raw_greet(end, &request);
	raw_write(end, bytes, length);
	world_run_for(MOMENT_NS);
	write_record(end, (struct stream_record){.type = RECORD_PING}, NULL);
	write_record(end, (struct stream_record){RECORD_DATA, LANE_ORDERED, false, sizeof(message)},
		     message);
	struct news forged = receive_from(server, 0);

	ck_assert_uint_eq(forged.address, 0);
	ck_assert_str_ne(forged.uri, genuine.uri);
	send_to(server, client->uri);
	receive_from(client, 0);
}
END_TEST

START_TEST(successor_that_knows_the_identity_is_sent_nothing)
{
	uint64_t identity = inside(client)->identity;

	send_to(client, server->uri);
	struct news request = receive_from(server, 0);

	host_close(client);
	open_host(client);
	inside(client)->identity = identity;
	post(client, CCI_OP_RECV, 0, 0);
	world_run_for(MOMENT_NS);
	send_to(server, request.uri);
	ck_assert_int_eq(next_news(server).status, CCI_ERR_DISCONNECTED);
	ck_assert_int_eq(next_news(client).status, CCI_EAGAIN);
}
END_TEST

/* The server's call would never be answered. */
START_TEST(sends_to_a_peer_that_cannot_be_called_leave_when_it_calls_again)
{
	station_of(client)->is_listening = false;
	send_to(client, server->uri);
	struct news request = receive_from(server, 0);

	ck_assert_int_eq(cci_address_remove(client->endpoint, insert(client, server->uri)),
			 CCI_SUCCESS);
	world_run_for(MOMENT_NS);
	send_to(server, request.uri);
	world_run_for(MOMENT_NS);
	send_to(client, server->uri);
	ck_assert_str_eq(receive_from(server, insert(server, request.uri)).uri, request.uri);
	receive_from(client, 0);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("identity on pipes");
	TCase *topic = runner_add_topic(suite, "identity", setup, hosts_destroy);

	tcase_add_loop_test(
		topic, two_that_call_at_about_one_time_end_with_one_connection_and_no_closed_event,
		0, 40);
	tcase_add_test(topic, claim_to_an_address_that_is_not_inserted_causes_no_call);
	tcase_add_test(topic,
		       peer_that_cannot_be_called_is_held_briefly_and_recognised_when_it_can);
	tcase_add_test(topic, peer_that_is_stopped_before_it_can_answer_keeps_its_address);
	tcase_add_test(topic, inquiry_ends_with_the_caller_that_it_is_about);
	tcase_add_test(topic, closing_peer_still_proves_itself);
	tcase_add_test(topic, peers_at_max_connections_still_prove_themselves);
	tcase_add_test(topic, callee_that_passes_a_call_on_is_not_taken_for_its_caller);
	tcase_add_test(topic, successor_that_knows_the_identity_is_sent_nothing);
	tcase_add_test(topic, sends_to_a_peer_that_cannot_be_called_leave_when_it_calls_again);
	tcase_add_test(runner_add_topic(suite, "crowd", setup_crowd, hosts_destroy),
		       senders_that_wait_their_turn_to_be_checked_all_get_their_addresses);
	return runner_run(suite);
}
