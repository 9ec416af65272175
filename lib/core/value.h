/* The values of config keys, between text and numbers. */
#ifndef CORE_VALUE_H
#define CORE_VALUE_H

#include <cci/ctp.h>

enum {
	VALUE_TEXT_BYTES = 32,
	VALUE_RANGE_BYTES = 2 * VALUE_TEXT_BYTES + 4
};

/* Keeps the pointer to the text. The sentence of a failure is a predicate: "is not a size; ...". */
cci_status_t value_parse(const struct cci_ctp_key *key, const char *text,
			 struct cci_ctp_value *value);

/* NULL for a type that does not exist. */
const char *value_type_name(enum cci_ctp_key_type type);
bool value_type_is_numeric(enum cci_ctp_key_type type);

/* For numeric types: writes a short text that parses to the same number, and returns it. */
const char *value_format(enum cci_ctp_key_type type, uint64_t number, char text[VALUE_TEXT_BYTES]);
/* Returns NULL if the type has no range. */
const char *value_format_range(const struct cci_ctp_key *key, char text[VALUE_RANGE_BYTES]);

#endif
