#include "preload/rules.h"

#include "preload/key.h"
#include "util/ascii.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n\f\v"

enum {
	LINE_BYTES = 4096,
	LEAST_FIELDS = 4,
	MOST_FIELDS = 6
};

struct rules rules;

static const struct number {
	const char *key;
	const char *variable;
	uint32_t *value;
	uint32_t least, most, at_first;
} numbers[] = {
	{"sq_size", "RS_SQ_SIZE", &rules.sq_size, 1, 65536, 256},
	{"rq_size", "RS_RQ_SIZE", &rules.rq_size, 1, 65536, 256},
	{"inline_size", "RS_INLINE", &rules.inline_size, 0, 65536, 2048},
	{"move_after", NULL, &rules.move_after, 1, 1000000, 128},
};

#define FOR_EACH_NUMBER(each)                                                                      \
	for (const struct number *(each) = numbers;                                                \
	     (each) < numbers + sizeof(numbers) / sizeof(*numbers); (each)++)

struct source {
	const char *prefix;
	const char *program;
	const char *name;
	uint32_t line; /* or 0 */
	uint32_t first_remote_line;
	bool has_mistake;
};

static void complain(struct source *source, const char *word, const char *problem)
{
	char shown[64];
	char place[16] = "";
	size_t length = strnlen(word, sizeof(shown) - 1);

	for (size_t i = 0; i < length; i++)
		shown[i] = (char)(word[i] >= ' ' && word[i] <= '~' ? word[i] : '?');
	shown[length] = '\0';
	if (source->line)
		snprintf(place, sizeof(place), ":%u", source->line);
	fprintf(stderr, "%s: %s%s: %s%s%s\n", source->prefix, source->name, place, shown,
		length ? " " : "", problem);
	source->has_mistake = true;
}

static bool parse_number(const char *text, uint32_t most, uint32_t *value)
{
	char *end = NULL;
	unsigned long long number = strtoull(text, &end, 10);

	*value = (uint32_t)number;
	return ascii_is_digit(*text) && !*end && number <= most;
}

static void set_number(struct source *source, const struct number *number, const char *text)
{
	char problem[80];

	if (parse_number(text, number->most, number->value) && *number->value >= number->least)
		return;
	snprintf(problem, sizeof(problem), "is not a number from %u to %u", number->least,
		 number->most);
	complain(source, *text ? text : "an empty value", problem);
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(SPACES, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, SPACES);
}

/* A relative path starts at the rules file, since each of a program's children reads it anew. */
static void take_key_file(struct source *source, const char *name)
{
	const char *slash = strrchr(source->name, '/');
	int directory_length = slash && *name && *name != '/' ? (int)(slash + 1 - source->name) : 0;
	char path[PATH_MAX + LINE_BYTES];
	char whole_problem[128];

	snprintf(path, sizeof(path), "%.*s%s", directory_length, source->name, name);

	const char *problem = key_load(path, &rules.key);

	rules.has_key = true;
	if (!problem)
		return;
	snprintf(whole_problem, sizeof(whole_problem), "cannot be the key file: %s", problem);
	complain(source, *name ? name : "an empty value", whole_problem);
}

static void take_setting(struct source *source, const char *key, const char *value)
{
	if (ascii_same(key, "key_file")) {
		take_key_file(source, value);
		return;
	}
	FOR_EACH_NUMBER(number)
	{
		if (ascii_same(key, number->key)) {
			set_number(source, number, value);
			return;
		}
	}
	complain(source, key, "is not sq_size, rq_size, inline_size, move_after or key_file");
}

/* Whether the field is the word, bare or after the prefix. */
static bool is_word(const char *field, const char *prefix, const char *word)
{
	char whole[32];

	snprintf(whole, sizeof(whole), "%s%s", prefix, word);
	return ascii_same(field, word) || ascii_same(field, whole);
}

static bool is_domain(const char *field, const char *word)
{
	return is_word(field, "AF_", word) || is_word(field, "PF_", word);
}

static bool is_wild(const char *field)
{
	return strcmp(field, "*") == 0;
}

/* Returns whether a TCP socket can match these three fields. */
static bool take_kind(struct source *source, char *const *fields, struct rule *rule)
{
	bool is_ib = is_domain(fields[0], "IB");
	bool is_dgram = is_word(fields[1], "SOCK_", "DGRAM");
	bool is_udp = is_word(fields[2], "IPPROTO_", "UDP");

	if (is_domain(fields[0], "INET"))
		rule->family = AF_INET;
	else if (is_domain(fields[0], "INET6"))
		rule->family = AF_INET6;
	else if (!is_ib && !is_wild(fields[0]))
		complain(source, fields[0], "is not a domain: INET, INET6, IB or *");
	if (!is_dgram && !is_wild(fields[1]) && !is_word(fields[1], "SOCK_", "STREAM"))
		complain(source, fields[1], "is not a type: STREAM, DGRAM or *");
	if (!is_udp && !is_wild(fields[2]) && !is_word(fields[2], "IPPROTO_", "TCP"))
		complain(source, fields[2], "is not a protocol: TCP, UDP or *");
	return !is_ib && !is_dgram && !is_udp;
}

static bool take_path(const char *field, struct rule *rule)
{
	for (enum path path = PATH_TCP; path < PATH_COUNT; path++) {
		if (ascii_same(field, path == PATH_TCP ? "off" : path_name(path))) {
			rule->path = path;
			return true;
		}
	}
	return false;
}

static bool take_range(const char *field, struct rule *rule)
{
	char host[INET6_ADDRSTRLEN];
	size_t length = strcspn(field, "/");
	uint32_t width = memchr(field, ':', length) ? 128 : 32;

	if (is_wild(field))
		return true;
	snprintf(host, sizeof(host), "%.*s", (int)length, field);
	rule->has_range = true;
	rule->range_bits = width;
	if (length >= sizeof(host) || !address_parse(host, &rule->range) ||
	    (field[length] && !parse_number(field + length + 1, width, &rule->range_bits)))
		return false;
	rule->range_bits += 128 - width;
	return true;
}

static void take_rule(struct source *source, char *const *fields, uint32_t count)
{
	struct rule rule = {.family = AF_UNSPEC, .path = PATH_SM};
	bool is_for_tcp = take_kind(source, fields + 1, &rule);
	bool has_path = count > LEAST_FIELDS && take_path(fields[count - 1], &rule);

	if (count == MOST_FIELDS && !has_path)
		complain(source, fields[count - 1], "is not a transport: sm, sock, verbs or off");
	else if (count - has_path > LEAST_FIELDS && !take_range(fields[LEAST_FIELDS], &rule))
		complain(source, fields[LEAST_FIELDS],
			 has_path ? "is not an address range, such as 10.0.0.0/8"
				  : "is neither an address range, such as 10.0.0.0/8, nor sm, "
				    "sock, verbs or off");
	if (!is_for_tcp)
		return;
	rules.lists_programs |= count == LEAST_FIELDS;
	if (rule.path > PATH_SM && !source->first_remote_line)
		source->first_remote_line = source->line;
	if (!is_wild(fields[0]) && !ascii_same(fields[0], source->program))
		return;
	if (rules.count < RULES_MAX)
		rules.list[rules.count++] = rule;
	else
		complain(source, "", "more than 256 rules apply to this program");
}

static void take_line(struct source *source, char *line)
{
	char *fields[MOST_FIELDS + 1];
	char *rest = NULL;
	uint32_t count = 0;

	line[strcspn(line, "#")] = '\0';

	char *equals = strchr(line, '=');

	if (equals) {
		*equals = '\0';
		take_setting(source, trim(line), trim(equals + 1));
		return;
	}
	while (count <= MOST_FIELDS &&
	       (fields[count] = strtok_r(count ? NULL : line, SPACES, &rest)))
		count++;
	if (count >= LEAST_FIELDS && count <= MOST_FIELDS)
		take_rule(source, fields, count);
	else if (count)
		complain(source, "", "a rule is PROGRAM DOMAIN TYPE PROTOCOL [RANGE] [TRANSPORT]");
}

/* CR and CR LF both come as LF. Otherwise a comment could hide the lines after it. */
static int read_character(FILE *file)
{
	int c = getc(file);

	if (c != '\r')
		return c;
	c = getc(file);
	if (c != '\n')
		(void)ungetc(c, file);
	return '\n';
}

/* Returns false at the end of the file, and at a line that cannot be text. */
static bool read_line(struct source *source, FILE *file, char line[LINE_BYTES])
{
	size_t length = 0;
	int c = read_character(file);

	source->line++;
	for (; c != EOF && c != '\n'; c = read_character(file)) {
		if (!c || length == LINE_BYTES - 1) {
			complain(source, "",
				 c ? "the line is over 4,095 bytes" : "the line has a NUL byte");
			return false;
		}
		line[length++] = (char)c;
	}
	line[length] = '\0';
	return c != EOF || length;
}

static void take_file(struct source *source)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	const size_t mark_length = sizeof(byte_order_mark) - 1;
	FILE *file = fopen(source->name, "re");
	char line[LINE_BYTES];

	while (file && read_line(source, file, line)) {
		bool has_mark =
			source->line == 1 && strncmp(line, byte_order_mark, mark_length) == 0;

		take_line(source, line + (has_mark ? mark_length : 0));
	}
	source->line = 0;
	if (!file || ferror(file))
		complain(source, "", strerror(errno));
	if (file)
		fclose(file);
	source->line = source->first_remote_line;
	if (source->line && !rules.has_key)
		complain(source, "", "sock and verbs need a line key_file = PATH");
}

bool rules_load(const char *program, const char *prefix)
{
	struct source source = {prefix, program, .name = secure_getenv(RULES_VARIABLE)};

	rules = (struct rules){0};
	FOR_EACH_NUMBER(number)
	*number->value = number->at_first;
	if (source.name && *source.name)
		take_file(&source);
	source.line = 0;
	FOR_EACH_NUMBER(number)
	{
		const char *text = number->variable ? secure_getenv(number->variable) : NULL;

		source.name = number->variable;
		if (text && *text)
			set_number(&source, number, text);
	}
	return !source.has_mistake;
}

bool rules_allow_any(void)
{
	for (const struct rule *rule = rules.list; rule < rules.list + rules.count; rule++)
		if (rule->path != PATH_TCP || (rule->family == AF_UNSPEC && !rule->has_range))
			return rule->path != PATH_TCP;
	return !rules.lists_programs;
}

enum path rules_choose(const struct ends *ends, bool is_same_host)
{
	const enum path usual = is_same_host ? PATH_SM : PATH_TCP;

	for (const struct rule *rule = rules.list; rule < rules.list + rules.count; rule++) {
		if ((rule->family != AF_UNSPEC && rule->family != ends->family) ||
		    (rule->has_range &&
		     !address_has_prefix(&ends->peer, &rule->range, rule->range_bits)))
			continue;
		if (rule->path == PATH_SM ||
		    (rule->path != PATH_TCP && is_same_host && !rule->has_range))
			return usual;
		return rule->path;
	}
	return rules.lists_programs ? PATH_TCP : usual;
}
