/* cci-top: shows the endpoints and connections of the user's running programs. */
#include "json.h"
#include "live.h"
#include "output/finish.h"
#include "output/seconds.h"
#include "sys/clock.h"
#include "table.h"
#include "terminal.h"

#define TOOL "cci-top"

enum {
	EXIT_USAGE = 2
};

struct options {
	bool as_json;
	bool repeats;
	uint32_t process_id;  /* 0 for all */
	uint64_t interval_ns; /* 0 if none was given */
};

static const char usage[] =
	"Usage: cci-top [--json] [--repeat] [--interval SECONDS] [--pid PID]\n"
	"Shows the endpoints and connections of your running programs: live on a\n"
	"terminal, and otherwise as one table.\n"
	"\n"
	"  --json              write one snapshot, with rates if there is an --interval\n"
	"  --repeat            write a table or a snapshot at every interval\n"
	"  --interval SECONDS  the time over which rates are taken; the default is 1\n"
	"  --pid PID           show only this process\n"
	"  --help              show this text\n"
	"  --version           show the version\n"
	"\n"
	"Keys: q quits, c hides or shows connections; arrows, space, b, g and G scroll.\n";

static int refuse(const char *option, const char *problem)
{
	fprintf(stderr, TOOL ": %s %s\n", option, problem);
	return EXIT_USAGE;
}

static bool parse_process_id(const char *text, uint32_t *process_id)
{
	char *end = NULL;
	long number = text ? strtol(text, &end, 10) : 0;

	*process_id = (uint32_t)number;
	return number > 0 && number <= INT32_MAX && !*end;
}

static int print(const struct snapshot *snapshot, bool as_json)
{
	const struct view whole = {
		.line_count = SIZE_MAX, .columns = SIZE_MAX, .hint = "", .line_start = "\n"};

	if (as_json) {
		json_snapshot(snapshot);
	} else {
		table_write(snapshot, &whole);
		putchar('\n');
	}
	return finish_output(TOOL);
}

/* With an interval, the first snapshot is only for the rates of the second. */
static int print_snapshots(const struct options *options)
{
	const struct timespec pause = clock_timespec(options->interval_ns);
	struct snapshot earlier = {0};
	struct snapshot snapshot;
	int status = EXIT_SUCCESS;

	if (options->interval_ns && !snapshot_take(&earlier, options->process_id))
		return EXIT_FAILURE;
	do {
		nanosleep(&pause, NULL);

		const bool is_taken = snapshot_take(&snapshot, options->process_id);

		snapshot_add_rates(&snapshot, &earlier);
		snapshot_free(&earlier);
		earlier = snapshot;
		status = is_taken ? print(&snapshot, options->as_json) : EXIT_FAILURE;
	} while (options->repeats && status == EXIT_SUCCESS);
	snapshot_free(&earlier);
	return status;
}

static int run(struct options options)
{
	if (!options.interval_ns && (options.repeats || !options.as_json))
		options.interval_ns = SECOND;
	if (options.as_json || options.repeats || !terminal_is_usable())
		return print_snapshots(&options);
	return live_run(options.process_id, options.interval_ns) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct options options = {0};

	for (int i = 1; i < argc; i++) {
		const char *option = argv[i];

		if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
			fputs(usage, stdout);
			return finish_output(TOOL);
		}
		if (strcmp(option, "--version") == 0) {
			puts(TOOL " " CCI_VERSION);
			return finish_output(TOOL);
		}
		if (strcmp(option, "--json") == 0) {
			options.as_json = true;
		} else if (strcmp(option, "--repeat") == 0) {
			options.repeats = true;
		} else if (strcmp(option, "--interval") == 0) {
			if (!seconds_parse(argv[++i], &options.interval_ns))
				return refuse(option, "needs a number of seconds " SECONDS_RANGE);
		} else if (strcmp(option, "--pid") == 0) {
			if (!parse_process_id(argv[++i], &options.process_id))
				return refuse(option, "needs a process id");
		} else {
			return refuse(option, "is not an option; see cci-top --help");
		}
	}
	return run(options);
}
