/* Many processes at once. */
#include "conformance.h"

#include <poll.h>

#define MEMBERS scaled(MOST_MEMBERS, 8)

enum {
	MOST_MEMBERS = 64,
	/* Only connects to those that have left may run into this. */
	LEAVER_TIMEOUT_MS = 500
};

struct member {
	uint32_t index;
	struct node node;
	bool ended[MOST_MEMBERS];
	uint32_t outstanding;
};

static char (*uris)[NODE_URI_BYTES];

static bool leaves_early(uint32_t index)
{
	return index % 8 == 3;
}

static void record_connect(struct member *member, const cci_event_connect_t *connect)
{
	uint32_t target = (uint32_t)(uintptr_t)connect->context;

	REQUIRE(target < MEMBERS && !member->ended[target], "a second event for member %u", target);
	member->ended[target] = true;
	member->outstanding--;
	if (!leaves_early(target))
		EXPECT_OK(connect->status);
}

static void drain(struct member *member)
{
	cci_event_t *event = NULL;

	while (cci_get_event(member->node.endpoint, &event) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_CONNECT_REQUEST)
			EXPECT_OK(cci_accept(event, NULL));
		else if (event->type == CCI_EVENT_CONNECT)
			record_connect(member, &event->connect);
		EXPECT_OK(cci_return_event(event));
	}
}

/* Says when its own connects have ended, and serves the others until it is dismissed. */
static void serve(struct member *member, int channel)
{
	struct pollfd sources[] = {{.fd = channel, .events = POLLIN},
				   {.fd = member->node.handle, .events = POLLIN}};
	bool reported = false;

	while (sources[0].revents == 0) {
		EXPECT_SYSCALL(poll(sources, COUNT_OF(sources), -1));
		drain(member);
		if (member->outstanding == 0 && !reported) {
			channel_send(channel, "", 1);
			reported = true;
		}
	}
}

static void member_main(int channel, const void *index)
{
	struct member member = {.index = *(const uint32_t *)index, .outstanding = MEMBERS - 1};
	char token = 0;

	library_start(&device, NULL);
	member.node = node_open();
	memcpy(uris[member.index], member.node.uri, NODE_URI_BYTES);
	channel_send(channel, &token, 1);
	channel_receive(channel, &token, 1);

	for (uint32_t target = 0; target < MEMBERS; target++)
		if (target != member.index)
			connect_start(&member.node, uris[target], CCI_CONN_ATTR_RO, target,
				      leaves_early(target) ? LEAVER_TIMEOUT_MS : 0);
	if (leaves_early(member.index))
		drain(&member);
	else
		serve(&member, channel);
	EXPECT_OK(cci_finalize());
}

START_TEST(every_connect_ends_once_when_many_processes_meet_and_some_leave)
{
	struct child members[MOST_MEMBERS] = {0};
	char token = 0;

	uris = shared_memory(MEMBERS * sizeof(*uris));
	for (uint32_t i = 0; i < MEMBERS; i++) {
		members[i] = child_start(member_main, &i);
		channel_receive(members[i].channel, &token, 1);
	}
	for (uint32_t i = 0; i < MEMBERS; i++)
		channel_send(members[i].channel, &token, 1);
	for (uint32_t i = 0; i < MEMBERS; i++)
		if (!leaves_early(i))
			channel_receive(members[i].channel, &token, 1);
	for (uint32_t i = 0; i < MEMBERS; i++)
		if (!leaves_early(i))
			channel_send(members[i].channel, &token, 1);
	for (uint32_t i = 0; i < MEMBERS; i++)
		child_join(&members[i]);
}
END_TEST

void add_crowd_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "crowds", NULL, NULL);

	tcase_add_test(topic, every_connect_ends_once_when_many_processes_meet_and_some_leave);
}
