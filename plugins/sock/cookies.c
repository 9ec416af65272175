#include "sock/cookies.h"

struct wire_cookie cookie_make(const struct tickets *tickets, uint64_t serial,
			       const union cci_ctp_address *client, uint64_t client_id)
{
	uint8_t input[ADDRESS_KEY_BYTES + 16];
	struct writer writer = writer_of(input + ADDRESS_KEY_BYTES, 16);

	address_key(client, input);
	write_u64(&writer, serial);
	write_u64(&writer, client_id);
	return (struct wire_cookie){serial, siphash(&tickets->key, input, sizeof(input))};
}

enum cookie_state cookie_check(const struct tickets *tickets, struct wire_cookie cookie,
			       const union cci_ctp_address *client, uint64_t client_id)
{
	if (tickets->issued - cookie.serial >= TICKET_WINDOW ||
	    cookie.tag != cookie_make(tickets, cookie.serial, client, client_id).tag)
		return COOKIE_INVALID;
	return tickets_is_spent(tickets, cookie.serial) ? COOKIE_SPENT : COOKIE_FRESH;
}
