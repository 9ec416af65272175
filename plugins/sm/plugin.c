/* sm: connections between the processes of one host, through shared memory. See docs/sm.md. */
#include "sm/attention.h"
#include "sm/fetch.h"
#include "sm/memory.h"
#include "sm/pipe.h"
#include "sm/traffic.h"
#include "sys/tunables.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
	MAX_IDS_TRIED = 4096
};

enum sm_key {
	KEY_PATH,
	KEY_PID,
	KEY_ID,
	KEY_ONE_COPY,
	KEY_ANY_USER,
	KEY_COUNT
};

static const struct cci_ctp_key keys[KEY_COUNT] = {
	[KEY_PATH] = {"path", CCI_CTP_KEY_TEXT, 0, 0, NULL,
		      "The directory for the endpoints' sockets; $TMPDIR/cci-UID if unset"},
	[KEY_PID] = {"pid", CCI_CTP_KEY_NUMBER, 0, UINT32_MAX, NULL,
		     "Stands in for the process id in the URI"},
	[KEY_ID] = {"id", CCI_CTP_KEY_NUMBER, 0, UINT32_MAX, NULL, "The first endpoint's number"},
	[KEY_ONE_COPY] =
		{"one_copy", CCI_CTP_KEY_BOOLEAN, 0, 1, "on",
		 "Read large transfers straight from a peer's memory where that is allowed"},
	[KEY_ANY_USER] = {"any_user", CCI_CTP_KEY_BOOLEAN, 0, 1, "off",
			  "Connect with the processes of other users"},
};

const struct cci_ctp_core *core;

static cci_status_t sm_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return CCI_SUCCESS;
}

/* The estimates are sock's, scaled by the ratios that cci-perf measured on one host. */
static cci_status_t sm_describe(const struct cci_ctp_binding *binding, struct cci_ctp_facts *facts)
{
	uint64_t ptrace_scope = 0;

	(void)tunable_number("/proc/sys/kernel/yama/ptrace_scope", &ptrace_scope);

	bool one_copy = binding->values[KEY_ONE_COPY].number && ptrace_scope == 0;

	facts->capabilities = CCI_DEVICE_SAME_HOST_ONLY | (one_copy ? CCI_DEVICE_ONE_COPY_RMA : 0);
	facts->latency_ns = 700;
	facts->bytes_per_second = 5000000000;
	return CCI_SUCCESS;
}

static void close_descriptors(const struct sm *sm)
{
	if (sm->epoll_fd >= 0)
		(void)close(sm->epoll_fd);
	if (sm->board_fd >= 0)
		(void)close(sm->board_fd);
}

static void sm_close(struct cci_ctp_endpoint *endpoint)
{
	struct sm *sm = endpoint->state;

	listener_close(&sm->listener);
	close_descriptors(sm);
	memory_unmap(sm->board, sizeof(*sm->board));
	free(sm);
}

/* The child has none of the mappings. */
static void sm_abandon(struct cci_ctp_endpoint *endpoint)
{
	struct sm *sm = endpoint->state;

	LIST_FOR_EACH (node, &sm->pipes) {
		struct pipe *pipe = CONTAINER_OF(node, struct pipe, member);

		pipe->token = 0;
		(void)close(pipe->fd);
	}
	(void)close(sm->listener.fd);
	close_descriptors(sm);
}

static cci_status_t listen_at(struct sm *sm, const char *service)
{
	cci_status_t status = place_set_service(&sm->listener.place, service);

	if (status == CCI_SUCCESS)
		status = place_format_uri(&sm->listener.place, sm->endpoint->uri);
	return status == CCI_SUCCESS ? listener_open(&sm->listener, sm->any_user) : status;
}

/* A URI that was configured must be predictable. Any other had better not be used again. */
static cci_status_t listen_anywhere(struct sm *sm, const struct cci_ctp_value *values)
{
	static _Atomic uint32_t next_id;
	bool is_configured = values[KEY_PID].text || values[KEY_ID].text;
	uint32_t pid = values[KEY_PID].text ? (uint32_t)values[KEY_PID].number : (uint32_t)getpid();
	uint32_t first_id = values[KEY_ID].text ? (uint32_t)values[KEY_ID].number : 0;
	cci_status_t status = CCI_EBUSY;

	for (uint32_t i = 0; i < MAX_IDS_TRIED && status == CCI_EBUSY; i++) {
		char service[NAME_MAX_CHARACTERS];

		(void)snprintf(service, sizeof(service), "%u/%u", pid,
			       is_configured ? first_id + i : next_id++);
		status = listen_at(sm, service);
	}
	return status;
}

static cci_status_t open_parts(struct sm *sm, const struct cci_ctp_binding *binding)
{
	struct epoll_event interest = {.events = EPOLLIN};
	cci_status_t status = memory_create("cci-board", sizeof(*sm->board), &sm->board_fd);

	if (status == CCI_SUCCESS)
		status = memory_map(sm->board_fd, sizeof(*sm->board), (void **)&sm->board);
	if (status == CCI_SUCCESS && !memory_commit(sm->board, sizeof(*sm->board)))
		status = core->fail_errno(errno, "cannot get shared memory");
	if (status == CCI_SUCCESS)
		status = place_prepare(&sm->listener.place, binding->values[KEY_PATH].text,
				       sm->any_user);
	if (status != CCI_SUCCESS)
		return status;
	listeners_sweep(&sm->listener.place);
	status = binding->service ? listen_at(sm, binding->service)
				  : listen_anywhere(sm, binding->values);
	if (status != CCI_SUCCESS)
		return status;
	sm->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (sm->epoll_fd < 0 || epoll_ctl(sm->epoll_fd, EPOLL_CTL_ADD, sm->listener.fd, &interest))
		return core->fail_resource(errno, CCI_CTP_WATCHES, "cannot make an epoll set");
	return CCI_SUCCESS;
}

static cci_status_t sm_open(struct cci_ctp_endpoint *endpoint,
			    const struct cci_ctp_binding *binding)
{
	struct sm *sm = calloc(1, sizeof(*sm));

	if (!sm)
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");
	endpoint->state = sm;
	sm->endpoint = endpoint;
	sm->one_copy = binding->values[KEY_ONE_COPY].number;
	sm->any_user = binding->values[KEY_ANY_USER].number;
	sm->accept_again_ns = NEVER;
	sm->epoll_fd = -1;
	sm->board_fd = -1;
	sm->listener.fd = -1;
	list_init(&sm->pipes);
	attention_init(sm);

	cci_status_t status = open_parts(sm, binding);

	if (status != CCI_SUCCESS) {
		sm_close(endpoint);
		return status;
	}
	endpoint->descriptors[endpoint->descriptor_count++] = sm->epoll_fd;
	return CCI_SUCCESS;
}

static cci_status_t sm_connect(struct cci_ctp_endpoint *endpoint,
			       struct cci_ctp_connection *connection,
			       const union cci_ctp_address *peer, const void *data,
			       uint32_t data_len)
{
	(void)peer;
	(void)data;
	(void)data_len;
	if (connection->attribute > CCI_CONN_ATTR_UU)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED, "sm has no multicast; use sock");
	return pipe_connect(endpoint->state, connection);
}

static void sm_release(struct cci_ctp_connection *connection)
{
	traffic_say_farewell(connection->state);
	pipe_free(connection->state);
}

static void sm_flush(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle)
{
	const struct sm *sm = endpoint->state;

	(void)now_ns;
	(void)idle;
	endpoint->deadline_ns = sm->accept_again_ns;
}

static bool sm_fetch(struct cci_ctp_connection *connection, uint8_t *destination, uint64_t address,
		     uint32_t length, uint32_t epoch)
{
	return fetch_loan(connection->state, destination, address, length, epoch);
}

static void sm_recall(struct cci_ctp_connection *connection)
{
	fetch_recall(connection->state);
}

/* Rings have no round trip, window or MTU. */
static void sm_measure(struct cci_ctp_endpoint *endpoint, struct cci_ctp_connection *connection,
		       cci_stats_t *stats)
{
	struct ucred peer = {0};

	(void)stats;
	if (!connection || !endpoint->measured_peer)
		return;
	(void)getsockopt(((const struct pipe *)connection->state)->fd, SOL_SOCKET, SO_PEERCRED,
			 &peer, &(socklen_t){sizeof(peer)});
	endpoint->measured_peer->process_id = (uint32_t)peer.pid;
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "sm",
	.keys = keys,
	.key_count = KEY_COUNT,
	.names_itself = true,
	.probe = sm_probe,
	.open = sm_open,
	.close = sm_close,
	.abandon = sm_abandon,
	.connect = sm_connect,
	.release = sm_release,
	.progress = attention_progress,
	.flush = sm_flush,
	.transmit = traffic_transmit,
	.describe = sm_describe,
	.arm = attention_arm,
	.glance = attention_glance,
	.measure = sm_measure,
	.fetch = sm_fetch,
	.recall = sm_recall,
};
