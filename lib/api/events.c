/* Taking, awaiting and returning events. */
#include "api/handles.h"
#include "core/quick.h"

static bool has_events(const struct endpoint *endpoint)
{
	return endpoint->events.queue.head != NULL;
}

static bool holds_every_buffer(const struct endpoint *endpoint)
{
	return endpoint->events.receives_taken >= endpoint->events.receive_limit;
}

static cci_status_t no_event(const struct endpoint *endpoint)
{
	if (!holds_every_buffer(endpoint))
		return CCI_EAGAIN;
	return error_set(CCI_ENOBUFS, "the program holds every receive buffer; return some events "
				      "or raise CCI_OPT_ENDPT_RECV_BUF_COUNT");
}

static inline cci_status_t take(struct endpoint *endpoint, cci_event_t **events, uint32_t capacity,
				uint32_t *count)
{
	endpoint_lock(endpoint);
	if (!has_events(endpoint) && !quick_poll(endpoint))
		(void)engine_poll(endpoint);
	if (!has_events(endpoint)) {
		cci_status_t status = no_event(endpoint);

		endpoint_unlock_politely(endpoint);
		pthread_testcancel();
		return status;
	}

	uint32_t taken = 0;

	while (taken < capacity && has_events(endpoint))
		events[taken++] = &event_take(endpoint)->public;
	*count = taken;
	quick_note_taken(endpoint, taken);
	endpoint_unlock(endpoint);
	return CCI_SUCCESS;
}

FLAT CCI_EXPORT int cci_get_event(cci_endpoint_t *endpoint, cci_event_t **event)
{
	struct endpoint *self = endpoint_from(endpoint);
	uint32_t count = 0;

	if (!event)
		return null_argument("event");
	*event = NULL;
	if (!self)
		return CCI_EINVAL;
	return take(self, event, 1, &count);
}

FLAT CCI_EXPORT int cci_get_events(cci_endpoint_t *endpoint, cci_event_t **events,
				   uint32_t capacity, uint32_t *count)
{
	struct endpoint *self = endpoint_from(endpoint);

	if (!count)
		return null_argument("count");
	*count = 0;
	if (!events)
		return null_argument("events");
	if (!capacity)
		return error_set(CCI_EINVAL, "the capacity is 0");
	if (!self)
		return CCI_EINVAL;
	return take(self, events, capacity, count);
}

static bool wait_is_over(const void *subject)
{
	const struct endpoint *endpoint = subject;

	return has_events(endpoint) || endpoint->ending.is_destroyed;
}

CCI_EXPORT int cci_wait_event(cci_endpoint_t *endpoint, cci_event_t **event,
			      const struct timeval *timeout)
{
	struct endpoint *self = endpoint_from(endpoint);
	uint64_t timeout_ns = NEVER;

	if (!event)
		return null_argument("event");
	*event = NULL;
	if (!self || duration_from(timeout, &timeout_ns) != CCI_SUCCESS)
		return CCI_EINVAL;
	endpoint_lock(self);
	if (!wait_is_over(self))
		(void)waiters_wait(
			self, (struct wait){wait_is_over, self,
					    saturating_add(engine_clock(self), timeout_ns), true});

	bool closing = self->ending.is_destroyed;

	if (!closing && has_events(self))
		*event = &event_take(self)->public;
	endpoint_unlock(self);
	if (closing)
		return error_set(CCI_ENODEV, "another thread has destroyed the endpoint");
	if (!*event)
		pthread_testcancel();
	return *event ? CCI_SUCCESS : CCI_ETIMEDOUT;
}

FLAT CCI_EXPORT int cci_return_event(cci_event_t *event)
{
	struct event *self = event_from(event);

	if (!self)
		return CCI_EINVAL;

	struct endpoint *endpoint = self->endpoint;

	endpoint_lock(endpoint);

	cci_status_t status = event_return(self);

	endpoint_unlock(endpoint);
	return status;
}

FLAT CCI_EXPORT int cci_return_events(cci_event_t *const *events, uint32_t count)
{
	cci_status_t first_failure = CCI_SUCCESS;
	struct endpoint *locked = NULL;

	if (count && !events)
		return null_argument("events");
	for (uint32_t i = 0; i < count; i++) {
		struct event *event = event_from(events[i]);

		if (event && event->endpoint != locked) {
			if (locked)
				endpoint_unlock(locked);
			locked = event->endpoint;
			endpoint_lock(locked);
		}

		cci_status_t status = event ? event_return(event) : CCI_EINVAL;

		if (first_failure == CCI_SUCCESS)
			first_failure = status;
	}
	if (locked)
		endpoint_unlock(locked);
	return first_failure;
}

CCI_EXPORT int cci_arm_os_handle(cci_endpoint_t *endpoint, int flags)
{
	struct endpoint *self = endpoint_from(endpoint);

	(void)flags;
	if (!self)
		return CCI_EINVAL;
	endpoint_lock(self);
	engine_before_sleep(self);

	bool busy = has_events(self);

	endpoint_unlock(self);
	return busy ? CCI_EBUSY : CCI_SUCCESS;
}
