/* An endpoint raises a connect's request once, however often and however late it is repeated. */
#include "flow.h"
#include "support/runner.h"

enum {
	SERVER,
	CLIENT,
	OTHER, /* another client, another server, or another address of the client's */
	STRANGER,
	HOST_COUNT,
	MANY_REQUESTS = 1100,
	MANY_GREETINGS = 1 << 20
};

static struct host *hosts;
static bool loses_rejects, loses_requests;
/* What is sent to the first goes to the second, which answers in its name. */
static struct host *front, *back;

static bool forward(const struct datagram *datagram, struct host *from, struct host *to)
{
	host_take(to, datagram_new(from, to, datagram->bytes, datagram->length));
	return false;
}

static bool steer(const struct datagram *datagram)
{
	struct wire_header header;
	struct reader body;

	if (datagram->to == &hosts[STRANGER])
		return false;
	ck_assert(datagram_open(datagram, &header, &body));
	if ((loses_rejects && header.kind == WIRE_REJECT) ||
	    (loses_requests && datagram->from == &hosts[CLIENT] && header.kind != WIRE_HELLO))
		return false;
	if (datagram->to == front)
		return forward(datagram, datagram->from, back);
	return datagram->from != back || forward(datagram, front, datagram->to);
}

static void set_up(void)
{
	hosts = stage_open(HOST_COUNT,
			   (struct network){.delay_ns = 50 * MICROSECOND, .filter = steer});
	loses_rejects = true;
	loses_requests = false;
	front = back = NULL;
}

static void call(int client)
{
	ck_assert_int_eq(cci_connect(hosts[client].endpoint, hosts[SERVER].uri, NULL, 0,
				     CCI_CONN_ATTR_RO, NULL, 0, NULL),
			 CCI_SUCCESS);
}

/* Gives how many the host raises within a second. */
static uint32_t answer_requests(int host, bool accept)
{
	cci_event_t *event = NULL;
	uint32_t count = 0;

	world_run_for(SECOND);
	while (cci_get_event(hosts[host].endpoint, &event) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_CONNECT_REQUEST) {
			ck_assert_int_eq(accept ? cci_accept(event, NULL) : cci_reject(event),
					 CCI_SUCCESS);
			count++;
		}
		ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	}
	return count;
}

static void expect_outcome(cci_status_t status)
{
	cci_event_t *event = NULL;

	loses_rejects = false;
	ck_assert_uint_eq(answer_requests(SERVER, true), 0);
	ck_assert_int_eq(cci_get_event(hosts[CLIENT].endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->connect.status, status);
}

static void be_rejected_unawares(void)
{
	call(CLIENT);
	ck_assert_uint_eq(answer_requests(SERVER, false), 1);
}

static void greet_and_connect_many(void)
{
	uint8_t hello[WIRE_SMALLEST_DATAGRAM];
	struct writer writer = wire_begin(
		hello, sizeof(hello),
		(struct wire_header){.kind = WIRE_HELLO, .detail = hosts_key.crypto != NULL});
	size_t length = wire_seal(hello, &writer);

	for (int i = 0; i < MANY_REQUESTS; i++)
		call(OTHER);
	ck_assert_uint_eq(answer_requests(SERVER, true), MANY_REQUESTS);
	for (int i = 0; i < MANY_GREETINGS; i++) {
		host_take(&hosts[SERVER],
			  datagram_new(&hosts[STRANGER], &hosts[SERVER], hello, length));
		if (i % 64 == 0)
			world_run_for(MILLISECOND);
	}
	call(OTHER);
	ck_assert_uint_eq(answer_requests(SERVER, true), 1);
	ck_assert_uint_eq(hosts[SERVER].host_drops, 0);
}

START_TEST(a_rejected_request_is_not_raised_again_after_a_million_greetings)
{
	be_rejected_unawares();
	greet_and_connect_many();
	expect_outcome(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(a_request_that_never_arrived_is_raised_after_a_million_greetings)
{
	loses_requests = true;
	call(CLIENT);
	world_run_for(SECOND);
	greet_and_connect_many();
	loses_requests = false;
	ck_assert_uint_eq(answer_requests(SERVER, true), 1);
	expect_outcome(CCI_SUCCESS);
}
END_TEST

START_TEST(a_request_is_not_raised_again_from_a_new_address)
{
	be_rejected_unawares();
	front = &hosts[OTHER];
	back = &hosts[CLIENT];
	expect_outcome(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(two_servers_at_one_address_raise_a_request_once_each)
{
	be_rejected_unawares();
	front = &hosts[SERVER];
	back = &hosts[OTHER];
	ck_assert_uint_eq(answer_requests(OTHER, false), 1);
	front = back = NULL;
	expect_outcome(CCI_ECONNREFUSED);
}
END_TEST

START_TEST(a_server_that_restarts_before_its_answer_arrives_is_asked_again)
{
	be_rejected_unawares();
	host_kill(&hosts[SERVER]);
	world_run_for(SECOND);
	ck_assert_int_eq(host_open(&hosts[SERVER]), CCI_SUCCESS);
	ck_assert_uint_eq(answer_requests(SERVER, true), 1);
	expect_outcome(CCI_SUCCESS);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated requests");
	TCase *topic = runner_add_topic(suite, "requests", set_up, stage_close);

	tcase_add_test(topic, a_rejected_request_is_not_raised_again_after_a_million_greetings);
	tcase_add_test(topic, a_request_that_never_arrived_is_raised_after_a_million_greetings);
	tcase_add_test(topic, a_request_is_not_raised_again_from_a_new_address);
	tcase_add_test(topic, two_servers_at_one_address_raise_a_request_once_each);
	tcase_add_test(topic, a_server_that_restarts_before_its_answer_arrives_is_asked_again);
	return runner_run(suite);
}
