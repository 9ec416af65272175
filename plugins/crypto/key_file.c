#include "crypto/key_file.h"

#include "util/ascii.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* A lone CR ends a line too. Otherwise a comment could hide the keys after it. */
static const char *line_end(const char *text, const char *limit)
{
	while (text < limit && *text != '\n' && *text != '\r')
		text++;
	return text;
}

static const char *after(const char *prefix, const char *text, const char *limit)
{
	size_t length = strlen(prefix);

	return (size_t)(limit - text) >= length && memcmp(text, prefix, length) == 0 ? text + length
										     : text;
}

static int digit_value(char c)
{
	if (ascii_is_digit(c))
		return c - '0';
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f' ? ascii_lower(c) - 'a' + 10 : -1;
}

static bool parse_key(const char *digits, size_t length, uint8_t key[KEY_BYTES])
{
	if (length != 2 * KEY_BYTES)
		return false;
	for (size_t i = 0; i < KEY_BYTES; i++) {
		int high = digit_value(digits[2 * i]);
		int low = digit_value(digits[2 * i + 1]);

		if (high < 0 || low < 0)
			return false;
		key[i] = (uint8_t)(high << 4 | low);
	}
	return true;
}

static int refuse(char problem[KEY_FILE_PROBLEM_BYTES], int error, const char *text)
{
	snprintf(problem, KEY_FILE_PROBLEM_BYTES, "%s", text ? text : strerror(error));
	return error;
}

int key_file_parse(const char *text, size_t length, struct key_list *list,
		   char problem[KEY_FILE_PROBLEM_BYTES])
{
	const char *const limit = text + length;

	list->count = 0;
	text = after(BYTE_ORDER_MARK, text, limit);
	for (uint32_t line = 1; text < limit; line++) {
		const char *end = line_end(text, limit);
		const char *next = after("\n", after("\r", end, limit), limit);
		const char *comment = memchr(text, '#', (size_t)(end - text));

		end = comment ? comment : end;
		while (text < end && is_blank(*text))
			text++;
		while (text < end && is_blank(end[-1]))
			end--;
		if (text < end && list->count == KEY_FILE_MAX_KEYS)
			return refuse(problem, EINVAL, "it has more than 16 keys");
		if (text < end &&
		    !parse_key(text, (size_t)(end - text), list->keys[list->count++])) {
			snprintf(
				problem, KEY_FILE_PROBLEM_BYTES,
				"line %u is not 64 hex digits, as openssl rand -hex 32 writes them",
				line);
			return EINVAL;
		}
		text = next;
	}
	return list->count ? 0
			   : refuse(problem, EINVAL,
				    "it has no key; make one with openssl rand -hex 32");
}

static int read_open_file(int fd, struct key_list *list, char problem[KEY_FILE_PROBLEM_BYTES])
{
	char text[KEY_FILE_MAX_BYTES + 1];
	struct stat facts;

	if (fstat(fd, &facts) < 0)
		return refuse(problem, errno, NULL);
	if (!S_ISREG(facts.st_mode))
		return refuse(problem, EINVAL, "it is not a regular file");
	if (facts.st_mode & (S_IROTH | S_IWOTH))
		return refuse(problem, EACCES,
			      "it is world-readable or world-writable; use chmod o-rw");

	ssize_t length = read(fd, text, sizeof(text));
	int error = length < 0 ? refuse(problem, errno, NULL) : 0;

	if (length > KEY_FILE_MAX_BYTES)
		error = refuse(problem, EINVAL, "it is over 8,192 bytes");
	if (!error)
		error = key_file_parse(text, (size_t)length, list, problem);
	explicit_bzero(text, sizeof(text));
	return error;
}

int key_file_read(const char *path, struct key_list *list, char problem[KEY_FILE_PROBLEM_BYTES])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return refuse(problem, errno, NULL);

	int error = read_open_file(fd, list, problem);

	(void)close(fd);
	return error;
}
