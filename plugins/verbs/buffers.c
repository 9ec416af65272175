#include "verbs/buffers.h"

#include "verbs/events.h"
#include "verbs/memory.h"

#include <stdlib.h>

enum {
	/* As many extra receives are posted, so those that wait for a batch back no credit. */
	REFILL_BATCH = 16,
	SEATS_PER_SHELF = 16
};

struct shelf {
	struct shelf *next;
	struct slab slab;
	struct buffer buffers[];
};

static void refill(struct verbs *verbs)
{
	struct buffers *buffers = &verbs->buffers;
	struct ibv_recv_wr requests[REFILL_BATCH];
	struct ibv_sge pieces[REFILL_BATCH];
	struct ibv_recv_wr *refused = NULL;

	for (uint32_t i = 0; i < REFILL_BATCH; i++) {
		struct buffer *buffer = buffers->unposted;

		buffers->unposted = buffer->next;
		pieces[i] = (struct ibv_sge){(uintptr_t)buffer->bytes, verbs->segment_bytes,
					     buffer->key};
		requests[i] = (struct ibv_recv_wr){(uintptr_t)buffer,
						   i + 1 < REFILL_BATCH ? &requests[i + 1] : NULL,
						   &pieces[i], 1};
	}
	buffers->unposted_count = 0;
	if (ibv_post_srq_recv(verbs->shared_queue, requests, &refused) != 0)
		events_fail_device(verbs, "it takes no more receives");
}

void buffers_recycle(struct verbs *verbs, struct buffer *buffer)
{
	buffer->next = verbs->buffers.unposted;
	verbs->buffers.unposted = buffer;
	if (++verbs->buffers.unposted_count == REFILL_BATCH)
		refill(verbs);
}

static cci_status_t add_shelf(struct verbs *verbs, uint32_t receives, uint32_t sends)
{
	struct buffers *buffers = &verbs->buffers;
	size_t count = (size_t)receives + sends;
	struct shelf *shelf = malloc(sizeof(*shelf) + count * sizeof(struct buffer));

	if (!shelf)
		return core->fail(CCI_ENOMEM, "out of memory for the endpoint's buffers");

	cci_status_t status = slab_open(verbs, count * verbs->segment_bytes, 0, &shelf->slab);

	if (status != CCI_SUCCESS) {
		free(shelf);
		return status;
	}
	shelf->next = buffers->shelves;
	buffers->shelves = shelf;
	for (size_t i = 0; i < count; i++) {
		struct buffer *buffer = &shelf->buffers[i];

		*buffer = (struct buffer){.next = buffers->unused,
					  .bytes = shelf->slab.bytes + i * verbs->segment_bytes,
					  .key = shelf->slab.region->lkey};
		if (i < receives)
			buffers_recycle(verbs, buffer);
		else
			buffers->unused = buffer;
	}
	return CCI_SUCCESS;
}

uint32_t buffers_most_receives(const struct verbs *verbs)
{
	return REFILL_BATCH + verbs->credits.size +
	       (verbs->max_peers + SEATS_PER_SHELF) * CREDIT_OWN_RECEIVES;
}

cci_status_t buffers_open(struct verbs *verbs, uint32_t shared_sends)
{
	verbs->buffers.spare = shared_sends;
	return add_shelf(verbs, REFILL_BATCH + verbs->credits.size, shared_sends);
}

cci_status_t buffers_make_seat(struct verbs *verbs)
{
	if (verbs->peer_count < verbs->buffers.seats)
		return CCI_SUCCESS;

	cci_status_t status =
		add_shelf(verbs, SEATS_PER_SHELF * CREDIT_OWN_RECEIVES, SEATS_PER_SHELF);

	if (status == CCI_SUCCESS)
		verbs->buffers.seats += SEATS_PER_SHELF;
	return status;
}

void buffers_close(struct verbs *verbs)
{
	while (verbs->buffers.shelves) {
		struct shelf *shelf = verbs->buffers.shelves;

		verbs->buffers.shelves = shelf->next;
		slab_close(&shelf->slab);
		free(shelf);
	}
}
