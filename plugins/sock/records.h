/* A queue of sent packets, in the order of their numbers. It holds no memory while empty. */
#ifndef SOCK_RECORDS_H
#define SOCK_RECORDS_H

#include "util/pool.h"

#include <stdbool.h>

struct record {
	uint64_t number;
	uint64_t time_ns; /* when it was sent, or declared lost */
	uint64_t offset;
	uint16_t length; /* of its data */
	uint16_t size;	 /* of the datagram */
	uint8_t lane;
	bool acked;
	bool probes_mtu;
};

/* Zeroed is empty. */
struct records {
	struct record *ring;
	uint32_t head, count, capacity;
};

static inline struct record *records_at(const struct records *records, uint32_t index)
{
	return &records->ring[(records->head + index) & (records->capacity - 1)];
}

bool records_grow(struct records *records, struct pool *pool);

/* Makes sure that one push will succeed. */
static inline bool records_reserve(struct records *records, struct pool *pool)
{
	return records->count < records->capacity || records_grow(records, pool);
}

static inline void records_push(struct records *records, struct record record)
{
	*records_at(records, records->count++) = record;
}

static inline void records_pop(struct records *records)
{
	records->head++;
	records->count--;
}

/* The index of the first record with this number or a higher one. */
uint32_t records_find(const struct records *records, uint64_t number);

void records_clear(struct records *records, struct pool *pool);

#endif
