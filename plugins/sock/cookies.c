#include "sock/cookies.h"

static uint64_t tag_for(const struct cookies *cookies, uint64_t serial,
			const union cci_ctp_address *client, uint64_t client_id)
{
	uint8_t input[ADDRESS_KEY_BYTES + 16];
	struct writer writer = writer_of(input + ADDRESS_KEY_BYTES, 16);

	address_key(client, input);
	write_u64(&writer, serial);
	write_u64(&writer, client_id);
	return siphash(&cookies->key, input, sizeof(input));
}

static size_t word_of(uint64_t serial)
{
	return serial % COOKIE_WINDOW / 64;
}

static uint64_t bit_of(uint64_t serial)
{
	return UINT64_C(1) << serial % 64;
}

struct wire_cookie cookies_issue(struct cookies *cookies, const union cci_ctp_address *client,
				 uint64_t client_id)
{
	uint64_t serial = ++cookies->issued;

	cookies->spent[word_of(serial)] &= ~bit_of(serial);
	return (struct wire_cookie){serial, tag_for(cookies, serial, client, client_id)};
}

enum cookie_state cookies_check(const struct cookies *cookies, struct wire_cookie cookie,
				const union cci_ctp_address *client, uint64_t client_id)
{
	if (cookies->issued - cookie.serial >= COOKIE_WINDOW ||
	    cookie.tag != tag_for(cookies, cookie.serial, client, client_id))
		return COOKIE_INVALID;
	return cookies->spent[word_of(cookie.serial)] & bit_of(cookie.serial) ? COOKIE_SPENT
									      : COOKIE_FRESH;
}

void cookies_spend(struct cookies *cookies, struct wire_cookie cookie)
{
	cookies->spent[word_of(cookie.serial)] |= bit_of(cookie.serial);
}
