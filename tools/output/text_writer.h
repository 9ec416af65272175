/* Writes labelled rows to stdout. */
#ifndef OUTPUT_TEXT_WRITER_H
#define OUTPUT_TEXT_WRITER_H

#include <stddef.h>
#include <stdint.h>

/* Keeps a terminal from obeying the text. Returns about how many columns it took. */
int put_escaped(const char *text);
/* The same, but it stops where the next character would pass that column. */
int put_clipped(const char *text, size_t most_columns);
void put_cell(const char *text, int columns);
void put_label(const char *label);
void put_row(const char *label, const char *text);
void put_count(const char *label, uint64_t count, const char *unit);

#endif
