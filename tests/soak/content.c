#include "content.h"

#include "soak.h"
#include "support/pattern.h"

#include <sys/mman.h>

static size_t mapped_bytes;

uint32_t scramble(uint32_t seed, uint32_t number)
{
	uint64_t mixed = ((uint64_t)seed << 32 | number) * UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93);
	return (uint32_t)(mixed >> 32);
}

/* From 1 to the most, with each power of two about as likely as the next. */
static uint32_t draw_length(uint32_t seed, uint32_t most)
{
	uint32_t bits = 32 - (uint32_t)__builtin_clz(most);

	return 1 + scramble(seed, 0) % (most >> (scramble(seed, 1) % bits));
}

struct content bulk_content(uint32_t seed, enum item item, uint32_t number)
{
	struct content content = {.seed = scramble(seed + item, number)};

	content.length = draw_length(content.seed, scaled(BULK_BYTES, BULK_BYTES / 8));
	content.offset = scramble(content.seed, 2) % (BULK_BYTES - content.length + 1);
	return content;
}

void bulk_check(const void *bytes, struct content content, const char *what)
{
	REQUIRE(pattern_holds(bytes, content.length, content.seed), "%s of %u bytes is damaged",
		what, content.length);
	tally.bytes += content.length;
}

static struct content message_content(cci_connection_t *connection, uint32_t seed, uint32_t number)
{
	struct content content = {.seed = scramble(seed + ITEM_MESSAGE, number)};

	content.length =
		draw_length(content.seed, connection->max_send_size - sizeof(struct heading));
	return content;
}

int message_send(cci_connection_t *connection, uint32_t seed, uint32_t number, const void *context)
{
	static uint8_t body[MAX_MESSAGE_BYTES];
	struct content content = message_content(connection, seed, number);
	struct heading heading = {ITEM_MESSAGE, number};
	struct iovec parts[] = {{&heading, sizeof(heading)}, {body, content.length}};

	pattern_fill(body, content.length, content.seed);
	return cci_sendv(connection, parts, COUNT_OF(parts), context, 0);
}

struct heading heading_of(cci_event_t *event)
{
	struct heading heading;

	REQUIRE(event->recv.len >= sizeof(heading), "a message has only %u bytes", event->recv.len);
	memcpy(&heading, event->recv.ptr, sizeof(heading));
	REQUIRE(heading.item < ITEM_COUNT, "a message's heading is damaged");
	return heading;
}

void message_check(cci_event_t *event, uint32_t seed)
{
	struct content content =
		message_content(event->recv.connection, seed, heading_of(event).number);

	REQUIRE(event->recv.len == sizeof(struct heading) + content.length,
		"a message has %u bytes, not %zu", event->recv.len,
		sizeof(struct heading) + content.length);
	bulk_check((const struct heading *)event->recv.ptr + 1, content, "a message");
}

uint8_t *buffer_map(size_t length, bool is_lifelong)
{
	void *buffer = mmap(NULL, length, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (is_lifelong ? MAP_POPULATE : 0), -1, 0);

	REQUIRE(buffer != MAP_FAILED, "mmap: %s", strerror(errno));
	mapped_bytes += length;
	return buffer;
}

void buffer_unmap(uint8_t *buffer, size_t length)
{
	EXPECT_SYSCALL(munmap(buffer, length));
	mapped_bytes -= length;
}

size_t buffers_mapped_bytes(void)
{
	return mapped_bytes;
}
