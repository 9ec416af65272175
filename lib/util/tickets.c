#include "util/tickets.h"

uint32_t tickets_issuer(const struct tickets *tickets)
{
	return (uint32_t)siphash(&tickets->key, "", 0);
}

static struct ticket ticket_of(const struct tickets *tickets, uint64_t serial)
{
	return (struct ticket){serial, tickets_issuer(tickets),
			       (uint32_t)siphash(&tickets->key, &serial, sizeof(serial))};
}

static size_t word_of(uint64_t serial)
{
	return serial % TICKET_WINDOW / 64;
}

static uint32_t lap_of(uint64_t serial)
{
	return (uint32_t)(serial / TICKET_WINDOW);
}

static uint64_t bit_of(uint64_t serial)
{
	return UINT64_C(1) << serial % 64;
}

struct ticket tickets_issue(struct tickets *tickets)
{
	return ticket_of(tickets, ++tickets->issued);
}

bool tickets_is_spent(const struct tickets *tickets, uint64_t serial)
{
	const size_t word = word_of(serial);

	if (lap_of(serial) != tickets->laps[word])
		return lap_of(serial) < tickets->laps[word];
	return tickets->spent[word] & bit_of(serial);
}

bool tickets_is_valid(const struct tickets *tickets, struct ticket ticket)
{
	const struct ticket ours = ticket_of(tickets, ticket.serial);

	return ticket.serial <= tickets->issued && ticket.issuer == ours.issuer &&
	       ticket.tag == ours.tag && !tickets_is_spent(tickets, ticket.serial);
}

void tickets_spend(struct tickets *tickets, uint64_t serial)
{
	const size_t word = word_of(serial);

	if (lap_of(serial) > tickets->laps[word]) {
		tickets->laps[word] = lap_of(serial);
		tickets->spent[word] = 0;
	}
	if (lap_of(serial) == tickets->laps[word])
		tickets->spent[word] |= bit_of(serial);
}

bool tickets_hold(struct held_tickets *held, struct ticket *ticket)
{
	for (uint32_t i = 0; i < held->count; i++) {
		if (held->tickets[i].issuer == ticket->issuer) {
			*ticket = held->tickets[i];
			return true;
		}
	}
	if (held->count == MAX_HELD_TICKETS)
		return false;
	held->tickets[held->count++] = *ticket;
	return true;
}
