/*
 * What a software device never does by itself. The library runs on a real device, and this program
 * stands between it and rdma-core, to add events and to damage what is sent.
 */
#include "support/peer.h"
#include "support/runner.h"
#include "support/usage.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define REAL(function) (*(__typeof__(&(function)) *)&(void *){dlsym(RTLD_NEXT, #function)})

enum {
	VERSION_OFFSET = 3,
	/* Of the high byte of the credits that a segment's header returns. */
	RETURNED_OFFSET = 6
};

enum failure {
	FATAL_EVENT,
	REMOVAL_EVENT,
	HANG_UP,
	FAILURE_COUNT
};

static struct device_spec device = {.transport = "verbs"};
static struct node client, server;
static struct pair pair;

/* One for each endpoint. */
static struct tap {
	struct ibv_context *context;
	int real_fd;
	int pipe[2];
} taps[3];
static int tap_count, client_event_fd;
static atomic_bool removes_device, damages_connect, damages_accept, damages_send, refuses_send;
static int (*real_post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
	if (atomic_exchange(&refuses_send, false)) {
		*refused = request;
		return EINVAL;
	}
	if (request->opcode == IBV_WR_SEND && atomic_exchange(&damages_send, false))
		((uint8_t *)(uintptr_t)request->sg_list->addr)[RETURNED_OFFSET] = 0xff;
	return real_post_send(qp, request, refused);
}

/* From here until the next function, the plugin sees a pipe as its descriptor of device events. */
struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct tap *tap = &taps[tap_count++];

	*tap = (struct tap){.context = context, .real_fd = context->async_fd};
	EXPECT_SYSCALL(pipe2(tap->pipe, O_CLOEXEC));
	context->async_fd = tap->pipe[0];
	real_post_send = context->ops.post_send;
	context->ops.post_send = post_send;
	return REAL(ibv_create_comp_channel)(context);
}

int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	taps[tap_count - 1].context->async_fd = taps[tap_count - 1].real_fd;
	return REAL(rdma_listen)(id, backlog);
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	const struct tap *tap = taps;

	while (tap->context != context)
		tap++;
	return read(tap->pipe[0], event, sizeof(*event)) == sizeof(*event) ? 0 : -1;
}

void ibv_ack_async_event(struct ibv_async_event *event)
{
	(void)event;
}

int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event)
{
	int result = REAL(rdma_get_cm_event)(channel, event);

	if (result == 0 && (*event)->event == RDMA_CM_EVENT_ADDR_RESOLVED && removes_device)
		(*event)->event = RDMA_CM_EVENT_DEVICE_REMOVAL;
	return result;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	((uint8_t *)conn_param->private_data)[VERSION_OFFSET] += damages_connect;
	return REAL(rdma_connect)(id, conn_param);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	((uint8_t *)conn_param->private_data)[VERSION_OFFSET] += damages_accept;
	return REAL(rdma_accept)(id, conn_param);
}

static void setup(void)
{
	usage_mark();
	library_start(&device, NULL);
	server = node_open();
	client = node_open();
	client_event_fd = taps[1].pipe[1];
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

static void teardown(void)
{
	EXPECT_OK(cci_finalize());
}

static void inject(enum ibv_event_type type, int port)
{
	struct ibv_async_event event = {.element.port_num = port, .event_type = type};

	ck_assert_int_eq(write(client_event_fd, &event, sizeof(event)), sizeof(event));
}

/* Leaves send 1 outstanding, for want of a receive buffer at the server. */
static void start_stuck_send(void)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	EXPECT_OK(send_numbered(pair.client, 0, 8, CCI_FLAG_BLOCKING));
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
}

START_TEST(lost_device_raises_its_event_fails_operations_and_then_is_quiet)
{
	struct pollfd handle = {client.handle, POLLIN, 0};

	start_stuck_send();
	removes_device = _i == REMOVAL_EVENT;
	if (_i == REMOVAL_EVENT)
		connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 2, 0);
	else if (_i == FATAL_EVENT)
		inject(IBV_EVENT_DEVICE_FATAL, 0);
	else
		close(client_event_fd);

	cci_event_t *event = expect_event(&client, CCI_EVENT_ENDPOINT_DEVICE_FAILED);

	ck_assert_ptr_eq(event->dev_failed.endpoint, client.endpoint);
	EXPECT_OK(cci_return_event(event));
	expect_completion(&client, 1, CCI_ERR_DEVICE_DEAD);
	if (_i == REMOVAL_EVENT)
		(void)expect_connect(&client, 2, CCI_ERR_DEVICE_DEAD);
	EXPECT_STATUS(
		cci_connect(client.endpoint, server.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_ERR_DEVICE_DEAD);
	expect_no_event(&client);
	expect_no_wake_ups(200);
	ck_assert_int_eq(poll(&handle, 1, 0), 0);
}
END_TEST

START_TEST(error_of_its_own_port_alone_ends_an_endpoints_connections)
{
	inject(IBV_EVENT_PORT_ERR, 99);
	expect_no_event(&client);
	expect_delivery(pair.client, &server);
	start_stuck_send();
	for (int port = 1; port <= 4; port++)
		inject(IBV_EVENT_PORT_ERR, port);
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	expect_message(&server, 0, 8);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 16);

	struct node other = node_open();

	expect_delivery(pair_open(&client, &other, CCI_CONN_ATTR_RO).client, &other);
}
END_TEST

START_TEST(other_version_is_refused_at_once_by_either_side)
{
	damages_connect = _i == 0;
	damages_accept = _i == 1;
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 2, 0);
	(void)expect_connect(&client, 2, CCI_ECONNREFUSED);
	expect_no_event(&server);
	ck_assert_uint_eq(node_stats(&server).dropped_malformed, _i == 0);
	expect_delivery(pair.client, &server);
}
END_TEST

START_TEST(false_credits_or_a_refused_post_end_that_connection_alone)
{
	struct pair bystander = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	expect_no_wake_ups(100);
	damages_send = _i == 0;
	refuses_send = _i == 1;
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	expect_no_event(&server);
	ck_assert_uint_eq(node_stats(&server).dropped_malformed, _i == 0);
	expect_delivery(bystander.client, &server);
}
END_TEST

START_TEST(datagrams_flow_again_after_their_queue_pair_fails)
{
	struct pair unreliable = pair_open(&client, &server, CCI_CONN_ATTR_UU);

	/* On iWARP they take the pipe, which the test before covers. */
	if (unreliable.client->max_send_size < MAX_MESSAGE_BYTES) {
		expect_no_wake_ups(100);
		refuses_send = true;
		EXPECT_OK(send_numbered(unreliable.client, 1, 8, CCI_FLAG_SILENT));
		expect_no_event(&client);
		ck_assert_uint_eq(node_stats(&client).send_errors, 1);
	}
	expect_delivery(unreliable.client, &server);
	expect_delivery(unreliable.server, &client);
}
END_TEST

START_TEST(read_reaches_the_writable_part_of_a_partly_read_only_region)
{
	struct region remote = region_open(&server, KIB(64), 1, CCI_FLAG_READ);
	/* The guest's kernel does not pin read-only memory that is shared. */
	struct region local = {.bytes = mmap(NULL, KIB(128), PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			       .length = KIB(128)};

	EXPECT_SYSCALL(mprotect(local.bytes + KIB(64), KIB(64), PROT_READ));
	region_register(&local, &client, CCI_FLAG_READ);
	EXPECT_OK(cci_rma(pair.client, NULL, 0, &local.handle, 0, &remote.handle, 0, KIB(64), NULL,
			  CCI_FLAG_READ | CCI_FLAG_BLOCKING));
	ck_assert_int_eq(memcmp(local.bytes, remote.bytes, KIB(64)), 0);
}
END_TEST

START_TEST(constant_data_can_be_written_to_a_peer_and_read_by_one)
{
	static const uint8_t constant[8192] = {1, 2, [8191] = 3};
	struct region source = {.bytes = (uint8_t *)constant, .length = sizeof(constant)};

	region_register(&source, &client, CCI_FLAG_READ);
	for (uint32_t reads = 0; reads < 2; reads++) {
		struct region sink = region_open(&server, sizeof(constant), 1, CCI_FLAG_WRITE);

		EXPECT_OK(reads ? region_transfer(pair.server, &sink, &source, 0,
						  CCI_FLAG_READ | CCI_FLAG_BLOCKING)
				: region_transfer(pair.client, &source, &sink, 0,
						  CCI_FLAG_WRITE | CCI_FLAG_BLOCKING));
		ck_assert_int_eq(memcmp(sink.bytes, constant, sizeof(constant)), 0);
	}
}
END_TEST

START_TEST(connect_that_a_stopped_server_leaves_unanswered_holds_nothing_up)
{
	struct peer peer = peer_start(&(struct peer_spec){.device = device});

	setup();
	child_pause(&peer.process);

	uint64_t start_ms = now_ms();

	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 2, 300);
	(void)expect_connect(&client, 2, CCI_ETIMEDOUT);
	expect_no_event(&client);
	node_close(&client);
	/* Soft-iWARP gives up after 10 s. */
	ck_assert_uint_lt(now_ms() - start_ms, 9000);
	child_kill(&peer.process);
	teardown();
	WAIT_UNTIL(usage_new_threads().count == 0);
}
END_TEST

int main(int argc, char **argv)
{
	if (argc != 2) {
		fprintf(stderr, "usage: %s IP-OF-AN-RDMA-DEVICE\n", argv[0]);
		return EXIT_FAILURE;
	}
	device.ip = argv[1];

	Suite *suite = suite_create("verbs-device");
	TCase *topic = runner_add_topic(suite, "injected", setup, teardown);

	tcase_add_loop_test(topic, lost_device_raises_its_event_fails_operations_and_then_is_quiet,
			    0, FAILURE_COUNT);
	tcase_add_test(topic, error_of_its_own_port_alone_ends_an_endpoints_connections);
	tcase_add_loop_test(topic, other_version_is_refused_at_once_by_either_side, 0, 2);
	tcase_add_loop_test(topic, false_credits_or_a_refused_post_end_that_connection_alone, 0, 2);
	tcase_add_test(topic, datagrams_flow_again_after_their_queue_pair_fails);
	tcase_add_test(topic, read_reaches_the_writable_part_of_a_partly_read_only_region);
	tcase_add_test(topic, constant_data_can_be_written_to_a_peer_and_read_by_one);
	topic = runner_add_topic(suite, "unanswered", NULL, NULL);
	tcase_add_test(topic, connect_that_a_stopped_server_leaves_unanswered_holds_nothing_up);
	return runner_run(suite);
}
