#include "book.h"

#include "access.h"

#include <stdio.h>

struct book book;
uint64_t feats[FEAT_COUNT];

struct route *book_add_route(struct host *from, struct host *to)
{
	struct route *route = world_alloc(sizeof(*route));

	*route = (struct route){.from = from, .to = to, .is_ordered = true};
	book.routes[book.route_count++] = route;
	return route;
}

bool route_may_fail(const struct route *route)
{
	if (book.all_may_fail)
		return true;
	return route->back ? route->troubled || route->back->troubled
			   : book.troubled[route->from->index][route->to->index];
}

bool route_may_drop(const struct route *route)
{
	return route->back ? route->back->gone : book.removed[route->to->index][route->from->index];
}

void book_trouble(const struct host *one, const struct host *other)
{
	book.troubled[one->index][other->index] = true;
	book.troubled[other->index][one->index] = true;
}

bool book_is_troubled(const struct host *host)
{
	for (uint32_t i = 0; i < book.route_count; i++) {
		const struct route *route = book.routes[i];

		if ((route->from == host || route->to == host) && route_may_fail(route))
			return true;
	}
	return book.all_may_fail;
}

void vector_open(struct vector *vector, uint64_t length, uint32_t part_count)
{
	*vector = (struct vector){.count = part_count, .length = length};
	for (uint32_t i = 0; i < part_count; i++) {
		uint64_t share = i + 1 == part_count ? length : random_scale(1, length + 1) - 1;

		vector->parts[i] = (struct iovec){share ? world_alloc(share) : NULL, share};
		length -= share;
	}
}

void vector_fill(const struct vector *vector, uint32_t tag)
{
	uint8_t *whole = world_alloc(vector->length + 1);
	uint64_t at = 0;

	content_fill(whole, vector->length, tag);
	for (uint32_t i = 0; i < vector->count; at += vector->parts[i++].iov_len)
		if (vector->parts[i].iov_len)
			memcpy(vector->parts[i].iov_base, whole + at, vector->parts[i].iov_len);
	world_free(whole);
}

bool vector_holds(const struct vector *vector, uint64_t length, uint32_t tag)
{
	uint8_t *whole = world_alloc(vector->length + 1);
	uint64_t at = 0;

	for (uint32_t i = 0; i < vector->count; at += vector->parts[i++].iov_len)
		if (vector->parts[i].iov_len)
			memcpy(whole + at, vector->parts[i].iov_base, vector->parts[i].iov_len);

	bool holds = content_matches(whole, length, tag) &&
		     content_is_zero(whole + length, vector->length + 1 - length);

	world_free(whole);
	return holds;
}

/* The memory is spoilt first, so that a later read shows even without a sanitizer. */
void vector_close(struct vector *vector)
{
	for (; vector->count; vector->count--) {
		const struct iovec *part = &vector->parts[vector->count - 1];

		if (part->iov_len)
			explicit_bzero(part->iov_base, part->iov_len);
		world_free(part->iov_base);
	}
}

struct post *book_add_post(struct host *host, struct route *route, cci_op_kind_t kind)
{
	struct post *post = world_alloc(sizeof(*post));

	REQUIRE(book.post_count < MAX_POSTS, "the work never ends");
	*post = (struct post){.id = book.post_count,
			      .host = host,
			      .route = route,
			      .placed_tick = ++book.tick,
			      .op = {.size = sizeof(cci_op_t),
				     .kind = kind,
				     .address = route ? route->address : 0,
				     .connection = route ? route->connection : NULL,
				     .context = post}};
	book.posts[book.post_count++] = post;
	return post;
}

void post_release(struct post *post)
{
	vector_close(&post->local);
	access_withdraw(post);
	world_free(post->result);
	post->result = NULL;
}

void post_discard(struct post *post)
{
	post_release(post);
	world_free(book.posts[--book.post_count]);
}

bool post_is_rendezvous(const struct post *post)
{
	return post->op.kind == CCI_OP_SEND &&
	       (post->local.length > CCI_OP_EAGER_BYTES || post->op.flags & CCI_FLAG_AT_MATCH);
}

bool post_is_early(const struct post *post)
{
	return post->op.flags & CCI_FLAG_AT_REUSE && !(post->op.flags & CCI_FLAG_SILENT) &&
	       !post_is_rendezvous(post);
}

bool post_has_own_counter(const struct post *post)
{
	return post->op.counter && !(post->op.flags & CCI_FLAG_ALSO_EVENT);
}

void book_on_host_gone(const struct host *host)
{
	for (uint32_t i = 0; i < hosts_count(); i++)
		book_trouble(host, book.players[i].host);
	for (uint32_t i = 0; i < book.route_count; i++) {
		struct route *route = book.routes[i];

		if (route->from == host)
			route->gone = route->troubled = true;
	}
	for (uint32_t i = 0; i < book.post_count; i++) {
		struct post *post = book.posts[i];

		post->abandoned |= post->host == host;
		if (!post->route || post->route->to != host)
			continue;
		post->delivery.may_be_lost = true;
		post->may_be_refused = true;
		post->remote.handle = NULL;
	}
}

static const char *route_awaits(const struct route *route)
{
	if (route->gone)
		return NULL;
	if (route->awaits_outcome)
		return "a connection's outcome";
	if (route->room.is_awaited && !route_may_fail(route))
		return "ROOM for a peer";
	if (route->connection && route->back->gone && !route->closed &&
	    player_of(route->from)->notices & CCI_NOTICE_CLOSED)
		return "CLOSED for a peer that has gone";
	return NULL;
}

/* The deadline after a cut is for what was under way. The audit sees to later receives. */
static bool is_cut_off(const struct host *host)
{
	return host->deaf_until_ns == NEVER;
}

static bool is_open(const struct post *post)
{
	return !(post->is_late && is_cut_off(post->host)) && !post->ended_tick &&
	       !post->abandoned && !(post->op.flags & CCI_FLAG_SILENT);
}

const char *book_awaited(void)
{
	static char text[64];

	while (book.first_open < book.post_count && !is_open(book.posts[book.first_open]))
		book.first_open++;
	if (book.first_open < book.post_count) {
		snprintf(text, sizeof(text), "the completion of operation %u, of kind %d",
			 book.first_open, book.posts[book.first_open]->op.kind);
		return text;
	}
	for (uint32_t i = 0; i < book.route_count; i++)
		if (route_awaits(book.routes[i]))
			return route_awaits(book.routes[i]);
	for (uint32_t i = 0; i < hosts_count(); i++) {
		if (!book.players[i].life.has_flushed)
			return "room for a last flush";
		if (book.players[i].life.receive_room.is_awaited &&
		    !is_cut_off(book.players[i].host))
			return "ROOM for a receive";
	}
	return NULL;
}

void book_clear(void)
{
	while (book.post_count) {
		book.posts[book.post_count - 1]->remote.handle = NULL;
		post_discard(book.posts[book.post_count - 1]);
	}
	for (uint32_t i = 0; i < book.route_count; i++)
		world_free(book.routes[i]);
	memset(&book, 0, sizeof(book));
}
