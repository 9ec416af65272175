/* The few steps that every example takes. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <cci.h>
#include <err.h>
#include <stdlib.h>

#define PATIENCE_S 5

/* Ends the program unless a call, or the status in an event, is a success. */
#define CHECK(status) check_status((cci_status_t)(status), #status)

static inline void check_status(cci_status_t status, const char *what)
{
	if (status != CCI_SUCCESS)
		errx(EXIT_FAILURE, "%s: %s", what, cci_strerror(NULL, status));
}

/* One client's trouble must not stop a server. */
static inline void warn_unless_success(cci_status_t status, const char *what)
{
	if (status != CCI_SUCCESS)
		warnx("%s: %s", what, cci_strerror(NULL, status));
}

/* Opens the default device. The handle may be NULL. */
static inline cci_endpoint_t *open_endpoint(cci_os_handle_t *handle)
{
	const uint32_t keepalive_us = PATIENCE_S * 1000000;
	cci_endpoint_t *endpoint = NULL;
	uint32_t capabilities = 0;

	CHECK(cci_init(CCI_ABI_VERSION, 0, &capabilities));
	CHECK(cci_create_endpoint(NULL, 0, &endpoint, handle));
	/* This is how a program that only listens learns that a peer has gone. */
	CHECK(cci_set_opt(endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, &keepalive_us));
	return endpoint;
}

static inline void close_endpoint(cci_endpoint_t *endpoint)
{
	CHECK(cci_destroy_endpoint(endpoint));
	CHECK(cci_finalize());
}

static inline void print_uri(cci_endpoint_t *endpoint)
{
	char *uri = NULL;

	CHECK(cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, (void *)&uri));
	printf("listening at %s\n", uri);
	fflush(stdout);
	free(uri);
}

/* Asks for a reliable, ordered connection. A CONNECT event brings the answer. */
static inline void start_connecting(cci_endpoint_t *endpoint, const char *uri)
{
	const struct timeval timeout = {.tv_sec = PATIENCE_S};

	CHECK(cci_connect(endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, &timeout));
}

/* NULL if no event is waiting. */
static inline cci_event_t *poll_event(cci_endpoint_t *endpoint)
{
	cci_event_t *event = NULL;
	int status = cci_get_event(endpoint, &event);

	if (status != CCI_EAGAIN)
		check_status((cci_status_t)status, "cci_get_event");
	return event;
}

#endif
