#include "core/uri_id.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t take_digits(const char **at, int count)
{
	char digits[sizeof("0123456789abcdef")];

	(void)snprintf(digits, sizeof(digits), "%.*s", count, *at);
	*at += count;
	return strtoull(digits, NULL, 16);
}

const char *uri_id_split(const char *uri, char buffer[URI_WITH_ID_BYTES], struct uri_id *id)
{
	size_t length = strlen(uri);

	*id = (struct uri_id){0};
	if (length < URI_ID_BYTES || length >= URI_WITH_ID_BYTES)
		return uri;

	const char *key = uri + length - URI_ID_BYTES;
	const char *digits = uri + length - URI_ID_DIGITS;

	if (!strchr("?&", key[0]) || strncmp(key + 1, "id=", strlen("id=")) != 0 ||
	    strspn(digits, "0123456789abcdef") != URI_ID_DIGITS)
		return uri;
	id->peer.identity = take_digits(&digits, 16);
	id->peer.fingerprint = take_digits(&digits, 16);
	id->issuer = (uint32_t)take_digits(&digits, 8);
	(void)snprintf(buffer, URI_WITH_ID_BYTES, "%.*s", (int)(key - uri), uri);
	return buffer;
}

void uri_id_append(char *uri, struct uri_id id)
{
	(void)snprintf(uri + strlen(uri), URI_ID_BYTES + 1,
		       "%cid=%016" PRIx64 "%016" PRIx64 "%08" PRIx32, strchr(uri, '?') ? '&' : '?',
		       id.peer.identity, id.peer.fingerprint, id.issuer);
}
