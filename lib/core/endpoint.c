#include "core/endpoint.h"

#include "core/auto/links.h"
#include "core/upcalls.h"
#include "sys/entropy.h"
#include "sys/error.h"
#include "sys/log.h"

#include <unistd.h>

enum {
	DEFAULT_SEND_BUFFERS = 16384,
	DEFAULT_RECEIVE_BUFFERS = 32768,
	DEFAULT_POSTED_RECEIVES = 1 << 20,
	DEFAULT_UNEXPECTED_BYTES = 64 << 20,
	DEFAULT_SEND_TIMEOUT_US = 64000000
};

uint64_t endpoint_random(struct endpoint *endpoint)
{
	uint64_t count = endpoint->random_count++;

	return siphash(&endpoint->random_key, &count, sizeof(count));
}

static cci_status_t open_only_link(struct endpoint *endpoint, const struct endpoint_plan *plan)
{
	const struct cci_ctp *transport = plan->device->transport;
	const struct cci_ctp_endpoint *opened = &endpoint->links[0].ctp;
	cci_status_t status = link_open(endpoint, transport, &plan->binding);

	if (transport->names_itself)
		memcpy(endpoint->uri, opened->uri, sizeof(endpoint->uri) - 1);
	else
		uri_format(endpoint->uri, transport->name, &plan->advertised, opened->port);
	return status;
}

static cci_status_t open_parts(struct endpoint *endpoint, const struct endpoint_plan *plan)
{
	int error = entropy_fill(&endpoint->random_key, sizeof(endpoint->random_key));

	if (error)
		return error_set_errno(error, "cannot get random numbers");
	endpoint->identity = endpoint_random(endpoint) | 1;
	endpoint->regions.owner = (uint32_t)endpoint_random(endpoint) & HANDLE_MAX_OWNER;
	endpoint->failure_event = event_new(endpoint, CCI_EVENT_ENDPOINT_DEVICE_FAILED, NULL);
	if (!endpoint->failure_event)
		return error_set(CCI_ENOMEM, "out of memory for an endpoint");
	endpoint->failure_event->public.dev_failed.endpoint = &endpoint->public;

	const struct device *device = plan->device;
	cci_status_t status = device->crypto ? device->crypto->open(&core_upcalls, device->key_path,
								    &endpoint->keyring)
					     : CCI_SUCCESS;

	if (status == CCI_SUCCESS)
		status = device->is_auto ? auto_open_links(endpoint, plan)
					 : open_only_link(endpoint, plan);
	if (status != CCI_SUCCESS)
		return status;
	status = waiters_open(endpoint, plan->with_handle);
	return status == CCI_SUCCESS ? engine_start(endpoint) : status;
}

void endpoint_free(struct endpoint *endpoint)
{
	engine_stop(endpoint);
	regions_destroy(&endpoint->regions);
	links_close(endpoint);
	events_destroy(endpoint);
	LIST_FOR_EACH (node, &endpoint->connections)
		connection_free(CONTAINER_OF(node, struct connection, member));
	if (endpoint->keyring)
		endpoint->device->crypto->close(endpoint->keyring);
	endpoint->protocol->free_endpoint(endpoint);
	counters_destroy(&endpoint->counters);
	log_write(CCI_CTP_LOG_MEM,
		  "endpoint %p frees its buffers: %zu bytes of heap and %zu for huge pages",
		  (void *)endpoint, endpoint->pool.heap_bytes, endpoint->pool.huge_bytes);
	pool_destroy(&endpoint->pool);
	waiters_close(&endpoint->waiters);
	lock_destroy(&endpoint->engine.lock);
	free(endpoint);
}

cci_status_t endpoint_create(const struct endpoint_plan *plan, struct endpoint **made)
{
	struct endpoint *endpoint = calloc(1, sizeof(*endpoint));

	if (!endpoint)
		return error_set(CCI_ENOMEM, "out of memory for an endpoint");
	endpoint->public.device = &plan->device->public;
	endpoint->device = plan->device;
	endpoint->protocol = plan->protocol;
	endpoint->engine.threads = plan->threads;
	endpoint->events.send_limit = DEFAULT_SEND_BUFFERS;
	endpoint->events.receive_limit = DEFAULT_RECEIVE_BUFFERS;
	endpoint->send_timeout_us = DEFAULT_SEND_TIMEOUT_US;
	endpoint->linger_us = (uint32_t)(plan->device->linger_ns / MICROSECOND);
	endpoint->posted_limit = DEFAULT_POSTED_RECEIVES;
	endpoint->unexpected_limit = DEFAULT_UNEXPECTED_BYTES;
	endpoint->has_addresses = plan->has_addresses;
	endpoint->stash_budget =
		(struct stash_budget){&endpoint->pool, plan->device->limits.reassembly_bytes,
				      plan->device->limits.reassembly_bytes / 2};
	lock_init(&endpoint->engine.lock,
		  plan->is_single_threaded ? BIAS_AGAIN_AND_AGAIN : BIAS_UNTIL_SHARED);
	waiters_init(&endpoint->waiters);
	list_init(&endpoint->connections);
	list_init(&endpoint->starved);

	cci_status_t status = open_parts(endpoint, plan);

	if (status != CCI_SUCCESS) {
		endpoint_free(endpoint);
		return status;
	}
	log_write(CCI_CTP_LOG_EP, "endpoint %s is open on device %s", endpoint->uri,
		  plan->device->public.name);
	*made = endpoint;
	return CCI_SUCCESS;
}

void endpoint_abandon(struct endpoint *endpoint)
{
	endpoint->inherited = true;
	for (uint32_t i = 0; i < endpoint->link_count; i++)
		endpoint->links[i].transport->abandon(&endpoint->links[i].ctp);
	endpoint->engine.threads->abandon(endpoint->engine.progress);
	(void)close(endpoint->waiters.wake_fd);
	if (endpoint->waiters.queue_fd >= 0)
		(void)close(endpoint->waiters.queue_fd);
}

void endpoint_fail_device(struct endpoint *endpoint)
{
	log_write(CCI_CTP_LOG_ERR, "device %s has failed under endpoint %s",
		  endpoint->device->public.name, endpoint->uri);
	endpoint->device_failed = true;
	event_queue(endpoint->device_lost);
	endpoint->device_lost = NULL;
	connections_visit(endpoint, connection_break_if_live, CCI_ERR_DEVICE_DEAD);
	endpoint->protocol->fail_endpoint(endpoint, CCI_ERR_DEVICE_DEAD);
}
