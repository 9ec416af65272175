#include "protocol.h"

#include <endian.h>
#include <string.h>

#define REQUEST_MAGIC UINT64_C(0x6363697065726631) /* "cciperf1" */

static void put_word(uint8_t *bytes, size_t index, uint64_t value)
{
	uint64_t word = htobe64(value);

	memcpy(bytes + index * sizeof(word), &word, sizeof(word));
}

static uint64_t get_word(const uint8_t *bytes, size_t index)
{
	uint64_t word;

	memcpy(&word, bytes + index * sizeof(word), sizeof(word));
	return be64toh(word);
}

void request_encode(uint8_t bytes[REQUEST_SIZE], struct workload workload)
{
	put_word(bytes, 0, REQUEST_MAGIC);
	put_word(bytes, 1, workload.test);
	put_word(bytes, 2, workload.size);
}

bool request_decode(struct workload *workload, const void *bytes, size_t length)
{
	if (length != REQUEST_SIZE || get_word(bytes, 0) != REQUEST_MAGIC)
		return false;

	uint64_t test = get_word(bytes, 1);
	uint64_t size = get_word(bytes, 2);

	if (test >= TEST_COUNT || size == 0 || size > BLOCK_SIZE_MAX)
		return false;
	*workload = (struct workload){(enum test)test, (uint32_t)size};
	return workload_is_possible(*workload);
}

void verdict_encode(uint8_t bytes[VERDICT_SIZE], struct verdict verdict)
{
	put_word(bytes, 0, verdict.checked);
	put_word(bytes, 1, verdict.mismatched);
}

bool verdict_decode(struct verdict *verdict, const void *bytes, size_t length)
{
	if (length != VERDICT_SIZE)
		return false;
	*verdict = (struct verdict){get_word(bytes, 0), get_word(bytes, 1)};
	return true;
}
