/* The text of a key file. */
#include "crypto/key_file.h"
#include "target.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	LONGEST_NUMBER = 10 /* in a message */
};

static void require(bool promise)
{
	if (!promise)
		abort();
}

/* Each key must stand in the text, after the one before it. */
static void check_keys(const uint8_t *data, size_t size, const struct key_list *list)
{
	size_t at = 0;

	require(list->count >= 1 && list->count <= KEY_FILE_MAX_KEYS);
	for (uint32_t i = 0; i < list->count; i++) {
		char digits[2 * KEY_BYTES + 1];
		const size_t length = sizeof(digits) - 1;

		for (size_t byte = 0; byte < KEY_BYTES; byte++)
			snprintf(digits + 2 * byte, 3, "%02x", list->keys[i][byte]);
		while (at + length <= size &&
		       strncasecmp((const char *)data + at, digits, length) != 0)
			at++;
		at += length;
		require(at <= size);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct key_list list;
	char problem[KEY_FILE_PROBLEM_BYTES] = "";
	int error = key_file_parse((const char *)data, size, &list, problem);

	if (!error) {
		check_keys(data, size, &list);
		return 0;
	}
	require(error == EINVAL && *problem);
	/* It quotes no key, even a damaged one. */
	for (const char *at = problem; *at; at++)
		require(strspn(at, "0123456789abcdefABCDEF") <= LONGEST_NUMBER);
	return 0;
}
