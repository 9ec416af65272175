#include "core/survey.h"

#include "core/dial.h"
#include "core/endpoint.h"
#include "sys/clock.h"

cci_stats_t survey_endpoint(struct endpoint *endpoint)
{
	cci_stats_t stats = endpoint->stats;

	for (struct link *link = endpoint->links; link < endpoint->links + endpoint->link_count;
	     link++)
		if (link->transport->measure)
			link->transport->measure(&link->ctp, NULL, &stats);
	return stats;
}

static cci_stats_t stats_of(const struct cci_ctp_counts *counts)
{
	return (cci_stats_t){.packets_sent = counts->packets_sent,
			     .packets_received = counts->packets_received,
			     .bytes_sent = counts->bytes_sent,
			     .bytes_received = counts->bytes_received,
			     .packets_resent = counts->packets_resent,
			     .spurious_losses = counts->spurious_losses,
			     .congestion_marks = counts->congestion_marks,
			     .rnr_sent = counts->rnr_sent,
			     .rnr_received = counts->rnr_received,
			     .dropped_malformed = counts->dropped_malformed,
			     .dropped_duplicate = counts->dropped_duplicate,
			     .dropped_no_room = counts->dropped_no_room,
			     .dropped_forged = counts->dropped_forged,
			     .dropped_replayed = counts->dropped_replayed};
}

cci_stats_t survey_connection(struct connection *connection)
{
	struct link *link = connection->link;
	cci_stats_t stats = stats_of(&connection->ctp.stats);

	if (connection_has_transport(connection) && link->transport->measure)
		link->transport->measure(&link->ctp, &connection->ctp, &stats);
	return stats;
}

static void copy_text(char *to, size_t room, const char *text)
{
	memcpy(to, text, strnlen(text, room - 1));
}

static void fill_row(struct connection *connection, struct survey_row *row)
{
	static const char *const states[] = {
		[CONNECTION_GREETING] = "greeting",   [CONNECTION_CONNECTING] = "connecting",
		[CONNECTION_REQUESTED] = "requested", [CONNECTION_ACCEPTING] = "accepting",
		[CONNECTION_OPEN] = "open",	      [CONNECTION_DRAINING] = "draining",
		[CONNECTION_CLOSING] = "closing",     [CONNECTION_ENDED] = "ended"};
	struct link *link = connection->link;

	row->id = (uintptr_t)connection;
	row->attribute = connection->public.attribute;
	copy_text(row->transport, sizeof(row->transport), link->transport->name);
	copy_text(row->state, sizeof(row->state), states[connection->phase]);
	/* Between its attempts, no transport knows whom it is for. */
	if (connection->dial) {
		row->peer.address = connection->dial->ways.routes[connection->dial->route].peer;
		row->stats = stats_of(&connection->ctp.stats);
		return;
	}
	link->ctp.measured_peer = &row->peer;
	row->stats = survey_connection(connection);
	link->ctp.measured_peer = NULL;
}

void survey_forget(const struct connection *connection)
{
	struct bookmark *marks = connection->endpoint->bookmarks;

	for (uint32_t i = 0; i < SURVEY_BOOKMARKS; i++)
		if (marks[i].node == &connection->member)
			marks[i].node = connection->member.next;
}

/* A new viewer takes the least recently used. NULL for one whose own was taken. */
static struct bookmark *seek(struct endpoint *endpoint, uint32_t place)
{
	struct bookmark *marks = endpoint->bookmarks;
	struct bookmark *oldest = marks;

	for (struct bookmark *mark = marks; mark < marks + SURVEY_BOOKMARKS; mark++) {
		if (place && mark->place == place)
			return mark;
		if (mark->used_ns < oldest->used_ns)
			oldest = mark;
	}
	if (place)
		return NULL;
	*oldest = (struct bookmark){.node = endpoint->connections.next};
	return oldest;
}

static void fill_rows(struct endpoint *endpoint, struct bookmark *mark, struct survey_page *page)
{
	struct survey_heading *heading = &page->heading;
	struct list *node = mark->node;

	for (; node != &endpoint->connections && heading->row_count < SURVEY_PAGE_ROWS;
	     node = node->next)
		fill_row(CONTAINER_OF(node, struct connection, member),
			 &page->rows[heading->row_count++]);
	heading->is_last = node == &endpoint->connections;
	*mark = heading->is_last ? (struct bookmark){0}
				 : (struct bookmark){node, mark->place + heading->row_count,
						     heading->time_ns};
}

void survey_fill_page(void *context, uint32_t place, struct survey_page *page)
{
	struct endpoint *endpoint = context;
	struct survey_heading *heading = &page->heading;

	heading->version = SURVEY_VERSION;
	copy_text(heading->program, sizeof(heading->program), program_invocation_short_name);
	copy_text(heading->device, sizeof(heading->device), endpoint->device->public.name);
	copy_text(heading->uri, sizeof(heading->uri), endpoint->uri);
	lock_take_in_passing(&endpoint->engine.lock);

	struct bookmark *mark = seek(endpoint, place);

	heading->time_ns = clock_now_ns();
	heading->stats = survey_endpoint(endpoint);
	heading->is_lost = !mark;
	if (mark)
		fill_rows(endpoint, mark, page);
	endpoint_unlock_politely(endpoint);
}
