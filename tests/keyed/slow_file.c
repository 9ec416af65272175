/* A key file on a file system that is slow, or has stopped answering. */
#undef _FORTIFY_SOURCE
#include "fixture.h"
#include "support/usage.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	SLOW_OPEN_MS = 100,
	/* An endpoint reads the file no more often than this. */
	REREAD_MS = 1000
};

static struct key_file slow_file;
static atomic_bool is_slow, is_hung;
static atomic_uint opens_begun, opens_ended;

/* It takes the place of libc's, in the plugins too. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc declares it */
int open(const char *path, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	if ((is_slow || is_hung) && strcmp(path, slow_file.path) == 0) {
		opens_begun++;
		sleep_ms(SLOW_OPEN_MS);
		WAIT_UNTIL(!is_hung);
		opens_ended++;
	}
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static void await_the_next_read(void)
{
	sleep_ms(REREAD_MS + QUIET_MS);
}

START_TEST(a_file_that_hangs_stops_no_traffic_connect_or_destroy)
{
	slow_file = device_add("test", _i, FIRST_KEY);
	library_init();
	struct node server = node_open();
	struct node client = node_open();

	is_hung = true;
	struct pair first = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	WAIT_UNTIL(opens_begun == 2);
	expect_delivery(first.client, &server);
	await_the_next_read();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	expect_delivery(first.server, &client);
	EXPECT_TEXT(log_text(), "keeping the earlier keys");
	EXPECT_OK(cci_finalize());
	ck_assert_uint_eq(opens_ended, 0);
	is_hung = false;
}
END_TEST

START_TEST(an_idle_server_with_a_slow_file_takes_a_new_key_at_the_first_try)
{
	slow_file = device_add("server", _i, FIRST_KEY);
	device_add("old", _i, FIRST_KEY);
	device_add("new", _i, SECOND_KEY);
	library_init();
	struct node server = node_open_on("server");
	struct node old = node_open_on("old");
	struct node new = node_open_on("new");

	is_slow = true;
	pair_open(&old, &server, CCI_CONN_ATTR_RO);
	key_file_rewrite(&slow_file, SECOND_KEY);

	/* Once a later read begins, one that saw the new key is over. */
	const uint32_t earlier_reads = opens_begun;

	WAIT_UNTIL(opens_begun >= earlier_reads + 2);
	expect_delivery(pair_open(&new, &server, CCI_CONN_ATTR_RO).client, &server);
	connect_start(&old, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&old, 1, CCI_ECONNREFUSED);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(no_thread_stays_for_a_file_that_answers_quickly_again)
{
	slow_file = device_add("test", SOCK, FIRST_KEY);
	library_init();
	struct node server = node_open();
	struct node client = node_open();

	usage_mark();
	is_slow = true;
	pair_open(&client, &server, CCI_CONN_ATTR_RO);
	WAIT_UNTIL(opens_ended >= 2);
	is_slow = false;
	WAIT_UNTIL(usage_new_threads().count == 0);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_slow_file_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "slow_file", setup_log, NULL);

	tcase_add_loop_test(topic, a_file_that_hangs_stops_no_traffic_connect_or_destroy, SOCK,
			    AUTO);
	tcase_add_loop_test(topic, an_idle_server_with_a_slow_file_takes_a_new_key_at_the_first_try,
			    SOCK, AUTO);
	tcase_add_test(topic, no_thread_stays_for_a_file_that_answers_quickly_again);
}
