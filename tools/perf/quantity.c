#include "quantity.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "workload.h"

/* 0 for an unknown unit. */
static uint32_t unit_bytes(const char *unit)
{
	static const struct {
		const char *name;
		uint32_t bytes;
	} units[] = {{"", 1},		{"B", 1},	 {"K", 1U << 10},
		     {"KiB", 1U << 10}, {"M", 1U << 20}, {"MiB", 1U << 20}};

	for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++)
		if (strcasecmp(unit, units[i].name) == 0)
			return units[i].bytes;
	return 0;
}

uint32_t parse_size(const char *name, const char *text)
{
	char *unit = NULL;
	unsigned long long count = strtoull(text, &unit, 10);
	uint32_t scale = unit_bytes(unit + strspn(unit, " "));

	if (!isdigit((unsigned char)text[0]) || scale == 0)
		errx(EXIT_USAGE, "%s \"%s\" is not a size such as 64, 4KiB or 1MiB", name, text);
	if (count == 0 || count > BLOCK_SIZE_MAX / scale)
		errx(EXIT_USAGE, "%s %s is out of range (1 B to %u MiB)", name, text,
		     BLOCK_SIZE_MAX >> 20);
	return (uint32_t)count * scale;
}

double parse_number(const char *name, const char *text, double least, double most)
{
	char *end = NULL;
	double number = strtod(text, &end);

	if (end == text || *end != '\0')
		errx(EXIT_USAGE, "%s \"%s\" is not a number", name, text);
	if (!(number >= least && number <= most))
		errx(EXIT_USAGE, "%s %s is out of range (%g to %g)", name, text, least, most);
	return number;
}

double parse_seconds(const char *name, const char *text)
{
	return parse_number(name, text, 0.001, 86400);
}
