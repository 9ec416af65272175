#include "sock/receiver.h"

#include "util/numbers.h"

enum {
	/* A stream must not wait for the program to work through a whole batch. */
	PROMPT_ACK_BYTES = 16 << 10,
	/* Keeps an ack's gaps and lengths within their 32 bits. */
	MAX_ACK_SPAN = 1 << 30
};

bool receiver_may_have_seen(const struct receiver *receiver, uint64_t number)
{
	return number < receiver->forgotten || ranges_cover(receiver->ranges, receiver->range_count,
							    (struct range){number, number + 1});
}

static void record_out_of_order(struct receiver *receiver, uint64_t number)
{
	struct range range = {number, number + 1};

	if (receiver->new_gaps < UINT8_MAX)
		receiver->new_gaps++;
	while (number >= receiver->forgotten &&
	       !ranges_add(receiver->ranges, &receiver->range_count, WIRE_MAX_ACK_RANGES, range)) {
		receiver->forgotten = receiver->ranges[0].end;
		ranges_drop_first(receiver->ranges, &receiver->range_count);
	}
}

void receiver_record(struct receiver *receiver, uint64_t number, uint32_t bytes, enum ack_need need)
{
	struct range *last =
		receiver->range_count ? &receiver->ranges[receiver->range_count - 1] : NULL;

	if (last && last->end == number)
		last->end++;
	else
		record_out_of_order(receiver, number);
	receiver->lowest_news[0] = max_u64(receiver->lowest_news[0], ~number);
	if (need == ACK_NOT_OWED)
		return;
	receiver->unacked_bytes = min_u32(receiver->unacked_bytes + bytes, PROMPT_ACK_BYTES);
	receiver_owe(receiver, receiver->unacked_bytes == PROMPT_ACK_BYTES ? ACK_THIS_TURN : need);
}

void receiver_make_ack(struct receiver *receiver, struct wire_ack *ack)
{
	uint64_t lowest_inverted = 0;

	for (int i = RECEIVER_REPEATS - 1; i >= 0; i--) {
		lowest_inverted = max_u64(lowest_inverted, receiver->lowest_news[i]);
		receiver->lowest_news[i] = i ? receiver->lowest_news[i - 1] : 0;
	}
	ack->range_count = 0;
	for (uint32_t i = receiver->range_count; i-- > 0;) {
		struct range range = receiver->ranges[i];
		uint64_t top = receiver->ranges[receiver->range_count - 1].end;

		range.start = max_u64(range.start, top - min_u64(top, MAX_ACK_SPAN));
		if (range.start >= range.end || (ack->range_count && range.end <= ~lowest_inverted))
			break;
		ack->ranges[ack->range_count++] = range;
	}
	ack->marks = receiver->marks;
	ack->lanes = receiver->lanes;
	receiver->need = ACK_NOT_OWED;
	receiver->unacked_bytes = 0;
	receiver->new_gaps = 0;
}
