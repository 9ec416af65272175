#include "postcard.h"

#include "soak.h"
#include "support/pattern.h"
#include "support/posting.h"

enum {
	POSTCARD_BYTES = 200
};

static uint8_t outgoing[POSTCARD_BYTES];
static uint8_t incoming[POSTCARD_BYTES];
static uint32_t sent;
static uint32_t completed;
static uint32_t received;

void postcard_await(cci_endpoint_t *endpoint)
{
	EXPECT_OK(cci_post(endpoint, OP(RECV, PART(incoming, sizeof(incoming)),
					.channel = CHANNEL_OF_POSTCARDS)));
}

void postcard_send(cci_endpoint_t *endpoint, const char *uri)
{
	cci_address_t address = 0;

	pattern_fill(outgoing, sizeof(outgoing), sent++);
	EXPECT_OK(cci_address_insert(endpoint, uri, &address));
	EXPECT_OK(cci_post(endpoint,
			   OP(SEND, .address = address, PART(outgoing, sizeof(outgoing)),
			      .channel = CHANNEL_OF_POSTCARDS, .flags = CCI_FLAG_AT_MATCH)));
}

bool postcard_is_under_way(void)
{
	return completed < sent;
}

void postcard_handle(cci_event_t *event)
{
	cci_details_t details;

	if (event->type == CCI_EVENT_CLOSED)
		return;
	EXPECT_OK(event->send.status);
	if (event->type == CCI_EVENT_SEND) {
		REQUIRE(completed++ < sent, "a postcard completed twice");
		return;
	}
	REQUIRE(event->type == CCI_EVENT_MATCH, "got %s", cci_event_type_str(event->type));
	REQUIRE(pattern_holds(incoming, sizeof(incoming), received),
		"postcard %u is damaged, or another came in its place", received);
	received++;
	tally.tagged++;
	EXPECT_OK(cci_get_details(event, &details, sizeof(details)));
	postcard_await(details.endpoint);
}
