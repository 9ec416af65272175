/* Reads the small files of /proc and /sys. Nothing here allocates. */
#ifndef SYS_TUNABLES_H
#define SYS_TUNABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As much as fits, without the last newline. A failure gives an empty text. */
bool tunable_text(const char *path, char *text, size_t room);
/* The number that the file starts with. A failure leaves it as it was. */
bool tunable_number(const char *path, uint64_t *number);
/* 0 if it cannot be read. */
uint64_t tunable_lines(const char *path);

#endif
