#include "core/config.h"

#include "core/value.h"
#include "sys/cpus.h"
#include "sys/error.h"
#include "sys/log.h"
#include "util/ascii.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	VARIABLE_BYTES = 128
};

cci_status_t config_start(struct arena *arena, const struct cci_ctp *transport,
			  struct config *config)
{
	size_t count = keys_count(transport);

	*config = (struct config){
		.arena = arena,
		.transport = transport,
		.values = arena_alloc(arena, count, sizeof(*config->values)),
		.origins = arena_alloc(arena, count, sizeof(*config->origins)),
	};
	if (!config->values || !config->origins)
		return CCI_ENOMEM;
	for (size_t i = 0; i < count; i++) {
		const struct cci_ctp_key *key = keys_at(transport, i);

		/* keys_check has seen that it parses. */
		if (key->default_value)
			value_parse(key, key->default_value, &config->values[i]);
	}
	return CCI_SUCCESS;
}

const char *config_transport_name(struct arena *arena, const char *text, size_t length)
{
	char *name = arena_alloc(arena, length + 1, 1);

	if (!name)
		return "";
	for (size_t i = 0; i < length; i++)
		name[i] = ascii_lower(text[i]);
	return strcmp(name, "udp") == 0 ? "sock" : name;
}

static const char *copy_trimmed(struct arena *arena, const char *text, size_t length)
{
	while (length > 0 && strchr(" \t\r\n", text[length - 1]))
		length--;
	while (length > 0 && strchr(" \t", *text)) {
		text++;
		length--;
	}
	return arena_printf(arena, "%.*s", (int)length, text);
}

/* Only a path or a plugin's free text can contain # or ;, so elsewhere a comment needs no blank
 * before it. */
static const char *entry_text(struct arena *arena, const struct cci_ctp *transport, size_t index,
			      const struct ini_entry *entry)
{
	if (index == KEY_KEY_FILE ||
	    (index >= CORE_KEY_COUNT && keys_at(transport, index)->type == CCI_CTP_KEY_TEXT))
		return entry->value;
	return copy_trimmed(arena, entry->value,
			    entry->quoted ? strlen(entry->value) : strcspn(entry->value, "#;"));
}

static cci_status_t refuse_empty(const struct ini_section *section, const struct ini_entry *entry)
{
	return error_set(CCI_EINVAL, "%s:%u: %s has no value; give it one or remove the line",
			 section->path, entry->line, entry->key);
}

cci_status_t config_section_transport(struct arena *arena, const struct ini_section *section,
				      const char **name)
{
	const struct ini_entry *similar = NULL;

	*name = NULL;
	for (const struct ini_entry *entry = section->entries; entry; entry = entry->next) {
		if (keys_find(NULL, entry->key) == KEY_TRANSPORT) {
			const char *text = entry_text(arena, NULL, KEY_TRANSPORT, entry);

			if (!*text)
				return refuse_empty(section, entry);
			*name = config_transport_name(arena, text, strlen(text));
			if ((*name)[strspn(*name, NAME_CHARACTERS)])
				return error_set(CCI_EINVAL,
						 "%s:%u: transport = %.80s is not a transport's "
						 "name; write one word, such as sock",
						 section->path, entry->line, text);
		} else if (!*name && keys_find_similar(NULL, entry->key) == KEY_TRANSPORT) {
			similar = entry;
		}
	}
	if (*name)
		return CCI_SUCCESS;
	if (similar)
		return error_set(CCI_EINVAL,
				 "%s:%u: device %.80s has no transport; is %s a typo of transport?",
				 section->path, similar->line, section->name, similar->key);
	return error_set(
		CCI_EINVAL,
		"%s:%u: device %.80s has no transport; add a line such as transport = sock",
		section->path, section->line, section->name);
}

static cci_status_t check_cpus(const char *text)
{
	struct cpus cpus;
	const char *problem = cpus_parse(text, &cpus);

	return problem ? error_set(CCI_EINVAL, "%s", problem) : CCI_SUCCESS;
}

static cci_status_t set_value(struct config *config, size_t index, const char *text,
			      const char *origin)
{
	const struct cci_ctp_key *key = keys_at(config->transport, index);

	if (value_parse(key, text, &config->values[index]) != CCI_SUCCESS ||
	    (index == KEY_PROGRESS_CPUS && check_cpus(text) != CCI_SUCCESS))
		return error_set(CCI_EINVAL, "%s: %s = %.80s %s", origin, key->name, text,
				 error_last());
	config->origins[index] = origin;
	return CCI_SUCCESS;
}

/* To go on after that typo would mean clear text. */
static bool means_key_file(size_t similar, const char *typed)
{
	return similar == KEY_KEY_FILE && ascii_lower(typed[0]) == 'k';
}

static bool is_key_variable(const char *name)
{
	if (strncmp(name, "CCI_", strlen("CCI_")) != 0)
		return false;
	for (const char *bar = strchr(name, '_'); bar; bar = strchr(bar + 1, '_'))
		if (means_key_file(keys_find_similar(NULL, bar + 1), bar + 1))
			return true;
	return false;
}

static cci_status_t check_for_typo(const struct config *config, const struct ini_section *section,
				   const struct ini_entry *entry)
{
	size_t similar = keys_find_similar(config->transport, entry->key);

	if (means_key_file(similar, entry->key) || is_key_variable(entry->key))
		return error_set(CCI_EINVAL, "%s:%u: %s is not a key of %s; did you mean key_file?",
				 section->path, entry->line, entry->key, config->transport->name);
	if (similar != KEY_UNKNOWN)
		log_write(CCI_CTP_LOG_WARN, "%s:%u: %s is not a key of %s; did you mean %s?",
			  section->path, entry->line, entry->key, config->transport->name,
			  keys_at(config->transport, similar)->name);
	return CCI_SUCCESS;
}

/* Programs use the name too, so only a time makes it the library's. */
static bool is_programs_linger(const struct ini_section *section, const struct ini_entry *entry,
			       const char *text)
{
	struct cci_ctp_value value;

	if (value_parse(keys_at(NULL, KEY_LINGER), text, &value) == CCI_SUCCESS)
		return false;
	log_write(CCI_CTP_LOG_WARN, "%s:%u: the library does not use linger = %.80s, which %s",
		  section->path, entry->line, text, error_last());
	return true;
}

/* Also gives the entry as key=value. A program's own keys keep their letter case. */
static cci_status_t apply_entry(struct config *config, const struct ini_section *section,
				const struct ini_entry *entry, const char **argument)
{
	size_t index = keys_find(config->transport, entry->key);
	const struct cci_ctp_key *key;
	const char *origin;
	const char *text;

	*argument = arena_printf(config->arena, "%s=%s", entry->key, entry->value);
	if (index == KEY_UNKNOWN)
		return check_for_typo(config, section, entry);
	key = keys_at(config->transport, index);
	text = entry_text(config->arena, config->transport, index, entry);
	if (index == KEY_LINGER && is_programs_linger(section, entry, text))
		return CCI_SUCCESS;
	if (!*text && (!entry->quoted || index < CORE_KEY_COUNT))
		return refuse_empty(section, entry);
	if (index == KEY_TRANSPORT)
		text = config_transport_name(config->arena, text, strlen(text));
	origin = arena_printf(config->arena, "%s:%u", section->path, entry->line);
	if (config->origins[index] && strcmp(config->values[index].text, text) != 0)
		log_write(CCI_CTP_LOG_WARN, "%s: %s is also set at %s; the later value counts",
			  origin, key->name, config->origins[index]);
	if (index != KEY_LINGER)
		*argument = arena_printf(config->arena, "%s=%s", key->name, text);
	return set_value(config, index, text, origin);
}

cci_status_t config_apply_section(struct config *config, const struct ini_section *section)
{
	const char **arguments =
		arena_alloc(config->arena, section->entry_count + 1, sizeof(*arguments));
	cci_status_t status = CCI_SUCCESS;

	if (!arguments)
		return CCI_ENOMEM;
	config->name = section->name;
	config->conf_argv = arguments;
	for (const struct ini_entry *entry = section->entries; entry && status == CCI_SUCCESS;
	     entry = entry->next)
		status = apply_entry(config, section, entry, arguments++);
	return status;
}

static void variable_name(char name[VARIABLE_BYTES], const char *transport, const char *key)
{
	(void)snprintf(name, VARIABLE_BYTES, "CCI_%s_%s", transport, key);
	for (char *letter = name; *letter; letter++)
		*letter = ascii_upper(*letter);
}

/* The text is NULL if it is unset or empty. */
struct variable {
	const char *name;
	const char *text;
};

static struct variable read_variable(struct arena *arena, const char *name)
{
	const char *text = secure_getenv(name);

	if (!text || !*text)
		return (struct variable){0};
	return (struct variable){arena_printf(arena, "%s", name),
				 copy_trimmed(arena, text, strlen(text))};
}

static struct variable find_override(struct arena *arena, const char *transport, const char *key)
{
	char name[VARIABLE_BYTES];

	variable_name(name, transport, key);

	struct variable variable = read_variable(arena, name);

	if (variable.text || strcmp(transport, "sock") != 0)
		return variable;
	variable_name(name, "udp", key);
	return read_variable(arena, name);
}

cci_status_t config_apply_environment(struct config *config)
{
	const struct cci_ctp *transport = config->transport;
	bool ip_overridden = false;

	for (size_t i = KEY_TRANSPORT + 1; i < keys_count(transport); i++) {
		struct variable variable =
			find_override(config->arena, transport->name, keys_at(transport, i)->name);

		if (!variable.text && i == KEY_KEY_FILE && transport->takes_key)
			variable = read_variable(config->arena, CONFIG_KEY_VARIABLE);
		if (!variable.text || !keys_has(transport, i))
			continue;

		cci_status_t status = set_value(config, i, variable.text, variable.name);

		if (status != CCI_SUCCESS)
			return status;
		ip_overridden |= i == KEY_IP;
		/* Otherwise the file's ip would win, and the variable would do nothing. */
		if (i == KEY_INTERFACE && !ip_overridden) {
			config->values[KEY_IP].text = NULL;
			config->origins[KEY_IP] = NULL;
		}
	}
	return CCI_SUCCESS;
}

static bool says_yes(const char *text)
{
	struct cci_ctp_value value;

	return text && value_parse(keys_at(NULL, KEY_DEFAULT), text, &value) == CCI_SUCCESS &&
	       value.number;
}

bool config_section_is_default(struct arena *arena, const struct ini_section *section,
			       const char *transport)
{
	const char *override = find_override(arena, transport, "default").text;
	const char *text = NULL;

	for (const struct ini_entry *entry = section->entries; entry; entry = entry->next)
		if (keys_find(NULL, entry->key) == KEY_DEFAULT)
			text = entry_text(arena, NULL, KEY_DEFAULT, entry);
	return says_yes(override ? override : text);
}

const char *config_variable_asking_for(struct arena *arena, const char *transport)
{
	struct variable mark = find_override(arena, transport, "default");
	struct variable ip = find_override(arena, transport, "ip");

	if (says_yes(mark.text))
		return mark.name;
	return ip.text ? ip.name : find_override(arena, transport, "interface").name;
}

/* Not by secure_getenv: a privileged program may not take the path, but must not go on in clear. */
cci_status_t config_find_key_variable(struct arena *arena, const char **found)
{
	*found = NULL;
	for (char **variable = environ; variable && *variable; variable++) {
		char name[VARIABLE_BYTES];
		size_t length = strcspn(*variable, "=");

		(void)snprintf(name, sizeof(name), "%.*s", (int)length, *variable);
		if (!is_key_variable(name))
			continue;
		if (strcmp(*variable + length, "=") == 0)
			return error_set(CCI_EINVAL, "%s is empty; give it a path or unset it",
					 name);
		*found = arena_printf(arena, "%s", name);
	}
	return CCI_SUCCESS;
}

static cci_status_t check_variable(const struct cci_ctp *transport, const char *name,
				   const char *key)
{
	size_t index = keys_find(transport, key);
	char meant[VARIABLE_BYTES];

	if (index == KEY_UNKNOWN)
		index = keys_find_similar(transport, key);
	if (index == KEY_UNKNOWN || index == KEY_TRANSPORT) {
		log_write(CCI_CTP_LOG_WARN, "%s overrides nothing; cci-info lists the keys", name);
		return CCI_SUCCESS;
	}
	variable_name(meant, transport->name, keys_at(transport, index)->name);
	if (strcmp(meant, name) == 0)
		return CCI_SUCCESS;
	if (means_key_file(index, key))
		return error_set(CCI_EINVAL, "%s overrides nothing; did you mean %s?", name, meant);
	log_write(CCI_CTP_LOG_WARN, "%s overrides nothing; did you mean %s?", name, meant);
	return CCI_SUCCESS;
}

cci_status_t config_check_environment(const struct cci_ctp *transport)
{
	char prefix[VARIABLE_BYTES];

	variable_name(prefix, transport->name, "");
	for (char **variable = environ; variable && *variable; variable++) {
		char name[VARIABLE_BYTES];

		(void)snprintf(name, sizeof(name), "%.*s", (int)strcspn(*variable, "="), *variable);
		if (strncmp(name, prefix, strlen(prefix)) == 0 &&
		    check_variable(transport, name, name + strlen(prefix)) != CCI_SUCCESS)
			return CCI_EINVAL;
	}
	return CCI_SUCCESS;
}

void config_set_discovered(struct config *config, enum core_key key, const char *text,
			   uint64_t number)
{
	config->values[key].text = arena_printf(config->arena, "%s", text);
	config->values[key].number = number;
	config->origins[key] = CONFIG_DISCOVERED;
}

static struct cci_setting describe(const struct config *config, size_t index)
{
	const struct cci_ctp_key *key = keys_at(config->transport, index);
	const struct cci_ctp_value *value = &config->values[index];
	char text[VALUE_RANGE_BYTES];
	struct cci_setting setting = {
		.key = key->name,
		.type = value_type_name(key->type),
		.default_value = key->default_value,
		.value = value->text,
		.origin = config->origins[index] ? config->origins[index] : "default",
		.help = key->help,
	};

	if (value_format_range(key, text))
		setting.range = arena_printf(config->arena, "%s", text);
	if (value->text && value_type_is_numeric(key->type))
		setting.value = arena_printf(config->arena, "%s",
					     value_format(key->type, value->number, text));
	return setting;
}

cci_setting_t *const *config_settings(const struct config *config)
{
	size_t count = keys_count(config->transport);
	struct cci_setting *settings = arena_alloc(config->arena, count, sizeof(*settings));
	cci_setting_t **list = arena_alloc(config->arena, count + 1, sizeof(cci_setting_t *));

	if (!settings || !list)
		return NULL;
	for (size_t i = 0, listed = 0; i < count; i++) {
		settings[i] = describe(config, i);
		if (keys_has(config->transport, i))
			list[listed++] = &settings[i];
	}
	return list;
}
