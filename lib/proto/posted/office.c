#include "proto/posted/office.h"

#include "proto/posted/peer.h"
#include "proto/posted/unexpected.h"

static bool open_lines(struct endpoint *endpoint, struct lines *lines)
{
	lines->source_factor = endpoint_random(endpoint) | 1;
	lines->channel_factor = endpoint_random(endpoint) | 1;
	return table_init(&lines->table, endpoint_random(endpoint));
}

static void free_tables(struct office *office)
{
	table_destroy(&office->receives.table);
	table_destroy(&office->messages.table);
	table_destroy(&office->offered);
	table_destroy(&office->offers);
	table_destroy(&office->sites_by_name);
	table_destroy(&office->peers_by_fingerprint);
	table_destroy(&office->peers_by_address);
	free(office);
}

APART struct office *office_make(struct endpoint *endpoint)
{
	struct office *office = calloc(1, sizeof(*office));

	if (!office)
		return NULL;
	office->endpoint = endpoint;
	list_init(&office->posted);
	list_init(&office->unexpected);
	list_init(&office->blocked);
	list_init(&office->sites);
	list_init(&office->claims);
	office->keys = identity_draw_keys(endpoint);
	office->addresses.secret.low = endpoint_random(endpoint);
	office->addresses.secret.high = endpoint_random(endpoint);
	if (!open_lines(endpoint, &office->receives) || !open_lines(endpoint, &office->messages) ||
	    !table_init(&office->offered, endpoint_random(endpoint)) ||
	    !table_init(&office->offers, endpoint_random(endpoint)) ||
	    !table_init(&office->sites_by_name, endpoint_random(endpoint)) ||
	    !table_init(&office->peers_by_fingerprint, endpoint_random(endpoint)) ||
	    !table_init(&office->peers_by_address, endpoint_random(endpoint))) {
		free_tables(office);
		return NULL;
	}
	endpoint->protocol_state = office;
	return office;
}

void office_free(struct endpoint *endpoint)
{
	struct office *office = office_of(endpoint);

	if (!office)
		return;
	unexpected_free_all(office);
	peers_free(office);
	addresses_free(&office->addresses);
	free_tables(office);
}

APART void office_unblock(struct office *office)
{
	if (list_is_empty(&office->blocked))
		return;

	struct list *first = office->blocked.next;
	uint32_t count = 0;

	(void)engine_clock(office->endpoint);
	LIST_FOR_EACH (node, &office->blocked)
		count++;
	while (count-- && !list_is_empty(&office->blocked))
		inbox_resume(CONTAINER_OF(office->blocked.next, struct connection, blocked));
	/* Otherwise the same one would get all the room that is freed. */
	if (list_is_linked(first)) {
		list_remove(first);
		list_append(&office->blocked, first);
	}
	engine_flush_soon(office->endpoint);
}

void office_unblock_soon(struct office *office)
{
	LIST_FOR_EACH (node, &office->blocked) {
		list_remove(node);
		liveness_review_soon(CONTAINER_OF(node, struct connection, blocked));
	}
}

void office_fail(struct endpoint *endpoint, cci_status_t status)
{
	struct office *office = office_of(endpoint);

	while (office && !list_is_empty(&office->posted))
		receive_withdraw(office, CONTAINER_OF(office->posted.next, struct receive, member),
				 status);
}
