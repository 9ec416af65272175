#include "sys/routes.h"

#include <limits.h>
#include <net/route.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	COLUMNS = 10, /* both tables have at least this many */
	ROW_BYTES = 256
};

/* Which column holds what. */
struct table {
	const char *path;
	int name, prefix, flags, metric;
	int metric_base;
};

/* thread-self, because a thread can be in another network namespace than its process. */
static const struct table table_v4 = {"/proc/thread-self/net/route", 0, 7, 3, 6, 10};
static const struct table table_v6 = {"/proc/thread-self/net/ipv6_route", 9, 1, 8, 5, 16};

static bool split_row(char *row, char *columns[COLUMNS])
{
	char *rest = NULL;

	for (int i = 0; i < COLUMNS; i++) {
		columns[i] = strtok_r(i == 0 ? row : NULL, " \t\n", &rest);
		if (!columns[i])
			return false;
	}
	return true;
}

static bool is_default(const struct table *table, char *const columns[COLUMNS])
{
	const char *prefix = columns[table->prefix];
	unsigned long flags = strtoul(columns[table->flags], NULL, 16);

	/* A blackhole route has "*" for its interface. */
	return prefix[strspn(prefix, "0")] == '\0' && (flags & RTF_UP) && !(flags & RTF_REJECT) &&
	       strcmp(columns[table->name], "*") != 0;
}

void routes_find_default(sa_family_t family, char name[IF_NAMESIZE])
{
	const struct table *table = family == AF_INET6 ? &table_v6 : &table_v4;
	unsigned long best_metric = ULONG_MAX;
	FILE *file = fopen(table->path, "re");
	char *columns[COLUMNS];
	char row[ROW_BYTES];

	name[0] = '\0';
	if (!file)
		return;
	while (fgets(row, sizeof(row), file)) {
		unsigned long metric;

		if (!split_row(row, columns) || !is_default(table, columns))
			continue;
		metric = strtoul(columns[table->metric], NULL, table->metric_base);
		if (!name[0] || metric < best_metric) {
			best_metric = metric;
			(void)snprintf(name, IF_NAMESIZE, "%s", columns[table->name]);
		}
	}
	(void)fclose(file);
}
