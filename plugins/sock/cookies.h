/*
 * Proof that a client can receive at its address, with no state per client. Each cookie has a
 * serial number and works once, so a request that is resent late is never taken for a new one.
 */
#ifndef SOCK_COOKIES_H
#define SOCK_COOKIES_H

#include "sock/path.h"
#include "sock/wire.h"
#include "util/siphash.h"

enum {
	/* A cookie goes stale once this many more have been issued. */
	COOKIE_WINDOW = 1 << 20
};

enum cookie_state {
	COOKIE_INVALID, /* not ours, or stale */
	COOKIE_FRESH,
	COOKIE_SPENT
};

/* Zeroed, with a key, is new. */
struct cookies {
	struct siphash_key key;
	uint64_t issued;
	uint64_t spent[COOKIE_WINDOW / 64];
};

struct wire_cookie cookies_issue(struct cookies *cookies, const union cci_ctp_address *client,
				 uint64_t client_id);
enum cookie_state cookies_check(const struct cookies *cookies, struct wire_cookie cookie,
				const union cci_ctp_address *client, uint64_t client_id);
void cookies_spend(struct cookies *cookies, struct wire_cookie cookie);

#endif
