/* A transport's config keys: first the core's, then the plugin's own. */
#ifndef CORE_KEYS_H
#define CORE_KEYS_H

#include <cci/ctp.h>

enum core_key {
	KEY_TRANSPORT,
	KEY_PRIORITY,
	KEY_DEFAULT,
	KEY_IP,
	KEY_INTERFACE,
	KEY_PORT,
	KEY_MTU,
	KEY_BUFSIZE,
	KEY_MSS,
	KEY_CONNECT_TIMEOUT,
	KEY_LINGER,
	KEY_MAX_CONNECTIONS,
	KEY_MAX_PENDING,
	KEY_REASSEMBLY_MEMORY,
	KEY_PROGRESS_CPUS,
	KEY_KEY_FILE,
	KEY_CLEAR_VERBS,
	CORE_KEY_COUNT
};

enum {
	KEY_MAX_NAME_LENGTH = 48
};

#define KEY_UNKNOWN SIZE_MAX

/* Of keys and of transports, both of which become part of a variable's name. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* A NULL transport has the core's keys only. */
size_t keys_count(const struct cci_ctp *transport);
const struct cci_ctp_key *keys_at(const struct cci_ctp *transport, size_t index);

/*
 * A transport that names itself lacks the core's keys for a place on the network, and one with a
 * linger of its own lacks the core's.
 */
bool keys_has(const struct cci_ctp *transport, size_t index);

/* These ignore letter case, and give an index or KEY_UNKNOWN. */
size_t keys_find(const struct cci_ctp *transport, const char *name);
/* The key of which an unknown name is probably a typo. */
size_t keys_find_similar(const struct cci_ctp *transport, const char *name);

/* Checks a plugin's table, on which the functions above rely. */
cci_status_t keys_check(const struct cci_ctp *transport);

#endif
