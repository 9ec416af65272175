/* Numbers from the command line. A bad one ends the program with EXIT_USAGE and its cause. */
#ifndef PERF_QUANTITY_H
#define PERF_QUANTITY_H

#include <stdint.h>

#define EXIT_USAGE 2

/* Bytes, or K, KiB, M or MiB of them, from 1 to BLOCK_SIZE_MAX. */
uint32_t parse_size(const char *name, const char *text);

double parse_seconds(const char *name, const char *text);
double parse_number(const char *name, const char *text, double least, double most);

#endif
