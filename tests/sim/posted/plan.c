#include "plan.h"

#include "access.h"
#include "completion.h"
#include "events.h"
#include "matching.h"

#include <inttypes.h>
#include <stdio.h>

static void trace(const struct post *post, int status)
{
	const struct route *route = post->route;

	printf("host %u at %" PRIu64 " ns posts %u: kind %d, flags %#x, %" PRIu64
	       " bytes, tag %u/%" PRIx64 "/%" PRIx64 ", min_room %" PRIu64
	       ", counter %d, host %d by %s: %s\n",
	       post->host->index, world.now_ns, post->id, post->op.kind, (unsigned)post->op.flags,
	       post->local.length, post->op.channel, post->op.tag, post->op.ignore,
	       post->op.min_room, post->op.counter != NULL, route ? (int)route->to->index : -1,
	       route && route->back ? "connection" : "address",
	       cci_strerror(NULL, (cci_status_t)status));
	fflush(stdout);
}

static void on_refusal(const struct post *post, int status)
{
	struct player *player = player_of(post->host);
	bool is_receive = post->op.kind == CCI_OP_RECV;

	REQUIRE(status == CCI_ENOBUFS || world_planned_failure(status) ||
			(status == CCI_ERR_DISCONNECTED && post->route &&
			 route_may_fail(post->route)),
		"operation %u was not taken: %s", post->id, cci_last_error());
	if (status == CCI_ENOBUFS && player->notices & CCI_NOTICE_ROOM) {
		struct room *room = is_receive || !post->route ? &player->life.receive_room
							       : &post->route->room;

		room->refusals++;
		/* A flush for all peers has no queue of its own for the event to name. */
		room->is_awaited |= (is_receive || post->route) && !world.failing_allocation;
	}
}

static bool is_copied(const struct post *post)
{
	if (post->op.kind == CCI_OP_ATOMIC || post_is_early(post))
		return true;
	return (post->op.kind == CCI_OP_SEND || post->op.kind == CCI_OP_WRITE) &&
	       post->local.length <= CCI_OP_INLINE_BYTES;
}

static int call_post(struct post *post)
{
	struct iovec parts[MAX_PARTS];
	cci_op_t op = post->op;

	memcpy(parts, post->local.parts, sizeof(parts));
	op.parts = post->local.count ? parts : NULL;
	op.part_count = post->local.count;
	if (op.claim)
		op = (cci_op_t){.size = op.size,
				.kind = op.kind,
				.context = op.context,
				.parts = op.parts,
				.part_count = op.part_count,
				.claim = op.claim};
	post->started = true;

	int status = cci_post(post->host->endpoint, &op);

	explicit_bzero(parts, sizeof(parts));
	if (tracing)
		trace(post, status);
	return status;
}

/* Others run while it sleeps, so it enters the ledger first. Any failure may be its result. */
static void post_blocking(struct post *post)
{
	completion_on_started(post);

	cci_status_t status = (cci_status_t)call_post(post);

	player_poll(player_of(post->host), UINT32_MAX);
	completion_on_end(post, status);
}

static bool start(struct post *post)
{
	int status = call_post(post);

	if (status != CCI_SUCCESS) {
		on_refusal(post, status);
		post->started = false;
		return false;
	}
	REQUIRE(post->op.kind == CCI_OP_RECV || post->op.kind == CCI_OP_FLUSH ||
			!post->route->closed,
		"a closed connection took operation %u", post->id);
	completion_on_started(post);
	if (is_copied(post))
		vector_close(&post->local);
	return true;
}

static bool start_or_discard(struct post *post)
{
	if (start(post))
		return true;
	if (post_has_own_counter(post))
		REQUIRE_OK(cci_counter_close(post->op.counter));
	post_discard(post);
	return false;
}

static uint64_t draw_length(const struct player *player)
{
	if (random_chance(0.05))
		return 0;
	if (random_chance(0.01))
		return (random_chance(0.7) ? CCI_OP_INLINE_BYTES : CCI_OP_EAGER_BYTES) +
		       random_between(0, 1);
	if (random_chance(player->lengthening))
		return random_chance(0.01) ? MIB + random_between(0, 2) - 1
					   : random_scale(32 * KIB, 160 * KIB);
	return random_scale(1, random_chance(0.2) ? 16 * KIB : 400);
}

static uint32_t draw_part_count(uint64_t length)
{
	return random_chance(0.6) ? length != 0 : (uint32_t)random_between(1, MAX_PARTS);
}

/* There are few, so that messages and receives compete. */
static void draw_tag(cci_op_t *op)
{
	op->channel = random_chance(0.1);
	op->tag = random_between(0, 1) | (uint64_t)random_chance(0.2) << 63;
}

static void plan_send(const struct player *player, struct post *post)
{
	uint64_t length = draw_length(player);

	draw_tag(&post->op);
	post->op.label = (uint16_t)post->id;
	vector_open(&post->local, length, draw_part_count(length));
	vector_fill(&post->local, post->id);
	if (random_chance(0.5) || matching_find_by_length(length)) {
		post->op.flags |= CCI_FLAG_DATA;
		post->op.data = post->id;
	}
	if (random_chance(0.3))
		post->op.flags |= random_chance(0.5) ? CCI_FLAG_AT_REUSE : CCI_FLAG_AT_MATCH;
}

static void draw_shared_counter(const struct player *player, struct post *post)
{
	if (!random_chance(0.15))
		return;
	post->op.counter = player->life.counter;
	post->op.flags |= CCI_FLAG_ALSO_EVENT;
}

static void draw_completion(const struct player *player, struct post *post)
{
	post->op.flags |= (random_chance(0.2) ? CCI_FLAG_MORE : 0) |
			  (random_chance(0.1) ? CCI_FLAG_FENCE : 0);
	if (random_chance(0.1)) {
		post->op.flags |= CCI_FLAG_SILENT;
	} else if (random_chance(0.1)) {
		INSIST(cci_counter_open(player->host->endpoint, &post->op.counter));
		INSIST(cci_counter_arm(post->op.counter, 1, post));
	} else {
		draw_shared_counter(player, post);
	}
}

/* A program that blocked on itself could never receive its own message. */
static bool may_block(const struct player *player, const struct route *route)
{
	return route->to != player->host && !player->send_buffers && !hosts_have_sleeper();
}

static cci_op_kind_t draw_kind(const struct route *route)
{
	bool can_access = player_of(route->to)->life.is_up && !(route->back && route->back->gone);

	if (!can_access || random_chance(0.6))
		return CCI_OP_SEND;
	return random_chance(0.5) ? CCI_OP_ATOMIC
				  : (cci_op_kind_t)random_between(CCI_OP_WRITE, CCI_OP_READ);
}

bool plan_flush(struct player *player, struct route *route)
{
	return start_or_discard(book_add_post(player->host, route, CCI_OP_FLUSH));
}

void plan_operation(struct player *player, struct route *route)
{
	if (random_chance(0.05)) {
		(void)plan_flush(player, random_chance(0.3) ? NULL : route);
		return;
	}
	if (!route)
		return;

	struct post *post = book_add_post(player->host, route, draw_kind(route));

	if (post->op.kind == CCI_OP_SEND) {
		plan_send(player, post);
	} else if (post->op.kind == CCI_OP_ATOMIC) {
		access_plan_atomic(post);
	} else {
		uint64_t length = max_u64(draw_length(player), post->op.kind == CCI_OP_READ);

		access_plan_transfer(post, length, draw_part_count(length));
	}
	if (may_block(player, route) && random_chance(0.02)) {
		post->op.flags = (post->op.flags & ~CCI_FLAG_AT_REUSE) | CCI_FLAG_BLOCKING;
		post_blocking(post);
		return;
	}
	draw_completion(player, post);
	(void)start_or_discard(post);
}

struct post *plan_trial_send(struct player *player, struct route *route)
{
	struct post *post = book_add_post(player->host, route, CCI_OP_SEND);

	post->op.flags = CCI_FLAG_DATA;
	post->op.data = post->id;
	return start_or_discard(post) ? post : NULL;
}

/* If it finds a message, the receive gets a buffer that fits. */
static bool peek(struct post *receive, int flags)
{
	cci_details_t details;

	receive->op.flags = flags;

	int status = cci_peek(receive->host->endpoint, &receive->op, &details, sizeof(details));

	if (tracing)
		trace(receive, status);
	if (status != CCI_SUCCESS) {
		if (status != CCI_ENOMSG)
			on_refusal(receive, status);
		post_discard(receive);
		return false;
	}
	REQUIRE((details.claim != 0) == (flags != 0), "a peek's claim is %" PRIu64, details.claim);
	matching_on_peek(receive, &details);
	receive->op.flags = 0;
	receive->op.claim = details.claim;
	receive->is_late = true;
	vector_open(&receive->local, details.length, draw_part_count(details.length));
	return true;
}

void plan_receive(struct player *player, struct route *route)
{
	static const uint64_t masks[] = {0, 0, 1, UINT64_C(1) << 63, UINT64_MAX};
	struct post *post = book_add_post(player->host, route, CCI_OP_RECV);
	uint64_t length = random_chance(0.3)		       ? draw_length(player)
			  : random_chance(player->lengthening) ? 160 * KIB
							       : 4 * KIB;

	draw_tag(&post->op);
	post->op.ignore = masks[random_between(0, sizeof(masks) / sizeof(*masks) - 1)];
	if (random_chance(0.2)) {
		if (!peek(post, random_chance(0.6) ? CCI_FLAG_CLAIM : 0) || post->op.claim)
			return;
	} else if (length && random_chance(0.15)) {
		post->op.min_room = random_scale(1, length);
		vector_open(&post->local, length, 1);
	} else {
		vector_open(&post->local, length, draw_part_count(length));
		draw_shared_counter(player, post);
	}
	(void)start_or_discard(post);
}

bool plan_sweep(struct player *player, uint32_t channel)
{
	struct post *post = book_add_post(player->host, NULL, CCI_OP_RECV);

	post->op.channel = channel;
	post->op.ignore = UINT64_MAX;
	return peek(post, 0) && start_or_discard(post);
}

/* Giving a peer up drops its claimed messages too. */
static bool claim_may_be_void(const struct post *receive)
{
	for (uint32_t i = 0; i < book.post_count; i++)
		if (book.posts[i]->delivery.receive == receive)
			return route_may_drop(book.posts[i]->route);
	return false;
}

uint32_t plan_redeem_claims(struct player *player)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < book.post_count; i++) {
		struct post *post = book.posts[i];

		if (post->host != player->host || post->started || post->abandoned)
			continue;

		int status = call_post(post);

		post->started = status == CCI_SUCCESS;
		post->abandoned = status == CCI_EINVAL && claim_may_be_void(post);
		if (!post->started && !post->abandoned)
			on_refusal(post, status);
		count += post->started;
	}
	return count;
}

void plan_cancel(struct post *post)
{
	if (!post->started || post->ended_tick || post->abandoned)
		return;

	/* A multi-receive may be posted and have messages arriving, both at once. */
	bool skips_withdrawal = post->op.min_room && random_chance(0.5);
	int status =
		skips_withdrawal ? CCI_ERR_NOT_FOUND : cci_withdraw(post->host->endpoint, post);

	if (status == CCI_ERR_NOT_FOUND && (skips_withdrawal || random_chance(0.7))) {
		status = cci_cancel(post->host->endpoint, post);
		/* A multi-receive may have lost some of its messages by then. */
		post->had_begun |= status != CCI_ERR_NOT_FOUND;
		player_of(post->host)->life.has_cut_a_receive |=
			post->had_begun && post->op.kind == CCI_OP_RECV;
		if (world_planned_failure(status))
			status = cci_cancel(post->host->endpoint, post);
		feats[post->op.kind == CCI_OP_RECV ? FEAT_CANCELLED_IN_MID_MESSAGE
						   : FEAT_CANCELLED_IN_FLIGHT] +=
			status == CCI_SUCCESS && !skips_withdrawal;
	}
	REQUIRE(status == CCI_ERR_NOT_FOUND ||
			(status == CCI_SUCCESS && (!post->cancelled_tick || post->op.min_room)),
		"operation %u was cancelled twice, or the call failed", post->id);
	if (status == CCI_SUCCESS && !post->cancelled_tick)
		post->cancelled_tick = ++book.tick;
}
