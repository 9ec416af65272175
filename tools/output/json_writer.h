/* Writes indented JSON to stdout. The key is NULL within an array. */
#ifndef OUTPUT_JSON_WRITER_H
#define OUTPUT_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>

struct json {
	int depth;
	bool after_value; /* so the next one needs a comma */
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* NULL is written as null. */
void json_string(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, uint64_t number);
/* The absent value is written as null. */
void json_optional(struct json *json, const char *key, uint64_t number, uint64_t absent);
void json_boolean(struct json *json, const char *key, bool value);

#endif
