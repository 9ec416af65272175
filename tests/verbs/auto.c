/* An auto endpoint on an address that has an RDMA device. */
#include "support/key.h"
#include "verbs.h"

static void open_auto_nodes(const char *transports)
{
	EXPECT_SYSCALL(setenv("CCI_CTP", transports, 1));
	device.transport = "auto";
	open_nodes(NULL);
}

static struct pair open_pair_over(const char *uri, const char *transport)
{
	const char *carrier = NULL;

	connect_start(&client, uri, CCI_CONN_ATTR_RO, 1, 0);
	struct pair ends = pair_accept(&client, &server, 1);

	EXPECT_OK(cci_get_opt(ends.client, CCI_OPT_CONN_TRANSPORT, &carrier));
	ck_assert_str_eq(carrier, transport);
	EXPECT_OK(cci_get_opt(ends.server, CCI_OPT_CONN_TRANSPORT, &carrier));
	ck_assert_str_eq(carrier, transport);
	return ends;
}

START_TEST(verbs_is_taken_if_the_uri_offers_it_and_one_handle_serves_every_transport)
{
	char uri[NODE_URI_BYTES];

	open_auto_nodes("^sm");
	struct region remote = region_open(&server, KIB(100), 1, READ_AND_WRITE);
	int bare_length = (int)strcspn(server.uri, "?");

	assert_contains(server.uri, "verbs=");
	expect_exact_rma(&client, open_pair_over(server.uri, "verbs").client, &remote);
	snprintf(uri, sizeof(uri), "%.*s", bare_length, server.uri);
	expect_exact_rma(&client, open_pair_over(uri, "sock").client, &remote);
	snprintf(uri, sizeof(uri), "sock%.*s", bare_length - 3, server.uri + strlen("cci"));
	expect_exact_rma(&client, open_pair_over(uri, "sock").client, &remote);
}
END_TEST

START_TEST(a_key_leaves_verbs_out_unless_told)
{
	char lines[128];

	snprintf(lines, sizeof(lines), "%s\nclear_verbs = %s", key_file_create(FIRST_KEY).setting,
		 _i ? "yes" : "no");
	EXPECT_SYSCALL(setenv("CCI_CTP", "^sm", 1));
	device.transport = "auto";
	open_nodes(lines);
	expect_delivery(open_pair_over(server.uri, _i ? "verbs" : "sock").client, &server);
	EXPECT_STATUS(cci_connect(client.endpoint, "verbs://239.1.2.3:7000", NULL, 0,
				  CCI_CONN_ATTR_UU_MC_RX, NULL, 0, NULL),
		      CCI_ERR_NOT_IMPLEMENTED);
}
END_TEST

START_TEST(shared_memory_comes_before_verbs)
{
	open_auto_nodes("^tcp");
	expect_delivery(open_pair_over(server.uri, "sm").client, &server);
}
END_TEST

START_TEST(regions_beyond_the_locked_memory_limit_keep_their_order_among_pinned_ones)
{
	limit_locked_memory(MIB(6));
	open_auto_nodes("^sm");
	pair = open_pair_over(server.uri, "verbs");
	/* The bytes pass from each to the next, so every pairing is written once and read once. */
	const size_t small = KIB(200);
	const size_t large = MIB(7);
	const size_t lengths[] = {small, small, small, large, large, small, large, large, small};
	struct region regions[COUNT_OF(lengths)];

	for (uint32_t i = 0; i < COUNT_OF(lengths); i++) {
		regions[i] = (struct region){shared_memory(lengths[i]), .length = lengths[i]};
		region_register(&regions[i], i % 2 ? &server : &client, READ_AND_WRITE);
	}
	pattern_fill(regions[0].bytes, small, 1);
	for (uint32_t i = 0; i + 1 < COUNT_OF(lengths); i++) {
		const struct region *local = &regions[i + i % 2];
		const struct region *remote = &regions[i + 1 - i % 2];

		/* A write must not take its bytes before the read ahead of it has brought them. */
		EXPECT_OK(cci_rma(pair.client, NULL, 0, &local->handle, 0, &remote->handle, 0,
				  small, CONTEXT(i),
				  i % 2 ? CCI_FLAG_READ : CCI_FLAG_WRITE | CCI_FLAG_FENCE));
	}
	expect_completions(&client, COUNT_OF(lengths) - 1, CCI_SUCCESS);
	for (uint32_t i = 0; i < COUNT_OF(lengths); i++)
		REQUIRE(pattern_holds(regions[i].bytes, small, 1), "region %u has wrong bytes", i);
}
END_TEST

void add_auto_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "auto", NULL, teardown_library);

	tcase_add_test(topic,
		       verbs_is_taken_if_the_uri_offers_it_and_one_handle_serves_every_transport);
	tcase_add_test(topic, shared_memory_comes_before_verbs);
	if (HAS_OPENSSL)
		tcase_add_loop_test(topic, a_key_leaves_verbs_out_unless_told, 0, 2);
	tcase_add_test(topic,
		       regions_beyond_the_locked_memory_limit_keep_their_order_among_pinned_ones);
}
