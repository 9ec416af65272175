#include "output/utf8.h"

static size_t sequence_length(unsigned char lead)
{
	if (lead < 0xc0 || lead >= 0xf8)
		return 0;
	if (lead < 0xe0)
		return 2;
	return lead < 0xf0 ? 3 : 4;
}

size_t utf8_decode(const char *text, uint32_t *code_point)
{
	static const uint32_t least_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = sequence_length(bytes[0]);
	uint32_t decoded = bytes[0] & (0x7fU >> length);

	*code_point = bytes[0] < 0x80 ? bytes[0] : UTF8_INVALID;
	if (length == 0)
		return 1;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		decoded = decoded << 6 | (bytes[i] & 0x3fU);
	}
	if (decoded < least_of_length[length] || decoded > 0x10ffff ||
	    (decoded >= 0xd800 && decoded <= 0xdfff))
		return 1;
	*code_point = decoded;
	return length;
}

bool utf8_is_control(uint32_t code_point)
{
	return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f);
}
