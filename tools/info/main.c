/* cci-info: shows what cci_init finds on this host, or pings a peer. */
#include "output/finish.h"
#include "output/seconds.h"
#include "ping/ping.h"
#include "report.h"
#include "sys/error.h"
#include "system/report.h"
#include "util/numbers.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define TOOL "cci-info"
#define PING_TIMEOUT_NS (5 * SECOND)

enum {
	EXIT_USAGE = 2,
	EXIT_CANNOT_PING = 3
};

static const char usage[] =
	"Usage: cci-info [--system] [--json]\n"
	"       cci-info --ping URI [--device NAME] [--timeout SECONDS] [--json]\n"
	"Shows the devices with their limits and settings, then each transport with its\n"
	"config keys or the reason why it is unavailable. Only --ping sends anything.\n"
	"\n"
	"  --system           show the host instead, and the settings that cost speed\n"
	"  --ping URI         show a peer's transport, round trip and path MTU, or why\n"
	"                     it cannot be reached\n"
	"  --device NAME      ping from this device, not the first that can\n"
	"  --timeout SECONDS  wait this long for the peer; the default is 5\n"
	"  --json             write one JSON object\n"
	"  --help             show this text\n"
	"  --version          show the version\n"
	"\n"
	"Environment:\n"
	"  CCI_CONFIG             the config file; without it, devices are discovered\n"
	"  CCI_<TRANSPORT>_<KEY>  overrides a key, as in CCI_SOCK_MTU=1400\n"
	"  CCI_KEY_FILE           the key file of every device that takes a key\n"
	"  CCI_CTP                the transports to load, or after ^ those to skip\n"
	"  CCI_PLUGIN_PATH        directories to search for plugins first\n"
	"  CCI_DEBUG              what else to log, such as info or all\n"
	"  CCI_LOG_FILE           stderr, stdout, or a path with %h for host and %p for pid\n";

/* It is the one plugin that a build may leave out, and the library lists only what it finds. */
static cci_transport_t **with_verbs(cci_transport_t *const *found)
{
	static cci_setting_t *const no_settings[] = {NULL};
	static cci_transport_t missing = {
		.name = "verbs",
		.unavailable_reason = "there is no cci_ctp_verbs.so; it is built only where "
				      "rdma-core's development files are installed",
		.settings = no_settings};
	bool has_verbs = false;
	size_t count = 0;

	for (; found[count]; count++)
		has_verbs |= strcmp(found[count]->name, missing.name) == 0;

	cci_transport_t **all = calloc(count + 2, sizeof(cci_transport_t *));

	if (all) {
		memcpy(all, found, count * sizeof(cci_transport_t *));
		all[count] = has_verbs || !count ? NULL : &missing;
	}
	return all;
}

static int report(bool as_json)
{
	cci_transport_t *const *transports;
	cci_device_t *const *devices;
	uint32_t caps;
	int status = cci_init(CCI_ABI_VERSION, 0, &caps);

	/* The library has written the cause to stderr. */
	if (status != CCI_SUCCESS) {
		fprintf(stderr, "cci-info: cci_init failed with %s\n",
			cci_strerror(NULL, (cci_status_t)status));
		return EXIT_FAILURE;
	}
	if (cci_get_devices(&devices) != CCI_SUCCESS ||
	    cci_get_transports(&transports) != CCI_SUCCESS) {
		fprintf(stderr, "cci-info: %s\n", cci_last_error());
		cci_finalize();
		return EXIT_FAILURE;
	}

	cci_transport_t **all = with_verbs(transports);

	if (as_json)
		json_report(devices, all ? all : transports);
	else
		text_report(devices, all ? all : transports);
	free(all);
	cci_finalize();
	return finish_output(TOOL);
}

static int report_system(bool as_json)
{
	struct host host;

	if (host_survey(&host) != CCI_SUCCESS) {
		fprintf(stderr, "cci-info: %s\n", error_last());
		return EXIT_FAILURE;
	}
	if (as_json)
		system_json_report(&host);
	else
		system_text_report(&host);
	host_free(&host);
	return finish_output(TOOL);
}

static int report_ping(struct ping_options options, bool as_json)
{
	struct finding finding;

	if (!options.timeout_ns)
		options.timeout_ns = PING_TIMEOUT_NS;
	ping(&options, &finding);
	if (as_json)
		finding_write_json(&finding);
	else
		finding_write_text(&finding);
	if (finish_output(TOOL) != EXIT_SUCCESS || finding.cause == CAUSE_LOCAL_FAILURE)
		return EXIT_CANNOT_PING;
	if (finding.cause == CAUSE_BAD_URI)
		return EXIT_USAGE;
	return finding.is_reachable ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int refuse(const char *option, const char *problem)
{
	fprintf(stderr, TOOL ": %s %s\n", option, problem);
	return EXIT_USAGE;
}

static int run(struct ping_options ping_options, bool of_system, bool as_json)
{
	if (ping_options.uri)
		return of_system ? refuse("--system", "does not go with --ping")
				 : report_ping(ping_options, as_json);
	if (ping_options.device || ping_options.timeout_ns)
		return refuse(ping_options.device ? "--device" : "--timeout", "needs --ping");
	return of_system ? report_system(as_json) : report(as_json);
}

int main(int argc, char **argv)
{
	struct ping_options ping_options = {0};
	bool as_json = false;
	bool of_system = false;

	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
			fputs(usage, stdout);
			return finish_output(TOOL);
		}
		if (strcmp(argv[i], "--version") == 0) {
			puts("cci-info " CCI_VERSION);
			return finish_output(TOOL);
		}
		if (strcmp(argv[i], "--json") == 0) {
			as_json = true;
		} else if (strcmp(argv[i], "--system") == 0) {
			of_system = true;
		} else if (strcmp(argv[i], "--ping") == 0) {
			ping_options.uri = argv[++i];
			if (!ping_options.uri)
				return refuse("--ping", "needs a URI");
		} else if (strcmp(argv[i], "--device") == 0) {
			ping_options.device = argv[++i];
			if (!ping_options.device)
				return refuse("--device", "needs a device's name");
		} else if (strcmp(argv[i], "--timeout") == 0) {
			if (!seconds_parse(argv[++i], &ping_options.timeout_ns))
				return refuse("--timeout",
					      "needs a number of seconds " SECONDS_RANGE);
		} else if (argv[i][0] == '-') {
			return refuse(argv[i], "is not an option; see cci-info --help");
		} else {
			return refuse(argv[i], "is not an option; name a config file in "
					       "CCI_CONFIG, or a URI after --ping");
		}
	}
	return run(ping_options, of_system, as_json);
}
