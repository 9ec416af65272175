/* cci-perf: measures round trips, message rate, RMA and atomics between two processes. */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flow.h"
#include "options.h"
#include "protocol.h"
#include "quantity.h"
#include "report.h"
#include "server.h"

#define LOOPBACK "127.0.0.1"
#define NO_PARENT (-1)

static const struct workload default_rows[] = {
	{TEST_LAT, 64},	   {TEST_WAIT, 64},	   {TEST_RATE, 64},
	{TEST_RATE, 1024}, {TEST_WRITE, 1U << 20}, {TEST_READ, 1U << 20},
	{TEST_TAGGED, 64}, {TEST_LARGE, 1U << 20}, {TEST_ATOMIC, 8},
};
#define ROWS_MAX (sizeof(default_rows) / sizeof(default_rows[0]))

static size_t choose_rows(const struct options *options, uint32_t message_max,
			  struct workload rows[ROWS_MAX])
{
	size_t count = 0;

	for (size_t i = 0; i < ROWS_MAX; i++) {
		struct workload row = default_rows[i];

		if (options->one_test && row.test != options->test)
			continue;
		if (options->size > 0 && count > 0 && rows[count - 1].test == row.test)
			continue;
		if (options->size > 0)
			row.size = options->size;
		if (test_is_plain(row.test) && row.size > message_max)
			warnx("cannot run %s with %" PRIu32
			      " bytes: a message holds at most %" PRIu32,
			      test_name(row.test), row.size, message_max);
		else if (!workload_is_possible(row))
			warnx("cannot run %s with %" PRIu32
			      " bytes: it takes a multiple of 8, up to %d",
			      test_name(row.test), row.size, CCI_OP_INLINE_BYTES);
		else
			rows[count++] = row;
	}
	return count;
}

static void run_row(const struct options *options, struct site site, const char *uri,
		    struct workload row)
{
	struct port port = port_open(
		site, options->port_flags | (row.test == TEST_WAIT ? PORT_BLOCKING : PORT_POLLED));
	struct flow *flow = flow_open(port, uri, row);

	flow_run(flow, options->seconds);
	if (options->json)
		report_json(&flow->meter, flow->transport, &flow->counters);
	else
		report_row(&flow->meter, flow->transport, &flow->counters);
	flow_close(flow);
	port_close(port);
}

static int run_client(const struct options *options, const char *uri, const char *host)
{
	struct workload rows[ROWS_MAX];
	struct site site =
		options->transport ? site_open(options->transport, host) : site_open_for(uri, host);
	size_t count = choose_rows(options, site.device->max_send_size, rows);

	if (count > 0 && !options->json)
		report_heading();
	for (size_t i = 0; i < count; i++)
		run_row(options, site, uri, rows[i]);
	site_close();
	return count > 0 ? EXIT_SUCCESS : EXIT_USAGE;
}

/* The URI goes to the parent's pipe if there is one, and otherwise to stdout. */
static int run_server(const struct options *options, const char *host, int parent)
{
	server_catch_signals();

	struct site site = site_open(options->transport, host);
	struct port port = port_open(site, options->port_flags | PORT_ADVERTISED);
	char *uri = port_uri(port);

	if (parent == NO_PARENT)
		report_uri(uri, options->json);
	else if (write(parent, uri, strlen(uri)) < 0)
		err(EXIT_FAILURE, "cannot pass the URI to the client");
	free(uri);

	bool intact = server_run(site, port);

	site_close();
	return intact ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_both(const struct options *options)
{
	char uri[WELCOME_URI_MAX] = "";
	pid_t client = getpid();
	int uri_pipe[2];
	int server_status = 0;

	if (pipe(uri_pipe) != 0)
		err(EXIT_FAILURE, "cannot make a pipe");

	pid_t server = fork();

	if (server < 0)
		err(EXIT_FAILURE, "cannot start the server");
	if (server == 0) {
		/* However the client ends, the server goes with it. */
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != client)
			return EXIT_FAILURE;
		return run_server(options, LOOPBACK, uri_pipe[1]);
	}
	close(uri_pipe[1]);

	/* A server that could not start has said why. */
	int status = read(uri_pipe[0], uri, sizeof(uri) - 1) > 0
			     ? run_client(options, uri, LOOPBACK)
			     : EXIT_FAILURE;

	if (kill(server, SIGTERM) != 0 || waitpid(server, &server_status, 0) < 0)
		err(EXIT_FAILURE, "cannot stop the server");
	return server_status == 0 ? status : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);

	if (options.server)
		return run_server(&options, NULL, NO_PARENT);
	if (options.uri)
		return run_client(&options, options.uri, NULL);
	return run_both(&options);
}
