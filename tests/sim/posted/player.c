/* A random but well-behaved program that posts operations, as a workload. */
#include "access.h"
#include "completion.h"
#include "events.h"
#include "plan.h"

#include <stdio.h>

enum {
	/* The rest of the book is for the receives and sends that end a run. */
	MAX_RANDOM_POSTS = 1000,
	MAX_CONNECTION_ROUTES = 96,
	/* A trial may meet a connection that has died unnoticed, and there can be several. */
	MAX_TRIALS = 4
};

static uint32_t draw_limit(double chance, uint32_t most)
{
	return random_chance(chance) ? (uint32_t)random_scale(2, most) : 0;
}

static void draw(struct host *host, uint32_t send_timeout_us)
{
	struct player *player = player_of(host);

	host->endpoint_flags = CCI_ENDPOINT_ADDRESSES;
	player->host = host;
	player->send_timeout_us = send_timeout_us;
	player->notices = (uint32_t)random_between(0, 7);
	/* The pings that CLOSED asks for would be nearly all of such a run. */
	if (send_timeout_us < 1000000)
		player->notices &= ~CCI_NOTICE_CLOSED;
	player->unexpected_bytes =
		(uint32_t)(random_chance(0.5) ? random_scale(1, 64 * KIB) : 64 * MIB);
	player->receive_buffers = draw_limit(0.3, 32);
	player->send_buffers = draw_limit(0.2, 64);
	player->posted_count = draw_limit(0.2, 32);
	player->holding = random_rate(0.4, 1);
	player->receiving = (double)random_between(1, 6) / 10;
	player->addressing = (double)random_between(0, 2) / 2;
	player->lengthening = random_rate(0.6, 0.3);
}

static void set_option(const struct host *host, cci_opt_name_t name, uint32_t value)
{
	INSIST(cci_set_opt(host->endpoint, name, &value));
}

static void set_limit(const struct host *host, cci_opt_name_t name, uint32_t value)
{
	if (value)
		set_option(host, name, value);
}

static void start(struct host *host)
{
	struct player *player = player_of(host);

	INSIST((int)host_open(host));
	player->life = (struct life){.is_up = true};
	set_option(host, CCI_OPT_ENDPT_SEND_TIMEOUT, player->send_timeout_us);
	set_option(host, CCI_OPT_ENDPT_NOTICES, player->notices);
	set_option(host, CCI_OPT_ENDPT_UNEXPECTED_BYTES, player->unexpected_bytes);
	set_limit(host, CCI_OPT_ENDPT_RECV_BUF_COUNT, player->receive_buffers);
	set_limit(host, CCI_OPT_ENDPT_SEND_BUF_COUNT, player->send_buffers);
	set_limit(host, CCI_OPT_ENDPT_POSTED_COUNT, player->posted_count);
	INSIST(cci_counter_open(host->endpoint, &player->life.counter));
	access_open_cells(player);
}

static void stop(struct host *host, bool killed)
{
	if (tracing)
		printf("host %u %s\n", host->index, killed ? "dies" : "closes");
	access_audit_cells(player_of(host));
	player_of(host)->life.is_up = false;
	book_on_host_gone(host);
	if (killed) {
		host_kill(host);
	} else {
		book.closing = host;
		(void)host_close(host);
		book.closing = NULL;
	}
	book_on_host_gone(host);
}

static void connect_to(const struct player *player, struct host *server)
{
	const struct timeval timeout = {player->send_timeout_us / 1000000,
					player->send_timeout_us % 1000000};
	uint32_t index = book.route_count;

	if (index >= MAX_CONNECTION_ROUTES)
		return;

	struct route *route = book_add_route(player->host, server);

	route->back = book_add_route(server, player->host);
	route->back->back = route;
	route->is_ordered = route->back->is_ordered = random_chance(0.7);
	route->awaits_outcome = true;
	INSIST(cci_connect(player->host->endpoint, server->uri, &index, sizeof(index),
			   route->is_ordered ? CCI_CONN_ATTR_RO : CCI_CONN_ATTR_RU, route, 0,
			   &timeout));
}

static struct route *insert(struct player *player, struct host *peer)
{
	struct route **known = &player->life.addresses[peer->index];
	cci_address_t address = 0;

	if (!*known && book.route_count == MAX_ROUTES)
		return NULL;
	INSIST(cci_address_insert(player->host->endpoint, peer->uri, &address));
	for (uint32_t i = 0; i < hosts_count(); i++) {
		const struct route *other = player->life.addresses[i];

		REQUIRE(address && (!other || (other->address == address) == (other == *known)),
			"%s was given address %u", peer->uri, address);
	}
	if (!*known)
		*known = book_add_route(player->host, peer);
	(*known)->address = address;
	return *known;
}

/* NULL if there is none. */
static struct route *pick_connection(const struct player *player)
{
	uint32_t first = (uint32_t)random_between(0, book.route_count);

	for (uint32_t i = 0; i < book.route_count; i++) {
		struct route *route = book.routes[(first + i) % book.route_count];

		if (route->from == player->host && route->connection && !route->gone)
			return route;
	}
	return NULL;
}

static struct route *pick_route(struct player *player)
{
	return random_chance(player->addressing) ? insert(player, host_at_random())
						 : pick_connection(player);
}

static void cancel_a_recent_post(const struct player *player)
{
	struct post *post = book.posts[book.post_count - random_scale(1, book.post_count)];

	if (post->host == player->host)
		plan_cancel(post);
}

static void act(struct host *host)
{
	struct player *player = player_of(host);

	if (random_chance(player->addressing < 1 && !pick_connection(player) ? 0.3 : 0.01))
		connect_to(player, host_at_random());
	if (random_chance(0.7))
		player_poll(player, (uint32_t)random_scale(1, 256));
	if (random_chance(0.2))
		player_return_held(player);
	if (random_chance(0.3))
		plan_redeem_claims(player);
	for (uint64_t burst = random_chance(0.1) ? random_scale(1, 32) : random_between(0, 2);
	     burst && book.post_count < MAX_RANDOM_POSTS; burst--) {
		if (random_chance(player->receiving))
			plan_receive(player, random_chance(0.6) ? NULL : pick_route(player));
		else
			plan_operation(player, pick_route(player));
	}
	if (book.post_count && random_chance(0.15))
		cancel_a_recent_post(player);
}

static void give_up(struct player *player, struct route *route)
{
	if (tracing)
		printf("host %u gives up host %u by %s\n", player->host->index, route->to->index,
		       route->back ? "connection" : "address");
	route->gone = route->troubled = true;
	if (route->back) {
		REQUIRE_OK(cci_disconnect(route->connection));
		return;
	}
	book_trouble(route->from, route->to);
	book.removed[route->from->index][route->to->index] = true;
	player->life.addresses[route->to->index] = NULL;
	REQUIRE_OK(cci_address_remove(player->host->endpoint, route->address));
}

static void withdraw_a_region(const struct host *host)
{
	for (uint32_t i = book.post_count; i-- > book.first_open;) {
		struct post *post = book.posts[i];

		if (post->remote.handle && post->route->to == host) {
			post->may_be_refused = true;
			access_withdraw(post);
			return;
		}
	}
}

static void disrupt(struct host *host, double chance)
{
	struct route *route = random_chance(2 * chance) ? pick_route(player_of(host)) : NULL;

	if (route)
		give_up(player_of(host), route);
	if (random_chance(4 * chance))
		withdraw_a_region(host);
}

/* Until its timeout, a dead peer's message holds room that the host's other peers may need. */
static void excuse_long_wait(const struct player *player)
{
	if ((!player->posted_count && player->unexpected_bytes > CCI_OP_EAGER_BYTES) ||
	    world.now_ns < player->life.wound_down_ns + player->send_timeout_us * MICROSECOND / 2 ||
	    !book_awaited() || !book_is_troubled(player->host))
		return;
	for (uint32_t i = 0; i < book.route_count; i++) {
		struct route *route = book.routes[i];

		if (route->to == player->host) {
			route->troubled = true;
			book_trouble(route->from, route->to);
		}
	}
}

/* Its own receives are cancelled, and then it takes whatever comes. */
static uint32_t wind_down(struct host *host)
{
	struct player *player = player_of(host);
	struct life *life = &player->life;

	player->holding = 0;
	player_return_held(player);

	uint32_t count = player_poll(player, UINT32_MAX);

	for (uint32_t i = 0; i < book.post_count && !life->wound_down_ns; i++)
		if (book.posts[i]->host == host && book.posts[i]->op.kind == CCI_OP_RECV)
			plan_cancel(book.posts[i]);
	if (!life->wound_down_ns)
		life->wound_down_ns = world.now_ns;
	excuse_long_wait(player);
	life->has_flushed = life->has_flushed || plan_flush(player, NULL);
	count += plan_redeem_claims(player);
	for (uint32_t channel = 0; channel < CHANNELS; channel++)
		while (plan_sweep(player, channel))
			count++;
	return count;
}

static void fall_silent(struct host *host)
{
	set_option(host, CCI_OPT_ENDPT_NOTICES, player_of(host)->notices & ~CCI_NOTICE_CLOSED);
}

static void excuse_all(void)
{
	book.all_may_fail = true;
}

static void on_fault(void *context, const struct host *client, const struct host *server)
{
	for (uint32_t i = 0; i < book.route_count; i++) {
		if (book.routes[i] == context) {
			book.routes[i]->troubled = true;
			return;
		}
	}
	book_trouble(client, server);
}

/* Whatever befell an address, it must work again. */
static bool encore(void)
{
	bool has_started = false;

	for (uint32_t i = 0; i < book.route_count && !book.all_may_fail; i++) {
		struct route *route = book.routes[i];

		if (route->back || route->gone || !route_may_fail(route))
			continue;
		if (route->trial && route->trial->status == CCI_SUCCESS) {
			feats[FEAT_RECONNECTION] += route->trial_count > 1;
			continue;
		}
		REQUIRE(route->trial_count < MAX_TRIALS, "host %u never reaches host %u again",
			route->from->index, route->to->index);
		route->trial = plan_trial_send(player_of(route->from), route);
		/* The earlier trials of this round may have taken its room. */
		route->trial_count += route->trial || !has_started;
		has_started = true;
	}
	return has_started;
}

const struct workload posted_workload = {.soak_option = " --posted",
					 .draw = draw,
					 .start = start,
					 .act = act,
					 .disrupt = disrupt,
					 .stop = stop,
					 .wind_down = wind_down,
					 .fall_silent = fall_silent,
					 .excuse_all = excuse_all,
					 .on_fault = on_fault,
					 .awaited = book_awaited,
					 .encore = encore,
					 .audit = completion_audit,
					 .clear = book_clear};
