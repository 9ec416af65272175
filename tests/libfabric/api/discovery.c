/* fi_getinfo. */
#include "support/key.h"
#include "topics.h"

static void expect_no_match(const struct fi_info *hints, const char *reason)
{
	struct fi_info *info = NULL;
	int result = fi_getinfo(API_VERSION, LOOPBACK, NULL, FI_SOURCE, hints, &info);

	REQUIRE(result == -FI_ENODATA && !info, "%s gave %d", reason, result);
}

#define EXPECT_NO_MATCH(member, value)                                                             \
	do {                                                                                       \
		struct fi_info *hints = hints_new(FI_EP_RDM);                                      \
		hints->member = (value);                                                           \
		expect_no_match(hints, #member " = " #value);                                      \
	} while (0)

static void expect_loopback(const void *address, size_t length, uint16_t port)
{
	struct sockaddr_in expected = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};

	EXPECT_EQUAL(length, sizeof(expected));
	EXPECT(same_name(address, &expected));
}

START_TEST(every_result_meets_the_hints)
{
	const struct fi_info *hints = hints_new(endpoint_types[_i]);

	for (const struct fi_info *info = info_get(hints); info; info = info->next) {
		ck_assert_str_eq(info->fabric_attr->prov_name, provider);
		EXPECT(info->fabric_attr->name && info->domain_attr->name);
		EXPECT_EQUAL(info->ep_attr->type, endpoint_types[_i]);
		EXPECT_EQUAL(info->caps & hints->caps, hints->caps);
		EXPECT_EQUAL(info->caps & (FI_SEND | FI_RECV), FI_SEND | FI_RECV);
		EXPECT_EQUAL(info->mode, 0);
		EXPECT_EQUAL(info->addr_format, FI_SOCKADDR_IN);
		EXPECT_EQUAL(info->domain_attr->mr_mode, 0);
		EXPECT_EQUAL(info->domain_attr->threading, FI_THREAD_SAFE);
		EXPECT_EQUAL(hints->tx_attr->msg_order & ~info->tx_attr->msg_order, 0);
		EXPECT(info->tx_attr->inject_size <= info->ep_attr->max_msg_size);
	}
}
END_TEST

START_TEST(no_hints_list_all_three_endpoint_types)
{
	unsigned types = 0;

	for (const struct fi_info *info = info_get(NULL); info; info = info->next)
		types |= 1U << info->ep_attr->type;
	EXPECT_EQUAL(types, 1U << FI_EP_RDM | 1U << FI_EP_MSG | 1U << FI_EP_DGRAM);
}
END_TEST

START_TEST(primary_capabilities_come_only_on_request)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	hints->caps = FI_TAGGED;
	EXPECT_EQUAL(info_get(hints)->caps &
			     (FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_DIRECTED_RECV),
		     FI_TAGGED);
}
END_TEST

START_TEST(node_and_service_name_the_source_or_the_destination)
{
	const struct fi_info *hints = hints_new(endpoint_types[_i]);
	struct fi_info *info = NULL;

	SUCCEEDS(fi_getinfo(API_VERSION, LOOPBACK, "7471", FI_SOURCE, hints, &info));
	keep_info(info);
	expect_loopback(info->src_addr, info->src_addrlen, 7471);
	EXPECT(!info->dest_addr);

	SUCCEEDS(fi_getinfo(API_VERSION, LOOPBACK, "7472", FI_NUMERICHOST, hints, &info));
	keep_info(info);
	expect_loopback(info->dest_addr, info->dest_addrlen, 7472);
	expect_loopback(info->src_addr, info->src_addrlen, 0);
}
END_TEST

START_TEST(a_result_serves_as_hints_for_itself)
{
	const struct fi_info *first = info_get(hints_new(endpoint_types[_i]));
	struct fi_info *again = NULL;

	SUCCEEDS(fi_getinfo(API_VERSION, NULL, NULL, 0, keep_info(fi_dupinfo(first)), &again));
	keep_info(again);
	ck_assert_str_eq(again->domain_attr->name, first->domain_attr->name);
	EXPECT_EQUAL(again->caps, first->caps);
	expect_loopback(again->src_addr, again->src_addrlen, 0);
}
END_TEST

START_TEST(what_open_mpi_asks_for_is_offered)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);
	struct fi_info *info = NULL;

	hints->caps = FI_TAGGED | FI_DIRECTED_RECV | FI_LOCAL_COMM | FI_REMOTE_COMM;
	hints->mode = FI_CONTEXT;
	hints->tx_attr->op_flags = FI_COMPLETION;
	hints->rx_attr->op_flags = FI_COMPLETION;
	hints->domain_attr->av_type = FI_AV_MAP;
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->cq_data_size = 4;
	SUCCEEDS(fi_getinfo(FI_VERSION(1, 5), LOOPBACK, NULL, FI_SOURCE, hints, &info));
	keep_info(info);
	EXPECT_EQUAL(info->domain_attr->av_type, FI_AV_MAP);
	EXPECT(info->tx_attr->op_flags & info->rx_attr->op_flags & FI_COMPLETION);
	EXPECT(info->ep_attr->mem_tag_format >> 63);
}
END_TEST

START_TEST(hints_beyond_the_provider_match_nothing)
{
	EXPECT_NO_MATCH(caps, FI_MSG | FI_MULTICAST);
	EXPECT_NO_MATCH(caps, FI_MSG | FI_HMEM);
	EXPECT_NO_MATCH(caps, FI_MSG | FI_VARIABLE_MSG);
	EXPECT_NO_MATCH(addr_format, FI_ADDR_PSMX2);
	EXPECT_NO_MATCH(ep_attr->type, FI_EP_SOCK_STREAM);
	EXPECT_NO_MATCH(ep_attr->protocol, FI_PROTO_IWARP);
	EXPECT_NO_MATCH(ep_attr->tx_ctx_cnt, MIB(1));
	EXPECT_NO_MATCH(tx_attr->inject_size, MIB(1024));
	EXPECT_NO_MATCH(tx_attr->iov_limit, MIB(1));
	EXPECT_NO_MATCH(tx_attr->rma_iov_limit, MIB(1));
	EXPECT_NO_MATCH(rx_attr->iov_limit, MIB(1));
	EXPECT_NO_MATCH(domain_attr->cq_data_size, 9);
	if (on_cci()) { /* sockets ignores names, against fi_getinfo(3) */
		EXPECT_NO_MATCH(domain_attr->name, strdup("no such domain"));
		EXPECT_NO_MATCH(fabric_attr->name, strdup("no such fabric"));
	}
}
END_TEST

START_TEST(cci_does_not_advertise_what_it_lacks)
{
	struct fi_info *datagrams = hints_new(FI_EP_DGRAM);

	EXPECT_NO_MATCH(caps, FI_MSG | FI_TRIGGER);
	EXPECT_NO_MATCH(caps, FI_MSG | FI_COLLECTIVE);
	EXPECT_NO_MATCH(caps, FI_MSG | FI_SHARED_AV);
	EXPECT_NO_MATCH(caps, FI_RMA | FI_RMA_PMEM);
	EXPECT_NO_MATCH(ep_attr->auth_key_size, 16);
	EXPECT_NO_MATCH(tx_attr->op_flags, FI_COMMIT_COMPLETE);
	datagrams->caps |= FI_RMA;
	expect_no_match(datagrams, "RMA on datagrams");
}
END_TEST

START_TEST(cci_lists_a_domain_for_each_device_in_order)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	config_add("second", &(struct device_spec){"tcp", LOOPBACK, NULL}, NULL);

	const struct fi_info *info = info_get(hints);

	ck_assert_str_eq(info->domain_attr->name, "first");
	while (info->next)
		info = info->next;
	ck_assert_str_eq(info->domain_attr->name, "second");

	hints->domain_attr->name = strdup("second");
	site_open_with(hints);
	ck_assert_str_eq(site.info->domain_attr->name, "second");
	EXPECT(!site.info->next);
	pair_prepare((struct side_spec){0});
	pair_start();
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(cci_offers_no_other_device_unasked_while_the_default_is_down)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);
	struct fi_info *info = NULL;

	config_add("down", &(struct device_spec){"sock", NULL, NULL},
		   "interface = absent0\ndefault = yes");
	EXPECT_RESULT(fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &info), -FI_ENODATA);
	EXPECT_RESULT(fi_getinfo(API_VERSION, LOOPBACK, "7", 0, hints, &info), -FI_ENODATA);
	ck_assert_str_eq(info_get(hints)->domain_attr->name, "first");
	hints->domain_attr->name = strdup("first");
	SUCCEEDS(fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &info));
	keep_info(info);
}
END_TEST

START_TEST(cci_offers_no_clear_device_while_a_key_variable_is_set)
{
	EXPECT_SYSCALL(setenv("CCI_TCP_KEY_FILE", "/absent", 1));
	expect_no_match(hints_new(FI_EP_RDM), "a key for another transport");
}
END_TEST

START_TEST(cci_puts_no_clear_device_ahead_of_a_keyed_default)
{
	struct fi_info *info = NULL;

	config_add("keyed", &(struct device_spec){"sock", "127.0.0.2", "default = yes"},
		   key_file_create(FIRST_KEY).setting);
	SUCCEEDS(fi_getinfo(API_VERSION, LOOPBACK, "7", 0, hints_new(FI_EP_RDM), &info));
	ck_assert_str_eq(keep_info(info)->domain_attr->name, "keyed");
}
END_TEST

void add_discovery(TCase *topic)
{
	tcase_add_loop_test(topic, every_result_meets_the_hints, 0, ALL_TYPES);
	tcase_add_test(topic, no_hints_list_all_three_endpoint_types);
	tcase_add_test(topic, primary_capabilities_come_only_on_request);
	tcase_add_loop_test(topic, node_and_service_name_the_source_or_the_destination, 0,
			    ALL_TYPES);
	tcase_add_loop_test(topic, a_result_serves_as_hints_for_itself, 0, ALL_TYPES);
	tcase_add_test(topic, what_open_mpi_asks_for_is_offered);
	tcase_add_test(topic, hints_beyond_the_provider_match_nothing);
	if (on_cci()) {
		tcase_add_test(topic, cci_does_not_advertise_what_it_lacks);
		tcase_add_test(topic, cci_lists_a_domain_for_each_device_in_order);
		tcase_add_test(topic, cci_offers_no_other_device_unasked_while_the_default_is_down);
		tcase_add_test(topic, cci_offers_no_clear_device_while_a_key_variable_is_set);
		if (HAS_OPENSSL)
			tcase_add_test(topic, cci_puts_no_clear_device_ahead_of_a_keyed_default);
	}
}
