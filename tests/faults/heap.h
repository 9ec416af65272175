/* Fails one allocation of the library or a plugin. Others are spared: libev would abort. */
#ifndef FAULTS_HEAP_H
#define FAULTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Counts from 1, on the calling thread only. */
void heap_fail_at(uint32_t number);
/* Ends the count, and returns whether the allocation was reached. */
bool heap_stop_failing(void);

#endif
