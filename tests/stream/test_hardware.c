/* RMA by hardware, in the cases that random scenarios are too small or too kind to reach. */
#include "ledger.h"
#include "pipe.h"
#include "support/runner.h"

#define DRAIN_NS (5 * SECOND)
#define REVOKING_NS (2 * SECOND)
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
	*buffer = (struct buffer){.host = host,
				  .bytes = bytes,
				  .length = length,
				  .handle = *handle,
				  .registered = true};
}

static void post_rma(int direction)
{
	ck_assert_int_eq(cci_rma(connection, "done", 4, &local.handle, 0, &remote.handle, 0,
				 local.length, NULL, direction),
			 CCI_SUCCESS);
}

static void start_rma(uint64_t length, int direction)
{
	make_buffer(&local, initiator, length);
	make_buffer(&remote, target, length);
	content_fill(direction == CCI_FLAG_READ ? remote.bytes : local.bytes, length, TAG);
	post_rma(direction);
}

static void expect_completion(cci_status_t status)
{
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, status);
}

/* Leaves the handle in use, the local bytes marked and the remote ones zero. */
static void use_handle(uint64_t length)
{
	start_rma(length, CCI_FLAG_WRITE);
	expect_completion(CCI_SUCCESS);
	ck_assert_int_eq(cci_return_event(expect_event(target, CCI_EVENT_RECV)), CCI_SUCCESS);
	world_run_for(10 * MILLISECOND);
	memset(remote.bytes, 0, length);
}

static void deregister_remote(void)
{
	ck_assert_int_eq(cci_rma_deregister(target->endpoint, &remote.handle), CCI_SUCCESS);
	remote.registered = false;
}

static cci_rma_handle_t *register_remote_again(void)
{
	cci_rma_handle_t *handle = NULL;

	ck_assert_int_eq(cci_rma_register(target->endpoint, remote.bytes, remote.length,
					  CCI_FLAG_READ | CCI_FLAG_WRITE, &handle),
			 CCI_SUCCESS);
	return handle;
}

static void expect_nothing_moved(void)
{
	ck_assert(content_is_zero(remote.bytes, remote.length));
	ck_assert(content_matches(local.bytes, local.length, TAG));
}

static void expect_connection_works(void)
{
	ck_assert_int_eq(cci_send(connection, "x", 1, NULL, CCI_FLAG_BLOCKING), CCI_SUCCESS);
	ck_assert_uint_eq(expect_event(target, CCI_EVENT_RECV)->recv.len, 1);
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
	use_handle(LONG_BYTES);
	if (_i) {
		content_fill(remote.bytes, LONG_BYTES, TAG);
		memset(local.bytes, 0, LONG_BYTES);
	}
	initiator->deaf_until_ns = world.now_ns + 20 * MILLISECOND;
	post_rma(_i ? CCI_FLAG_READ : CCI_FLAG_WRITE);
	world_run_for(10 * MILLISECOND);
	ck_assert_uint_eq(pipes.latest->client.rma_count, 16);
	expect_event(target, CCI_EVENT_RECV);
	ck_assert(content_matches(_i ? local.bytes : remote.bytes, LONG_BYTES, TAG));
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, CCI_SUCCESS);
}
END_TEST

START_TEST(deregistering_in_mid_rma_fails_it_and_spares_the_connection)
{
	use_handle(LONG_BYTES);
	post_rma(_i & 1 ? CCI_FLAG_READ : CCI_FLAG_WRITE);
	buffer_deregister(_i & 2 ? &remote : &local);
	expect_completion(CCI_ERR_RMA_HANDLE);
	expect_connection_works();
}
END_TEST

START_TEST(deregistering_gives_up_on_hardware_whose_peer_is_cut_off)
{
	use_handle(KIB);

	uint64_t start_ns = world.now_ns;

	target->deaf_until_ns = start_ns + 2 * DRAIN_NS;
	post_rma(CCI_FLAG_WRITE);
	buffer_deregister(&local);
	ck_assert_uint_eq((world.now_ns - start_ns) / SECOND, DRAIN_NS / SECOND);
	ck_assert_int_eq(expect_event(initiator, CCI_EVENT_SEND)->send.status, CCI_ETIMEDOUT);
	world_run_for(2 * DRAIN_NS);
	ck_assert_uint_eq(remote.bytes[0], 0);
}
END_TEST

/* In the second run the initiator has not heard of the stall yet. */
START_TEST(rma_on_ro_never_passes_a_message_that_waits_for_a_buffer)
{
	use_handle(KIB);
	ck_assert_int_eq(
		cci_set_opt(target->endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, &(uint32_t){1}),
		CCI_SUCCESS);
	ck_assert_int_eq(cci_send(connection, "x", 1, NULL, CCI_FLAG_BLOCKING), CCI_SUCCESS);
	ck_assert_int_eq(cci_send(connection, "x", 1, NULL, CCI_FLAG_SILENT), CCI_SUCCESS);
	world_run_for(_i ? 0 : SECOND);
	post_rma(CCI_FLAG_WRITE);
	world_run_for(SECOND);
	expect_nothing_moved();
	ck_assert_int_eq(cci_return_event(expect_event(target, CCI_EVENT_RECV)), CCI_SUCCESS);
	world_run_for(SECOND);
	ck_assert(content_matches(remote.bytes, KIB, TAG));
}
END_TEST

START_TEST(stale_handle_touches_nothing_and_spares_the_connection)
{
	use_handle(KIB);
	deregister_remote();
	if (_i & 2)
		register_remote_again();
	for (int i = 0; i < 3; i++)
		post_rma(_i & 1 ? CCI_FLAG_READ : CCI_FLAG_WRITE);
	for (int i = 0; i < 3; i++)
		expect_completion(CCI_ERR_RMA_HANDLE);
	expect_nothing_moved();
	expect_connection_works();
}
END_TEST

START_TEST(stopped_peer_holds_up_deregistering_once_and_then_finds_its_handle_stale)
{
	use_handle(KIB);

	struct buffer first_local = local;
	struct buffer first_remote = remote;

	use_handle(KIB);

	uint64_t start_ns = world.now_ns;

	initiator->paused_until_ns = start_ns + 100 * SECOND;
	buffer_deregister(&first_remote);
	deregister_remote();
	register_remote_again();
	ck_assert_uint_eq((world.now_ns - start_ns) / SECOND, REVOKING_NS / SECOND);
	world_run_for(99 * SECOND - REVOKING_NS);
	/* The program runs before its library has read anything. */
	post_rma(CCI_FLAG_WRITE);
	expect_completion(CCI_ERR_RMA_HANDLE);
	expect_nothing_moved();
	expect_connection_works();
	buffer_deregister(&first_local);
}
END_TEST

START_TEST(write_that_is_held_up_on_its_way_never_lands_in_a_later_registration)
{
	use_handle(KIB);
	initiator->mute_until_ns = world.now_ns + 10 * SECOND;
	post_rma(CCI_FLAG_WRITE);
	deregister_remote();
	register_remote_again();
	world_run_for(10 * SECOND);
	expect_completion(CCI_ERR_RMA_HANDLE);
	expect_nothing_moved();
}
END_TEST

/* The memory was registered before, and its peer has answered late or at once. */
START_TEST(handle_in_steady_use_stays_with_the_hardware_and_never_waits)
{
	const int count = 50;

	use_handle(KIB);
	initiator->paused_until_ns = world.now_ns + (_i ? 2 * REVOKING_NS : 0);
	deregister_remote();
	world_run_for(2 * REVOKING_NS);
	remote.handle = *register_remote_again();
	post_rma(CCI_FLAG_WRITE);
	expect_completion(CCI_SUCCESS);

	uint64_t before = reached[PATH_HARDWARE_WRITE];

	for (int i = 1; i <= count; i++) {
		world_run_for(100 * MILLISECOND);
		post_rma(CCI_FLAG_WRITE);
		ck_assert_uint_eq(pipes.latest->client.rma_count, 1);
		expect_completion(CCI_SUCCESS);
	}
	ck_assert_uint_eq(reached[PATH_HARDWARE_WRITE], before + count);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated hardware");
	TCase *topic = runner_add_topic(suite, "hardware", setup, teardown);

	tcase_add_loop_test(topic, a_long_rma_goes_a_window_at_a_time, 0, 2);
	tcase_add_loop_test(topic, deregistering_in_mid_rma_fails_it_and_spares_the_connection, 0,
			    4);
	tcase_add_test(topic, deregistering_gives_up_on_hardware_whose_peer_is_cut_off);
	tcase_add_loop_test(topic, rma_on_ro_never_passes_a_message_that_waits_for_a_buffer, 0, 2);
	tcase_add_loop_test(topic, stale_handle_touches_nothing_and_spares_the_connection, 0, 4);
	tcase_add_test(topic,
		       stopped_peer_holds_up_deregistering_once_and_then_finds_its_handle_stale);
	tcase_add_test(topic, write_that_is_held_up_on_its_way_never_lands_in_a_later_registration);
	tcase_add_loop_test(topic, handle_in_steady_use_stays_with_the_hardware_and_never_waits, 0,
			    2);
	return runner_run(suite);
}
