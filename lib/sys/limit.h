/* The limits that the host sets, and which of them lies behind a failure. */
#ifndef SYS_LIMIT_H
#define SYS_LIMIT_H

#include <cci/ctp.h>
#include <sys/resource.h>

#define LIMIT_NONE UINT64_MAX

enum {
	LIMIT_BYTES_TEXT = 32,
	LIMIT_SENTENCE_BYTES = 400
};

/* Reads what cannot be read once it has been hit. */
void limits_remember(void);

/* The soft limit, or LIMIT_NONE. */
uint64_t limit_of(int resource);
/* LIMIT_NONE also for a process that is exempt. */
uint64_t limit_of_locked_memory(void);

/* As "8 MiB", in the largest unit that is exact. */
const char *limit_format_bytes(uint64_t bytes, char text[LIMIT_BYTES_TEXT]);

/* Names the limit that gave the errno, its value and the way to raise it. False if none did. */
bool limit_explain(int error, enum cci_ctp_resource resource, char sentence[LIMIT_SENTENCE_BYTES]);

#endif
