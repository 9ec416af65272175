#include "verbs/credit.h"

enum {
	GROWTH = 4,
	MAX_EVICTIONS_PER_ASK = 8
};

void credit_pool_init(struct credit_pool *pool, uint32_t size)
{
	*pool = (struct credit_pool){.size = size, .spare = size};
	list_init(&pool->borrowers);
	list_init(&pool->owing);
}

void credit_init(struct credit *credit)
{
	*credit = (struct credit){
		.held = 1, .peer_window = 1, .window = 1, .told_window = 1, .promised = 1};
}

/* A window that has shrunk is paid for until the peer has given up its credits. */
static uint32_t borrowed(const struct credit *credit)
{
	return (uint32_t)max_u64(credit->window, credit->promised) - 1;
}

/* A window above 1 also puts it last among the borrowers. */
static void set_window(struct credit_pool *pool, struct credit *credit, uint32_t window)
{
	pool->spare += borrowed(credit);
	pool->borrower_count -= credit->window > 1;
	list_remove(&credit->borrower);
	credit->window = window;
	pool->spare -= borrowed(credit);
	pool->borrower_count += window > 1;
	if (window > 1)
		list_append(&pool->borrowers, &credit->borrower);
}

void credit_close(struct credit_pool *pool, struct credit *credit)
{
	set_window(pool, credit, 1);
	pool->spare += borrowed(credit);
	credit->promised = 0;
	list_remove(&credit->owing);
}

/* An answer that granted nothing could leave the peer with neither a credit nor an open ask. */
static bool can_answer(const struct credit *credit)
{
	return credit->owes_answer && credit->promised < credit->window;
}

bool credit_can_send(const struct credit *credit)
{
	return credit->held || can_answer(credit);
}

bool credit_needs_send(const struct credit *credit)
{
	bool must_recall =
		credit->window < credit->told_window && credit->window < credit->promised;

	return can_answer(credit) || credit->held > credit->peer_window ||
	       (must_recall && credit->held);
}

void credit_note_if_owing(struct credit_pool *pool, struct credit *credit)
{
	if (credit_needs_send(credit) && !list_is_linked(&credit->owing))
		list_append(&pool->owing, &credit->owing);
}

static uint16_t spend(struct credit *credit)
{
	if (--credit->held > credit->peer_window / 2 || credit->is_asking)
		return 0;
	credit->is_asking = true;
	return HEADER_ASKS;
}

struct header credit_send(struct credit *credit)
{
	struct header header = {.window = (uint16_t)credit->window};

	if (can_answer(credit)) {
		header.flags = HEADER_ANSWERS;
		credit->owes_answer = false;
	} else {
		header.flags = spend(credit);
	}
	if (credit->held > credit->peer_window) {
		header.returned = (uint16_t)(credit->held - credit->peer_window);
		credit->held = credit->peer_window;
	}
	if (credit->promised < credit->window) {
		header.granted = (uint16_t)(credit->window - credit->promised);
		credit->promised = credit->window;
	}
	credit->told_window = credit->window;
	return header;
}

/* An equal share, with one more kept for a newcomer, and at most half of what is spare. */
static uint32_t affordable(const struct credit_pool *pool, const struct credit *credit)
{
	uint32_t shares = pool->borrower_count + (credit->window == 1) + 1;

	return 1 + min_u32(pool->size / shares, borrowed(credit) + (pool->spare + 1) / 2);
}

static bool evict_idler(struct credit_pool *pool, const struct credit *asker)
{
	if (list_is_empty(&pool->borrowers))
		return false;

	struct credit *oldest = CONTAINER_OF(pool->borrowers.next, struct credit, borrower);

	if (asker->asked_ns - oldest->asked_ns < CREDIT_IDLE_NS)
		return false;
	set_window(pool, oldest, 1);
	credit_note_if_owing(pool, oldest);
	return true;
}

static void resize(struct credit_pool *pool, struct credit *credit, uint64_t now_ns)
{
	uint32_t wanted = credit->window * GROWTH;

	credit->asked_ns = now_ns;
	set_window(pool, credit, credit->window);
	for (int i = 0; i < MAX_EVICTIONS_PER_ASK && affordable(pool, credit) < wanted; i++)
		if (!evict_idler(pool, credit))
			break;
	set_window(pool, credit, min_u32(wanted, affordable(pool, credit)));
}

static bool is_allowed(const struct credit *credit, struct header header)
{
	if (!header.window || credit->held + header.granted > UINT16_MAX)
		return false;
	if (header.flags == HEADER_ANSWERS)
		return credit->is_asking && header.returned <= credit->promised;
	if (header.flags && (header.flags != HEADER_ASKS || credit->owes_answer))
		return false;
	return header.returned < credit->promised;
}

bool credit_receive(struct credit_pool *pool, struct credit *credit, struct header header,
		    bool has_data, uint64_t now_ns)
{
	if (!is_allowed(credit, header))
		return false;
	credit->held += header.granted;
	credit->peer_window = header.window;
	pool->spare += borrowed(credit);
	credit->promised -= header.returned + (uint32_t)(header.flags != HEADER_ANSWERS);
	pool->spare -= borrowed(credit);
	if (header.flags == HEADER_ANSWERS)
		credit->is_asking = false;
	if (header.flags == HEADER_ASKS)
		credit->owes_answer = true;
	/* Only data moves windows, so bare headers cannot keep each other going. */
	if (header.flags == HEADER_ASKS && has_data)
		resize(pool, credit, now_ns);
	credit_note_if_owing(pool, credit);
	return true;
}
