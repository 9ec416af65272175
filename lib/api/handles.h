/* Turns the program's handles into the core's objects, or fails with EINVAL and a sentence. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include "core/endpoint.h"
#include "sys/error.h"
#include "sys/log.h"

/* The interface returns statuses as int, and compilers make an enum with no negatives unsigned. */
#pragma GCC diagnostic ignored "-Wsign-conversion"

#define CCI_EXPORT __attribute__((visibility("default")))

#define MAX_STRUCT_BYTES 4096
#define TRACE_CALL(...) LOG_TRACE(CCI_CTP_LOG_FUNC, __VA_ARGS__)

static inline cci_status_t null_argument(const char *name)
{
	(void)error_set(CCI_EINVAL, "%s is NULL", name);
	return CCI_EINVAL;
}

static inline bool is_usable(const struct endpoint *endpoint)
{
	if (endpoint->inherited)
		(void)error_set(CCI_EINVAL, "a forked child cannot use its parent's endpoint");
	return !endpoint->inherited;
}

static inline struct endpoint *endpoint_from(cci_endpoint_t *handle)
{
	struct endpoint *endpoint = (struct endpoint *)handle;

	if (!endpoint)
		(void)null_argument("the endpoint");
	return endpoint && is_usable(endpoint) ? endpoint : NULL;
}

static inline struct connection *connection_from(cci_connection_t *handle)
{
	struct connection *connection = (struct connection *)handle;

	if (!connection)
		(void)null_argument("the connection");
	return connection && is_usable(connection->endpoint) ? connection : NULL;
}

static inline struct event *event_from(cci_event_t *handle)
{
	struct event *event = (struct event *)handle;

	if (!event)
		(void)null_argument("the event");
	return event && is_usable(event->endpoint) ? event : NULL;
}

/* The program's struct may be older or newer than ours. */
static inline cci_status_t copy_out(const void *ours, size_t our_size, void *theirs, size_t size)
{
	if (size == our_size) {
		memcpy(theirs, ours, our_size);
		return CCI_SUCCESS;
	}
	memset(theirs, 0, size);
	memcpy(theirs, ours, min_u64(size, our_size));
	return CCI_SUCCESS;
}

/* The same for a struct that says its size, of which ours is still the first version. */
static inline cci_status_t check_size(const void *theirs, size_t size, size_t our_size,
				      const char *type)
{
	if (size < our_size || size > MAX_STRUCT_BYTES)
		return error_set(CCI_EINVAL, "the size is %zu; set it to sizeof(%s)", size, type);
	for (size_t i = our_size; i < size; i++)
		if (((const uint8_t *)theirs)[i])
			return error_set(CCI_ERR_NOT_IMPLEMENTED,
					 "the %s sets a member that this library lacks", type);
	return CCI_SUCCESS;
}

static inline cci_status_t check_counter(const cci_counter_t *counter,
					 const struct endpoint *endpoint)
{
	return counter && counter->endpoint != endpoint
		       ? error_set(CCI_EINVAL, "the counter is another endpoint's")
		       : CCI_SUCCESS;
}

/* NULL gives NEVER. */
static inline cci_status_t duration_from(const struct timeval *timeout, uint64_t *duration_ns)
{
	*duration_ns = NEVER;
	if (!timeout)
		return CCI_SUCCESS;
	if (timeout->tv_sec < 0 || timeout->tv_usec < 0)
		return error_set(CCI_EINVAL, "the timeout is negative");
	if ((uint64_t)timeout->tv_sec < NEVER / SECOND &&
	    (uint64_t)timeout->tv_usec < NEVER / MICROSECOND)
		*duration_ns = saturating_add((uint64_t)timeout->tv_sec * SECOND,
					      (uint64_t)timeout->tv_usec * MICROSECOND);
	return CCI_SUCCESS;
}

#endif
