/* RMA by hardware, in the cases that random scenarios are too small or too kind to reach. */
#include "ledger.h"
#include "pipe.h"
#include "support/runner.h"

#define DRAIN_NS (5 * SECOND)
/* Over twice what may be outstanding, and no multiple of a chunk. */
#define LONG_BYTES (33 * MIB + 1)

enum {
	TAG = 77
};

static struct host *initiator, *target;
static cci_connection_t *connection;
static struct buffer local, remote;

static cci_event_t *expect_event(const struct host *host, cci_event_type_t type)
{
	cci_event_t *event = NULL;

	ck_assert_int_eq(cci_wait_event(host->endpoint, &event, &(struct timeval){.tv_sec = 1}),
			 CCI_SUCCESS);
	ck_assert_int_eq(event->type, type);
	return event;
}

static void make_buffer(struct buffer *buffer, struct host *host, uint64_t length)
{
	cci_rma_handle_t *handle = NULL;
	uint8_t *bytes = world_alloc(length);

	ck_assert_int_eq(cci_rma_register(host->endpoint, bytes, length,
					  CCI_FLAG_READ | CCI_FLAG_WRITE, &handle),
			 CCI_SUCCESS);
	*buffer = (struct buffer){host, bytes, length, *handle, true};
}

static void start_rma(uint64_t length, int direction)
{
	make_buffer(&local, initiator, length);
	make_buffer(&remote, target, length);
	content_fill(direction == CCI_FLAG_READ ? remote.bytes : local.bytes, length, TAG);
	ck_assert_int_eq(cci_rma(connection, "done", 4, &local.handle, 0, &remote.handle, 0, length,
				 NULL, direction),
			 CCI_SUCCESS);
}

static void setup(void)
{
	world_reset(1);
	pipes_reset();
	pipes.rma_limit = UINT32_MAX;
	initiator = hosts_create(2);
	target = initiator + 1;
	ck_assert_int_eq(host_open(initiator), CCI_SUCCESS);
	ck_assert_int_eq(host_open(target), CCI_SUCCESS);
	ck_assert_int_eq(cci_connect(initiator->endpoint, target->uri, NULL, 0, CCI_CONN_ATTR_RO,
				     NULL, 0, NULL),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_accept(expect_event(target, CCI_EVENT_CONNECT_REQUEST), NULL),
			 CCI_SUCCESS);
	connection = expect_event(initiator, CCI_EVENT_CONNECT)->connect.connection;
	expect_event(target, CCI_EVENT_ACCEPT);
}

static void teardown(void)
{
	buffer_deregister(&local);
	buffer_deregister(&remote);
	hosts_destroy();
}

START_TEST(a_long_rma_goes_a_window_at_a_time)
{
	initiator->deaf_until_ns = world.now_ns + 20 * MILLISECOND;
	start_rma(LONG_BYTES, _i ? CCI_FLAG_READ : CCI_FLAG_WRITE);
	world_run_for(10 * MILLISECOND);
	ck_assert_uint_eq(pipes.latest->client.rma_count, 16);
	expect_event(target, CCI_EVENT_RECV);
	ck_assert(content_matches(_i ? local.bytes : remote.bytes, LONG_BYTES, TAG));
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, CCI_SUCCESS);
}
END_TEST

START_TEST(deregistering_in_mid_rma_fails_it_and_spares_the_connection)
{
	start_rma(LONG_BYTES, _i ? CCI_FLAG_READ : CCI_FLAG_WRITE);
	buffer_deregister(&local);
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, CCI_ERR_RMA_HANDLE);
	ck_assert_int_eq(cci_send(connection, "x", 1, NULL, CCI_FLAG_BLOCKING), CCI_SUCCESS);
	ck_assert_uint_eq(expect_event(target, CCI_EVENT_RECV)->recv.len, 1);
}
END_TEST

START_TEST(deregistering_gives_up_on_hardware_whose_peer_is_cut_off)
{
	uint64_t start_ns = world.now_ns;

	target->deaf_until_ns = start_ns + 2 * DRAIN_NS;
	start_rma(KIB, CCI_FLAG_WRITE);
	buffer_deregister(&local);
	ck_assert_uint_eq((world.now_ns - start_ns) / SECOND, DRAIN_NS / SECOND);
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, CCI_ETIMEDOUT);
	world_run_for(2 * DRAIN_NS);
	ck_assert_uint_eq(remote.bytes[0], 0);
}
END_TEST

START_TEST(rma_on_ro_waits_out_a_stall_and_then_goes)
{
	ck_assert_int_eq(
		cci_set_opt(target->endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, &(uint32_t){1}),
		CCI_SUCCESS);
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(cci_send(connection, "x", 1, NULL, CCI_FLAG_SILENT), CCI_SUCCESS);
	world_run_for(SECOND);
	start_rma(KIB, CCI_FLAG_WRITE);
	world_run_for(SECOND);
	ck_assert_uint_eq(remote.bytes[0], 0);
	ck_assert_int_eq(cci_return_event(expect_event(target, CCI_EVENT_RECV)), CCI_SUCCESS);
	world_run_for(SECOND);
	ck_assert(content_matches(remote.bytes, KIB, TAG));
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated hardware");
	TCase *topic = runner_add_topic(suite, "hardware", setup, teardown);

	tcase_add_loop_test(topic, a_long_rma_goes_a_window_at_a_time, 0, 2);
	tcase_add_loop_test(topic, deregistering_in_mid_rma_fails_it_and_spares_the_connection, 0,
			    2);
	tcase_add_test(topic, deregistering_gives_up_on_hardware_whose_peer_is_cut_off);
	tcase_add_test(topic, rma_on_ro_waits_out_a_stall_and_then_goes);
	return runner_run(suite);
}
