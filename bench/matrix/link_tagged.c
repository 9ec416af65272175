/* Tagged messages into a ring of posted receives. A block's tag is its client's number. */
#include "tagger.h"
#include "workload.h"

struct link {
	const struct link_spec *spec;
	struct tagger *tagger;
	uint8_t *slots;
	uint32_t next_send, next_receive;
	uint32_t held; /* the slot that the caller has, or LINK_MAX_SLOTS */
	struct request sends[LINK_MAX_SLOTS], receives[LINK_MAX_SLOTS];
};

static uint8_t *slot_at(const struct link *link, uint32_t slot)
{
	return link->slots + slot * link->spec->pattern->block_size;
}

static void post_receive(struct link *link, uint32_t slot)
{
	link->receives[slot].is_busy = true;
	while (!tagger_receive(link->tagger, slot_at(link, slot), link->spec->pattern->block_size,
			       &link->receives[slot]))
		link_progress(link);
}

struct link *link_open(const struct link_spec *spec, struct link_name *name)
{
	struct link *link = link_allocate(sizeof(*link));

	link->spec = spec;
	link->tagger = tagger_open(spec, name);
	link->slots = allocate_resident(spec->slots * spec->pattern->block_size);
	link->held = LINK_MAX_SLOTS;
	for (uint32_t slot = 0; slot < spec->slots; slot++)
		post_receive(link, slot);
	return link;
}

void link_join(struct link *link, uint32_t peer, const struct link_name *name)
{
	tagger_join(link->tagger, peer, name);
}

/* Waits for the ring's oldest request, and gives its slot. */
static uint32_t await_next(struct link *link, struct request *ring, uint32_t *next)
{
	const uint32_t slot = *next;

	while (ring[slot].is_busy)
		tagger_progress(link->tagger, &ring[slot], link->spec->sleeps);
	*next = slot + 1 == link->spec->slots ? 0 : slot + 1;
	return slot;
}

void link_send(struct link *link, uint32_t peer, uint64_t index)
{
	const struct link_spec *spec = link->spec;
	struct request *request = &link->sends[await_next(link, link->sends, &link->next_send)];

	request->is_busy = true;
	while (!tagger_send(link->tagger, peer, spec->number, pattern_block(spec->pattern, index),
			    spec->pattern->block_size, request))
		tagger_progress(link->tagger, NULL, spec->sleeps);
}

struct message link_receive(struct link *link)
{
	if (link->held != LINK_MAX_SLOTS)
		post_receive(link, link->held);
	link->held = await_next(link, link->receives, &link->next_receive);

	const struct request *request = &link->receives[link->held];

	return (struct message){(uint32_t)request->tag, slot_at(link, link->held), request->length};
}

void link_progress(struct link *link)
{
	tagger_progress(link->tagger, NULL, false);
}
