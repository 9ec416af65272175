/* Very many receives, messages and addresses. A search through them all would time out. */
#include "posted.h"

static void send_tags(uint32_t count, bool is_descending)
{
	for (uint64_t i = 0; i < count; i++) {
		uint64_t tag = is_descending ? count - 1 - i : i;

		post_when_room(&client, OP(SEND, TO_SERVER, .tag = tag << 20, PART(&tag, 8),
					   .flags = CCI_FLAG_SILENT | CCI_FLAG_MORE));
	}
	post_when_room(&client, OP(FLUSH, TO_SERVER, .flags = CCI_FLAG_BLOCKING));
}

/* Half of them name their source. */
static void receive_tags(void *values, uint32_t count, bool is_descending, cci_counter_t *counter)
{
	for (uint64_t i = 0; i < count; i++) {
		uint64_t tag = is_descending ? count - 1 - i : i;

		POST(&server, RECV, .tag = tag << 20, PART((uint64_t *)values + tag, 8),
		     .counter = counter, .connection = tag % 2 ? pair.server : NULL);
	}
}

static void match_in_reverse(bool are_posted_first)
{
	const uint32_t count = scaled(100000, 1000);
	uint64_t *values = (uint64_t *)scratch(count * sizeof(*values));
	cci_counter_t *received = counter_open(&server);

	if (are_posted_first)
		receive_tags(values, count, false, received);
	send_tags(count, are_posted_first);
	if (!are_posted_first)
		receive_tags(values, count, true, received);
	EXPECT_COUNTS(received, count, 0);
	for (uint32_t i = 0; i < count; i++)
		REQUIRE(values[i] == i, "receive %u got another message", i);
}

START_TEST(hundred_thousand_entries_match_in_reverse_order)
{
	match_in_reverse(true);
	match_in_reverse(false);
	expect_drained(&client);
}
END_TEST

/* Like the node's own URI, on another loopback address or with another number. */
static const char *neighbour_uri(const struct node *node, uint32_t number)
{
	static char uri[2 * NODE_URI_BYTES];
	const char *host = strstr(node->uri, "://") + 3;

	if (traits.has_ports)
		snprintf(uri, sizeof(uri), "%.*s127.%u.%u.%u%s", (int)(host - node->uri), node->uri,
			 1 + (number >> 16), number >> 8 & 0xff, number & 0xff, strchr(host, ':'));
	else
		snprintf(uri, sizeof(uri), "%.*s/%u", (int)(strrchr(host, '/') - node->uri),
			 node->uri, 1000 + number);
	return uri;
}

START_TEST(million_unused_addresses_cost_under_100_bytes_each)
{
	/* The vector is the same on every transport, so one of them takes the time to fill it. */
	const uint32_t count = IS_PLAIN_BUILD && traits.is_udp ? 1000000 : 100000;
	struct node node = node_open_addressed(NULL);
	/* A name without a port is kept whole, and its length depends on the host's name. */
	size_t name_bytes = traits.has_ports ? 0 : strlen(neighbour_uri(&node, count));
	size_t limit = name_bytes > 40 ? name_bytes + 60 : 100;
	size_t before = usage_memory_bytes();

	for (uint32_t i = 0; i < count; i++)
		REQUIRE(address_insert(&node, neighbour_uri(&node, i)) == i + 1,
			"entry %u is out of turn", i);
	ck_assert_uint_lt((usage_memory_bytes() - before) / count, limit);
	for (uint32_t i = 0; i < count; i += 997)
		REQUIRE(address_insert(&node, neighbour_uri(&node, i)) == i + 1,
			"entry %u was lost", i);

	cci_address_t self = address_insert(&node, node.uri);

	POST(&node, RECV, .address = self, .context = CONTEXT(1));
	POST(&node, SEND, .address = self, .flags = CCI_FLAG_BLOCKING);
	ck_assert_uint_eq(EXPECT_NEXT(&node, MATCH, 1, CCI_SUCCESS).details.address, count + 1);
}
END_TEST

void add_scale_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "scale", setup_pair);

	tcase_set_tags(topic, "bulk");
	tcase_add_test(topic, hundred_thousand_entries_match_in_reverse_order);
	/* Other devices cannot reach that many places on this host. */
	if (!device.ip || strcmp(device.ip, "127.0.0.1") == 0)
		tcase_add_test(topic, million_unused_addresses_cost_under_100_bytes_each);
}
