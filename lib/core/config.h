/*
 * One device's settings as typed values: defaults, then a section, then the environment. Nothing
 * here looks at the network. All memory is the arena's, and ENOMEM comes without a sentence.
 */
#ifndef CORE_CONFIG_H
#define CORE_CONFIG_H

#include "core/ini.h"
#include "core/keys.h"

/* The origin of what was found on this host. */
#define CONFIG_DISCOVERED "discovered"
/* The key_file of every transport that takes a key. */
#define CONFIG_KEY_VARIABLE "CCI_KEY_FILE"

struct config {
	struct arena *arena;
	const struct cci_ctp *transport;
	const char *name;	      /* NULL until a discovered device has its interface */
	const char *const *conf_argv; /* NULL for a discovered device */
	struct cci_ctp_value *values; /* indexed like the keys */
	const char **origins;	      /* NULL for a default */
};

/* Gives every key its default. A NULL transport has only the core's keys. */
cci_status_t config_start(struct arena *arena, const struct cci_ctp *transport,
			  struct config *config);

/* A transport's name as its plugin has it: in lower case, and sock for udp. */
const char *config_transport_name(struct arena *arena, const char *text, size_t length);
cci_status_t config_section_transport(struct arena *arena, const struct ini_section *section,
				      const char **name);

cci_status_t config_apply_section(struct config *config, const struct ini_section *section);
/* Applies CCI_<TRANSPORT>_<KEY> and CCI_KEY_FILE. */
cci_status_t config_apply_environment(struct config *config);
/* Warns of each CCI_<TRANSPORT>_ variable that names no key. */
cci_status_t config_check_environment(const struct cci_ctp *transport);

/* Gives the name of a variable that is meant as a key_file, even mistyped, or NULL. */
cci_status_t config_find_key_variable(struct arena *arena, const char **found);

/* These two work for a transport that is unavailable. */
bool config_section_is_default(struct arena *arena, const struct ini_section *section,
			       const char *transport);
/* The name of a variable that would put its discovered device first, or NULL. */
const char *config_variable_asking_for(struct arena *arena, const char *transport);

/* Records what was found on this host. The text is copied. */
void config_set_discovered(struct config *config, enum core_key key, const char *text,
			   uint64_t number);

/* The list for cci_get_settings, or NULL if memory ran out. */
cci_setting_t *const *config_settings(const struct config *config);

#endif
