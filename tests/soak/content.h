/* What the sides send. It all follows from a connection's seed, so each end can check every byte.
 */
#ifndef SOAK_CONTENT_H
#define SOAK_CONTENT_H

#include "support/expect.h"

enum {
	/* More than one frame of a write holds. */
	BULK_BYTES = 1280 << 10,
	/* A session's region starts with the cell that atomics add to. */
	CELL_BYTES = sizeof(uint64_t)
};

/* Each is numbered from 0 on its connection. */
enum item {
	ITEM_MESSAGE,
	ITEM_WRITE,
	ITEM_TAGGED,
	ITEM_WELCOME, /* a session's first message, with its handle */
	ITEM_COUNT
};

struct connect_data {
	uint32_t seed;
	uint32_t is_lifelong;
};

/* The start of every message. Alone, it announces a write, or confirms that or a tagged message. */
struct heading {
	uint32_t item;
	uint32_t number;
};

struct welcome {
	struct heading heading;
	struct cci_rma_handle handle;
};

struct content {
	uint32_t seed;
	uint32_t length;
	uint32_t offset; /* at which it fits into BULK_BYTES */
};

uint32_t scramble(uint32_t seed, uint32_t number);
/* Of a write or a tagged message. */
struct content bulk_content(uint32_t seed, enum item item, uint32_t number);
void bulk_check(const void *bytes, struct content content, const char *what);

int message_send(cci_connection_t *connection, uint32_t seed, uint32_t number, const void *context);
struct heading heading_of(cci_event_t *event);
/* Against the number in its heading. */
void message_check(cci_event_t *event, uint32_t seed);

/* A lifelong buffer is resident from the start, so that using it does not look like growth. */
uint8_t *buffer_map(size_t length, bool is_lifelong);
void buffer_unmap(uint8_t *buffer, size_t length);
size_t buffers_mapped_bytes(void);

#endif
