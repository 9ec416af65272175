/* Reads INI text as people type it. It knows nothing about the keys. */
#ifndef CORE_INI_H
#define CORE_INI_H

#include "util/arena.h"

#include <cci.h>

enum {
	INI_MAX_BYTES = 1 << 20,
	INI_MAX_SECTIONS = 1024
};

struct ini_entry {
	struct ini_entry *next;
	const char *key;
	const char *value; /* without quotes, comment or outer blanks */
	bool quoted;
	uint32_t line;
};

struct ini_section {
	struct ini_section *next;
	const char *path;
	const char *name;
	uint32_t line;
	struct ini_entry *entries;
	size_t entry_count;
};

struct ini {
	struct ini_section *sections;
	size_t section_count;
};

/* The result lives in the arena. The path is for messages, which begin with PATH:LINE. */
cci_status_t ini_parse(struct arena *arena, const char *path, const char *bytes, size_t length,
		       struct ini *ini);

/* Refuses anything but a regular file, so that it never waits for a writer. */
cci_status_t ini_read(struct arena *arena, const char *path, struct ini *ini);

#endif
