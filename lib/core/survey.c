#include "core/survey.h"

#include "core/dial.h"
#include "core/endpoint.h"
#include "sys/clock.h"

enum {
	STEPS_UNDER_LOCK = 1024
};

cci_stats_t survey_endpoint(struct endpoint *endpoint)
{
	cci_stats_t stats = endpoint->stats;

	for (struct link *link = endpoint->links; link < endpoint->links + endpoint->link_count;
	     link++)
		if (link->transport->measure)
			link->transport->measure(&link->ctp, NULL, &stats);
	return stats;
}

cci_stats_t survey_connection(struct connection *connection)
{
	struct link *link = connection->link;
	cci_stats_t stats = connection->ctp.stats;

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
		row->stats = connection->ctp.stats;
		return;
	}
	link->ctp.measured_peer = &row->peer;
	row->stats = survey_connection(connection);
	link->ctp.measured_peer = NULL;
}

void survey_forget(const struct connection *connection)
{
	struct bookmark *marks = connection->endpoint->bookmarks.marks;

	for (uint32_t i = 0; i < SURVEY_BOOKMARKS; i++)
		if (marks[i].node == &connection->member)
			marks[i].node = connection->member.next;
}

static struct bookmark *find_bookmark(struct bookmarks *bookmarks, uint32_t place)
{
	for (uint32_t i = 0; i < SURVEY_BOOKMARKS; i++)
		if (bookmarks->marks[i].place == place)
			return &bookmarks->marks[i];
	return NULL;
}

/* On a long walk it lets go of the lock now and then. Only this thread takes bookmarks. */
static struct bookmark *seek(struct endpoint *endpoint, uint32_t place)
{
	struct bookmarks *bookmarks = &endpoint->bookmarks;
	struct bookmark *mark = place ? find_bookmark(bookmarks, place) : NULL;

	if (mark)
		return mark;
	mark = find_bookmark(bookmarks, 0);
	if (!mark)
		mark = &bookmarks->marks[bookmarks->evictions++ % SURVEY_BOOKMARKS];
	*mark = (struct bookmark){.node = endpoint->connections.next};
	while (mark->place < place && mark->node != &endpoint->connections) {
		mark->node = mark->node->next;
		if (++mark->place % STEPS_UNDER_LOCK == 0) {
			endpoint_unlock_politely(endpoint);
			endpoint_lock(endpoint);
		}
	}
	return mark;
}

void survey_fill_page(void *context, uint32_t place, struct survey_page *page)
{
	struct endpoint *endpoint = context;
	struct survey_heading *heading = &page->heading;

	heading->version = SURVEY_VERSION;
	copy_text(heading->program, sizeof(heading->program), program_invocation_short_name);
	copy_text(heading->device, sizeof(heading->device), endpoint->device->public.name);
	copy_text(heading->uri, sizeof(heading->uri), endpoint->uri);
	endpoint_lock(endpoint);

	struct bookmark *mark = seek(endpoint, place);
	struct list *node = mark->node;

	heading->time_ns = clock_now_ns();
	heading->stats = survey_endpoint(endpoint);
	for (; node != &endpoint->connections && heading->row_count < SURVEY_PAGE_ROWS;
	     node = node->next)
		fill_row(CONTAINER_OF(node, struct connection, member),
			 &page->rows[heading->row_count++]);
	heading->is_last = node == &endpoint->connections;
	*mark = (struct bookmark){node, heading->is_last ? 0 : place + heading->row_count};
	endpoint_unlock_politely(endpoint);
}
