#include "completion.h"

#include "access.h"
#include "matching.h"

static bool is_flushed_by(const struct post *post, const struct post *flush)
{
	return post->host == flush->host && !post->abandoned && post->op.kind != CCI_OP_RECV &&
	       post->op.kind != CCI_OP_FLUSH && (!flush->route || flush->route == post->route);
}

static bool is_first_to_address(const struct post *post)
{
	if (!post->route || post->route->back || post->op.kind == CCI_OP_RECV ||
	    post->op.kind == CCI_OP_FLUSH || post->route->has_been_used)
		return false;
	post->route->has_been_used = true;
	return true;
}

static bool is_connecting(const struct route *route)
{
	return route && route->has_been_used && !route->has_completed;
}

void completion_on_started(struct post *post)
{
	book.tally.offered_bytes += post->op.kind == CCI_OP_RECV ? 0 : post->local.length;
	access_on_started(post);
	if (is_first_to_address(post) && post->route->to != post->host)
		feats[FEAT_BOTH_START] += is_connecting(
			player_of(post->route->to)->life.addresses[post->host->index]);
	for (uint32_t i = 0; i < post->id && post->op.kind == CCI_OP_FLUSH; i++)
		if (!book.posts[i]->flush && is_flushed_by(book.posts[i], post))
			book.posts[i]->flush = post;
}

/* One for all peers may fail with any of them. */
static bool may_fail(const struct post *post)
{
	return post->route ? route_may_fail(post->route) : book_is_troubled(post->host);
}

void completion_check_status(const struct post *post, cci_status_t status)
{
	bool is_vague = status == CCI_ERROR && post_has_own_counter(post);
	bool is_refusable = post->must_be_refused || post->may_be_refused;
	bool is_cancelled = post->cancelled_tick || post->had_begun ||
			    (status != CCI_SUCCESS && matching_other_end_was_cancelled(post));

	feats[FEAT_CANCELLED_BY_PEER] += status == CCI_ECANCELED && !post->cancelled_tick;
	if (status == CCI_ECANCELED)
		REQUIRE(is_cancelled, "nobody cancelled operation %u", post->id);
	else if (status == CCI_ERR_RMA_HANDLE)
		REQUIRE(is_refusable, "operation %u was refused", post->id);
	else if (status != CCI_SUCCESS)
		REQUIRE(may_fail(post) || (is_vague && (is_refusable || is_cancelled)) ||
				(status == CCI_EMSGSIZE && post->op.kind == CCI_OP_RECV),
			"operation %u, of kind %d, failed with %s for no reason", post->id,
			post->op.kind, cci_strerror(NULL, status));
}

static void record_end(struct post *post, cci_status_t status)
{
	bool succeeded = status == CCI_SUCCESS;

	post->ended_tick = ++book.tick;
	post->status = status;
	post->delivery.has_arrived |=
		post->op.kind == CCI_OP_SEND && succeeded && !post_is_early(post);
	if (post->op.kind >= CCI_OP_WRITE && post->op.kind <= CCI_OP_ATOMIC)
		access_on_completion(post);
	if (post->route && post->op.kind != CCI_OP_RECV && !post_is_early(post))
		post->route->has_completed = true;
	*(succeeded ? &book.tally.successes : &book.tally.failures) += 1;
	post_release(post);
}

/* A silent operation that has ended without an error has succeeded. */
static void require_ended(struct post *post, const char *witness)
{
	if (post->ended_tick)
		return;
	REQUIRE(post->op.flags & CCI_FLAG_SILENT, "%s came before the end of operation %u", witness,
		post->id);
	record_end(post, CCI_SUCCESS);
}

static void check_flush(const struct post *flush, cci_status_t status)
{
	feats[status == CCI_SUCCESS ? FEAT_FLUSH : FEAT_FAILED_FLUSH]++;
	for (uint32_t i = 0; i < flush->id && !flush->cancelled_tick; i++) {
		struct post *post = book.posts[i];

		if (!is_flushed_by(post, flush))
			continue;
		require_ended(post, "a flush");
		if (status == CCI_SUCCESS && post->flush == flush && post_is_early(post) &&
		    post->status == CCI_SUCCESS && !post->route->gone)
			post->delivery.has_arrived = true;
	}
}

static void count_feats(const struct post *post, cci_status_t status)
{
	bool is_receive = post->op.kind == CCI_OP_RECV;

	if (status == CCI_ECANCELED) {
		feats[is_receive ? FEAT_CANCELLED_RECEIVE : FEAT_CANCELLED_OPERATION]++;
	} else if (status != CCI_SUCCESS && status != CCI_EMSGSIZE) {
		feats[FEAT_FAILED_RECEIVE] += is_receive;
		feats[FEAT_FAILED_LONG_SEND] += post_is_rendezvous(post);
	}
}

void completion_on_end(struct post *post, cci_status_t status)
{
	cci_counts_t *counted = &player_of(post->host)->life.counted;

	REQUIRE(post->started && !post->ended_tick, "operation %u completed twice", post->id);
	REQUIRE(!post->cancelled_tick || post->op.min_room || status == CCI_ECANCELED ||
			(post->had_begun && status != CCI_SUCCESS) ||
			(status == CCI_ERROR && post_has_own_counter(post)),
		"operation %u was cancelled and gave %s", post->id, cci_strerror(NULL, status));
	completion_check_status(post, status);
	count_feats(post, status);
	if (post->op.flags & CCI_FLAG_ALSO_EVENT)
		*(status == CCI_SUCCESS ? &counted->successes : &counted->errors) += 1;
	if (post->op.kind == CCI_OP_FLUSH)
		check_flush(post, status);
	record_end(post, status);
}

void completion_on_closed(struct route *route)
{
	REQUIRE(route_may_fail(route), "CLOSED came for no reason");
	REQUIRE(!route->closed, "CLOSED came twice");
	route->closed = true;
	for (uint32_t i = 0; i < book.post_count; i++) {
		struct post *post = book.posts[i];

		if (post->route == route && post->op.kind != CCI_OP_RECV &&
		    post->op.kind != CCI_OP_FLUSH && !(post->op.flags & CCI_FLAG_BLOCKING))
			require_ended(post, "CLOSED");
	}
}

static void audit_counter(const struct life *life)
{
	cci_counts_t counts;

	REQUIRE_OK(cci_counter_wait(life->counter, 0, NULL, &counts));
	REQUIRE(counts.successes == life->counted.successes &&
			counts.errors == life->counted.errors,
		"a counter disagrees with the events");
	REQUIRE_OK(cci_counter_close(life->counter));
}

static void audit_announcement(const struct post *post)
{
	if (post->op.kind == CCI_OP_WRITE && post->op.flags & CCI_FLAG_DATA && post->ended_tick &&
	    post->status == CCI_SUCCESS && !post->delivery.may_be_lost &&
	    !route_may_drop(post->route) &&
	    player_of(post->route->to)->notices & CCI_NOTICE_WRITTEN)
		REQUIRE(post->was_announced, "write %u raised no WRITTEN", post->id);
}

struct tally completion_audit(void)
{
	for (uint32_t i = 0; i < book.post_count; i++) {
		if (!book.posts[i]->abandoned)
			require_ended(book.posts[i], "the end of the run");
		audit_announcement(book.posts[i]);
	}
	matching_audit();
	for (uint32_t i = 0; i < hosts_count(); i++) {
		access_audit_cells(&book.players[i]);
		audit_counter(&book.players[i].life);
	}
	book.tally.connections = book.route_count;
	return book.tally;
}
