#include "faults.h"
#include "support/key.h"
#include "support/region.h"
#include "support/stream.h"
#include "support/usage.h"

enum {
	UNEVEN_PAIRS = 16
};

/* Loopback's own MTU would leave nothing to segment. */
const struct device_spec loopback = {"sock", "127.0.0.1", "mtu = 1500"};

void scenario_configure(enum device_kind kind)
{
	static const char *const transports[] = {"sock", "tcp", "sm", "auto", "sock", "tcp"};
	struct device_spec device = {transports[kind], kind == PLAIN_SM ? NULL : loopback.ip, NULL};
	struct key_file key;

	if (kind >= KEYED_SOCK) {
		key = key_file_create(FIRST_KEY);
		device.settings = key.setting;
	}
	config_add("test", kind == PLAIN_SOCK ? &loopback : &device, "default = yes");
	usage_mark();
}

void scenario_setup(void)
{
	scenario_configure(PLAIN_SOCK);
}

void scenario_teardown(void)
{
	expect_nothing_left_open();
}

/* A datagram that is larger than the one before starts a new train, so each pair needs sendmmsg. */
static void send_uneven_pairs(const struct node *client, const struct node *server)
{
	struct pair small = pair_open(client, server, CCI_CONN_ATTR_RO);
	struct pair large = pair_open(client, server, CCI_CONN_ATTR_RU);

	for (uint32_t number = 0; number < UNEVEN_PAIRS; number++) {
		bool seen[2] = {false, false};

		EXPECT_OK(send_numbered(small.client, number, 10, CCI_FLAG_MORE | CCI_FLAG_SILENT));
		EXPECT_OK(send_numbered(large.client, number, 1000, CCI_FLAG_SILENT));
		for (int i = 0; i < 2; i++) {
			cci_event_t *event = expect_event(server, CCI_EVENT_RECV);
			bool is_large = event->recv.connection == large.server;

			REQUIRE(!seen[is_large], "message %u arrived twice", number);
			seen[is_large] = true;
			check_message(event, number, is_large ? 1000 : 10);
			EXPECT_OK(cci_return_event(event));
		}
	}
}

void exchange(const struct node *client, const struct node *server)
{
	struct pair pair = pair_open(client, server, CCI_CONN_ATTR_RO);
	struct region remote = region_open(server, KIB(512), 1, READ_AND_WRITE);

	send_uneven_pairs(client, server);
	stream_run(&(struct stream){.sender = client,
				    .receiver = server,
				    .connection = pair.client,
				    .count = 200,
				    .window = 64,
				    .max_length = 9000});
	expect_exact_rma(client, pair.client, &remote);
	EXPECT_OK(cci_rma_deregister(server->endpoint, &remote.handle));
}

void scenario_run(void)
{
	library_init();

	struct node client = node_open();
	struct node server = node_open();

	exchange(&client, &server);
	node_close(&client);
	node_close(&server);
	EXPECT_OK(cci_finalize());
}
