/* The rules file and the variables that override it. docs/preload.md has the format. */
#ifndef PRELOAD_RULES_H
#define PRELOAD_RULES_H

#include "preload/address.h"
#include "preload/path.h"
#include "util/siphash.h"

#define RULES_VARIABLE "CCI_PRELOAD_CONFIG"

enum {
	RULES_MAX = 256, /* that apply to one program */
	RULES_QUEUE_UNIT = 4096
};

struct rule {
	int family; /* or AF_UNSPEC for any */
	bool has_range;
	struct address range;
	uint32_t range_bits;
	enum path path;
};

struct rules {
	uint32_t count;
	struct rule list[RULES_MAX];
	bool lists_programs; /* so that what no rule matches stays on TCP */

	uint32_t sq_size, rq_size; /* in units */
	uint32_t inline_size;
	uint32_t move_after;
	bool has_key;
	struct siphash_key key;
};

/* This process's. They do not change once the program has started. */
extern struct rules rules;

/* Loads those for a program. Each mistake goes to stderr after the prefix, and gives false. */
bool rules_load(const char *program, const char *prefix);
/* Whether any of the program's connections could move. */
bool rules_allow_any(void);
enum path rules_choose(const struct ends *ends, bool is_same_host);

#endif
