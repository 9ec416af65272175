#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "port.h"
#include "quantity.h"

static const char help[] =
	"Usage: cci-perf [OPTION]...           run both ends on loopback\n"
	"       cci-perf --server [OPTION]...  print a URI, and serve until interrupted\n"
	"       cci-perf [OPTION]... URI       run against that server\n"
	"\n"
	"  --transport NAME  use this transport's first device (default: the URI's transport,\n"
	"                    or the default device)\n"
	"  --test NAME       run one test (default: all)\n"
	"                      lat     round trips, both ends polling\n"
	"                      wait    round trips, both ends sleeping on the OS handle\n"
	"                      rate    messages one way, 4,096 in flight\n"
	"                      write   RMA writes, 4 in flight\n"
	"                      read    RMA reads, 4 in flight\n"
	"                      tagged  round trips of tagged messages, both ends polling\n"
	"                      large   tagged messages into posted receives, 4 in flight\n"
	"                      atomic  round trips of a fetch-add on 64-bit words\n"
	"  --size BYTES      of an operation, such as 64, 4KiB or 1MiB (default: 1MiB for\n"
	"                    write, read and large, 8 for atomic, else 64, and 1KiB for rate too)\n"
	"  --seconds TIME    for each row (default: 1)\n"
	"  --batch           take events with cci_get_events, at this end\n"
	"  --single-thread   open endpoints with CCI_ENDPOINT_SINGLE_THREAD, at this end\n"
	"  --json            print one JSON object a line, with more percentiles and counters\n"
	"  --help            print this text\n"
	"\n"
	"Percentiles are of whole round trips, or of the time that an operation is in flight.\n"
	"After the bar come the connection's counters and transport. Every byte is checked.\n"
	"The exit status is 1 after a mismatch or another failure, and 2 for a wrong option.";

static enum test parse_test(const char *text)
{
	for (int test = 0; test < TEST_COUNT; test++)
		if (strcmp(text, test_name((enum test)test)) == 0)
			return (enum test)test;
	errx(EXIT_USAGE,
	     "--test \"%s\" is not lat, wait, rate, write, read, tagged, large or atomic", text);
}

static void apply(struct options *options, int option, const char *value)
{
	switch (option) {
	case 'S':
		options->server = true;
		break;
	case 'T':
		options->transport = value;
		break;
	case 't':
		options->one_test = true;
		options->test = parse_test(value);
		break;
	case 's':
		options->size = parse_size("--size", value);
		break;
	case 'd':
		options->seconds = parse_seconds("--seconds", value);
		break;
	case 'b':
		options->port_flags |= PORT_BATCHED;
		break;
	case '1':
		options->port_flags |= PORT_SINGLE_THREAD;
		break;
	case 'j':
		options->json = true;
		break;
	case 'h':
		puts(help);
		exit(EXIT_SUCCESS);
	default: /* getopt_long has named the mistake */
		errx(EXIT_USAGE, "see --help for the options");
	}
}

struct options options_parse(int argc, char **argv)
{
	static const struct option known[] = {
		{"server", no_argument, NULL, 'S'},
		{"transport", required_argument, NULL, 'T'},
		{"test", required_argument, NULL, 't'},
		{"size", required_argument, NULL, 's'},
		{"seconds", required_argument, NULL, 'd'},
		{"batch", no_argument, NULL, 'b'},
		{"single-thread", no_argument, NULL, '1'},
		{"json", no_argument, NULL, 'j'},
		{"help", no_argument, NULL, 'h'},
		{NULL, 0, NULL, 0},
	};
	struct options options = {0};
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1)
		apply(&options, option, optarg);
	if (optind < argc)
		options.uri = argv[optind++];
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument \"%s\": give at most one URI", argv[optind]);
	if (options.uri && !strstr(options.uri, "://"))
		errx(EXIT_USAGE, "\"%s\" is not a URI such as sock://host:port", options.uri);
	if (options.server && options.uri)
		errx(EXIT_USAGE, "give --server or a URI, not both");
	if (options.server && (options.one_test || options.size > 0 || options.seconds > 0))
		errx(EXIT_USAGE, "--test, --size and --seconds are for the client, not --server");
	if (options.seconds <= 0)
		options.seconds = 1;
	return options;
}
