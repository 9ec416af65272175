#include "sys/cpus.h"

#include "util/ascii.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t"
#define NOT_A_LIST "is not a list of CPUs; write numbers and ranges, such as 0-3,8"

/* A number that is too large comes out as CPUS_MOST or more. */
static bool scan_number(const char **text, size_t *number)
{
	*text += strspn(*text, BLANKS);
	if (!ascii_is_digit(**text))
		return false;
	for (*number = 0; ascii_is_digit(**text); ++*text)
		if (*number < CPUS_MOST)
			*number = *number * 10 + (size_t)(**text - '0');
	*text += strspn(*text, BLANKS);
	return true;
}

const char *cpus_parse(const char *text, struct cpus *cpus)
{
	*cpus = (struct cpus){0};
	for (;; text++) {
		size_t first = 0;

		if (!scan_number(&text, &first))
			return NOT_A_LIST;

		size_t last = first;

		if (*text == '-') {
			text++;
			if (!scan_number(&text, &last))
				return NOT_A_LIST;
		}
		if (first >= CPUS_MOST || last >= CPUS_MOST)
			return "is out of range (0-8191)";
		if (last < first)
			return "has a range that runs backwards";
		for (size_t cpu = first; cpu <= last; cpu++)
			CPU_SET(cpu % CPU_SETSIZE, &cpus->sets[cpu / CPU_SETSIZE]);
		if (*text != ',')
			return *text ? NOT_A_LIST : NULL;
	}
}

static bool has(const struct cpus *cpus, size_t cpu)
{
	return cpu < CPUS_MOST && CPU_ISSET(cpu % CPU_SETSIZE, &cpus->sets[cpu / CPU_SETSIZE]);
}

const char *cpus_format(const struct cpus *cpus, char text[CPUS_TEXT_BYTES])
{
	char *end = text;

	*end = '\0';
	for (size_t cpu = 0; cpu < CPUS_MOST; cpu++) {
		size_t first = cpu;

		if (!has(cpus, cpu))
			continue;
		if (end + sizeof(",8190-8191...") > text + CPUS_TEXT_BYTES) {
			memcpy(end, "...", sizeof("..."));
			break;
		}
		while (has(cpus, cpu + 1))
			cpu++;
		end += snprintf(end, sizeof(",8190"), "%s%u", end == text ? "" : ",",
				(unsigned)first % CPUS_MOST);
		if (cpu > first)
			end += snprintf(end, sizeof("-8191"), "-%u", (unsigned)cpu % CPUS_MOST);
	}
	return text;
}

struct cpus cpus_of_thread(void)
{
	struct cpus cpus = {0};

	(void)sched_getaffinity(0, sizeof(cpus), cpus.sets);
	return cpus;
}
