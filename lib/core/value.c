#include "core/value.h"

#include "core/host.h"
#include "sys/error.h"
#include "util/ascii.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <string.h>

enum {
	MAX_SPELLINGS = 6,
	MAX_FRACTION_DIGITS = 9,
	NOT_A_DIGIT = 99
};

/* Tables run from the largest unit down to 1. The first spelling is the one that is written. */
struct unit {
	uint64_t factor;
	const char *spellings[MAX_SPELLINGS];
};

static const struct unit number_units[] = {{1, {""}}};

static const struct unit size_units[] = {
	{KIB << 30, {"TiB", "TB", "T"}}, {KIB << 20, {"GiB", "GB", "G"}},
	{KIB << 10, {"MiB", "MB", "M"}}, {KIB, {"KiB", "KB", "K"}},
	{1, {"", "B", "byte", "bytes"}},
};

static const struct unit time_units[] = {
	{3600 * SECOND, {"h", "hour", "hours"}},
	{60 * SECOND, {"min", "mins", "minute", "minutes"}},
	{SECOND, {"s", "sec", "secs", "second", "seconds"}},
	{MILLISECOND, {"ms", "msec", "millisecond", "milliseconds"}},
	{MICROSECOND, {"us", "usec", "microsecond", "microseconds", "\xc2\xb5s", "\xce\xbcs"}},
	{1, {"ns", "nsec", "nanosecond", "nanoseconds"}},
};

static const struct type {
	const char *name;
	const struct unit *units;
	const char *advice;
} types[] = {
	[CCI_CTP_KEY_BOOLEAN] = {"boolean", NULL, "write yes or no"},
	[CCI_CTP_KEY_NUMBER] = {"number", number_units, "write digits only"},
	[CCI_CTP_KEY_SIZE] = {"size", size_units,
			      "write whole bytes without separators, such as 1500 or 2 MiB"},
	[CCI_CTP_KEY_TIME] = {"time", time_units,
			      "write a number and one of ns, us, ms, s, min and h, such as 500ms"},
	[CCI_CTP_KEY_ADDRESS] = {"address", NULL, NULL},
	[CCI_CTP_KEY_TEXT] = {"text", NULL, NULL},
};

/* A number as it was written: whole + fraction / fraction_scale. */
struct numeral {
	uint64_t whole;
	uint64_t fraction, fraction_scale;
	bool out_of_range; /* negative, or beyond 64 bits */
	const char *unit;
};

const char *value_type_name(enum cci_ctp_key_type type)
{
	return (size_t)type < sizeof(types) / sizeof(types[0]) ? types[type].name : NULL;
}

bool value_type_is_numeric(enum cci_ctp_key_type type)
{
	return type == CCI_CTP_KEY_BOOLEAN || types[type].units;
}

static unsigned digit_value(char c)
{
	if (ascii_is_digit(c))
		return (unsigned)(c - '0');
	c = ascii_lower(c);
	return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a') + 10 : NOT_A_DIGIT;
}

static bool scan_numeral(const char *text, struct numeral *numeral)
{
	unsigned base = 10;

	*numeral = (struct numeral){.fraction_scale = 1, .out_of_range = *text == '-'};
	if (*text == '-' || *text == '+')
		text++;
	if (text[0] == '0' && ascii_lower(text[1]) == 'x') {
		base = 16;
		text += 2;
	}
	if (digit_value(text[base == 10 && *text == '.' ? 1 : 0]) >= base)
		return false;
	for (; digit_value(*text) < base; text++)
		if (__builtin_mul_overflow(numeral->whole, base, &numeral->whole) ||
		    __builtin_add_overflow(numeral->whole, digit_value(*text), &numeral->whole))
			numeral->out_of_range = true;
	if (base == 10 && *text == '.' && ascii_is_digit(text[1])) {
		text++;
		for (int i = 0; i < MAX_FRACTION_DIGITS && ascii_is_digit(*text); i++, text++) {
			numeral->fraction = numeral->fraction * 10 + digit_value(*text);
			numeral->fraction_scale *= 10;
		}
	}
	text += strspn(text, " \t");
	numeral->unit = strncmp(text, "\xc2\xa0", 2) == 0 ? text + 2 : text; /* no-break space */
	return true;
}

/* Returns 0 for an unknown unit. */
static uint64_t unit_factor(const struct unit *unit, const char *spelling)
{
	for (;; unit++) {
		for (size_t i = 0; i < MAX_SPELLINGS && unit->spellings[i]; i++)
			if (ascii_same(unit->spellings[i], spelling))
				return unit->factor;
		if (unit->factor == 1)
			return 0;
	}
}

static cci_status_t refuse_form(const struct cci_ctp_key *key)
{
	return error_set(CCI_EINVAL, "is not a %s; %s", types[key->type].name,
			 types[key->type].advice);
}

static cci_status_t scale(const struct cci_ctp_key *key, const struct numeral *numeral,
			  uint64_t factor, uint64_t *number)
{
	/* In two parts, so that no product passes 64 bits. Less than 1 is rounded down. */
	uint64_t fraction =
		factor / numeral->fraction_scale * numeral->fraction +
		factor % numeral->fraction_scale * numeral->fraction / numeral->fraction_scale;
	char range[VALUE_RANGE_BYTES];

	if (numeral->out_of_range || __builtin_mul_overflow(numeral->whole, factor, number) ||
	    __builtin_add_overflow(*number, fraction, number) || *number < key->min ||
	    *number > key->max || (*number == 0 && numeral->fraction != 0))
		return error_set(CCI_EINVAL, "is out of range (%s)",
				 value_format_range(key, range));
	return CCI_SUCCESS;
}

static cci_status_t parse_quantity(const struct cci_ctp_key *key, const char *text,
				   uint64_t *number)
{
	struct numeral numeral;
	uint64_t factor;

	if (!scan_numeral(text, &numeral))
		return refuse_form(key);
	factor = unit_factor(types[key->type].units, numeral.unit);
	if (key->type == CCI_CTP_KEY_TIME && !*numeral.unit) {
		/* The API counts microseconds and people count seconds: either guess could be
		 * wrong. */
		if (!numeral.out_of_range && (numeral.whole != 0 || numeral.fraction != 0))
			return error_set(CCI_EINVAL,
					 "needs a unit; write %.24ss, %.24sms or %.24sus", text,
					 text, text);
		factor = 1;
	}
	/* 9.000 bytes is nine thousand in half of the world. */
	if (factor == 0 || (factor == 1 && numeral.fraction_scale > 1 &&
			    (key->type != CCI_CTP_KEY_TIME || numeral.fraction != 0)))
		return refuse_form(key);
	return scale(key, &numeral, factor, number);
}

static cci_status_t parse_boolean(const struct cci_ctp_key *key, const char *text, uint64_t *number)
{
	static const char *const words[] = {"no",   "yes", "0",	 "1", "false",
					    "true", "off", "on", "n", "y"};

	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) {
		if (ascii_same(words[i], text)) {
			*number = i % 2;
			return CCI_SUCCESS;
		}
	}
	return refuse_form(key);
}

static cci_status_t check_address(const char *text)
{
	struct host host;
	const char *problem = host_parse(text, strlen(text), &host);

	return problem ? error_set(CCI_EINVAL, "%s", problem) : CCI_SUCCESS;
}

cci_status_t value_parse(const struct cci_ctp_key *key, const char *text,
			 struct cci_ctp_value *value)
{
	*value = (struct cci_ctp_value){.text = text};
	if (key->type == CCI_CTP_KEY_TEXT)
		return CCI_SUCCESS;
	if (key->type == CCI_CTP_KEY_ADDRESS)
		return check_address(text);
	if (key->type == CCI_CTP_KEY_BOOLEAN)
		return parse_boolean(key, text, &value->number);
	return parse_quantity(key, text, &value->number);
}

const char *value_format(enum cci_ctp_key_type type, uint64_t number, char text[VALUE_TEXT_BYTES])
{
	const struct unit *unit = types[type].units;

	if (type == CCI_CTP_KEY_BOOLEAN)
		return number ? "yes" : "no";
	if (number == 0)
		return "0";
	while (number % unit->factor != 0)
		unit++;
	(void)snprintf(text, VALUE_TEXT_BYTES, "%" PRIu64 "%s%s", number / unit->factor,
		       type == CCI_CTP_KEY_SIZE && unit->factor > 1 ? " " : "", unit->spellings[0]);
	return text;
}

const char *value_format_range(const struct cci_ctp_key *key, char text[VALUE_RANGE_BYTES])
{
	char min[VALUE_TEXT_BYTES];
	char max[VALUE_TEXT_BYTES];

	if (!types[key->type].units)
		return NULL;
	(void)snprintf(text, VALUE_RANGE_BYTES, "%s%s%s", value_format(key->type, key->min, min),
		       key->type == CCI_CTP_KEY_NUMBER ? "-" : " to ",
		       value_format(key->type, key->max, max));
	return text;
}
