#include "preload/table.h"

#include <stdatomic.h>

struct entry *_Atomic table_entries[TABLE_SIZE];

static _Atomic int end;

void table_set(int fd, struct entry *entry)
{
	for (int seen = end; seen <= fd && !atomic_compare_exchange_weak(&end, &seen, fd + 1);)
		continue;
	table_entries[fd] = entry;
}

int table_end(void)
{
	return end;
}

int table_find(const struct entry *entry)
{
	for (int fd = 0; fd < end; fd++)
		if (table_entries[fd] == entry)
			return fd;
	return -1;
}
