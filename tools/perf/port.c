#include "port.h"

#include <cci/ext.h>
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "meter.h"

#define POLLS_PER_CLOCK_READ 1024

void fail_with_status(int status, const char *action)
{
	const char *detail = cci_last_error();

	errx(EXIT_FAILURE, "cannot %s: %s%s%s", action, cci_strerror(NULL, (cci_status_t)status),
	     *detail ? ": " : "", detail);
}

static cci_device_t *const *start_library(void)
{
	cci_device_t *const *devices = NULL;
	uint32_t capabilities = 0;

	require(cci_init(CCI_ABI_VERSION, 0, &capabilities), "start the library");
	require(cci_get_devices(&devices), "list the devices");
	if (!*devices)
		errx(EXIT_FAILURE, "there is no device; see cci-info");
	return devices;
}

static cci_device_t *first_with(cci_device_t *const *devices, const char *transport)
{
	while (*devices && strcasecmp((*devices)->transport, transport) != 0)
		devices++;
	return *devices;
}

/* A device with no address, such as sm's, would take the host for a name. */
static struct site site_on(cci_device_t *device, const char *transport, const char *host)
{
	cci_setting_t *const *settings = NULL;

	if (!device)
		errx(EXIT_FAILURE, "no device has the transport \"%s\"; see cci-info", transport);
	require(cci_get_settings(device, &settings), "list the settings");
	while (*settings && strcmp((*settings)->key, "ip") != 0)
		settings++;
	return (struct site){device, *settings ? host : NULL};
}

struct site site_open(const char *transport, const char *host)
{
	cci_device_t *const *devices = start_library();

	return site_on(transport ? first_with(devices, transport) : devices[0], transport, host);
}

struct site site_open_for(const char *uri, const char *host)
{
	cci_device_t *const *devices = start_library();
	char scheme[32];

	(void)snprintf(scheme, sizeof(scheme), "%.*s", (int)strcspn(uri, ":"), uri);

	cci_device_t *device = first_with(devices, scheme);

	if (!device)
		device = first_with(devices, "auto");
	if (!device && strcasecmp(scheme, "cci") == 0)
		device = devices[0];
	return site_on(device, scheme, host);
}

void site_close(void)
{
	require(cci_finalize(), "stop the library");
}

struct port port_open(struct site site, unsigned flags)
{
	struct port port = {NULL, NO_HANDLE, flags & PORT_BATCHED};
	int hints = flags & PORT_SINGLE_THREAD ? CCI_ENDPOINT_SINGLE_THREAD : 0;
	cci_os_handle_t *handle = flags & PORT_BLOCKING ? &port.handle : NULL;
	int status = site.host ? cci_create_endpoint_at(site.device, site.host, hints,
							&port.endpoint, handle)
			       : cci_create_endpoint(site.device, hints, &port.endpoint, handle);

	/* A server on this host may have taken the port that the config file names. */
	if (status == CCI_EBUSY && !(flags & PORT_ADVERTISED))
		status = cci_create_endpoint_at(site.device, "0", hints, &port.endpoint, handle);
	require(status, "create an endpoint");
	return port;
}

void port_close(struct port port)
{
	require(cci_destroy_endpoint(port.endpoint), "destroy the endpoint");
}

char *port_uri(struct port port)
{
	char *uri = NULL;

	require(cci_get_opt(port.endpoint, CCI_OPT_ENDPT_URI, (void *)&uri), "get the URI");
	return uri;
}

static cci_event_t *spin(struct port port, int timeout_ms)
{
	uint64_t deadline_ns = 0;

	for (;;) {
		for (int i = 0; i < POLLS_PER_CLOCK_READ; i++) {
			cci_event_t *event = port_poll(port);

			if (event)
				return event;
		}
		if (deadline_ns == 0)
			deadline_ns = monotonic_ns() + (uint64_t)timeout_ms * (NS_PER_S / 1000);
		else if (monotonic_ns() >= deadline_ns)
			return NULL;
	}
}

static cci_event_t *block(struct port port, int timeout_ms)
{
	struct pollfd handle = {.fd = port.handle, .events = POLLIN};

	for (;;) {
		cci_event_t *event = port_poll(port);

		if (event)
			return event;

		int ready = poll(&handle, 1, timeout_ms);

		if (ready < 0 && errno != EINTR)
			err(EXIT_FAILURE, "cannot wait on the OS handle");
		if (ready <= 0)
			return NULL;
	}
}

cci_event_t *port_await(struct port port, int timeout_ms)
{
	return port.handle == NO_HANDLE ? spin(port, timeout_ms) : block(port, timeout_ms);
}
