/* Sets of CPUs, and lists of them such as 0-3,8. */
#ifndef SYS_CPUS_H
#define SYS_CPUS_H

#include <sched.h>
#include <stdbool.h>

enum {
	CPUS_MOST = 8192, /* as many as Linux can have */
	CPUS_TEXT_BYTES = 256
};

struct cpus {
	cpu_set_t sets[CPUS_MOST / CPU_SETSIZE];
};

/* Returns NULL, or what is wrong with the list as a predicate. */
const char *cpus_parse(const char *text, struct cpus *cpus);
/* A list that is too long ends in "...". */
const char *cpus_format(const struct cpus *cpus, char text[CPUS_TEXT_BYTES]);

/* Those that the calling thread may run on now. */
struct cpus cpus_of_thread(void);

#endif
