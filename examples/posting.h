/* What the examples of posted operations share. */
#ifndef POSTING_H
#define POSTING_H

#include <cci/ext.h>

#include "example.h"

/* An operation of this kind, with any other members by name. */
#define OP(...) ((cci_op_t){.size = sizeof(cci_op_t), .kind = __VA_ARGS__})

/* Opens the default device, with an address vector in place of connections. */
static inline cci_endpoint_t *open_addressed_endpoint(void)
{
	cci_endpoint_t *endpoint = NULL;
	uint32_t capabilities = 0;

	CHECK(cci_init(CCI_ABI_VERSION, 0, &capabilities));
	CHECK(cci_create_endpoint(NULL, CCI_ENDPOINT_ADDRESSES, &endpoint, NULL));
	return endpoint;
}

static inline size_t parse_count(const char *text, size_t most)
{
	char *end = NULL;
	unsigned long long count = strtoull(text, &end, 10);

	if (*end || count < 1 || count > most)
		errx(EXIT_FAILURE, "\"%s\" is not a number from 1 to %zu", text, most);
	return (size_t)count;
}

#endif
