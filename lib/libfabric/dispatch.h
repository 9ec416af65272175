/* From the library's events to completions. The port's lock is held. */
#ifndef LIBFABRIC_DISPATCH_H
#define LIBFABRIC_DISPATCH_H

#include "libfabric/calls.h"

static inline uint32_t notice_channel(uint16_t slot, uint16_t queue)
{
	return (uint32_t)slot << 16 | queue;
}

/* Returns the endpoint that the message was for, or NULL. */
struct ep *dispatch_report_receive(const struct request *request, const cci_details_t *details,
				   int status);

#endif
