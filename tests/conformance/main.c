/*
 * The promises of the public interface, checked on the device that the command line describes.
 * CK_RUN_CASE chooses one topic, and CK_INCLUDE_TAGS=sizes those that depend on the MTU.
 * HUGE_MESSAGE=1 adds the topic "huge", which moves more than 4 GiB.
 * KEYED=1 gives the device a key, in place of any settings.
 */
#include "conformance.h"
#include "support/key.h"

#include <netdb.h>
#include <unistd.h>

struct device_spec device;

static Suite *make_suite(void)
{
	Suite *suite = suite_create("conformance");

	add_init_tests(suite);
	add_device_tests(suite);
	add_argument_tests(suite);
	add_endpoint_tests(suite);
	add_option_tests(suite);
	add_connecting_tests(suite);
	add_interruption_tests(suite);
	add_message_tests(suite);
	add_completion_tests(suite);
	add_buffer_tests(suite);
	add_failure_tests(suite);
	add_closing_tests(suite);
	add_ending_tests(suite);
	add_rma_tests(suite);
	add_rma_handle_tests(suite);
	add_os_handle_tests(suite);
	add_extension_tests(suite);
	add_stats_tests(suite);
	add_thread_tests(suite);
	add_process_tests(suite);
	add_sandbox_tests(suite);
	add_conversation_tests(suite);
	add_crowd_tests(suite);
	add_posted_tests(suite);
	if (traits.is_udp)
		add_datagram_tests(suite);
	return suite;
}

/* Containers often lack ::1. */
static bool host_has_address(const char *ip)
{
	struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
	struct addrinfo *address = NULL;

	if (getaddrinfo(ip, NULL, &hints, &address) != 0)
		return false;
	int probe = socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool bound = bind(probe, address->ai_addr, address->ai_addrlen) == 0;

	close(probe);
	freeaddrinfo(address);
	return bound;
}

static bool is_loopback(const char *ip)
{
	return strcmp(ip, "127.0.0.1") == 0 || strcmp(ip, "::1") == 0;
}

int main(int argc, char **argv)
{
	if (argc >= 2)
		traits = traits_of(argv[1]);
	int settings_index = traits.has_ports ? 3 : 2;

	if (argc < settings_index || argc > settings_index + 1) {
		fprintf(stderr, "usage: %s TRANSPORT [IP, unless it is sm] ['KEY = VALUE']\n",
			argv[0]);
		return EXIT_FAILURE;
	}
	device = (struct device_spec){.transport = argv[1],
				      .ip = traits.has_ports ? argv[2] : NULL,
				      .settings = argv[settings_index]};
	if (getenv("KEYED")) {
		static struct key_file key;

		key = key_file_create(FIRST_KEY);
		device.settings = key.setting;
		traits_add_key(&traits);
	}

	/* Some tests free a port and count on it staying free. Root can make that certain. */
	if (device.ip && is_loopback(device.ip))
		netns_isolate();
	if (device.ip && !host_has_address(device.ip))
		return runner_skip(make_suite(), "this host does not have the address");
	return runner_run(make_suite());
}
