#include "script.h"

#include <stdlib.h>

enum {
	MAX_STEPS = 400
};

static struct reader script;

/* The simulator reports a broken promise with _exit, for which libFuzzer would keep no input. */
_Noreturn void __wrap__exit(int status)
{
	(void)status;
	abort();
}

void script_open(const uint8_t *bytes, size_t size)
{
	script = reader_of(bytes, size);
}

void script_play(void (*const *steps)(void), size_t count)
{
	for (int i = 0; i < MAX_STEPS && script.left && !script.overrun; i++)
		steps[script_byte() % count]();
}

uint8_t script_byte(void)
{
	return read_u8(&script);
}

uint64_t script_near(uint64_t live)
{
	uint8_t choice = script_byte();

	if (choice < 192)
		return live;
	if (choice < 240)
		return live + choice - 216;
	if (choice < 255)
		return live + ((uint64_t)(int16_t)read_u16(&script) << (choice - 240));
	return read_u64(&script);
}

void script_copy(struct writer *writer)
{
	for (uint8_t left = script_byte(); left && script.left; left--)
		write_u8(writer, script_byte());
}
