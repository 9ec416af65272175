#include "ask.h"

#include "sys/clock.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

/* For each page. */
#define PATIENCE_NS (2 * SECOND)

enum {
	MAX_AT_ONCE = 128,
	MAX_CONNECTIONS = 1 << 22
};

struct call {
	struct seen_endpoint *endpoint;
	int fd; /* -1 once it is over */
	uint64_t deadline_ns;
};

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

static void hang_up(struct call *call, enum condition condition)
{
	call->endpoint->condition = condition;
	close(call->fd);
	call->fd = -1;
}

static void ask_for_page(struct call *call)
{
	uint32_t place = (uint32_t)call->endpoint->count;

	call->deadline_ns = clock_now_ns() + PATIENCE_NS;
	if (credentials_send(call->fd, &place, sizeof(place), NULL) < 0)
		hang_up(call, errno == ECONNREFUSED ? CONDITION_GONE : CONDITION_SILENT);
}

/* The socket gets a name to be answered at as it connects, since it passes credentials. */
static bool dial(struct call *call, struct seen_endpoint *endpoint)
{
	*call = (struct call){.endpoint = endpoint, .fd = credentials_open_socket()};
	if (call->fd < 0)
		return false;
	if (connect(call->fd, (const struct sockaddr *)&endpoint->name.address,
		    endpoint->name.length) == 0)
		ask_for_page(call);
	else
		hang_up(call, CONDITION_GONE);
	return true;
}

static bool keep_page(struct seen_endpoint *endpoint, struct survey_page *page)
{
	if (endpoint->count + page->heading.row_count > endpoint->room) {
		size_t room = 2 * endpoint->room + page->heading.row_count;
		struct seen_connection *all =
			reallocarray(endpoint->connections, room, sizeof(*all));

		if (!all)
			return false;
		endpoint->connections = all;
		endpoint->room = room;
	}
	TERMINATE(page->heading.program);
	TERMINATE(page->heading.device);
	TERMINATE(page->heading.uri);
	endpoint->heading = page->heading;
	for (struct survey_row *row = page->rows; row < page->rows + page->heading.row_count;
	     row++) {
		TERMINATE(row->transport);
		TERMINATE(row->state);
		endpoint->connections[endpoint->count++] =
			(struct seen_connection){.row = *row, .time_ns = page->heading.time_ns};
	}
	return true;
}

static bool is_whole(const struct survey_page *page, size_t length)
{
	return length >= survey_page_bytes(0) && page->heading.version == SURVEY_VERSION &&
	       page->heading.row_count <= SURVEY_PAGE_ROWS &&
	       length == survey_page_bytes(page->heading.row_count);
}

/* False without memory. */
static bool take_answer(struct call *call)
{
	struct survey_page page;
	struct unix_name from;
	ssize_t length = credentials_receive(call->fd, &page, sizeof(page), &from);

	if (length < 0) {
		if (errno != EAGAIN)
			hang_up(call, CONDITION_GONE);
	} else if (!is_whole(&page, (size_t)length)) {
		hang_up(call, CONDITION_OTHER_VERSION);
	} else if (page.heading.is_lost) {
		hang_up(call, CONDITION_SILENT);
	} else if (!keep_page(call->endpoint, &page)) {
		return false;
	} else if (page.heading.is_last || !page.heading.row_count ||
		   call->endpoint->count >= MAX_CONNECTIONS) {
		hang_up(call, CONDITION_RUNNING);
	} else {
		ask_for_page(call);
	}
	return true;
}

/* Nothing tells a datagram socket that its peer has closed. */
static void give_up(struct call *call)
{
	const struct unix_name *name = &call->endpoint->name;
	bool is_there =
		connect(call->fd, (const struct sockaddr *)&name->address, name->length) == 0;

	hang_up(call, is_there ? CONDITION_SILENT : CONDITION_GONE);
}

/* Waits until some call moves on, and leaves those that are not over. */
static bool attend(struct call *calls, size_t *count)
{
	struct pollfd fds[MAX_AT_ONCE];
	uint64_t deadline_ns = NEVER;
	bool is_well = true;
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++) {
		fds[i] = (struct pollfd){.fd = calls[i].fd, .events = POLLIN};
		deadline_ns = min_u64(deadline_ns, calls[i].deadline_ns);
	}

	const uint64_t now_ns = clock_now_ns();
	const struct timespec wait = clock_timespec(deadline_ns - min_u64(deadline_ns, now_ns));

	if (ppoll(fds, *count, &wait, NULL) < 0)
		return errno == EINTR;
	for (size_t i = 0; i < *count; i++) {
		if (fds[i].revents)
			is_well = is_well && take_answer(&calls[i]);
		else if (now_ns >= calls[i].deadline_ns)
			give_up(&calls[i]);
		if (calls[i].fd >= 0)
			calls[kept++] = calls[i];
	}
	*count = kept;
	return is_well;
}

bool ask_endpoints(struct snapshot *snapshot)
{
	struct call calls[MAX_AT_ONCE];
	bool is_well = true;
	size_t count = 0;
	size_t next = 0;

	while (is_well && (next < snapshot->count || count)) {
		if (next == snapshot->count || count == MAX_AT_ONCE) {
			is_well = attend(calls, &count);
		} else if (snapshot->endpoints[next++].condition == CONDITION_SILENT) {
			is_well = dial(&calls[count], &snapshot->endpoints[next - 1]);
			count += calls[count].fd >= 0;
		}
	}
	if (!is_well)
		fprintf(stderr, "cci-top: cannot ask the endpoints: %s\n", strerror(errno));
	while (count)
		close(calls[--count].fd);
	return is_well;
}
