/* A file of keys: 64 hex digits to a line, with blank lines and comments. */
#ifndef CRYPTO_KEY_FILE_H
#define CRYPTO_KEY_FILE_H

#include <stddef.h>
#include <stdint.h>

enum {
	KEY_BYTES = 32,
	KEY_FILE_MAX_KEYS = 16,
	KEY_FILE_MAX_BYTES = 8192,
	KEY_FILE_PROBLEM_BYTES = 128
};

struct key_list {
	uint32_t count;
	uint8_t keys[KEY_FILE_MAX_KEYS][KEY_BYTES];
};

/* These give 0 or an errno, and then describe the problem without quoting the file. */
int key_file_parse(const char *text, size_t length, struct key_list *list,
		   char problem[KEY_FILE_PROBLEM_BYTES]);
int key_file_read(const char *path, struct key_list *list, char problem[KEY_FILE_PROBLEM_BYTES]);

#endif
