#include "verbs/events.h"

#include "util/readiness.h"
#include "verbs/manager.h"
#include "verbs/peer.h"
#include "verbs/site.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define LOOK_INTERVAL_NS MILLISECOND
#define EAGER_NS MILLISECOND

enum {
	MAX_EVENTS_PER_LOOK = 16
};

enum descriptor {
	FD_COMPLETIONS,
	FD_MANAGER,
	FD_DEVICE,
	FD_COUNT
};

cci_status_t events_open(struct verbs *verbs)
{
	int *descriptors = verbs->endpoint->descriptors;

	verbs->manager = rdma_create_event_channel();
	if (!verbs->manager)
		return fail_to("open the connection manager", errno);
	verbs->completions = ibv_create_comp_channel(verbs->context);
	if (!verbs->completions)
		return fail_to("open a completion channel", errno);
	verbs->inert_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (verbs->inert_fd < 0)
		return fail_to("open a descriptor", errno);
	descriptors[FD_COMPLETIONS] = verbs->completions->fd;
	descriptors[FD_MANAGER] = verbs->manager->fd;
	descriptors[FD_DEVICE] = verbs->context->async_fd;
	verbs->endpoint->descriptor_count = FD_COUNT;
	for (int i = 0; i < FD_COUNT; i++)
		if (fcntl(descriptors[i], F_SETFL, O_NONBLOCK) != 0)
			return fail_to("set up a descriptor", errno);
	return CCI_SUCCESS;
}

void events_fail_device(struct verbs *verbs, const char *reason)
{
	if (verbs->is_dead)
		return;
	core->log(CCI_CTP_LOG_WARN, "verbs: %s has failed: %s", verbs->site.device, reason);
	verbs->is_dead = true;
	/* A removed device's descriptors are readable for ever, and the threads would spin. */
	(void)dup3(verbs->inert_fd, verbs->endpoint->descriptors[FD_COMPLETIONS], O_CLOEXEC);
	(void)dup3(verbs->inert_fd, verbs->endpoint->descriptors[FD_DEVICE], O_CLOEXEC);
}

/* Devices differ in whether a queue pair notices, or ever recovers, so all of them end here. */
static void take_port_error(struct verbs *verbs)
{
	LIST_FOR_EACH (node, &verbs->peers) {
		struct peer *peer = CONTAINER_OF(node, struct peer, member);

		if (!peer->is_group)
			peer_fail(peer, "the port is down");
	}
}

static void take_async(struct verbs *verbs, const struct ibv_async_event *event)
{
	const char *name = ibv_event_type_str(event->event_type);

	switch (event->event_type) {
	case IBV_EVENT_DEVICE_FATAL:
	case IBV_EVENT_CQ_ERR:
	case IBV_EVENT_SRQ_ERR:
		events_fail_device(verbs, name);
		break;
	case IBV_EVENT_PORT_ERR:
		if (event->element.port_num == verbs->site.port)
			take_port_error(verbs);
		break;
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
		if (event->element.qp->qp_context)
			peer_fail(event->element.qp->qp_context, name);
		break;
	default:
		core->log(CCI_CTP_LOG_CTP, "verbs: %s: %s", verbs->site.device, name);
	}
}

/* Each queue has at most one notice waiting, and one that is left keeps the descriptor readable. */
static void read_notice(struct verbs *verbs)
{
	struct ibv_cq *cq = NULL;
	void *queue = NULL;

	if (ibv_get_cq_event(verbs->completions, &cq, &queue) != 0)
		return;
	ibv_ack_cq_events(cq, 1);
	((struct completion_queue *)queue)->is_armed = false;
}

static bool read_async(struct verbs *verbs)
{
	struct ibv_async_event event;

	if (ibv_get_async_event(verbs->context, &event) != 0)
		return false;
	take_async(verbs, &event);
	ibv_ack_async_event(&event);
	return !verbs->is_dead;
}

/* An id cannot be destroyed before its event is acknowledged, which frees the private data. */
static bool read_manager(struct verbs *verbs)
{
	struct rdma_cm_event *given = NULL;
	uint8_t data[OFFER_BYTES];

	if (rdma_get_cm_event(verbs->manager, &given) != 0)
		return false;

	struct rdma_cm_event event = *given;
	struct rdma_conn_param *terms = &event.param.conn;
	uint32_t length = terms->private_data ? min_u32(terms->private_data_len, OFFER_BYTES) : 0;

	if (length)
		memcpy(data, terms->private_data, length);
	terms->private_data = data;
	terms->private_data_len = (uint8_t)length;
	(void)rdma_ack_cm_event(given);
	manager_take_event(verbs, &event);
	events_expect(verbs);
	return true;
}

/* librdmacm opens a device when an event first names it. */
static void take_manager_events(struct verbs *verbs)
{
	core->hold_stdio();
	for (int i = 0; i < MAX_EVENTS_PER_LOOK; i++)
		if (!read_manager(verbs))
			break;
	(void)core->release_stdio(-1);
}

void events_expect(struct verbs *verbs)
{
	verbs->eager_until_ns = core->now_ns(verbs->endpoint) + EAGER_NS;
}

bool events_look(struct verbs *verbs)
{
	struct pollfd fds[FD_COUNT];

	if (!verbs->endpoint->watched && verbs->now_ns < verbs->next_look_ns &&
	    verbs->now_ns >= verbs->eager_until_ns)
		return false;
	verbs->next_look_ns = verbs->now_ns + LOOK_INTERVAL_NS;
	for (int i = 0; i < FD_COUNT; i++)
		fds[i] = (struct pollfd){verbs->endpoint->descriptors[i], POLLIN, 0};
	if (wait_readable(fds, FD_COUNT, &(struct timespec){0}) <= 0)
		return false;
	if (fds[FD_COMPLETIONS].revents)
		read_notice(verbs);
	for (int i = 0; fds[FD_DEVICE].revents && i < MAX_EVENTS_PER_LOOK; i++)
		if (!read_async(verbs))
			break;
	if (fds[FD_DEVICE].revents & (POLLERR | POLLHUP))
		events_fail_device(verbs, "it was removed");
	if (fds[FD_MANAGER].revents)
		take_manager_events(verbs);
	return true;
}
