#include "soak.h"
#include "support/child.h"
#include "support/key.h"
#include "support/netns.h"
#include "support/runner.h"

#include <unistd.h>

enum {
	LOSS_PERCENT = 2,
	MAX_SECONDS = 7 * 24 * 3600
};

static const char usage[] = "usage: soak SECONDS sock|tcp|auto [keyed]\n"
			    "       soak SECONDS sm\n"
			    "       soak SECONDS verbs ADDRESS\n";

static struct side_spec near = {.name = "near"};
static struct side_spec far = {.name = "far", .polls = true};
static struct netns near_netns;
static struct netns far_netns;
static bool has_cable;
static bool is_keyed;

static void attach(struct netns netns, const char *address)
{
	netns_run(
		netns,
		"ip address add %s/24 dev wire; ip link set wire up;"
		"nft 'add table ip faults;"
		"add chain ip faults arrivals { type filter hook prerouting priority 0; };"
		"add rule ip faults arrivals iifname wire numgen random mod 100 < %d counter drop'",
		address, LOSS_PERCENT);
}

static void await_link(struct netns netns)
{
	netns_run(netns, "for try in $(seq 3000); do"
			 "  ip link show wire | grep -q 'state UP' && exit; sleep 0.01;"
			 "done; exit 1");
}

/* One end sends single packets and the other whole trains, so that both kinds of loss occur. */
static void lay_cable(void)
{
	/* This range is reserved for documentation. */
	near.device.ip = "192.0.2.1";
	far.device.ip = "192.0.2.2";
	near_netns = netns_create();
	far_netns = netns_create();
	netns_enter(near_netns);
	netns_run(near_netns,
		  "ip link add wire gso_max_segs 1 type veth peer name wire netns /proc/%d/fd/%d",
		  getpid(), far_netns.descriptor);
	attach(near_netns, near.device.ip);
	attach(far_netns, far.device.ip);
	await_link(near_netns);
	await_link(far_netns);
}

static void expect_loss(struct netns netns)
{
	netns_run(netns, "nft list table ip faults | grep -o 'packets [1-9][0-9]*' |"
			 "sed 's/^/Dropped on arrival: /' | grep .");
}

static void run_far_side(int channel, const void *argument)
{
	(void)channel;
	if (has_cable)
		netns_enter(far_netns);
	side_run(argument);
}

START_TEST(nothing_is_lost_and_nothing_grows)
{
	struct board *boards = shared_memory(2 * sizeof(*boards));
	struct key_file key = key_file_create(FIRST_KEY);

	near.own = &boards[0];
	far.own = &boards[1];
	near.other = far.own;
	far.other = near.own;
	near.seed = (uint32_t)now_ms();
	far.seed = near.seed + 1;
	if (is_keyed)
		near.device.settings = far.device.settings = key.setting;
	if (has_cable)
		lay_cable();
	struct child child = child_start(run_far_side, &far);

	side_run(&near);
	child_join(&child);
	if (has_cable) {
		expect_loss(near_netns);
		expect_loss(far_netns);
	}
}
END_TEST

static bool parse_arguments(int argc, char **argv)
{
	char *end = NULL;

	if (argc < 3 || argc > 4)
		return false;
	unsigned long seconds = strtoul(argv[1], &end, 10);
	const char *transport = argv[2];

	if (*end || seconds == 0 || seconds > MAX_SECONDS)
		return false;
	near.seconds = far.seconds = (uint32_t)seconds;
	near.device.transport = far.device.transport = transport;
	if (strcmp(transport, "sm") == 0)
		return argc == 3;
	if (strcmp(transport, "verbs") == 0) {
		near.device.ip = far.device.ip = argv[3];
		return argc == 4;
	}
	has_cable = true;
	is_keyed = argc == 4;
	return (strcmp(transport, "sock") == 0 || strcmp(transport, "tcp") == 0 ||
		strcmp(transport, "auto") == 0) &&
	       (!is_keyed || strcmp(argv[3], "keyed") == 0);
}

int main(int argc, char **argv)
{
	if (!parse_arguments(argc, argv)) {
		fputs(usage, stderr);
		return 2;
	}
	Suite *suite = suite_create("soak");
	TCase *topic = runner_add_topic(suite, "soak", NULL, NULL);

	/* Every wait has a limit of its own. */
	tcase_set_timeout(topic, 0);
	tcase_add_test(topic, nothing_is_lost_and_nothing_grows);
	if (has_cable && !netns_isolate())
		return runner_skip(suite, "only root can make network namespaces");
	return runner_run(suite);
}
