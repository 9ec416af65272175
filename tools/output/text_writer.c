#include "output/text_writer.h"

#include "output/utf8.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	LABEL_COLUMNS = 20,
	ESCAPE_COLUMNS = 4
};

int put_clipped(const char *text, size_t most_columns)
{
	int columns = 0;

	while (*text) {
		uint32_t code_point;
		size_t length = utf8_decode(text, &code_point);
		bool is_escaped = code_point == UTF8_INVALID || utf8_is_control(code_point);

		if ((size_t)columns + (is_escaped ? ESCAPE_COLUMNS : 1) > most_columns)
			break;
		if (is_escaped) {
			columns += printf("\\x%02x", (unsigned char)*text++);
		} else {
			fwrite(text, 1, length, stdout);
			text += length;
			columns++;
		}
	}
	return columns;
}

int put_escaped(const char *text)
{
	return put_clipped(text, SIZE_MAX);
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
