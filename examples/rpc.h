/*
 * What rpc-server and rpc-client agree on. The one procedure repeats a text until it has the length
 * that was asked for. A request and its reply have the same tag, which the client chooses.
 */
#ifndef RPC_H
#define RPC_H

#include "posting.h"

enum channel {
	REQUESTS, /* the text, with the reply's length as side data */
	REPLIES,  /* the result, with a cci_status_t as side data */
};

#define TEXT_MAX 1024

static inline cci_details_t details_of(cci_event_t *event)
{
	cci_details_t details;

	CHECK(cci_get_details(event, &details, sizeof(details)));
	return details;
}

#endif
