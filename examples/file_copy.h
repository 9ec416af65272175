/* What file-serve and file-fetch share. */
#ifndef FILE_COPY_H
#define FILE_COPY_H

#include <cci/ext.h>
#include <endian.h>

#include "example.h"

/* The server's one message. The client answers with an empty one when it has the file. */
struct offer {
	struct cci_rma_handle file; /* a plain value, so it can travel in a message */
	uint64_t size_big_endian;
};

/* Sleeps until the next event, which must be of this type. */
static inline cci_event_t *expect_event(cci_endpoint_t *endpoint, cci_event_type_t type)
{
	cci_event_t *event = NULL;

	CHECK(cci_wait_event(endpoint, &event, NULL));
	if (event->type != type)
		errx(EXIT_FAILURE, "expected %s, but got %s", cci_event_type_str(type),
		     cci_event_type_str(event->type));
	return event;
}

#endif
