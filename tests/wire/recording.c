#include "recording.h"

#include <limits.h>

enum {
	MAX_WORDS = 2048,
	WORD_BYTES = 80,
	MAX_MEMORIES = 16
};

/* The bytes that an entry stands for, and which of their bits are fixed. */
struct pattern {
	struct bytes value;
	struct bytes mask;
};

static char words[MAX_WORDS][WORD_BYTES];
static size_t word_count;

static struct memory {
	char name[WORD_BYTES];
	struct bytes bytes;
} memories[MAX_MEMORIES];

void bytes_append(struct bytes *bytes, const void *more, size_t length)
{
	REQUIRE(length <= MAX_BYTES - bytes->length, "more than %d bytes", MAX_BYTES);
	memcpy(bytes->at + bytes->length, more, length);
	bytes->length += length;
}

void bytes_append_number(struct bytes *bytes, uint64_t number, size_t width)
{
	while (width--)
		bytes_append(bytes, &(uint8_t){(uint8_t)(number >> CHAR_BIT * width)}, 1);
}

uint64_t number_at(const uint8_t *at, size_t width)
{
	uint64_t number = 0;

	while (width--)
		number = number << CHAR_BIT | *at++;
	return number;
}

void bytes_drop(struct bytes *bytes, size_t length)
{
	bytes->length -= length;
	memmove(bytes->at, bytes->at + length, bytes->length);
}

static void load_line(const char *line)
{
	for (line += strspn(line, " \n"); *line && *line != '#'; line += strspn(line, " \n")) {
		size_t length = *line == '"' ? strcspn(line + 1, "\"") + 2 : strcspn(line, " \n");

		REQUIRE(word_count < MAX_WORDS && length < WORD_BYTES && length <= strlen(line),
			"cannot take %s", line);
		memcpy(words[word_count++], line, length);
		line += length;
	}
}

void recording_load(const char *file)
{
	char path[PATH_MAX];
	char line[256];

	snprintf(path, sizeof(path), "%s/%s", RECORDINGS, file);
	FILE *text = fopen(path, "re");

	REQUIRE(text, "%s: %s", path, strerror(errno));
	while (fgets(line, sizeof(line), text))
		load_line(line);
	fclose(text);
}

static struct memory *memory_called(const char *name, size_t length)
{
	struct memory *memory = memories;

	while (*memory->name &&
	       (strlen(memory->name) != length || strncmp(memory->name, name, length) != 0))
		REQUIRE(++memory < memories + MAX_MEMORIES, "too much to remember");
	memcpy(memory->name, name, length);
	return memory;
}

static void remember(const char *name, size_t name_length, const void *at, size_t length)
{
	struct bytes *bytes = &memory_called(name, name_length)->bytes;

	bytes->length = 0;
	bytes_append(bytes, at, length);
}

void recording_remember(const char *name, const void *at, size_t length)
{
	remember(name, strlen(name), at, length);
}

const struct bytes *recording_recall(const char *name)
{
	const struct bytes *bytes = &memory_called(name, strlen(name))->bytes;

	REQUIRE(bytes->length, "nothing is remembered as %s", name);
	return bytes;
}

static bool is_in_entry(size_t index)
{
	return index < word_count && words[index][strlen(words[index]) - 1] != ':';
}

static size_t first_word(const char *entry)
{
	char heading[WORD_BYTES];
	size_t index = 0;

	snprintf(heading, sizeof(heading), "%s:", entry);
	while (strcmp(words[index], heading) != 0)
		REQUIRE(++index < word_count, "no entry is called %s", entry);
	return index + 1;
}

static void add_fixed(struct pattern *pattern, const void *at, size_t length)
{
	bytes_append(&pattern->value, at, length);
	while (length--)
		bytes_append_number(&pattern->mask, UINT8_MAX, 1);
}

static void add_digits(struct pattern *pattern, const char *digits)
{
	REQUIRE(strlen(digits) % 2 == 0 && !digits[strspn(digits, "0123456789abcdef.")],
		"%s is not bytes", digits);
	for (; *digits; digits += 2) {
		unsigned value = 0;
		unsigned mask = 0;

		for (size_t i = 0; i < 2; i++) {
			bool is_fixed = digits[i] != '.';

			value = value << 4 | (unsigned)strtoul((char[]){digits[i], 0}, NULL, 16);
			mask = mask << 4 | (is_fixed ? 0xf : 0);
		}
		bytes_append_number(&pattern->value, value, 1);
		bytes_append_number(&pattern->mask, mask, 1);
	}
}

/* NULL unless the word remembers bytes. */
static const char *width_in(const char *word)
{
	const char *sign = *word == '"' ? NULL : strchr(word, '=');

	return sign ? sign + 1 : NULL;
}

static void add_word(struct pattern *pattern, const char *word, size_t whole_length)
{
	const char *width = width_in(word);

	if (*word == '"') {
		add_fixed(pattern, word + 1, strlen(word) - 2);
	} else if (*word == '$') {
		const struct bytes *bytes = recording_recall(word + 1);

		add_fixed(pattern, bytes->at, bytes->length);
	} else if (width) {
		size_t end = *width == '*' ? whole_length
					   : pattern->value.length + strtoul(width, NULL, 10);

		while (pattern->value.length < end)
			add_digits(pattern, "..");
	} else if (strchr(word, '*')) {
		for (size_t count = strtoul(word, NULL, 10); count; count--)
			add_digits(pattern, strchr(word, '*') + 1);
	} else {
		add_digits(pattern, word);
	}
}

/* If there are bytes, it also remembers their parts. */
static struct pattern pattern_of(const char *entry, const uint8_t *at, size_t length)
{
	struct pattern pattern = {0};

	for (size_t index = first_word(entry); is_in_entry(index); index++) {
		const char *word = words[index];
		size_t start = pattern.value.length;

		add_word(&pattern, word, length);
		if (at && width_in(word))
			remember(word, strcspn(word, "="), at + start,
				 pattern.value.length - start);
	}
	return pattern;
}

struct bytes recording_make(const char *entry)
{
	return pattern_of(entry, NULL, 0).value;
}

size_t recording_length(const char *entry)
{
	return recording_make(entry).length;
}

bool recording_matches(const char *entry, const uint8_t *at, size_t length)
{
	struct pattern pattern = pattern_of(entry, NULL, length);

	if (pattern.value.length != length)
		return false;
	for (size_t i = 0; i < length; i++)
		if ((at[i] & pattern.mask.at[i]) != pattern.value.at[i])
			return false;
	(void)pattern_of(entry, at, length);
	return true;
}
