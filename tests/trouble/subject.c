/*
 * A program for the tools to look at. It prints its URI, accepts every request, takes every
 * message, and answers each line of its input with one line. With an argument, it gives the
 * library's threads all the work and takes no event until it is told to.
 */
#include <cci/ext.h>
#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) ((call) == CCI_SUCCESS ? (void)0 : errx(1, "%s: %s", #call, cci_last_error()))

enum {
	MAX_CONNECTIONS = 1 << 17,
	CONNECTS_AT_ONCE = 64,
	MESSAGE_BYTES = 1000
};

static cci_endpoint_t *endpoint;
static cci_connection_t *connections[MAX_CONNECTIONS];
static unsigned long connection_count, event_count, completion_count;

static void handle(cci_event_t *event)
{
	event_count++;
	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		CHECK(cci_accept(event, NULL));
	} else if (event->type == CCI_EVENT_CONNECT) {
		CHECK(event->connect.status);
		connections[connection_count++] = event->connect.connection;
	} else if (event->type == CCI_EVENT_SEND) {
		completion_count++;
	}
	CHECK(cci_return_event(event));
}

static void handle_next(void)
{
	cci_event_t *event = NULL;

	CHECK(cci_wait_event(endpoint, &event, NULL));
	handle(event);
}

static void handle_all(void)
{
	cci_event_t *event = NULL;

	while (cci_get_event(endpoint, &event) == CCI_SUCCESS)
		handle(event);
}

static void connect_to(const char *uri, unsigned long count)
{
	const unsigned long goal = connection_count + count;

	if (goal > MAX_CONNECTIONS)
		errx(1, "too many connections");
	for (unsigned long started = connection_count; connection_count < goal;) {
		if (started == goal || started - connection_count == CONNECTS_AT_ONCE) {
			handle_next();
			continue;
		}
		CHECK(cci_connect(endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL));
		started++;
	}
}

static void send_on_first(unsigned long count)
{
	static const char message[MESSAGE_BYTES];

	while (count--)
		CHECK(cci_send(connections[0], message, sizeof(message), NULL, 0));
}

/* The child lives until the input ends. */
static unsigned long fork_idler(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child == 0)
		_exit(poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, -1) < 0);
	return (unsigned long)child;
}

/* A line is a verb, a number and perhaps a URI. */
static unsigned long obey(char *line)
{
	const char *verb = strsep(&line, " \n");
	unsigned long number = strtoul(strsep(&line, " \n"), NULL, 10);

	if (strcmp(verb, "connect") == 0)
		connect_to(strsep(&line, "\n"), number);
	else if (strcmp(verb, "disconnect") == 0)
		while (number--)
			CHECK(cci_disconnect(connections[--connection_count]));
	else if (strcmp(verb, "send") == 0)
		send_on_first(number);
	else if (strcmp(verb, "complete") == 0)
		while (completion_count < number)
			handle_next();
	else if (strcmp(verb, "take") == 0)
		while (event_count < number)
			handle_next();
	else if (strcmp(verb, "buffers") == 0)
		CHECK(cci_set_opt(endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT,
				  &(uint32_t){(uint32_t)number}));
	else if (strcmp(verb, "fork") == 0)
		return fork_idler();
	else if (strcmp(verb, "events") == 0)
		handle_all();
	else
		errx(1, "%s is not a verb", verb);
	return event_count;
}

int main(int argc, char **argv)
{
	struct pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0}, {-1, POLLIN, 0}};
	const bool is_attentive = argc == 1;
	char line[512];
	char *uri = NULL;
	uint32_t caps = 0;

	(void)argv;
	setvbuf(stdout, NULL, _IOLBF, 0);
	CHECK(cci_init(CCI_ABI_VERSION, 0, &caps));
	CHECK(cci_create_endpoint(NULL, 0, &endpoint, is_attentive ? &inputs[1].fd : NULL));
	CHECK(cci_set_opt(endpoint, CCI_OPT_ENDPT_NOTICES, &(uint32_t){CCI_NOTICE_CLOSED}));
	CHECK(cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, (void *)&uri));
	puts(uri);
	free(uri);
	while (poll(inputs, 2, -1) > 0) {
		if (inputs[1].revents)
			handle_all();
		if (!inputs[0].revents)
			continue;
		if (!fgets(line, sizeof(line), stdin))
			break;
		printf("%lu\n", obey(line));
	}
	CHECK(cci_destroy_endpoint(endpoint));
	CHECK(cci_finalize());
	return EXIT_SUCCESS;
}
