#include "text_writer.h"

#include "utf8.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	LABEL_COLUMNS = 20
};

int put_escaped(const char *text)
{
	int columns = 0;

	while (*text) {
		uint32_t code_point;
		size_t length = utf8_decode(text, &code_point);

		if (code_point == UTF8_INVALID || utf8_is_control(code_point)) {
			columns += printf("\\x%02x", (unsigned char)*text++);
		} else {
			fwrite(text, 1, length, stdout);
			text += length;
			columns++;
		}
	}
	return columns;
}

void put_cell(const char *text, int columns)
{
	int taken = put_escaped(text);

	printf("%*s", taken < columns ? columns - taken : 1, "");
}

void put_label(const char *label)
{
	fputs("  ", stdout);
	put_cell(label, LABEL_COLUMNS);
}

void put_row(const char *label, const char *text)
{
	put_label(label);
	put_escaped(text);
	putchar('\n');
}

void put_count(const char *label, uint64_t count, const char *unit)
{
	put_label(label);
	printf("%" PRIu64 "%s\n", count, unit);
}
