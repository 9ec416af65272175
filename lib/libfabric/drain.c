#include "libfabric/drain.h"

#include "libfabric/calls.h"

#include <inttypes.h>
#include <unistd.h>

enum {
	PAUSE_US = 500,
	/* More than the probes of a silent peer add up to in a linger. */
	PROGRESS_BYTES = 64 << 10,
	/* The port's traffic that a byte of the endpoint's may account for, with resends. */
	TRAFFIC_FACTOR = 4
};

/* The library shows progress only for a whole port, so that counts while it could be our own. */
struct progress {
	uint64_t last_ns;
	const struct list *oldest;
	uint64_t traffic, traffic_limit;
};

static struct request *request_at(struct list *node)
{
	return CONTAINER_OF(node, struct request, member);
}

static uint64_t traffic_of(const struct port *port)
{
	cci_stats_t stats;

	(void)cci_get_endpoint_stats(port->endpoint, &stats, sizeof(stats));
	return stats.bytes_sent + stats.bytes_received;
}

static struct progress progress_start(const struct ep *ep)
{
	struct progress progress = {clock_now_ns(), NULL, traffic_of(ep->port), 0};

	progress.traffic_limit = progress.traffic;
	LIST_FOR_EACH (node, &ep->requests[TRANSMIT])
		progress.traffic_limit += TRAFFIC_FACTOR * request_at(node)->length;
	return progress;
}

static bool has_lingered(const struct ep *ep, struct progress *progress)
{
	uint64_t traffic = min_u64(traffic_of(ep->port), progress->traffic_limit);

	if (progress->oldest != ep->requests[TRANSMIT].next ||
	    traffic >= progress->traffic + PROGRESS_BYTES)
		*progress = (struct progress){clock_now_ns(), ep->requests[TRANSMIT].next, traffic,
					      progress->traffic_limit};
	return clock_now_ns() - progress->last_ns >= port_linger_us(ep->port) * MICROSECOND;
}

static void give_up(struct ep *ep)
{
	LIST_FOR_EACH (node, &ep->requests[TRANSMIT])
		if (cci_cancel(ep->port->endpoint, request_at(node)) == CCI_SUCCESS)
			drain_note_outcome(ep, CCI_ETIMEDOUT);
}

/* A connection has the linger as its timeout by now, so the library gives up on its work. */
static void drain(struct ep *ep)
{
	int (*end_receive)(cci_endpoint_t *, const void *) =
		ep->is_closing ? cci_cancel : cci_withdraw;
	struct port *port = ep->port;
	struct progress progress = progress_start(ep);

	LIST_FOR_EACH (node, &ep->requests[RECEIVE])
		while (end_receive(port->endpoint, request_at(node)) == CCI_ENOMEM)
			(void)usleep(PAUSE_US);
	while (!list_is_empty(&ep->requests[TRANSMIT]) || !list_is_empty(&ep->requests[RECEIVE])) {
		bool was_busy = port_dispatch(port);

		if (ep->type != FI_EP_MSG && has_lingered(ep, &progress)) {
			give_up(ep);
			progress.last_ns = clock_now_ns();
		} else if (!was_busy) {
			lock_release(&port->lock);
			(void)usleep(PAUSE_US);
			lock_take(&port->lock);
		}
	}
}

/* Injects have no record to wait for, so a flush stands for them, even in a queue that is full. */
static void flush_injects(struct ep *ep)
{
	struct request *request = request_new(ep, TRANSMIT, &(struct call){0});
	const cci_op_t flush = {.size = sizeof(flush),
				.kind = CCI_OP_FLUSH,
				.connection = ep->link.connection,
				.context = request};

	if (!request)
		return;

	uint32_t limit = port_set_send_limit(ep->port, UINT32_MAX);

	if (cci_post(ep->port->endpoint, &flush) != CCI_SUCCESS)
		request_end(request);
	(void)port_set_send_limit(ep->port, limit);
}

void drain_begin(struct ep *ep, bool is_closing)
{
	lock_take(&ep->port->lock);
	ep->is_closing = is_closing;
	if (ep->link.state == LINK_OPEN)
		flush_injects(ep);
	lock_release(&ep->port->lock);
}

int drain_finish(struct ep *ep)
{
	lock_take(&ep->port->lock);
	drain(ep);

	uint64_t dropped = ep->dropped;
	int status = ep->drop_status;

	lock_release(&ep->port->lock);
	if (!dropped)
		return 0;
	FI_WARN(&provider, FI_LOG_EP_CTRL,
		"dropped %" PRIu64
		" unfinished operations: the peer did not take them within the linger\n",
		dropped);
	return -provider_errno(status);
}

void drain_note_outcome(struct ep *ep, int status)
{
	if (status != CCI_ETIMEDOUT && status != CCI_ERR_RNR)
		return;
	ep->dropped++;
	ep->drop_status = status;
}
