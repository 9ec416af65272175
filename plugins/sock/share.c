#include "sock/share.h"

#include "util/numbers.h"

#define EPOCH_NS (20 * MILLISECOND)

enum {
	/* Two trains: what a small message may find ahead of it. */
	SHORT_QUEUE_BYTES = 120 << 10,
	CHAT_EPOCHS = 2
};

/* Senders that the receiver keeps up with seldom fill their windows at once, so they get more. */
static void end_epoch(struct share *share, uint64_t now_ns)
{
	bool follows = now_ns < share->epoch_end_ns + EPOCH_NS;

	share->last_senders = follows ? share->senders : 0;
	if (!follows || share->worst_backlog > share->capacity)
		share->overbooking = follows ? share->overbooking / 2 : 0;
	else if (share->worst_backlog < share->capacity / 2)
		share->overbooking = min_u32(share->overbooking + 1, share->senders);
	share->senders = 0;
	share->worst_backlog = 0;
	share->epoch++;
	share->chat_epochs = follows && share->chat_epochs ? share->chat_epochs - 1 : 0;
	share->epoch_end_ns = now_ns + EPOCH_NS;
}

void share_note_sender(struct share *share, uint32_t *stamp, uint64_t now_ns)
{
	if (now_ns >= share->epoch_end_ns)
		end_epoch(share, now_ns);
	share->senders += *stamp != share->epoch;
	*stamp = share->epoch;
}

void share_note_chat(struct share *share, uint32_t stamp)
{
	/* A transfer has small packets too. */
	if (share->epoch - stamp > 1)
		share->chat_epochs = CHAT_EPOCHS;
}

void share_note_backlog(struct share *share, uint64_t bytes, bool drained)
{
	share->backlog += bytes;
	share->worst_backlog = max_u64(share->worst_backlog, share->backlog);
	if (drained)
		share->backlog = 0;
}

uint32_t share_window(const struct share *share)
{
	uint64_t senders = max_u64(share->senders, share->last_senders);
	uint64_t shares = share->overbooking + 1;
	uint32_t window =
		senders > shares ? (uint32_t)(share->capacity * shares / senders) : share->capacity;

	return share->chat_epochs ? min_u32(window, SHORT_QUEUE_BYTES) : window;
}
