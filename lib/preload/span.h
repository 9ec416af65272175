/* A place in the buffers of one call. */
#ifndef PRELOAD_SPAN_H
#define PRELOAD_SPAN_H

#include "util/numbers.h"

#include <stddef.h>
#include <sys/uio.h>

enum {
	SPAN_VIEW_PARTS = 64
};

struct span {
	const struct iovec *part; /* the one in use */
	size_t offset;		  /* within it */
	size_t done, left;
};

/* Some of what is left. The first part is free for a header. */
struct view {
	struct iovec parts[1 + SPAN_VIEW_PARTS];
	uint32_t count; /* without the first */
	size_t length;
};

static inline void span_view(const struct span *span, uint64_t most, struct view *view)
{
	const struct iovec *part = span->part;
	size_t offset = span->offset;

	most = min_u64(most, span->left);
	view->count = 0;
	view->length = 0;
	for (; view->length < most && view->count < SPAN_VIEW_PARTS; part++, offset = 0) {
		size_t length = min_u64(part->iov_len - offset, most - view->length);

		if (length)
			view->parts[++view->count] =
				(struct iovec){(char *)part->iov_base + offset, length};
		view->length += length;
	}
}

/* Afterwards, if anything is left, the part in use has some of it. */
static inline void span_advance(struct span *span, size_t length)
{
	span->done += length;
	span->left -= length;
	span->offset += length;
	while (span->left && span->offset >= span->part->iov_len) {
		span->offset -= span->part->iov_len;
		span->part++;
	}
}

#endif
