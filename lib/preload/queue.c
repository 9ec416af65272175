#include "preload/queue.h"

#include "preload/rules.h"

#include <stdlib.h>
#include <string.h>

enum {
	MAX_SPARES = 256,
	SMALL_ROOM = 512,
	LARGE_ROOM = 16 << 10
};

struct piece {
	struct piece *next;
	cci_event_t *event; /* that has the bytes, or NULL */
	const uint8_t *start;
	size_t length;
	size_t filled, room; /* of the buffer */
	uint8_t buffer[];
};

/* Steady traffic then needs no allocator, which a signal handler may have interrupted. */
static struct piece *spares;
static uint32_t spare_count;

static struct piece *piece_new(size_t room)
{
	struct piece *piece = room <= SMALL_ROOM ? spares : NULL;

	room = max_u64(room, SMALL_ROOM);
	if (piece) {
		spares = piece->next;
		spare_count--;
	} else {
		piece = malloc(sizeof(*piece) + room);
	}
	if (piece)
		*piece = (struct piece){.start = piece->buffer, .room = room};
	return piece;
}

static void piece_free(struct piece *piece)
{
	if (piece->event)
		(void)cci_return_event(piece->event);
	if (piece->room != SMALL_ROOM || spare_count == MAX_SPARES) {
		free(piece);
		return;
	}
	piece->next = spares;
	spares = piece;
	spare_count++;
}

static void piece_fill(struct piece *piece, const uint8_t *bytes, size_t length)
{
	memcpy(piece->buffer + piece->filled, bytes, length);
	piece->filled += length;
	piece->length += length;
}

static bool append(struct queue *queue, size_t room)
{
	struct piece *piece = piece_new(room);

	if (!piece)
		return false;
	*(queue->tail ? &queue->tail->next : &queue->head) = piece;
	queue->tail = piece;
	return true;
}

bool queue_add_copy(struct queue *queue, const uint8_t *bytes, size_t length)
{
	const struct piece *tail = queue->tail;
	size_t usual_room = tail && !tail->event ? LARGE_ROOM : SMALL_ROOM;

	if ((!tail || tail->room - tail->filled < length) &&
	    !append(queue, max_u64(length, usual_room)))
		return false;
	piece_fill(queue->tail, bytes, length);
	queue->bytes += length;
	return true;
}

bool queue_add_message(struct queue *queue, cci_event_t *event, const uint8_t *bytes, size_t length)
{
	if (length <= rules.inline_size) {
		if (!queue_add_copy(queue, bytes, length))
			return false;
		(void)cci_return_event(event);
		return true;
	}
	if (!append(queue, 0))
		return false;
	*queue->tail = (struct piece){NULL, event, bytes, length, SMALL_ROOM, SMALL_ROOM};
	queue->bytes += length;
	return true;
}

bool queue_return_events(struct queue *queue)
{
	for (struct piece **at = &queue->head; *at; at = &(*at)->next) {
		struct piece *old = *at;

		if (!old->event)
			continue;

		struct piece *copy = piece_new(old->length);

		if (!copy)
			return false;
		piece_fill(copy, old->start, old->length);
		copy->next = old->next;
		*at = copy;
		if (queue->tail == old)
			queue->tail = copy;
		piece_free(old);
	}
	return true;
}

struct iovec queue_front(const struct queue *queue)
{
	return (struct iovec){(void *)queue->head->start, queue->head->length};
}

void queue_visit(const struct queue *queue,
		 void (*visit)(void *subject, const uint8_t *bytes, size_t length), void *subject)
{
	for (const struct piece *piece = queue->head; piece; piece = piece->next)
		visit(subject, piece->start, piece->length);
}

size_t queue_copy_out(const struct queue *queue, struct span *span)
{
	const size_t before = span->done;

	for (const struct piece *piece = queue->head; piece && span->left; piece = piece->next) {
		for (size_t at = 0; at < piece->length && span->left;) {
			size_t length = min_u64(min_u64(piece->length - at, span->left),
						span->part->iov_len - span->offset);

			memcpy((char *)span->part->iov_base + span->offset, piece->start + at,
			       length);
			span_advance(span, length);
			at += length;
		}
	}
	return span->done - before;
}

void queue_drop(struct queue *queue, uint64_t length)
{
	queue->bytes -= length;
	while (queue->head && length >= queue->head->length) {
		struct piece *piece = queue->head;

		length -= piece->length;
		queue->head = piece->next;
		piece_free(piece);
	}
	if (!queue->head) {
		queue->tail = NULL;
		return;
	}
	queue->head->start += length;
	queue->head->length -= length;
}

void queue_abandon(struct queue *queue)
{
	for (struct piece *piece = queue->head; piece; piece = piece->next)
		piece->event = NULL;
	queue_clear(queue);
}
