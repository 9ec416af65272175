#include "core/link.h"

#include "core/dial.h"
#include "core/endpoint.h"
#include "sys/identity.h"
#include "sys/limit.h"
#include "sys/log.h"
#include "util/ascii.h"

/* A link is lively for this long after its last input. */
#define LIVELY_NS MILLISECOND
/* While another is lively, a quiet link is left for this long, or longer if its polls are slow. */
#define QUIET_GAP_NS (40 * MICROSECOND)
#define QUIET_GAP_IN_POLLS 100

cci_status_t link_open(struct endpoint *endpoint, const struct cci_ctp *transport,
		       const struct cci_ctp_binding *binding)
{
	struct link *link = &endpoint->links[endpoint->link_count];

	*link = (struct link){.ctp = {.deadline_ns = NEVER,
				      .stats = &endpoint->stats,
				      .crypto = endpoint->device->crypto,
				      .keyring = endpoint->keyring},
			      .transport = transport,
			      .carrier = transport->transmit ? &stream_carrier : transport,
			      .endpoint = endpoint,
			      .binding = *binding};
	streams_init(&link->streams);
	if (endpoint->keyring) {
		const struct identity identity = identity_read();

		link->ctp.host_id = identity_host_id(&identity);
	}

	cci_status_t status = transport->open(&link->ctp, &link->binding);

	link->binding.service = NULL;
	if (status != CCI_SUCCESS)
		return status;
	endpoint->link_count++;
	if (transport->pin)
		regions_pin_with(&endpoint->regions, link);
	for (uint32_t i = 0; i < link->ctp.descriptor_count; i++)
		endpoint->descriptors[endpoint->descriptor_count++] = link->ctp.descriptors[i];
	return CCI_SUCCESS;
}

/* The kernel shows twice what it has granted. */
static void note_buffer(const struct device *device, const char *key, uint32_t shown_bytes)
{
	uint32_t wanted_bytes = device->binding.socket_buffer_bytes;
	char wanted[LIMIT_BYTES_TEXT];
	char cap[LIMIT_BYTES_TEXT];

	if (shown_bytes / 2 + 1 < wanted_bytes)
		log_write(device->bufsize_is_configured ? CCI_CTP_LOG_WARN : CCI_CTP_LOG_INFO,
			  "device %.80s: bufsize is %s, but the socket buffer limit is %s; raise "
			  "it with sysctl -w net.core.%s=%u",
			  device->public.name, limit_format_bytes(wanted_bytes, wanted),
			  limit_format_bytes(shown_bytes / 2, cap), key, wanted_bytes);
}

void link_note_buffers(const struct link *link, uint32_t receive_bytes, uint32_t send_bytes)
{
	note_buffer(link->endpoint->device, "rmem_max", receive_bytes);
	note_buffer(link->endpoint->device, "wmem_max", send_bytes);
}

/* Backwards, so that whoever gets the port next finds the names that follow from it free. */
void links_close(struct endpoint *endpoint)
{
	while (endpoint->link_count) {
		struct link *link = &endpoint->links[--endpoint->link_count];

		link->transport->close(&link->ctp);
	}
	endpoint->descriptor_count = 0;
	free(endpoint->stream_requests.tickets);
	endpoint->stream_requests.tickets = NULL;
}

struct link *link_named(struct endpoint *endpoint, const char *name)
{
	for (uint32_t i = 0; i < endpoint->link_count; i++)
		if (ascii_same(endpoint->links[i].transport->name, name))
			return &endpoint->links[i];
	return NULL;
}

static bool poll_link(struct link *link, enum cci_ctp_haste haste, bool watched)
{
	link->ctp.watched = watched;
	link->is_stirred = true;
	return link->transport->progress(&link->ctp, link->endpoint->engine.now_ns, haste);
}

/*
 * A system call for each quiet transport would cost a lively one more than its own round trip. So
 * those wait their turn, unless the program would go to sleep on their input.
 */
static bool receive_several(struct endpoint *endpoint, enum cci_ctp_haste haste, bool watched)
{
	const uint64_t now_ns = endpoint->engine.now_ns;
	uint32_t lively = 0;
	bool arrived = false;

	for (uint32_t i = 0; i < endpoint->link_count; i++) {
		struct link *link = &endpoint->links[i];

		if (now_ns >= link->heard_ns + LIVELY_NS)
			continue;
		lively |= 1U << i;
		if (poll_link(link, haste, watched)) {
			link->heard_ns = now_ns;
			arrived = true;
		}
	}

	bool may_skip = lively &&
			(!watched || (haste != CCI_CTP_HASTE_NONE && endpoint->events.queue.head));

	for (uint32_t i = 0; i < endpoint->link_count; i++) {
		struct link *link = &endpoint->links[i];

		if (lively >> i & 1 ||
		    (may_skip && now_ns < link->quiet_until_ns && now_ns < link->ctp.deadline_ns))
			continue;

		uint64_t start_ns = lively ? engine_clock(endpoint) : now_ns;

		if (poll_link(link, haste, watched)) {
			link->heard_ns = now_ns;
			arrived = true;
		} else if (lively) {
			uint64_t took_ns = engine_clock(endpoint) - start_ns;

			link->quiet_until_ns = now_ns + clamp_u64(QUIET_GAP_IN_POLLS * took_ns,
								  QUIET_GAP_NS, LIVELY_NS);
		}
	}
	return arrived;
}

bool links_receive(struct endpoint *endpoint, enum cci_ctp_haste haste, bool watched)
{
	return endpoint->link_count == 1 ? poll_link(endpoint->links, haste, watched)
					 : receive_several(endpoint, haste, watched);
}

struct link *link_in_use(struct endpoint *endpoint)
{
	struct link *found = NULL;

	if (endpoint->link_count == 1)
		return endpoint->links;
	for (uint32_t i = 0; i < endpoint->link_count; i++) {
		if (endpoint->engine.now_ns >= endpoint->links[i].heard_ns + LIVELY_NS)
			continue;
		if (found)
			return NULL;
		found = &endpoint->links[i];
	}
	return found;
}

void link_fail(struct link *link)
{
	struct endpoint *endpoint = link->endpoint;

	if (link->has_failed)
		return;
	link->has_failed = true;
	if (!link->is_optional) {
		if (endpoint->failure_event)
			endpoint->device_lost = endpoint->failure_event;
		endpoint->failure_event = NULL;
		return;
	}
	log_write(CCI_CTP_LOG_ERR, "%s has failed under endpoint %s, which goes on without it",
		  link->transport->name, endpoint->uri);
	LIST_FOR_EACH (node, &endpoint->connections) {
		struct connection *connection = CONTAINER_OF(node, struct connection, member);

		if (connection->link == link && connection->phase != CONNECTION_ENDED &&
		    !dial_can_move_on(connection))
			connection_condemn(connection, CCI_ERR_DEVICE_DEAD);
	}
}
