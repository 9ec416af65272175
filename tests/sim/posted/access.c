#include "access.h"

#include <inttypes.h>

/* Chosen keys never repeat, so that what was meant for a dead endpoint fails at its successor. */
static uint64_t fresh_key(void)
{
	return ++book.tick;
}

void access_open_cells(struct player *player)
{
	cci_endpoint_t *endpoint = player->host->endpoint;
	struct life *life = &player->life;
	cci_rma_handle_t *handle = NULL;

	life->cells_key = fresh_key();
	INSIST(cci_counter_open(endpoint, &life->cells_counter));

	cci_region_t region = {.size = sizeof(region),
			       .flags = CCI_FLAG_READ | CCI_FLAG_WRITE,
			       .start = life->cells,
			       .length = sizeof(life->cells),
			       .key = life->cells_key,
			       .counter = life->cells_counter};

	INSIST(cci_rma_expose(endpoint, &region, &handle));
}

static uint64_t field_of(uint64_t cell, const struct post *addition)
{
	return cell >> 2 * addition->field & 3;
}

static uint64_t first_cell(const struct post *addition)
{
	return addition->op.offset / sizeof(uint64_t);
}

static bool covers(const struct post *addition, uint64_t cell)
{
	return cell - first_cell(addition) < addition->local.length / sizeof(uint64_t);
}

static bool has_succeeded(const struct post *post)
{
	return post->ended_tick && post->status == CCI_SUCCESS;
}

void access_audit_cells(const struct player *player)
{
	const struct life *life = &player->life;
	uint64_t expected[CELLS] = {0};
	uint64_t applied = 0;
	cci_counts_t counts;

	for (uint32_t i = 0; i < life->addition_count; i++) {
		const struct post *post = life->additions[i];
		uint64_t times = field_of(life->cells[first_cell(post)], post);

		REQUIRE(times <= (!post->cancelled_tick || post->had_begun) &&
				times >= has_succeeded(post),
			"atomic %u was applied %" PRIu64 " times", post->id, times);
		feats[FEAT_APPLIED_FAILURE] += times && post->ended_tick && !has_succeeded(post);
		for (uint64_t cell = first_cell(post); covers(post, cell); cell++)
			expected[cell] += times << 2 * post->field;
		applied += times;
	}
	REQUIRE(memcmp(expected, life->cells, sizeof(expected)) == 0,
		"an atomic was applied in part, or in the wrong place");
	REQUIRE_OK(cci_counter_wait(life->cells_counter, 0, NULL, &counts));
	REQUIRE(counts.successes == applied && !counts.errors,
		"a region counted %" PRIu64 " of %" PRIu64 " atomics", counts.successes, applied);
}

/* The operation covers the region from its offset to the end, unless it is flawed. */
static void expose(struct post *post, int rights)
{
	uint64_t flaw = post->local.length ? random_between(0, 39) : 39;

	post->op.offset = 8 * random_between(1, 4);

	cci_region_t region = {.size = sizeof(region),
			       .flags = flaw == 0
						? (CCI_FLAG_READ | CCI_FLAG_WRITE) &
							  ~(rights & CCI_FLAG_WRITE ? CCI_FLAG_WRITE
										    : CCI_FLAG_READ)
						: rights,
			       .length = post->op.offset + post->local.length,
			       .key = random_chance(0.5) ? fresh_key() : 0};

	region.start = post->remote.bytes = world_alloc(region.length);
	region.length -= flaw == 1;
	INSIST(cci_rma_expose(post->route->to->endpoint, &region, &post->remote.handle));
	post->op.key = flaw == 2 ? fresh_key() : cci_rma_key(post->remote.handle);
	post->must_be_refused = flaw < 3;
}

static uint8_t *target_of(const struct post *post)
{
	return post->remote.bytes + post->op.offset;
}

void access_plan_transfer(struct post *post, uint64_t length, uint32_t part_count)
{
	vector_open(&post->local, length, part_count);
	if (post->op.kind == CCI_OP_READ) {
		expose(post, CCI_FLAG_READ);
		content_fill(target_of(post), length, post->id);
		return;
	}
	expose(post, CCI_FLAG_WRITE);
	vector_fill(&post->local, post->id);
	if (random_chance(0.4)) {
		post->op.flags |= CCI_FLAG_DATA;
		post->op.data = post->id;
		post->op.channel = (uint32_t)random_u64();
	}
}

static void plan_addition(struct post *post, const struct life *target)
{
	uint64_t count = post->local.length / sizeof(uint64_t);
	uint64_t *operands = post->local.parts[0].iov_base;

	post->is_addition = true;
	post->field = target->addition_count;
	post->op.atomic = CCI_ATOMIC_ADD;
	post->op.key = target->cells_key;
	post->op.offset = random_between(0, min_u64(CELLS - count, 2)) * sizeof(uint64_t);
	for (uint64_t i = 0; i < count; i++)
		operands[i] = UINT64_C(1) << 2 * post->field;
}

/* It swaps in zeros, so a second application would fetch those. */
static void plan_compare_swap(struct post *post)
{
	static uint8_t compare[CCI_OP_INLINE_BYTES];

	expose(post, CCI_FLAG_READ | CCI_FLAG_WRITE);
	content_fill(target_of(post), post->local.length, post->id);
	content_fill(compare, post->local.length, post->id);
	post->op.atomic = CCI_ATOMIC_COMPARE_SWAP;
	post->op.datatype = (cci_datatype_t)random_between(CCI_INT32, CCI_DOUBLE);
	post->op.compare = compare;
}

void access_plan_atomic(struct post *post)
{
	const struct life *target = &player_of(post->route->to)->life;

	vector_open(&post->local, random_scale(1, CELLS) * sizeof(uint64_t), 1);
	post->op.datatype = CCI_UINT64;
	if (random_chance(0.7))
		post->op.result = post->result = world_alloc(post->local.length);
	if (target->addition_count < MAX_ADDITIONS && random_chance(0.8))
		plan_addition(post, target);
	else
		plan_compare_swap(post);
}

void access_on_started(struct post *post)
{
	if (!post->is_addition)
		return;

	struct life *target = &player_of(post->route->to)->life;

	target->additions[target->addition_count++] = post;
}

void access_withdraw(struct post *post)
{
	/* An endpoint serves its regions until it is destroyed. book_clear frees these. */
	if (post->remote.bytes && post->route->to == book.closing)
		return;
	if (post->remote.handle)
		REQUIRE_OK(cci_rma_deregister(post->route->to->endpoint, post->remote.handle));
	if (post->remote.bytes)
		explicit_bzero(target_of(post), post->local.length);
	world_free(post->remote.bytes);
	post->remote = (struct exposure){0};
}

void access_check_landed(struct post *post)
{
	if (post->has_landed || !post->remote.bytes)
		return;
	REQUIRE(content_is_zero(post->remote.bytes, post->op.offset) &&
			content_matches(target_of(post), post->local.length, post->id),
		"write %u is not in place", post->id);
	post->has_landed = true;
}

static bool must_precede(const struct post *earlier, const struct post *post)
{
	return has_succeeded(earlier) && earlier->id < post->id &&
	       (earlier->ended_tick < post->placed_tick ||
		(earlier->route == post->route &&
		 (post->route->is_ordered || post->op.flags & CCI_FLAG_FENCE)));
}

static void check_fetched_sums(const struct post *post)
{
	const struct life *target = &player_of(post->route->to)->life;
	const uint64_t *old = (const uint64_t *)post->result;

	for (uint32_t i = 0; i < target->addition_count; i++) {
		const struct post *other = target->additions[i];
		bool precedes = must_precede(other, post);

		for (uint64_t cell = first_cell(post); covers(post, cell); cell++) {
			uint64_t times = field_of(old[cell - first_cell(post)], other);

			REQUIRE(times <= (other != post && covers(other, cell)) &&
					times >= (precedes && covers(other, cell)),
				"atomic %u saw atomic %u applied %" PRIu64 " times", post->id,
				other->id, times);
		}
	}
}

static void check_success(struct post *post)
{
	uint64_t length = post->local.length;

	REQUIRE(!post->must_be_refused, "operation %u used a bad key", post->id);
	if (post->op.kind == CCI_OP_WRITE) {
		access_check_landed(post);
	} else if (post->op.kind == CCI_OP_READ) {
		REQUIRE(vector_holds(&post->local, length, post->id),
			"read %u brought the wrong bytes", post->id);
	} else if (post->is_addition) {
		feats[FEAT_ADDITION]++;
		if (post->result && !post->may_be_refused)
			check_fetched_sums(post);
	} else {
		REQUIRE((!post->result || content_matches(post->result, length, post->id)) &&
				(!post->remote.bytes || content_is_zero(target_of(post), length)),
			"atomic %u did not swap once", post->id);
	}
}

static bool is_untouched(const struct post *post)
{
	if (post->op.kind == CCI_OP_READ)
		return vector_holds(&post->local, 0, 0);
	if (!post->remote.bytes)
		return true;
	return post->op.kind == CCI_OP_WRITE
		       ? content_is_zero(post->remote.bytes, post->op.offset + post->local.length)
		       : content_matches(target_of(post), post->local.length, post->id);
}

void access_on_completion(struct post *post)
{
	feats[FEAT_REFUSAL] += post->status == CCI_ERR_RMA_HANDLE;
	if (post->status == CCI_SUCCESS)
		check_success(post);
	else if (post->must_be_refused || (post->cancelled_tick && !post->had_begun))
		REQUIRE(is_untouched(post), "operation %u was not to touch memory", post->id);
}

void access_on_written(const struct host *host, const cci_details_t *details)
{
	REQUIRE(details->data < book.post_count, "WRITTEN came from nobody");

	struct post *post = book.posts[details->data];

	REQUIRE(post->op.kind == CCI_OP_WRITE && post->op.flags & CCI_FLAG_DATA &&
			post->route->to == host && !post->must_be_refused &&
			details->key == post->op.key && details->length == post->local.length &&
			details->channel == post->op.channel,
		"WRITTEN does not describe write %u", post->id);
	REQUIRE(!post->was_announced, "write %u raised WRITTEN twice", post->id);
	access_check_landed(post);
	post->was_announced = true;
	feats[FEAT_WRITTEN]++;
}
