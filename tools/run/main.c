/* cci-run: starts a program under libcci-preload.so. */
#include "preload/rules.h"
#include "report.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM "libcci-preload.so"

/* The last three are as for env and the shell. */
enum exit_status {
	EXIT_USAGE = 2,
	EXIT_OWN_FAILURE = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

static const char usage[] =
	"usage: cci-run [--stats] [--rules FILE] PROGRAM [ARGUMENT]...\n"
	"\n"
	"Runs a program so that its busy TCP connections move to CCI when the other end is run\n"
	"this way too. By default only those within this host move, to shared memory.\n"
	"\n"
	"  --stats       when it ends, show on stderr which path its bytes took\n"
	"  --rules FILE  use this rules file, in place of $" RULES_VARIABLE "\n"
	"  --help        show this\n"
	"  --version     show the version\n";

static int fail(const char *what, const char *subject, enum exit_status status)
{
	fprintf(stderr, "cci-run: %s %s: %s\n", what, subject, strerror(errno));
	return (int)status;
}

static bool find_shim(char path[PATH_MAX])
{
	/* An installed tree, or the build directory. */
	static const char *const places[] = {BIN_TO_LIB, "../../lib/preload"};
	char self[PATH_MAX];
	char candidate[2 * PATH_MAX];

	if (!realpath("/proc/self/exe", self))
		return false;
	*strrchr(self, '/') = '\0';
	for (size_t i = 0; i < sizeof(places) / sizeof(*places); i++) {
		snprintf(candidate, sizeof(candidate), "%s/%s/" SHIM, self, places[i]);
		if (realpath(candidate, path))
			return true;
	}
	return false;
}

static bool has_element(const char *list, const char *element)
{
	size_t length = strlen(element);

	for (const char *at = strstr(list, element); at; at = strstr(at + 1, element))
		if ((at == list || strchr(": ", at[-1])) && strchr(": ", at[length]))
			return true;
	return false;
}

/* It goes last, since a sanitizer's runtime must be first, and the user's libraries should be. */
static bool add_to_list(const char *variable, const char *element)
{
	const char *earlier = getenv(variable);
	char *both = NULL;

	if (!earlier || !*earlier)
		return setenv(variable, element, 1) == 0;
	if (has_element(earlier, element))
		return true;
	if (asprintf(&both, "%s:%s", earlier, element) < 0)
		return false;

	bool is_set = setenv(variable, both, 1) == 0;

	free(both);
	return is_set;
}

/* A space divides the elements of LD_PRELOAD, but not those of LD_LIBRARY_PATH. */
static bool add_to_preload(char *shim)
{
	if (!strchr(shim, ' '))
		return add_to_list("LD_PRELOAD", shim);
	return add_to_list("LD_LIBRARY_PATH", dirname(shim)) && add_to_list("LD_PRELOAD", SHIM);
}

/* The program's children may start in another directory. */
static bool name_rules(const char *given)
{
	char path[PATH_MAX];

	return !given || (realpath(given, path) && setenv(RULES_VARIABLE, path, 1) == 0);
}

static int run(char *const *command, const char *rules_file, bool wants_stats)
{
	const char *slash = strrchr(command[0], '/');
	char shim[PATH_MAX];

	if (!name_rules(rules_file))
		return fail("cannot read", rules_file, EXIT_USAGE);
	if (!rules_load(slash ? slash + 1 : command[0], "cci-run"))
		return EXIT_USAGE;
	if (!find_shim(shim))
		return fail("cannot find", SHIM, EXIT_OWN_FAILURE);
	if (strpbrk(shim, ":;")) {
		fprintf(stderr, "cci-run: cannot preload from a path with : or ; in it: %s\n",
			shim);
		return EXIT_OWN_FAILURE;
	}
	if (!add_to_preload(shim) || (wants_stats && !(report_open() && report_supervise())))
		return fail("cannot prepare to run", command[0], EXIT_OWN_FAILURE);
	execvp(command[0], command);
	return fail("cannot run", command[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int main(int count, char **arguments)
{
	static const struct option options[] = {{"stats", no_argument, NULL, 's'},
						{"rules", required_argument, NULL, 'r'},
						{"help", no_argument, NULL, 'h'},
						{"version", no_argument, NULL, 'V'},
						{0}};
	const char *rules_file = getenv(RULES_VARIABLE);
	bool wants_stats = false;

	if (rules_file && !*rules_file)
		rules_file = NULL;
	for (int option = 0; (option = getopt_long(count, arguments, "+h", options, NULL)) != -1;) {
		switch (option) {
		case 's':
			wants_stats = true;
			break;
		case 'r':
			rules_file = optarg;
			break;
		case 'h':
			return fputs(usage, stdout) < 0;
		case 'V':
			return puts("cci-run " CCI_VERSION) < 0;
		default:
			fputs(usage, stderr);
			return EXIT_USAGE;
		}
	}
	if (optind < count)
		return run(arguments + optind, rules_file, wants_stats);
	fputs(usage, stderr);
	return EXIT_USAGE;
}
