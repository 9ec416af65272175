#include "sock/cookies.h"

#include "unit.h"

enum {
	CLIENT_ID = 77
};

static struct tickets tickets = {.key = {1, 2}};
static const union cci_ctp_address client = {.v4 = {.sin_family = AF_INET, .sin_port = 9}};

static struct wire_cookie issue(void)
{
	return cookie_make(&tickets, tickets_issue(&tickets).serial, &client, CLIENT_ID);
}

static enum cookie_state check(struct wire_cookie cookie)
{
	return cookie_check(&tickets, cookie, &client, CLIENT_ID);
}

START_TEST(cookie_works_only_for_its_client_serial_and_key)
{
	struct wire_cookie cookie = issue();
	union cci_ctp_address other_port = client;
	union cci_ctp_address other_host = client;

	other_port.v4.sin_port++;
	other_host.v4.sin_addr.s_addr++;
	ck_assert_int_eq(check((struct wire_cookie){issue().serial, cookie.tag}), COOKIE_INVALID);
	ck_assert_int_eq(cookie_check(&tickets, cookie, &other_port, CLIENT_ID), COOKIE_INVALID);
	ck_assert_int_eq(cookie_check(&tickets, cookie, &other_host, CLIENT_ID), COOKIE_INVALID);
	ck_assert_int_eq(cookie_check(&tickets, cookie, &client, CLIENT_ID + 1), COOKIE_INVALID);
	ck_assert_int_eq(check(cookie), COOKIE_FRESH);
	tickets.key.high++;
	ck_assert_int_eq(check(cookie), COOKIE_INVALID);
}
END_TEST

START_TEST(cookie_covers_every_byte_of_an_ipv6_address)
{
	union cci_ctp_address address = {.v6.sin6_family = AF_INET6};
	struct wire_cookie cookie =
		cookie_make(&tickets, tickets_issue(&tickets).serial, &address, CLIENT_ID);

	for (size_t i = 0; i < sizeof(address.v6.sin6_addr); i++) {
		union cci_ctp_address other = address;

		other.v6.sin6_addr.s6_addr[i] = 1;
		ck_assert_int_eq(cookie_check(&tickets, cookie, &other, CLIENT_ID), COOKIE_INVALID);
	}
}
END_TEST

START_TEST(spent_cookie_goes_stale_and_never_fresh_again)
{
	struct wire_cookie first = issue();

	tickets_spend(&tickets, first.serial);
	for (int i = 1; i < TICKET_WINDOW; i++)
		(void)issue();
	ck_assert_int_eq(check(first), COOKIE_SPENT);
	ck_assert_int_eq(check(issue()), COOKIE_FRESH);
	ck_assert_int_eq(check(first), COOKIE_INVALID);
}
END_TEST

void add_cookies_tests(TCase *topic)
{
	tcase_add_test(topic, cookie_works_only_for_its_client_serial_and_key);
	tcase_add_test(topic, cookie_covers_every_byte_of_an_ipv6_address);
	tcase_add_test(topic, spent_cookie_goes_stale_and_never_fresh_again);
}
