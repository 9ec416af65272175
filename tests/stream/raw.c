#include "raw.h"

/* Longer than the lease of a program that has just taken an event. */
#define MOMENT_NS (2 * MILLISECOND)

struct end *raw_connect(struct host *from, struct host *to)
{
	station_of(from)->is_raw = true;
	return &pipe_open(from, to)->client;
}

void raw_write(struct end *end, const void *bytes, size_t length)
{
	if (length)
		end_send(end, parcel_new(PARCEL_BYTES, bytes, length));
}

void raw_greet(struct end *end, const struct stream_greeting *greeting)
{
	uint8_t bytes[GREETING_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	greeting_write(&writer, greeting);
	raw_write(end, bytes, sizeof(bytes));
}

size_t raw_read(struct end *end, uint8_t *bytes, size_t room)
{
	struct writer writer = writer_of(bytes, room);

	while (writer.left && end->unread.head && end->unread.head->kind == PARCEL_BYTES) {
		const struct parcel *parcel = end->unread.head;
		size_t part = min_u64(parcel->length - parcel->taken, writer.left);

		write_bytes(&writer, parcel->bytes + parcel->taken, part);
		end_take(end, part);
	}
	return room - writer.left;
}

bool raw_has_ended(const struct end *end)
{
	return end->unread.head && end->unread.head->kind == PARCEL_END;
}

struct ticket raw_ticket(struct host *from, struct host *to)
{
	struct end *end = raw_connect(from, to);
	uint8_t bytes[GREETING_BYTES] = {0};
	struct reader answer = reader_of(bytes, sizeof(bytes));

	raw_greet(end, &(struct stream_greeting){.verdict = VERDICT_HELLO});
	world_run_for(MOMENT_NS);
	(void)raw_read(end, bytes, sizeof(bytes));
	end_close(end);
	world_run_for(MOMENT_NS);
	(void)read_u32(&answer);
	return greeting_read(&answer).ticket;
}

void raw_give_ticket(struct end *end)
{
	raw_greet(end, &(struct stream_greeting){.verdict = VERDICT_TICKET});
	world_run_for(MOMENT_NS);
}
