#include "core/keys.h"

#include "core/place.h"
#include "core/value.h"
#include "sys/error.h"
#include "util/ascii.h"
#include "util/numbers.h"

#include <string.h>

#define DAY (86400 * SECOND)

static const struct cci_ctp_key core_keys[CORE_KEY_COUNT] = {
	[KEY_TRANSPORT] = {"transport", CCI_CTP_KEY_TEXT, 0, 0, NULL,
			   "The plugin that carries the traffic; udp means sock"},
	[KEY_PRIORITY] = {"priority", CCI_CTP_KEY_NUMBER, 0, 100, "50",
			  "Devices are listed from the highest priority down"},
	[KEY_DEFAULT] = {"default", CCI_CTP_KEY_BOOLEAN, 0, 0, "no",
			 "Makes this the default device, whatever its priority"},
	[KEY_IP] = {"ip", CCI_CTP_KEY_ADDRESS, 0, 0, NULL,
		    "The address or host name to bind; 0.0.0.0 or :: for all; wins over interface"},
	[KEY_INTERFACE] = {"interface", CCI_CTP_KEY_TEXT, 0, 0, NULL,
			   "The interface whose address to bind; the default route's if unset"},
	[KEY_PORT] = {"port", CCI_CTP_KEY_NUMBER, 0, UINT16_MAX, "0",
		      "The port to bind; 0 for any free one"},
	[KEY_MTU] = {"mtu", CCI_CTP_KEY_SIZE, PLACE_MIN_MTU, PLACE_MAX_MTU, NULL,
		     "The largest IP packet to send; the interface's if unset"},
	[KEY_BUFSIZE] = {"bufsize", CCI_CTP_KEY_SIZE, 0, 1024 * MIB, "4 MiB",
			 "The socket buffer size to ask for; 0 leaves the system's"},
	[KEY_MSS] = {"mss", CCI_CTP_KEY_SIZE, 1, 65536, "64 KiB",
		     "The largest message; a connection takes the smaller end's"},
	[KEY_CONNECT_TIMEOUT] = {"connect_timeout", CCI_CTP_KEY_TIME, 0, 7 * DAY, "0",
				 "How long a connect with no timeout of its own tries; 0 for ever"},
	[KEY_LINGER] = {"linger", CCI_CTP_KEY_TIME, 0, 3600 * SECOND, "5s",
			"How long a closing endpoint waits for a peer that takes nothing"},
	[KEY_MAX_CONNECTIONS] = {"max_connections", CCI_CTP_KEY_NUMBER, 1, 1 << 24, "1048576",
				 "The most connections of one endpoint"},
	[KEY_MAX_PENDING] = {"max_pending", CCI_CTP_KEY_NUMBER, 1, 1 << 24, "16384",
			     "The most connection requests that one endpoint has in progress"},
	[KEY_REASSEMBLY_MEMORY] =
		{"reassembly_memory", CCI_CTP_KEY_SIZE, MIB, MIB << 20, "64 MiB",
		 "The most that one endpoint holds of data that came out of order"},
	[KEY_PROGRESS_CPUS] = {"progress_cpus", CCI_CTP_KEY_TEXT, 0, 0, NULL,
			       "The CPUs for the background threads, such as 0-3,8"},
	[KEY_KEY_FILE] = {"key_file", CCI_CTP_KEY_TEXT, 0, 0, NULL,
			  "A file of keys: only their holders connect, and traffic is encrypted"},
	[KEY_CLEAR_VERBS] = {"clear_verbs", CCI_CTP_KEY_BOOLEAN, 0, 0, "no",
			     "Lets an auto device with a key use verbs, which is not encrypted"},
};

size_t keys_count(const struct cci_ctp *transport)
{
	return (size_t)CORE_KEY_COUNT + (transport ? transport->key_count : 0);
}

const struct cci_ctp_key *keys_at(const struct cci_ctp *transport, size_t index)
{
	if (transport && index >= CORE_KEY_COUNT)
		return &transport->keys[index - CORE_KEY_COUNT];
	return &core_keys[index];
}

static bool has_own(const struct cci_ctp *transport, const char *name)
{
	for (uint32_t i = 0; transport && i < transport->key_count; i++)
		if (transport->keys[i].name && strcmp(transport->keys[i].name, name) == 0)
			return true;
	return false;
}

bool keys_has(const struct cci_ctp *transport, size_t index)
{
	if (index == KEY_LINGER)
		return !has_own(transport, core_keys[index].name);
	/* Only auto has no open. */
	if (index == KEY_CLEAR_VERBS)
		return !transport || !transport->open;
	return !transport || !transport->names_itself || index < KEY_IP || index > KEY_BUFSIZE;
}

size_t keys_find(const struct cci_ctp *transport, const char *name)
{
	for (size_t i = 0; i < keys_count(transport); i++)
		if (keys_has(transport, i) && ascii_same(keys_at(transport, i)->name, name))
			return i;
	return KEY_UNKNOWN;
}

/* The cost of the insertions, deletions, swaps and replacements that turn typed into known. */
static size_t edit_distance(const char *typed, const char *known, size_t replacement_cost)
{
	size_t rows[3][KEY_MAX_NAME_LENGTH + 1] = {{0}};
	size_t typed_length = strlen(typed);
	size_t known_length = strlen(known);

	for (size_t j = 0; j <= known_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= typed_length; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];
		const size_t *two_above = rows[(i + 1) % 3];
		char letter = ascii_lower(typed[i - 1]);

		row[0] = i;
		for (size_t j = 1; j <= known_length; j++) {
			size_t cost = letter == known[j - 1] ? 0 : replacement_cost;

			row[j] = min_u64(above[j - 1] + cost, min_u64(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && letter == known[j - 2] &&
			    ascii_lower(typed[i - 2]) == known[j - 1])
				row[j] = min_u64(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[typed_length % 3][known_length];
}

/* Programs keep their own keys here, so short names are judged strictly: id is not a typo of ip. */
static bool is_typo(const char *typed, const char *known)
{
	size_t typed_length = strlen(typed);
	size_t known_length = strlen(known);
	size_t allowed = known_length >= 7 ? 2 : 1;

	if (typed_length < 2 || typed_length > known_length + allowed ||
	    typed_length + allowed < known_length)
		return false;
	return edit_distance(typed, known, known_length <= 3 ? 2 : 1) <= allowed;
}

size_t keys_find_similar(const struct cci_ctp *transport, const char *name)
{
	for (size_t i = 0; i < keys_count(transport); i++)
		if (keys_has(transport, i) && is_typo(name, keys_at(transport, i)->name))
			return i;
	return KEY_UNKNOWN;
}

static bool is_key_name(const char *name)
{
	size_t length = name ? strspn(name, NAME_CHARACTERS) : 0;

	return length > 0 && length <= KEY_MAX_NAME_LENGTH && !name[length];
}

cci_status_t keys_check(const struct cci_ctp *transport)
{
	if (transport->key_count > 0 && !transport->keys)
		return error_set(CCI_EINVAL, "its table of keys is missing");
	for (size_t i = CORE_KEY_COUNT; i < keys_count(transport); i++) {
		const struct cci_ctp_key *key = keys_at(transport, i);
		struct cci_ctp_value value;

		if (!is_key_name(key->name) || !key->help || !value_type_name(key->type))
			return error_set(CCI_EINVAL,
					 "its key %zu lacks a lower-case name, a type or help",
					 i - CORE_KEY_COUNT);
		if (keys_find(transport, key->name) != i)
			return error_set(CCI_EINVAL, "its key %s is already defined", key->name);
		if (key->default_value &&
		    value_parse(key, key->default_value, &value) != CCI_SUCCESS)
			return error_set(CCI_EINVAL, "the default of its key %s %s", key->name,
					 error_last());
	}
	return CCI_SUCCESS;
}
