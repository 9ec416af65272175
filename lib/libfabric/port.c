#include "libfabric/port.h"

#include "libfabric/av.h"
#include "libfabric/cntr.h"
#include "libfabric/connect.h"
#include "libfabric/memory.h"

#include <unistd.h>

enum {
	SLOT_SHIFT = 1,
	SERIAL_SHIFT = 17,
	MAX_SLOTS = UINT16_MAX,
	FIRST_PAUSE_US = 50,
	LONGEST_PAUSE_US = 10000
};

static int apply_parameter(cci_endpoint_t *endpoint, const char *parameter, uint64_t unit,
			   cci_opt_name_t option)
{
	size_t value = 0;

	if (fi_param_get(&provider, parameter, &value) != 0)
		return CCI_SUCCESS;
	if (value > UINT32_MAX / unit) {
		FI_WARN(&provider, FI_LOG_CORE, "%s is at most %u\n", parameter,
			(unsigned)(UINT32_MAX / unit));
		return CCI_EINVAL;
	}
	return cci_set_opt(endpoint, option, &(uint32_t){(uint32_t)(value * unit)});
}

int port_open_endpoint(const struct naming *naming, const union name *source, int flags,
		       uint32_t notices, cci_endpoint_t **endpoint, cci_os_handle_t *handle)
{
	char service[URI_BYTES];
	int status = cci_create_endpoint_at(
		naming->device, name_to_service(naming, source, service), flags, endpoint, handle);

	if (status != CCI_SUCCESS)
		return provider_fail(status == CCI_EBUSY ? EADDRINUSE : status);
	status = cci_set_opt(*endpoint, CCI_OPT_ENDPT_NOTICES, &notices);
	if (status == CCI_SUCCESS)
		status = apply_parameter(*endpoint, "timeout", SECOND / MICROSECOND,
					 CCI_OPT_ENDPT_SEND_TIMEOUT);
	if (status == CCI_SUCCESS)
		status = apply_parameter(*endpoint, "unexpected_bytes", 1,
					 CCI_OPT_ENDPT_UNEXPECTED_BYTES);
	if (status == CCI_SUCCESS)
		return 0;

	int result = provider_fail(status);

	(void)cci_destroy_endpoint(*endpoint);
	*endpoint = NULL;
	return result;
}

int port_open(struct domain *domain, const union name *source, struct port **made)
{
	struct port *port = calloc(1, sizeof(*port));
	int flags = CCI_ENDPOINT_ADDRESSES | CCI_ENDPOINT_SINGLE_THREAD;
	int result = port ? port_open_endpoint(&domain->naming, source, flags, CCI_NOTICE_WRITTEN,
					       &port->endpoint, NULL)
			  : -FI_ENOMEM;

	if (result) {
		free(port);
		return result;
	}
	port->domain = domain;
	port->users = 1;
	lock_init(&port->lock, BIAS_AGAIN_AND_AGAIN);
	list_init(&port->tallies);
	list_init(&port->exposures);
	list_init(&port->spare_requests);
	list_append(&domain->ports, &port->member);
	result = cci_get_opt(port->endpoint, CCI_OPT_ENDPT_URI, &port->uri) == CCI_SUCCESS
			 ? memory_join(port)
			 : -FI_ENOMEM;
	if (result)
		port_release(port);
	else
		*made = port;
	return result;
}

bool port_leave(struct port *port)
{
	if (--port->users)
		return false;
	if (port->has_pacer)
		pthread_join(port->pacer, NULL);
	if (port->domain->hub == port)
		port->domain->hub = NULL;
	list_remove(&port->member);
	memory_leave(port);
	cntrs_leave(port);
	av_leave(port);
	return true;
}

int port_close(struct port *port)
{
	int status = cci_destroy_endpoint(port->endpoint);
	int result = status == CCI_SUCCESS ? 0 : provider_fail(status);

	if (port->group)
		(void)cci_group_close(port->group);
	requests_free(&port->spare_requests);
	lock_destroy(&port->lock);
	free(port->slots);
	free(port->uri);
	free(port);
	return result;
}

void port_release(struct port *port)
{
	if (port_leave(port))
		(void)port_close(port);
}

uint32_t port_linger_us(const struct port *port)
{
	uint32_t linger_us = 0;

	(void)cci_get_opt(port->endpoint, CCI_OPT_ENDPT_LINGER, &linger_us);
	return linger_us;
}

uint32_t port_set_send_limit(const struct port *port, uint32_t limit)
{
	uint32_t earlier = 0;

	(void)cci_get_opt(port->endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, &earlier);
	(void)cci_set_opt(port->endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, &limit);
	return earlier;
}

static bool add_slots(struct port *port)
{
	uint32_t count = min_u32(2 * port->slot_count + 1, MAX_SLOTS);
	struct ep **slots =
		count > port->slot_count ? realloc(port->slots, count * sizeof(struct ep *)) : NULL;

	if (!slots)
		return false;
	while (port->slot_count < count)
		slots[port->slot_count++] = NULL;
	port->slots = slots;
	return true;
}

int port_attach(struct port *port, struct ep *ep)
{
	uint32_t slot = 0;

	lock_take(&port->lock);
	while (slot < port->slot_count && port->slots[slot])
		slot++;

	bool has_slot = slot < port->slot_count || add_slots(port);

	if (has_slot) {
		port->slots[slot] = ep;
		port->users++;
		ep->port = port;
		ep->slot = (uint16_t)slot;
		ep->serial = ++port->last_id;
		ep->id = (uintptr_t)ep->serial << SERIAL_SHIFT | slot << SLOT_SHIFT | 1;
	}
	lock_release(&port->lock);
	return has_slot ? 0 : -FI_ENOMEM;
}

void port_detach(struct port *port, const struct ep *ep)
{
	lock_take(&port->lock);
	port->slots[ep->slot] = NULL;
	lock_release(&port->lock);
}

struct ep *port_find(const struct port *port, uintptr_t id)
{
	uint16_t slot = (uint16_t)(id >> SLOT_SHIFT);
	struct ep *ep = slot < port->slot_count ? port->slots[slot] : NULL;

	return ep && ep->id == id ? ep : NULL;
}

void port_progress(struct port *port)
{
	lock_take(&port->lock);
	port_dispatch(port);
	lock_offer_bias(&port->lock);
	lock_release(&port->lock);
}

int port_handle(struct port *port)
{
	lock_take(&port->lock);

	int status = port->group ? CCI_SUCCESS : cci_group_open(&port->group, &port->handle);

	if (status == CCI_SUCCESS)
		status = cci_set_group(port->endpoint, port->group);

	int result = status == CCI_SUCCESS ? port->handle : provider_fail(status);

	lock_release(&port->lock);
	return result;
}

/* It polls, since a handle would slow the port's messages for good. */
static void *pace(void *argument)
{
	struct port *port = argument;

	lock_take(&port->lock);
	for (uint32_t pause_us = FIRST_PAUSE_US; port->handshakes;
	     pause_us = min_u32(pause_us + pause_us / 4, LONGEST_PAUSE_US)) {
		lock_release(&port->lock);
		(void)usleep(pause_us);
		lock_take(&port->lock);
		port_dispatch(port);
		connect_expire(port);
	}
	port->is_pacing = false;
	lock_release(&port->lock);
	return NULL;
}

int port_begin_handshake(struct port *port)
{
	if (!port->is_pacing) {
		if (port->has_pacer)
			pthread_join(port->pacer, NULL);
		port->has_pacer = provider_start_thread(&port->pacer, pace, port) == 0;
		port->is_pacing = port->has_pacer;
	}
	port->handshakes += port->is_pacing;
	return port->is_pacing ? 0 : -FI_ENOMEM;
}
