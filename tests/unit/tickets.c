#include "util/tickets.h"

#include "unit.h"

static struct tickets tickets = {.key = {1, 2}};

START_TEST(spending_a_ticket_spends_no_other)
{
	struct ticket issued[300];

	for (size_t i = 0; i < COUNT_OF(issued); i++)
		issued[i] = tickets_issue(&tickets);
	for (size_t i = 0; i < COUNT_OF(issued); i += 3)
		tickets_spend(&tickets, issued[i].serial);
	for (size_t i = 0; i < COUNT_OF(issued); i++)
		REQUIRE(tickets_is_valid(&tickets, issued[i]) == (i % 3 != 0), "ticket %zu", i);
}
END_TEST

START_TEST(ticket_works_only_as_it_was_issued)
{
	const struct ticket ticket = tickets_issue(&tickets);
	const struct ticket next = tickets_issue(&tickets);

	ck_assert(tickets_is_valid(&tickets, ticket));
	ck_assert(
		!tickets_is_valid(&tickets, (struct ticket){next.serial, next.issuer, ticket.tag}));
	ck_assert(!tickets_is_valid(&tickets,
				    (struct ticket){next.serial, next.issuer + 1, next.tag}));
	tickets.key.high++;
	ck_assert(!tickets_is_valid(&tickets, ticket));
	ck_assert_uint_ne(tickets_issue(&tickets).issuer, ticket.issuer);
}
END_TEST

START_TEST(old_ticket_lasts_until_a_later_lap_takes_its_word)
{
	const struct ticket spent = tickets_issue(&tickets);
	const struct ticket unspent = tickets_issue(&tickets);

	tickets_spend(&tickets, spent.serial);
	tickets.issued += 3 * TICKET_WINDOW - 2;

	const struct ticket successors[] = {tickets_issue(&tickets), tickets_issue(&tickets),
					    tickets_issue(&tickets)};

	ck_assert(!tickets_is_valid(&tickets, spent) && tickets_is_valid(&tickets, unspent));
	tickets_spend(&tickets, successors[2].serial);
	ck_assert(!tickets_is_valid(&tickets, spent) && !tickets_is_valid(&tickets, unspent));
	tickets_spend(&tickets, unspent.serial);
	ck_assert(tickets_is_valid(&tickets, successors[0]) &&
		  tickets_is_valid(&tickets, successors[1]) &&
		  !tickets_is_valid(&tickets, successors[2]));
}
END_TEST

START_TEST(client_keeps_the_first_ticket_of_each_issuer)
{
	struct held_tickets held = {0};

	for (uint64_t serial = 1; serial <= 3; serial++) {
		for (uint32_t issuer = 0; issuer < MAX_HELD_TICKETS; issuer++) {
			struct ticket ticket = {serial, issuer, (uint32_t)serial};

			ck_assert(tickets_hold(&held, &ticket));
			ck_assert(ticket.serial == 1 && ticket.issuer == issuer && ticket.tag == 1);
		}
	}
	ck_assert(!tickets_hold(&held, &(struct ticket){.issuer = MAX_HELD_TICKETS}));
}
END_TEST

void add_tickets_tests(TCase *topic)
{
	tcase_add_test(topic, spending_a_ticket_spends_no_other);
	tcase_add_test(topic, ticket_works_only_as_it_was_issued);
	tcase_add_test(topic, old_ticket_lasts_until_a_later_lap_takes_its_word);
	tcase_add_test(topic, client_keeps_the_first_ticket_of_each_issuer);
}
