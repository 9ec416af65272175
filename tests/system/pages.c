#include "system.h"

#include <unistd.h>

void __asan_init(void) __attribute__((weak));

/* Whether the kernel has huge pages to give is up to the moment; that they are asked for is not. */
static size_t mappings_for_huge_pages(void)
{
	size_t count = 0;

	for (const char *at = file_text("/proc/self/smaps"); (at = strstr(at, " hg ")); at++)
		count++;
	return count;
}

static void queue_and_take(cci_connection_t *connection, const struct node *client,
			   const struct node *server, uint32_t count)
{
	send_series(connection, count, KIB(32), 0);
	expect_completions(client, count, CCI_SUCCESS);
	expect_messages(server, count, KIB(32));
}

START_TEST(only_a_deep_queue_takes_huge_pages_and_closing_frees_them)
{
	/* AddressSanitizer must see every block by itself. */
	bool can_take = !__asan_init && access("/sys/kernel/mm/transparent_hugepage", F_OK) == 0;
	size_t before = mappings_for_huge_pages();

	library_start(&sock_device, NULL);

	struct node client = node_open();
	struct node server = node_open();
	struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	queue_and_take(pair.client, &client, &server, 16);
	ck_assert_uint_eq(mappings_for_huge_pages(), before);
	queue_and_take(pair.client, &client, &server, 256);
	ck_assert_int_eq(mappings_for_huge_pages() > before, can_take);
	EXPECT_OK(cci_finalize());
	ck_assert_uint_eq(mappings_for_huge_pages(), before);
}
END_TEST

void add_page_tests(Suite *suite)
{
	tcase_add_test(add_topic(suite, "pages"),
		       only_a_deep_queue_takes_huge_pages_and_closing_frees_them);
}
