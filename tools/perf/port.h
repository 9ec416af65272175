/* An endpoint and the way to wait on it. A failure here ends the program with its cause. */
#ifndef PERF_PORT_H
#define PERF_PORT_H

#include <cci/ext.h>
#include <stdbool.h>

#define NO_HANDLE (-1)
#define BATCH_EVENTS 64

/* Where endpoints are made. */
struct site {
	cci_device_t *device;
	const char *host; /* NULL for the device's own address */
};

struct port {
	cci_endpoint_t *endpoint;
	cci_os_handle_t handle; /* NO_HANDLE if the endpoint is polled */
	bool is_batched;
};

enum port_flags {
	PORT_POLLED = 0,
	PORT_BLOCKING = 1 << 0,	  /* has an OS handle, and sleeps on it */
	PORT_ADVERTISED = 1 << 1, /* must have the device's port number, if that names one */
	PORT_BATCHED = 1 << 2,	  /* takes and returns a test's events with the batch calls */
	PORT_SINGLE_THREAD = 1 << 3,
};

_Noreturn void fail_with_status(int status, const char *action);

static inline void require(int status, const char *action)
{
	if (status != CCI_SUCCESS)
		fail_with_status(status, action);
}

/* Starts the library, and picks the transport's first device, or the default one for NULL. */
struct site site_open(const char *transport, const char *host);
/* The same for a device that can reach the URI. */
struct site site_open_for(const char *uri, const char *host);
void site_close(void);

struct port port_open(struct site site, unsigned flags);
void port_close(struct port port);

/* The caller frees it. */
char *port_uri(struct port port);

/* The next event, or NULL if none is waiting. */
static inline cci_event_t *port_poll(struct port port)
{
	cci_event_t *event = NULL;
	int status = cci_get_event(port.endpoint, &event);

	if (status != CCI_EAGAIN)
		require(status, "get an event");
	return event;
}

/* The same for up to BATCH_EVENTS. Gives how many. */
static inline uint32_t port_poll_batch(struct port port, cci_event_t **events)
{
	uint32_t count = 0;
	int status = cci_get_events(port.endpoint, events, BATCH_EVENTS, &count);

	if (status != CCI_EAGAIN)
		require(status, "get events");
	return count;
}

static inline cci_details_t event_details(cci_event_t *event)
{
	cci_details_t details;

	require(cci_get_details(event, &details, sizeof(details)), "get an event's details");
	return details;
}

/* The next event, by spinning or by sleeping in poll(); NULL once about that time has passed. */
cci_event_t *port_await(struct port port, int timeout_ms);

#endif
