#include "events.h"

#include "access.h"
#include "completion.h"
#include "matching.h"

#include <inttypes.h>
#include <stdio.h>

/* The request carries the client's place among the routes. */
static void on_request(const struct player *player, cci_event_t *event)
{
	uint32_t index = UINT32_MAX;

	if (event->request.data_len == sizeof(index))
		memcpy(&index, event->request.data_ptr, sizeof(index));
	REQUIRE(index < book.route_count && book.routes[index]->back &&
			book.routes[index]->to == player->host,
		"a request came from no program");

	struct route *server = book.routes[index]->back;

	/* The ledger follows one server end of each connection, so a successor refuses. */
	if (server->gone) {
		REQUIRE_OK(cci_reject(event));
		return;
	}
	INSIST(cci_accept(event, server));
	server->awaits_outcome = true;
}

static void on_outcome(const cci_event_connect_t *outcome)
{
	struct route *route = outcome->context;

	REQUIRE(route->awaits_outcome, "a connection has a second outcome");
	REQUIRE(outcome->status == CCI_SUCCESS || route_may_fail(route),
		"a connection failed with %s for no reason", cci_strerror(NULL, outcome->status));
	route->awaits_outcome = false;
	route->connection = outcome->connection;
}

static void on_match(const cci_event_t *event, const cci_details_t *details)
{
	struct post *receive = event->send.context;
	cci_status_t status = event->send.status;

	REQUIRE(receive->op.kind == CCI_OP_RECV && !receive->ended_tick,
		"MATCH came for operation %u, which is not a waiting receive", receive->id);
	if (status == CCI_SUCCESS || status == CCI_EMSGSIZE)
		matching_on_match(receive, event, details);
	if (receive->op.min_room)
		completion_check_status(receive, status);
	else
		completion_on_end(receive, status);
}

static void on_released(struct post *receive, cci_status_t status)
{
	REQUIRE(receive->op.min_room && !receive->ended_tick,
		"RELEASED came for operation %u, which is not a waiting multi-receive",
		receive->id);
	matching_on_released(receive);
	completion_on_end(receive, status);
}

static void on_counter(struct post *post)
{
	cci_counts_t counts;

	REQUIRE(!post->ended_tick, "COUNTER came twice for operation %u", post->id);
	REQUIRE_OK(cci_counter_wait(post->op.counter, 0, NULL, &counts));
	REQUIRE(counts.successes + counts.errors == 1, "operation %u was not counted once",
		post->id);
	REQUIRE_OK(cci_counter_close(post->op.counter));
	completion_on_end(post, counts.successes ? CCI_SUCCESS : CCI_ERROR);
	feats[FEAT_COUNTER]++;
}

/* NULL if the program has given it up since. */
static struct route *route_named(const struct player *player, const cci_event_t *event,
				 const cci_details_t *details)
{
	for (uint32_t i = 0; i < book.route_count; i++) {
		struct route *route = book.routes[i];

		if (route->from == player->host && !route->gone &&
		    (route->connection || route->address) &&
		    route->connection == event->send.connection &&
		    route->address == details->address)
			return route;
	}
	return NULL;
}

static void on_closed(const struct player *player, const cci_event_t *event,
		      const cci_details_t *details)
{
	struct route *route = route_named(player, event, details);

	REQUIRE(event->send.status != CCI_SUCCESS, "CLOSED gave no reason");
	feats[FEAT_CLOSED]++;
	if (route && route->back)
		completion_on_closed(route);
	for (uint32_t i = 0; i < hosts_count() && details->uri; i++)
		if (host_is_named(book.players[i].host, details->uri))
			REQUIRE(book.all_may_fail || book.troubled[player->host->index][i],
				"CLOSED came for no reason, from %s", details->uri);
}

static bool has_given_up_a_route(const struct player *player)
{
	for (uint32_t i = 0; i < book.route_count; i++)
		if (book.routes[i]->from == player->host && book.routes[i]->gone)
			return true;
	return false;
}

static void on_room(struct player *player, const cci_event_t *event, const cci_details_t *details)
{
	struct route *route = route_named(player, event, details);
	bool names_peer = event->send.connection || details->address || details->uri;
	struct room *room = route ? &route->room : &player->life.receive_room;

	feats[FEAT_ROOM]++;
	if (!route && names_peer)
		return;
	/* An address may have been given out again while the event was queued. */
	REQUIRE(room->refusals || has_given_up_a_route(player), "ROOM came without ENOBUFS");
	room->refusals -= room->refusals != 0;
	room->is_awaited = false;
}

static void require_asked_for(const struct player *player, uint32_t notice)
{
	REQUIRE(player->notices & notice, "notice %u came unasked", notice);
}

static void handle_extension(struct player *player, cci_event_t *event)
{
	cci_details_t details;

	REQUIRE_OK(cci_get_details(event, &details, sizeof(details)));
	if (event->type == CCI_EVENT_MATCH) {
		on_match(event, &details);
	} else if (event->type == CCI_EVENT_RELEASED) {
		on_released(event->send.context, event->send.status);
	} else if (event->type == CCI_EVENT_COUNTER) {
		on_counter(event->send.context);
	} else if (event->type == CCI_EVENT_CLOSED) {
		require_asked_for(player, CCI_NOTICE_CLOSED);
		on_closed(player, event, &details);
	} else if (event->type == CCI_EVENT_ROOM) {
		require_asked_for(player, CCI_NOTICE_ROOM);
		on_room(player, event, &details);
	} else if (event->type == CCI_EVENT_WRITTEN) {
		require_asked_for(player, CCI_NOTICE_WRITTEN);
		access_on_written(player->host, &details);
	} else {
		world_fail("unexpected %s", cci_event_type_str(event->type));
	}
}

static void on_send(struct post *post, cci_status_t status)
{
	REQUIRE(post->op.kind != CCI_OP_RECV && !post_has_own_counter(post) &&
			(status != CCI_SUCCESS || !(post->op.flags & CCI_FLAG_SILENT)),
		"operation %u raised a SEND event", post->id);
	completion_on_end(post, status);
}

static void trace(const struct player *player, const cci_event_t *event)
{
	bool has_post = event->type == CCI_EVENT_SEND ||
			(event->type >= CCI_EVENT_MATCH && event->type <= CCI_EVENT_COUNTER);

	printf("host %u at %" PRIu64 " ns takes %s", player->host->index, world.now_ns,
	       cci_event_type_str(event->type));
	if (has_post)
		printf(" of operation %u: %s", ((const struct post *)event->send.context)->id,
		       cci_strerror(NULL, event->send.status));
	putchar('\n');
	fflush(stdout);
}

static void handle(struct player *player, cci_event_t *event)
{
	if (tracing)
		trace(player, event);
	if (event->type == CCI_EVENT_SEND)
		on_send(event->send.context, event->send.status);
	else if (event->type == CCI_EVENT_CONNECT_REQUEST)
		on_request(player, event);
	else if (event->type == CCI_EVENT_CONNECT || event->type == CCI_EVENT_ACCEPT)
		on_outcome(&event->connect);
	else
		handle_extension(player, event);
}

uint32_t player_poll(struct player *player, uint32_t most)
{
	struct life *life = &player->life;
	uint32_t count = 0;

	for (; count < most; count++) {
		cci_event_t *event = NULL;
		int status = cci_get_event(player->host->endpoint, &event);

		if (status == CCI_EAGAIN || (status == CCI_ENOBUFS && life->held_count)) {
			matching_check_unexpected(player);
			break;
		}
		REQUIRE_OK(status);
		handle(player, event);
		if (life->held_count < MAX_HELD && random_chance(player->holding))
			life->held[life->held_count++] = event;
		else
			REQUIRE_OK(cci_return_event(event));
	}
	return count;
}

void player_return_held(struct player *player)
{
	REQUIRE_OK(cci_return_events(player->life.held, player->life.held_count));
	player->life.held_count = 0;
}
