#include "matching.h"

#include "access.h"

#include <inttypes.h>

struct post *matching_find_by_length(uint64_t length)
{
	for (uint32_t i = 0; i < book.post_count; i++) {
		struct post *post = book.posts[i];

		if (post->op.kind == CCI_OP_SEND && post->started &&
		    !(post->op.flags & CCI_FLAG_DATA) && post->local.length == length)
			return post;
	}
	return NULL;
}

static bool accepts(const struct post *receive, const struct post *send)
{
	const struct route *source = receive->route;

	if (send->route->to != receive->host || send->op.channel != receive->op.channel ||
	    (send->op.tag ^ receive->op.tag) & ~receive->op.ignore)
		return false;
	return !source || (source->back == (send->route->back ? send->route : NULL) &&
			   source->to == send->host);
}

bool matching_other_end_was_cancelled(const struct post *post)
{
	for (uint32_t i = 0; i < book.post_count; i++) {
		const struct post *other = book.posts[i];
		const struct post *send = post->op.kind == CCI_OP_RECV ? other : post;
		const struct post *receive = send == post ? other : post;

		if (other->had_begun && post_is_rendezvous(send) &&
		    receive->op.kind == CCI_OP_RECV && accepts(receive, send))
			return true;
	}
	return false;
}

static struct post *identify(const struct post *receive, const cci_details_t *details)
{
	struct post *send = NULL;

	if (!(details->flags & CCI_FLAG_DATA))
		send = matching_find_by_length(details->length);
	else if (details->data < book.post_count)
		send = book.posts[details->data];
	REQUIRE(send && send->op.kind == CCI_OP_SEND && send->local.length == details->length &&
			send->op.tag == details->tag && send->op.channel == details->channel &&
			send->op.label == details->label &&
			(send->op.flags & CCI_FLAG_DATA) == details->flags,
		"receive %u found a message that nobody sent", receive->id);
	REQUIRE(accepts(receive, send), "receive %u does not match message %u", receive->id,
		send->id);
	REQUIRE(!send->cancelled_tick || send->had_begun,
		"message %u arrived though it was cancelled", send->id);
	REQUIRE(!send->delivery.seen_tick &&
			(!send->delivery.receive || send->delivery.receive == receive),
		"message %u was matched twice", send->id);
	return send;
}

static void check_source(const struct post *receive, struct post *send,
			 const cci_details_t *details)
{
	const struct route *known = player_of(receive->host)->life.addresses[send->host->index];

	if (send->route->back) {
		REQUIRE(!details->uri && !details->address, "message %u has an address", send->id);
		return;
	}
	REQUIRE(details->uri && host_is_named(send->host, details->uri), "message %u came from %s",
		send->id, details->uri ? details->uri : "no URI");
	feats[FEAT_STRANGER] += !details->address;
	send->delivery.was_unproven = !details->address && route_may_fail(send->route);
	if (route_may_drop(send->route))
		return;
	/* An event that was queued before the insertion may still say 0. */
	REQUIRE(details->address ? known && known->address == details->address : !receive->route,
		"message %u came from address %u", send->id, details->address);
}

void matching_on_peek(struct post *receive, const cci_details_t *details)
{
	struct post *send = identify(receive, details);

	check_source(receive, send, details);
	if (receive->op.flags & CCI_FLAG_CLAIM)
		send->delivery.receive = receive;
}

static void check_earlier_writes(const struct post *send)
{
	if (route_may_fail(send->route) ||
	    !(send->route->is_ordered || send->op.flags & CCI_FLAG_FENCE))
		return;
	for (uint32_t i = 0; i < send->id; i++) {
		struct post *earlier = book.posts[i];

		if (earlier->route == send->route && earlier->op.kind == CCI_OP_WRITE &&
		    !earlier->must_be_refused && !earlier->cancelled_tick)
			access_check_landed(earlier);
	}
}

static uint64_t room_for(const struct post *receive, const uint8_t *start)
{
	if (!receive->op.min_room)
		return receive->local.length;

	uint64_t offset = (uintptr_t)start - (uintptr_t)receive->local.parts[0].iov_base;

	REQUIRE(offset % 8 == 0 && offset <= receive->local.length - receive->op.min_room,
		"multi-receive %u put a message at %" PRIu64, receive->id, offset);
	return offset ? UINT64_MAX : receive->local.length;
}

void matching_on_match(struct post *receive, const cci_event_t *event, const cci_details_t *details)
{
	struct post *send = identify(receive, details);
	const struct route *source = send->route->back;
	uint64_t stored = min_u64(send->local.length, room_for(receive, details->buffer));

	check_source(receive, send, details);
	REQUIRE((source && source->gone) ||
			event->send.connection == (source ? source->connection : NULL),
		"message %u came on the wrong connection", send->id);
	REQUIRE(details->stored == stored &&
			(event->send.status == CCI_SUCCESS) == (stored == send->local.length),
		"message %u was truncated wrongly", send->id);
	REQUIRE(receive->op.min_room ? content_matches(details->buffer, stored, send->id)
				     : vector_holds(&receive->local, stored, send->id),
		"message %u is damaged in receive %u", send->id, receive->id);
	check_earlier_writes(send);
	send->delivery.receive = receive;
	send->delivery.seen_tick = ++book.tick;
	send->delivery.start = details->buffer;
	send->delivery.stored = stored;
	feats[FEAT_LONG_MATCH] += send->local.length > CCI_OP_EAGER_BYTES;
	feats[FEAT_TRUNCATION] += stored < send->local.length;
	feats[FEAT_MULTI_RECEIVE] += receive->op.min_room != 0;
	feats[FEAT_CLAIM] += receive->op.claim != 0;
}

void matching_on_released(const struct post *receive)
{
	const uint8_t *end = (uint8_t *)receive->local.parts[0].iov_base + receive->local.length;

	for (uint32_t i = 0; i < book.post_count; i++) {
		const struct delivery *delivery = &book.posts[i]->delivery;

		if (delivery->receive == receive)
			REQUIRE(delivery->start + delivery->stored <= end &&
					content_matches(delivery->start, delivery->stored, i),
				"message %u was overwritten in multi-receive %u", i, receive->id);
	}
}

static bool must_be_matched(const struct post *send)
{
	return send->delivery.has_arrived && !send->delivery.seen_tick &&
	       !send->delivery.may_be_lost && !route_may_drop(send->route);
}

void matching_check_unexpected(const struct player *player)
{
	uint64_t bytes = 0;
	uint32_t count = 0;

	for (uint32_t i = 0; i < book.post_count; i++) {
		const struct post *send = book.posts[i];

		if (must_be_matched(send) && send->route->to == player->host &&
		    !post_is_rendezvous(send)) {
			bytes += send->local.length;
			count++;
		}
	}
	REQUIRE(count <= 1 || player->life.has_cut_a_receive || bytes <= player->unexpected_bytes,
		"host %u holds %" PRIu64 " bytes of unexpected messages, over %u",
		player->host->index, bytes, player->unexpected_bytes);
	feats[FEAT_FULL_UNEXPECTED] += bytes > player->unexpected_bytes;
}

static bool had_to_accept(const struct post *receive, const struct post *send)
{
	return accepts(receive, send) && !(receive->route && send->delivery.was_unproven);
}

/* An earlier message that the receive accepts must have gone to an older one. */
static void check_send_order(const struct post *send)
{
	const struct post *receive = send->delivery.receive;

	for (uint32_t i = 0; i < send->id && send->route->is_ordered; i++) {
		const struct post *earlier = book.posts[i];
		const struct post *taker = earlier->delivery.receive;

		/* One that failed on an address's old connection may still arrive by it. */
		if (!taker || earlier->route != send->route || !had_to_accept(receive, earlier) ||
		    !(earlier->delivery.has_arrived || send->route->back ||
		      !route_may_fail(send->route)))
			continue;
		REQUIRE(taker == receive ? earlier->delivery.start <= send->delivery.start ||
						   !earlier->delivery.stored
					 : taker->placed_tick < receive->placed_tick,
			"message %u overtook message %u", send->id, earlier->id);
	}
}

static void check_receive_order(const struct post *send)
{
	for (uint32_t i = 0; i < send->delivery.receive->id; i++) {
		const struct post *older = book.posts[i];

		REQUIRE(older->op.kind != CCI_OP_RECV || older->had_begun ||
				older->cancelled_tick < send->delivery.seen_tick ||
				!had_to_accept(older, send),
			"message %u passed over receive %u", send->id, older->id);
	}
}

void matching_audit(void)
{
	for (uint32_t i = 0; i < book.post_count; i++) {
		const struct post *send = book.posts[i];

		REQUIRE(!must_be_matched(send),
			"message %u was reported as a success and never matched", i);
		if (!send->delivery.seen_tick)
			continue;
		REQUIRE(!post_is_rendezvous(send) || !send->delivery.has_arrived ||
				send->ended_tick > send->delivery.receive->placed_tick,
			"send %u completed before it was matched", i);
		check_send_order(send);
		check_receive_order(send);
	}
}
