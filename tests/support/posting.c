#include "support/posting.h"

#include <inttypes.h>

enum {
	MAX_SET_ASIDE = 32
};

/* Only a test's main thread uses these. */
static struct outcome set_aside[MAX_SET_ASIDE];
static size_t set_aside_count;

struct outcome outcome_of(cci_event_t *event)
{
	struct outcome outcome = {.type = event->type};

	if (event->type == CCI_EVENT_SEND || event->type >= CCI_EVENT_MATCH) {
		outcome.status = event->send.status;
		outcome.connection = event->send.connection;
		outcome.number = (uint32_t)(uintptr_t)event->send.context;
	}
	EXPECT_OK(cci_get_details(event, &outcome.details, sizeof(outcome.details)));
	if (outcome.details.uri)
		snprintf(outcome.uri, sizeof(outcome.uri), "%s", outcome.details.uri);
	outcome.details.uri = NULL;
	EXPECT_OK(cci_return_event(event));
	return outcome;
}

static bool set_another_aside(const struct node *node)
{
	cci_event_t *event = NULL;

	REQUIRE(set_aside_count < MAX_SET_ASIDE, "too many events came that nothing expects");
	if (cci_wait_event(node->endpoint, &event, TIMEOUT(PATIENCE_MS)) != CCI_SUCCESS)
		return false;
	set_aside[set_aside_count++] = outcome_of(event);
	return true;
}

struct outcome expect_outcome_at(const char *file, int line, bool is_next, const struct node *node,
				 cci_event_type_t type, uint32_t number, cci_status_t status)
{
	size_t index = 0;

	for (;; index++) {
		if (index == set_aside_count && !set_another_aside(node))
			fail_at(file, line, "%s %u never came", cci_event_type_str(type), number);
		const struct outcome *other = &set_aside[index];

		if (other->details.endpoint != node->endpoint)
			continue;
		if (other->type == type && other->number == number)
			break;
		if (is_next)
			fail_at(file, line, "got %s %u with %s, not %s %u",
				cci_event_type_str(other->type), other->number,
				cci_strerror(NULL, other->status), cci_event_type_str(type),
				number);
	}
	struct outcome outcome = set_aside[index];

	set_aside_count--;
	memmove(&set_aside[index], &set_aside[index + 1],
		(set_aside_count - index) * sizeof(outcome));
	expect_status_at(file, line, "the event's status", outcome.status, status);
	return outcome;
}

void expect_nothing_set_aside(void)
{
	REQUIRE(set_aside_count == 0, "got an unexpected %s %u with %s",
		cci_event_type_str(set_aside[0].type), set_aside[0].number,
		cci_strerror(NULL, set_aside[0].status));
}

void post_when_room(const struct node *node, const cci_op_t *op)
{
	int status = cci_post(node->endpoint, op);

	if (status == CCI_ENOBUFS)
		WAIT_UNTIL((status = cci_post(node->endpoint, op)) != CCI_ENOBUFS);
	EXPECT_OK(status);
}

cci_counter_t *counter_open(const struct node *node)
{
	cci_counter_t *counter = NULL;

	EXPECT_OK(cci_counter_open(node->endpoint, &counter));
	return counter;
}

void expect_counts_at(const char *file, int line, cci_counter_t *counter, uint64_t successes,
		      uint64_t errors)
{
	cci_counts_t counts = {0};
	int status = cci_counter_wait(counter, successes + errors, TIMEOUT(PATIENCE_MS), &counts);

	if (counts.successes != successes || counts.errors != errors)
		fail_at(file, line,
			"the counts are %" PRIu64 " and %" PRIu64 ", not %" PRIu64 " and %" PRIu64,
			counts.successes, counts.errors, successes, errors);
	expect_status_at(file, line, "the wait", status, errors ? CCI_ERROR : CCI_SUCCESS);
}

cci_address_t address_insert(const struct node *node, const char *uri)
{
	cci_address_t address = 0;

	EXPECT_OK(cci_address_insert(node->endpoint, uri, &address));
	REQUIRE(address != 0, "%s got the address 0", uri);
	return address;
}
