#include "core/counter.h"

#include "core/endpoint.h"
#include "sys/error.h"

static bool make_slot(struct counters *counters, uint32_t number)
{
	if (number < counters->capacity)
		return true;

	uint32_t capacity = max_u32(2 * counters->capacity, 16);
	struct cci_counter **slots =
		realloc(counters->slots, capacity * sizeof(struct cci_counter *));

	if (!slots)
		return false;
	while (counters->capacity < capacity)
		slots[counters->capacity++] = NULL;
	counters->slots = slots;
	return true;
}

cci_status_t counter_open(struct endpoint *endpoint, struct cci_counter **made)
{
	struct counters *counters = &endpoint->counters;
	uint32_t number = max_u32(counters->lowest_free, 1);

	while (number < counters->capacity && counters->slots[number])
		number++;
	if (number > UINT16_MAX)
		return error_set(CCI_ENOBUFS, "an endpoint has at most %d counters; close some",
				 UINT16_MAX);

	struct cci_counter *counter = make_slot(counters, number) ? malloc(sizeof(*counter)) : NULL;

	if (!counter)
		return error_set(CCI_ENOMEM, "out of memory for a counter");
	*counter = (struct cci_counter){.endpoint = endpoint, .number = (uint16_t)number};
	counters->slots[number] = counter;
	counters->lowest_free = number + 1;
	*made = counter;
	return CCI_SUCCESS;
}

void counter_close(struct cci_counter *counter)
{
	struct counters *counters = &counter->endpoint->counters;

	if (counter->alarm)
		event_free(counter->alarm);
	counters->slots[counter->number] = NULL;
	counters->lowest_free = min_u32(counters->lowest_free, counter->number);
	free(counter);
}

void counters_destroy(struct counters *counters)
{
	for (uint32_t number = 0; number < counters->capacity; number++)
		free(counters->slots[number]);
	free(counters->slots);
}

static bool has_reached(const struct cci_counter *counter, uint64_t threshold)
{
	return counter->counts.successes + counter->counts.errors >= threshold;
}

static void ring_if_due(struct cci_counter *counter)
{
	if (!counter->alarm || !has_reached(counter, counter->threshold))
		return;
	counter->alarm->public.send.status =
		counter->counts.successes >= counter->threshold ? CCI_SUCCESS : CCI_ERROR;
	event_queue(counter->alarm);
	counter->alarm = NULL;
}

void counter_add(struct cci_counter *counter, cci_status_t status)
{
	if (status == CCI_SUCCESS) {
		counter->counts.successes++;
	} else {
		counter->counts.errors++;
		counter->failure = status;
	}
	counter->endpoint->waiters.news = true;
	ring_if_due(counter);
}

/* NOLINTNEXTLINE(misc-no-recursion): a whole is never a part */
void counter_release(struct cci_counter *counter)
{
	struct event *whole = counter->whole;

	if (--counter->users || !whole)
		return;
	if (counter->counts.errors)
		whole->public.send.status = counter->failure;
	counter_close(counter);
	operation_conclude(whole);
}

cci_status_t counter_arm(struct cci_counter *counter, uint64_t threshold, const void *context)
{
	if (!counter->alarm)
		counter->alarm = event_new(counter->endpoint, CCI_EVENT_COUNTER, NULL);
	if (!counter->alarm)
		return error_set(CCI_ENOMEM, "out of memory for the COUNTER event");
	counter->alarm->public.send.context = (void *)context;
	counter->threshold = threshold;
	ring_if_due(counter);
	return CCI_SUCCESS;
}

struct goal {
	const struct cci_counter *counter;
	uint64_t threshold;
};

static bool wait_is_over(const void *subject)
{
	const struct goal *goal = subject;

	return has_reached(goal->counter, goal->threshold) ||
	       goal->counter->endpoint->ending.is_destroyed;
}

cci_status_t counter_wait(struct cci_counter *counter, uint64_t threshold, uint64_t timeout_ns)
{
	struct endpoint *endpoint = counter->endpoint;
	struct goal goal = {counter, threshold};

	counter->users++;
	if (!wait_is_over(&goal))
		(void)waiters_wait(endpoint,
				   (struct wait){wait_is_over, &goal,
						 saturating_add(engine_clock(endpoint), timeout_ns),
						 false});
	counter->users--;
	if (endpoint->ending.is_destroyed)
		return error_set(CCI_ENODEV, "another thread has destroyed the endpoint");
	if (!has_reached(counter, threshold))
		return CCI_ETIMEDOUT;
	if (counter->counts.successes < threshold)
		return error_set(CCI_ERROR, "the counter has errors, the latest with status %d",
				 (int)counter->failure);
	return CCI_SUCCESS;
}

void counter_attach(struct event *operation, struct cci_counter *counter, int flags)
{
	if (!counter)
		return;
	counter->users++;
	operation->counter = counter->number;
	if (operation->report != REPORT_TO_CALLER && !(flags & CCI_FLAG_ALSO_EVENT))
		operation->report = REPORT_NEVER;
}

struct cci_counter *counter_of(const struct event *operation)
{
	return operation->endpoint->counters.slots[operation->counter];
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
APART void counter_settle(struct event *operation)
{
	struct cci_counter *counter = counter_of(operation);

	operation->counter = 0;
	counter_add(counter, operation->public.send.status);
	counter_release(counter);
}
