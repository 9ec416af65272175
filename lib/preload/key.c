#include "preload/key.h"

#include "util/ascii.h"
#include "util/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	KEY_BYTES = 32,
	KEY_DIGITS = 2 * KEY_BYTES
};

static bool parse(const char *text, uint8_t bytes[KEY_BYTES])
{
	static const char digits[] = "0123456789abcdef";

	for (int i = 0; i < KEY_DIGITS; i++) {
		const char *digit = text[i] ? strchr(digits, ascii_lower(text[i])) : NULL;

		if (!digit)
			return false;
		bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | (digit - digits));
	}
	return !text[KEY_DIGITS + strspn(text + KEY_DIGITS, " \t\r\n")];
}

const char *key_load(const char *path, struct siphash_key *key)
{
	char text[2 * KEY_DIGITS] = "";
	uint8_t bytes[KEY_BYTES] = {0};
	struct reader reader = reader_of(bytes, sizeof(bytes));
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	const char *problem = NULL;
	struct stat facts;

	if (fd < 0)
		return strerror(errno);
	if (fstat(fd, &facts) < 0 || read(fd, text, sizeof(text) - 1) < 0)
		problem = strerror(errno);
	else if (facts.st_mode & (S_IROTH | S_IWOTH))
		problem = "everyone can read or write it; use chmod o-rw";
	else if (!parse(text, bytes))
		problem = "it is not 64 hex digits, as openssl rand -hex 32 writes them";
	(void)close(fd);
	key->low = read_u64(&reader);
	key->high = read_u64(&reader);
	*key = key_derive(key, reader.at, reader.left);
	explicit_bzero(text, sizeof(text));
	explicit_bzero(bytes, sizeof(bytes));
	return problem;
}

struct siphash_key key_derive(const struct siphash_key *key, const void *bytes, size_t length)
{
	const struct siphash_key for_low = {siphash(key, "a", 1), siphash(key, "b", 1)};
	const struct siphash_key for_high = {siphash(key, "c", 1), siphash(key, "d", 1)};

	return (struct siphash_key){siphash(&for_low, bytes, length),
				    siphash(&for_high, bytes, length)};
}
