/*
 * Tests of the libfabric API alone. Running them on libfabric's own sockets provider too checks our
 * reading of the man pages. Where sockets departs from those, or offers more, a comment says so.
 */
#include "support/runner.h"
#include "topics.h"

#include <stdio.h>

static const struct {
	const char *name;
	void (*add)(TCase *topic);
	const char *tags; /* "data" if the transport matters */
} topics[] = {
	{"discovery", add_discovery, ""},
	{"connections", add_connections, "data"},
	{"messages", add_messages, "data"},
	{"matching", add_matching, "data"},
	{"multi_receive", add_multi_receive, "data"},
	{"rma", add_rma, "data"},
	{"atomics", add_atomics, "data"},
	{"completions", add_completions, ""},
	{"waiting", add_waiting, "data"},
	{"counters", add_counters, ""},
	{"flags", add_flags, ""},
	{"addresses", add_addresses, ""},
	{"identity", add_identity, "data"},
	{"names", add_names, ""},
	{"regions", add_regions, ""},
	{"contexts", add_contexts, ""},
	{"refusals", add_refusals, ""},
	{"mistakes", add_mistakes, ""},
	{"failures", add_failures, ""},
	{"endings", add_endings, ""},
	{"threads", add_threads, "data"},
};

static const char *transport;

static void configure_device(void)
{
	if (transport)
		config_add("first", &(struct device_spec){transport, LOOPBACK, NULL}, NULL);
}

/* Loading the providers is slow, so the tests' processes inherit them. */
static bool load_providers(void)
{
	struct fi_param *parameters = NULL;
	int count = 0;

	if (setenv("FI_PROVIDER", provider, 1) != 0 || fi_getparams(&parameters, &count) != 0)
		return false;
	fi_freeparams(parameters);
	return true;
}

int main(int argc, char **argv)
{
	provider = argc > 1 ? argv[1] : NULL;
	if (!provider || argc != (on_cci() ? 3 : 2)) {
		fprintf(stderr, "usage: %s sockets | cci TRANSPORT\n", argv[0]);
		return EXIT_FAILURE;
	}
	transport = argv[2];
	if (!load_providers()) {
		fprintf(stderr, "libfabric cannot load its providers\n");
		return EXIT_FAILURE;
	}

	Suite *suite = suite_create(provider);

	for (size_t i = 0; i < COUNT_OF(topics); i++) {
		TCase *topic = runner_add_topic(suite, topics[i].name, configure_device, close_all);

		tcase_set_tags(topic, topics[i].tags);
		topics[i].add(topic);
	}
	return runner_run(suite);
}
