#include "core/auto/query.h"

#include "util/ascii.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
	HOST_ID_DIGITS = 16,
	PORT_DIGITS = 5,
	ESCAPE_BYTES = 3
};

static const char *parse_host(const char *value, size_t length, struct query *query)
{
	if (length != HOST_ID_DIGITS || strspn(value, HEX_DIGITS) != length)
		return "has a host= that is not 16 hexadecimal digits";
	query->host_id = strtoull(value, NULL, 16);
	return NULL;
}

static const char *parse_verbs(const char *value, size_t length, struct query *query)
{
	unsigned long port = length <= PORT_DIGITS && strspn(value, "0123456789") == length
				     ? strtoul(value, NULL, 10)
				     : 0;

	if (port == 0 || port > UINT16_MAX)
		return "has a verbs= that is not a port";
	query->verbs_port = (uint16_t)port;
	return NULL;
}

static const char *parse_sm(const char *value, size_t length, struct query *query)
{
	size_t filled = 0;

	for (size_t at = 0; at < length; at++) {
		char letter = value[at];

		if (letter == '%') {
			if (strspn(value + at + 1, HEX_DIGITS) < 2)
				return "has a % in sm= that two hexadecimal digits do not follow";
			letter = (char)strtoul((const char[]){value[at + 1], value[at + 2], '\0'},
					       NULL, 16);
			at += 2;
		}
		if (!letter || filled == sizeof(query->sm_directory) - 1)
			return "has an sm= that is too long or holds a NUL";
		query->sm_directory[filled++] = letter;
	}
	query->sm_directory[filled] = '\0';
	return NULL;
}

const char *query_parse(const char *text, struct query *query)
{
	static const struct {
		const char *prefix;
		const char *(*parse)(const char *value, size_t length, struct query *query);
	} keys[] = {{"host=", parse_host}, {"verbs=", parse_verbs}, {"sm=", parse_sm}};
	const char *problem = NULL;

	*query = (struct query){0};
	while (*text && !problem) {
		size_t length = strcspn(text, "&");

		for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++) {
			size_t prefix = strlen(keys[i].prefix);

			if (strncmp(text, keys[i].prefix, prefix) == 0)
				problem = keys[i].parse(text + prefix, length - prefix, query);
		}
		text += length + (text[length] == '&');
	}
	return problem;
}

static void append(char uri[CCI_CTP_URI_BYTES], const char *key, const char *value)
{
	size_t length = strlen(uri);
	size_t room = CCI_CTP_URI_BYTES - length;

	if ((size_t)snprintf(uri + length, room, "%c%s=%s", strchr(uri, '?') ? '&' : '?', key,
			     value) >= room)
		uri[length] = '\0';
}

void query_append(char uri[CCI_CTP_URI_BYTES], const struct query *query)
{
	char value[ESCAPE_BYTES * CCI_CTP_URI_BYTES];
	size_t filled = 0;

	if (query->verbs_port) {
		(void)snprintf(value, sizeof(value), "%u", query->verbs_port);
		append(uri, "verbs", value);
	}
	if (!query->host_id)
		return;
	(void)snprintf(value, sizeof(value), "%016" PRIx64, query->host_id);
	append(uri, "host", value);
	for (const char *at = query->sm_directory; *at; at++) {
		bool is_plain = ascii_is_alphanumeric(*at) || strchr("/._-", *at);

		filled += (size_t)snprintf(value + filled, sizeof(value) - filled,
					   is_plain ? "%c" : "%%%02X", (uint8_t)*at);
	}
	if (filled)
		append(uri, "sm", value);
}
