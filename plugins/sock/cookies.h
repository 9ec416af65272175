/*
 * Proof that a client can receive at its address, with no state per client. A cookie has the serial
 * of the ticket that it comes with, and is spent with it.
 */
#ifndef SOCK_COOKIES_H
#define SOCK_COOKIES_H

#include "sock/path.h"
#include "sock/wire.h"

enum cookie_state {
	COOKIE_INVALID, /* not ours, or TICKET_WINDOW serials old */
	COOKIE_FRESH,
	COOKIE_SPENT
};

struct wire_cookie cookie_make(const struct tickets *tickets, uint64_t serial,
			       const union cci_ctp_address *client, uint64_t client_id);
enum cookie_state cookie_check(const struct tickets *tickets, struct wire_cookie cookie,
			       const union cci_ctp_address *client, uint64_t client_id);

#endif
