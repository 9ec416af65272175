#include "output/json_writer.h"

#include "output/utf8.h"

#include <inttypes.h>
#include <stdio.h>

static void put_string(const char *text)
{
	putchar('"');
	while (*text) {
		uint32_t code_point;
		size_t length = utf8_decode(text, &code_point);

		if (code_point == UTF8_INVALID)
			fputs("\\ufffd", stdout);
		else if (utf8_is_control(code_point))
			printf("\\u%04" PRIx32, code_point);
		else if (*text == '"' || *text == '\\')
			printf("\\%c", *text);
		else
			fwrite(text, 1, length, stdout);
		text += length;
	}
	putchar('"');
}

/* The key is NULL within an array. */
static void start_value(struct json *json, const char *key)
{
	if (json->depth > 0)
		printf("%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
	if (key) {
		put_string(key);
		fputs(": ", stdout);
	}
	json->after_value = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putchar(bracket);
	json->depth++;
	json->after_value = false;
}

void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->after_value)
		printf("\n%*s", 2 * json->depth, "");
	putchar(bracket);
	json->after_value = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	if (text)
		put_string(text);
	else
		fputs("null", stdout);
}

void json_number(struct json *json, const char *key, uint64_t number)
{
	start_value(json, key);
	printf("%" PRIu64, number);
}

void json_boolean(struct json *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", stdout);
}

void json_optional(struct json *json, const char *key, uint64_t number, uint64_t absent)
{
	if (number == absent)
		json_string(json, key, NULL);
	else
		json_number(json, key, number);
}
