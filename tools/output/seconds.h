/* Durations as the tools read and write them. */
#ifndef OUTPUT_SECONDS_H
#define OUTPUT_SECONDS_H

#include <stdbool.h>
#include <stdint.h>

#define SECONDS_RANGE "from 0.1 to 3600"

enum {
	DURATION_TEXT_BYTES = 24
};

/* False unless the text, which may be NULL, is a number of seconds in SECONDS_RANGE. */
bool seconds_parse(const char *text, uint64_t *duration_ns);
/* As "12.5 us". Returns the text. */
const char *duration_format(uint64_t duration_ns, char text[DURATION_TEXT_BYTES]);

#endif
