/* Failures while joining and leaving a multicast group, in a namespace with no way out. */
#include "faults.h"
#include "heap.h"
#include "support/netns.h"
#include "support/usage.h"

/* The addresses are reserved for documentation. Loop tests take their family from _i. */
static const struct {
	const char *ip, *group;
} families[] = {{"192.0.2.1", "sock://239.1.2.3:7000"}, {"2001:db8::1", "sock://[ff15::123]:7000"}};

static const struct {
	enum call call;
	int error;
	cci_status_t status;
} failures[] = {
	{CALL_SOCKET, EMFILE, CCI_ENOMEM},
	{CALL_SETSOCKOPT, ENOBUFS, CCI_ENOMEM},
	{CALL_SETSOCKOPT, ENODEV, CCI_EADDRNOTAVAIL},
	{CALL_SETSOCKOPT, EPERM, CCI_ERROR},
	{CALL_BIND, EADDRINUSE, CCI_EBUSY},
	{CALL_EPOLL_CTL, ENOSPC, CCI_ENOMEM},
};

static struct netns netns;
static struct node member;
static cci_connection_t *to_group;
static const char *group;
static size_t descriptors_outside_group;

/* The kernel finishes bringing a link up in the background, and has no multicast until then. */
static void lay_cable(void)
{
	netns = netns_create();
	netns_enter(netns);
	netns_run(netns,
		  "ip link add wire type veth peer name end; ip address add %s/24 dev wire;"
		  "ip address add %s/64 dev wire nodad; ip link set end up; ip link set wire up;"
		  "for try in $(seq 3000); do"
		  "  ip -6 route show table local dev wire | grep -q ff00:: && exit; sleep 0.01;"
		  "done; exit 1",
		  families[0].ip, families[1].ip);
}

static void finalize(void)
{
	EXPECT_OK(cci_finalize());
	expect_nothing_left_open();
}

static void open_nodes(int family)
{
	config_add("test", &(struct device_spec){.transport = "sock", .ip = families[family].ip},
		   NULL);
	usage_mark();
	library_init();

	struct node sender = node_open();

	member = node_open();
	group = families[family].group;
	to_group = connect_to(&sender, group, CCI_CONN_ATTR_UU_MC_TX);
	descriptors_outside_group = usage_new_descriptors().count;
}

static int try_to_join(void)
{
	return cci_connect(member.endpoint, group, NULL, 0, CCI_CONN_ATTR_UU_MC_RX, CONTEXT(1), 0,
			   NULL);
}

static void expect_kernel_memberships(int count)
{
	netns_run(netns,
		  "test $(ip maddress show dev wire | grep -c -e 239.1.2.3 -e ff15::123) = %d",
		  count);
}

static void expect_outside_group(void)
{
	ck_assert_uint_eq(usage_new_descriptors().count, descriptors_outside_group);
	expect_kernel_memberships(0);
}

/* An event left by a join that had failed would come before these. */
static void expect_membership_then_leave(void)
{
	cci_connection_t *from_group = expect_connect(&member, 1, CCI_SUCCESS);

	expect_kernel_memberships(1);
	expect_delivery(to_group, &member);
	EXPECT_OK(cci_disconnect(from_group));
	WAIT_UNTIL(usage_new_descriptors().count <= descriptors_outside_group);
	expect_outside_group();
}

static void expect_clean_refusal(const char *cause)
{
	REQUIRE(strcasestr(cci_last_error(), cause), "\"%s\" does not explain \"%s\"",
		cci_last_error(), cause);
	expect_outside_group();
	EXPECT_OK(try_to_join());
}

static void fail_each_in_turn(enum call call, int error, cci_status_t expected)
{
	uint32_t refusals = 0;
	uint32_t number = 0;

	do {
		fault_set(call, (struct fault){.error = error, .first = ++number});

		int status = try_to_join();

		fault_lift(call);
		if (status != CCI_SUCCESS) {
			EXPECT_STATUS(status, expected);
			expect_clean_refusal(strerror(error));
			refusals++;
		}
		expect_membership_then_leave();
	} while (calls_failed(call));
	ck_assert_uint_gt(refusals, 0);
}

START_TEST(each_failed_call_of_a_join_is_explained_or_survived)
{
	open_nodes(_i);
	for (size_t i = 0; i < COUNT_OF(failures); i++)
		fail_each_in_turn(failures[i].call, failures[i].error, failures[i].status);
	expect_no_event(&member);
}
END_TEST

START_TEST(each_failed_allocation_of_a_join_gives_enomem)
{
	uint32_t number = 1;

	open_nodes(_i);
	for (;; number++) {
		heap_fail_at(number);

		int status = try_to_join();

		if (!heap_stop_failing()) {
			EXPECT_OK(status);
			break;
		}
		EXPECT_STATUS(status, CCI_ENOMEM);
		expect_clean_refusal("memory");
		expect_membership_then_leave();
	}
	/* The connection, its peer and greeting, and the membership. */
	ck_assert_uint_gt(number, 4);
	expect_membership_then_leave();
}
END_TEST

START_TEST(group_is_left_even_if_its_socket_cannot_be_unwatched)
{
	open_nodes(_i);
	EXPECT_OK(try_to_join());
	fault_impose(CALL_EPOLL_CTL, ENOMEM);
	expect_membership_then_leave();
	ck_assert_uint_gt(calls_failed(CALL_EPOLL_CTL), 0);
	fault_lift(CALL_EPOLL_CTL);
	EXPECT_OK(try_to_join());
	expect_membership_then_leave();
}
END_TEST

void add_group_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "groups", lay_cable, finalize);

	tcase_add_loop_test(topic, each_failed_call_of_a_join_is_explained_or_survived, 0,
			    COUNT_OF(families));
	tcase_add_loop_test(topic, each_failed_allocation_of_a_join_gives_enomem, 0,
			    COUNT_OF(families));
	tcase_add_loop_test(topic, group_is_left_even_if_its_socket_cannot_be_unwatched, 0,
			    COUNT_OF(families));
}
