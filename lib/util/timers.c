#include "util/timers.h"

static void attach(struct timer **slot, struct timer *timer)
{
	*slot = timer;
	if (timer)
		timer->slot = slot;
}

/* Joins two heaps. The caller attaches the result and sets its sibling. */
static struct timer *meld(struct timer *a, struct timer *b)
{
	if (!a || !b)
		return a ? a : b;

	struct timer *parent = b->deadline_ns < a->deadline_ns ? b : a;
	struct timer *child = parent == a ? b : a;

	attach(&child->sibling, parent->child);
	attach(&parent->child, child);
	return parent;
}

static struct timer *meld_siblings(struct timer *first)
{
	struct timer *pairs = NULL;
	struct timer *heap = NULL;

	while (first) {
		struct timer *second = first->sibling;
		struct timer *rest = second ? second->sibling : NULL;
		struct timer *pair = meld(first, second);

		pair->sibling = pairs;
		pairs = pair;
		first = rest;
	}
	while (pairs) {
		struct timer *rest = pairs->sibling;

		heap = meld(heap, pairs);
		pairs = rest;
	}
	return heap;
}

static void add_heap(struct timers *timers, struct timer *heap)
{
	if (!heap)
		return;
	attach(&timers->root, meld(timers->root, heap));
	timers->root->sibling = NULL;
}

void timers_set(struct timers *timers, struct timer *timer, uint64_t deadline_ns)
{
	if (timer->slot) {
		attach(timer->slot, timer->sibling);
		add_heap(timers, meld_siblings(timer->child));
	}
	*timer = (struct timer){.deadline_ns = deadline_ns};
	if (deadline_ns != NEVER)
		add_heap(timers, timer);
}

struct timer *timers_take_due(struct timers *timers, uint64_t now_ns)
{
	struct timer *timer = timers->root;

	if (!timer || timer->deadline_ns > now_ns)
		return NULL;
	timers_set(timers, timer, NEVER);
	return timer;
}
