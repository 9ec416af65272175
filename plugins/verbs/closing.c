#include "verbs/closing.h"

#include "util/thread.h"
#include "verbs/buffers.h"
#include "verbs/datagrams.h"
#include "verbs/memory.h"
#include "verbs/peer.h"
#include "verbs/progress.h"

#include <stdlib.h>
#include <unistd.h>

/* It uses nothing of the core's, and the plugin is never unloaded. */
static void *free_all(void *state)
{
	struct verbs *verbs = state;

	LIST_FOR_EACH (node, &verbs->peers)
		peer_free(CONTAINER_OF(node, struct peer, member));
	datagrams_close(verbs);
	if (verbs->manager)
		rdma_destroy_event_channel(verbs->manager);
	if (verbs->shared_queue)
		(void)ibv_destroy_srq(verbs->shared_queue);
	if (verbs->sends.cq)
		(void)ibv_destroy_cq(verbs->sends.cq);
	if (verbs->receives.cq)
		(void)ibv_destroy_cq(verbs->receives.cq);
	if (verbs->completions)
		(void)ibv_destroy_comp_channel(verbs->completions);
	buffers_close(verbs);
	slab_close(&verbs->scratch);
	if (verbs->domain)
		(void)ibv_dealloc_pd(verbs->domain);
	if (verbs->context)
		(void)ibv_close_device(verbs->context);
	if (verbs->inert_fd >= 0)
		(void)close(verbs->inert_fd);
	table_destroy(&verbs->by_queue_pair);
	free(verbs);
	return NULL;
}

static bool free_in_background(struct verbs *verbs)
{
	pthread_t thread;
	int error = thread_start(&thread, NULL, free_all, verbs);

	if (!error)
		(void)pthread_detach(thread);
	return !error;
}

void closing_close(struct cci_ctp_endpoint *endpoint)
{
	struct verbs *verbs = endpoint->state;
	bool would_block = false;

	progress_wind_up(verbs);
	LIST_FOR_EACH (node, &verbs->peers) {
		struct peer *peer = CONTAINER_OF(node, struct peer, member);

		peer_kill(peer);
		would_block |= peer->awaits_reply;
	}
	if (verbs->listener)
		(void)rdma_destroy_id(verbs->listener);
	if (!would_block || !free_in_background(verbs))
		(void)free_all(verbs);
}
