#include "core/ini.h"

#include "sys/error.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct reader {
	struct arena *arena;
	struct ini *ini;
	const char *path;
	uint32_t line;
	struct ini_section *section;
	struct ini_entry **entry_link; /* where the section's next entry goes */
};

/* With those that come from web pages and joined files: no-break and zero-width space, BOM. */
static const char *const blanks[] = {" ",	 "\t",		 "\f",		 "\v",
				     "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xef\xbb\xbf"};

static const struct quotes {
	const char *open, *close;
} quote_pairs[] = {
	{"\"", "\""},
	{"'", "'"},
	{"\xe2\x80\x9c", "\xe2\x80\x9d"}, /* what word processors make of the two above */
	{"\xe2\x80\x98", "\xe2\x80\x99"},
};

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t blank_length(const char *text)
{
	for (size_t i = 0; i < COUNT(blanks); i++)
		if (*text == *blanks[i] && starts_with(text, blanks[i]))
			return strlen(blanks[i]);
	return 0;
}

static char *skip_blanks(char *text)
{
	while (blank_length(text) > 0)
		text += blank_length(text);
	return text;
}

static bool is_end_or_comment(const char *text)
{
	return *text == '\0' || *text == '#' || *text == ';';
}

/* Returns the first of the blanks before a comment or the end. So a#b has no comment. */
static char *find_end(char *text)
{
	while (*text) {
		char *next = skip_blanks(text);

		if (next != text && is_end_or_comment(next))
			break;
		text = next == text ? text + 1 : next;
	}
	return text;
}

static char *trim(char *text)
{
	char *start = skip_blanks(text);
	char *end = start;

	for (char *next = start; *next; next = skip_blanks(end))
		end = next + 1;
	*end = '\0';
	return start;
}

static const struct quotes *opening_quote(const char *text)
{
	for (size_t i = 0; i < COUNT(quote_pairs); i++)
		if (starts_with(text, quote_pairs[i].open))
			return &quote_pairs[i];
	return NULL;
}

/* For section names and keys, in which a stray quote does no harm. */
static char *trim_name(char *text)
{
	char *name = trim(text);
	const struct quotes *quotes = opening_quote(name);
	char *close = quotes ? strstr(name + strlen(quotes->open), quotes->close) : NULL;

	if (!close || close[strlen(quotes->close)])
		return name;
	*close = '\0';
	return trim(name + strlen(quotes->open));
}

static cci_status_t refuse(const struct reader *reader, const char *text, const char *problem)
{
	return error_set(CCI_EINVAL, "%s:%u: \"%.80s\" %s", reader->path, reader->line, text,
			 problem);
}

static cci_status_t read_section(struct reader *reader, char *text)
{
	char *close = strchr(text, ']');
	struct ini_section *section;

	if (!close)
		return refuse(reader, text, "lacks the closing ]");
	if (!is_end_or_comment(skip_blanks(close + 1)))
		return refuse(reader, text, "has text after the ]; give each key its own line");
	if (reader->ini->section_count == INI_MAX_SECTIONS)
		return error_set(CCI_EINVAL, "%s:%u: there are more than %d devices; remove some",
				 reader->path, reader->line, INI_MAX_SECTIONS);
	section = arena_alloc(reader->arena, 1, sizeof(*section));
	if (!section)
		return CCI_ENOMEM;
	*close = '\0';
	*section = (struct ini_section){
		.path = reader->path, .name = trim_name(text + 1), .line = reader->line};
	if (!*section->name)
		return refuse(reader, "[]", "has no name; write the device's name in the brackets");
	*(reader->section ? &reader->section->next : &reader->ini->sections) = section;
	reader->ini->section_count++;
	reader->section = section;
	reader->entry_link = &section->entries;
	return CCI_SUCCESS;
}

static cci_status_t read_value(const struct reader *reader, char *text, struct ini_entry *entry)
{
	char *start = skip_blanks(text);
	const struct quotes *quotes = opening_quote(start);
	char *unquoted = text;

	if (quotes) {
		char *inside = start + strlen(quotes->open);
		char *close = strstr(inside, quotes->close);

		if (!close)
			return refuse(reader, entry->key, "has a value with no closing quote");
		unquoted = close + strlen(quotes->close);
		if (is_end_or_comment(skip_blanks(unquoted))) {
			*close = '\0';
			entry->value = inside;
			entry->quoted = true;
			return CCI_SUCCESS;
		}
	}
	*find_end(unquoted) = '\0';
	entry->value = skip_blanks(text);
	return CCI_SUCCESS;
}

/*
 * The first =, unless there is none or a colon with a blank after it comes first. NULL if a comment
 * comes before either.
 */
static char *find_separator(char *text)
{
	size_t length = (size_t)(find_end(text) - text);
	char *equals = memchr(text, '=', length);
	char *colon = memchr(text, ':', equals ? (size_t)(equals - text) : length);

	return !equals || (colon && blank_length(colon + 1)) ? colon : equals;
}

static cci_status_t read_entry(struct reader *reader, char *text)
{
	char *separator = find_separator(text);
	struct ini_entry *entry;

	if (!separator || separator == text)
		return refuse(reader, text,
			      "is neither [device] nor key = value; start a comment with #");
	if (!reader->section)
		return refuse(reader, text, "belongs to no device; put a [name] line above it");
	entry = arena_alloc(reader->arena, 1, sizeof(*entry));
	if (!entry)
		return CCI_ENOMEM;
	*separator = '\0';
	entry->key = trim_name(text);
	entry->line = reader->line;
	*reader->entry_link = entry;
	reader->entry_link = &entry->next;
	reader->section->entry_count++;
	return read_value(reader, separator + 1, entry);
}

static cci_status_t read_line(struct reader *reader, char *line)
{
	char *text = skip_blanks(line);

	if (is_end_or_comment(text))
		return CCI_SUCCESS;
	return *text == '[' ? read_section(reader, text) : read_entry(reader, text);
}

/* A line ends in LF, CRLF or CR. CR CR LF is a CRLF file that was converted once more. */
static size_t line_break_length(const char *text)
{
	if (starts_with(text, "\r\r\n"))
		return 3;
	if (starts_with(text, "\r\n"))
		return 2;
	return *text ? 1 : 0;
}

static cci_status_t read_lines(struct reader *reader, char *text, const char *end)
{
	cci_status_t status = CCI_SUCCESS;

	for (reader->line = 1; text < end && status == CCI_SUCCESS; reader->line++) {
		char *line = text;
		char *line_end = line + strcspn(line, "\r\n");

		if (line_end < end && !*line_end)
			return error_set(CCI_EINVAL,
					 "%s:%u: has a NUL byte; save the file as plain UTF-8 text",
					 reader->path, reader->line);
		text = line_end + line_break_length(line_end);
		*line_end = '\0';
		status = read_line(reader, line);
	}
	return status;
}

static bool is_utf16(const char *bytes, size_t length)
{
	if (length < 2)
		return false;
	if (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)
		return true;
	return length >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] &&
	       !bytes[0] != !bytes[1];
}

cci_status_t ini_parse(struct arena *arena, const char *path, const char *bytes, size_t length,
		       struct ini *ini)
{
	struct reader reader = {.arena = arena, .ini = ini, .path = path};
	char *text;

	*ini = (struct ini){0};
	if (length > INI_MAX_BYTES)
		return error_set(CCI_EINVAL, "%s: is larger than 1 MiB, the most for a config file",
				 path);
	if (is_utf16(bytes, length))
		return error_set(CCI_EINVAL, "%s:1: is UTF-16; save the file as UTF-8", path);
	text = arena_alloc(arena, length + 1, 1);
	if (!text)
		return CCI_ENOMEM;
	memcpy(text, bytes, length);
	return read_lines(&reader, text, text + length);
}

static cci_status_t fail_to_read(const char *path)
{
	if (errno == EMFILE || errno == ENFILE) {
		error_set_errno(errno, "cannot read the config file");
		return error_set(CCI_ERROR, "%s: %s", path, error_last());
	}
	return error_set(errno == ENOENT || errno == ENOTDIR ? CCI_ERR_NOT_FOUND : CCI_ERROR,
			 "%s: cannot read the config file: %s; correct CCI_CONFIG, or unset it to "
			 "discover the devices",
			 path, strerror(errno));
}

/* Reads one byte more than is allowed, which is how ini_parse sees that there are too many. */
static cci_status_t read_descriptor(struct arena *arena, const char *path, int fd, struct ini *ini)
{
	char *bytes = malloc(INI_MAX_BYTES + 1);
	cci_status_t status;
	size_t length = 0;
	ssize_t got;

	if (!bytes)
		return CCI_ENOMEM;
	do {
		got = read(fd, bytes + length, INI_MAX_BYTES + 1 - length);
		if (got > 0)
			length += (size_t)got;
	} while (got > 0 || (got < 0 && errno == EINTR));
	status = got < 0 ? fail_to_read(path) : ini_parse(arena, path, bytes, length, ini);
	free(bytes);
	return status;
}

static const char *file_kind(mode_t mode)
{
	if (S_ISDIR(mode))
		return "a directory";
	return S_ISFIFO(mode) ? "a pipe" : "a device or socket";
}

cci_status_t ini_read(struct arena *arena, const char *path, struct ini *ini)
{
	struct stat facts;
	cci_status_t status;
	int fd;

	if (stat(path, &facts) != 0)
		return fail_to_read(path);
	if (!S_ISREG(facts.st_mode))
		return error_set(CCI_EINVAL, "%s: is %s; CCI_CONFIG must name a regular file", path,
				 file_kind(facts.st_mode));
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return fail_to_read(path);
	status = read_descriptor(arena, path, fd, ini);
	close(fd);
	return status;
}
