#include "output/seconds.h"

#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>

bool seconds_parse(const char *text, uint64_t *duration_ns)
{
	char *end = NULL;
	double seconds = text ? strtod(text, &end) : 0;

	if (!text || *end || !(seconds >= 0.1 && seconds <= 3600))
		return false;
	*duration_ns = (uint64_t)(seconds * 1000 + 0.5) * MILLISECOND;
	return true;
}

const char *duration_format(uint64_t duration_ns, char text[DURATION_TEXT_BYTES])
{
	static const char *const units[] = {"us", "ms", "s"};
	double value = (double)duration_ns / 1000;
	size_t unit = 0;

	for (; value >= 999.95 && unit < 2; unit++)
		value /= 1000;
	snprintf(text, DURATION_TEXT_BYTES, "%.1f %s", value, units[unit]);
	return text;
}
