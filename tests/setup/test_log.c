/* What reaches stderr. */
#include "fixture.h"
#include "sys/log.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *log_each_kind(const char *debug)
{
	setenv("CCI_DEBUG", debug, 1);
	capture_start();
	log_configure();
	log_write(CCI_CTP_LOG_ERR, "e");
	log_write(CCI_CTP_LOG_WARN, "w");
	log_write(CCI_CTP_LOG_CONN, "c%d", 1);
	log_write(CCI_CTP_LOG_FUNC, "f");
	return capture_stop();
}

#define ALWAYS "cci: error: e\ncci: warning: w\n"

START_TEST(cci_debug_adds_to_errors_and_warnings)
{
	ck_assert_str_eq(log_each_kind(",msg, CONN"), ALWAYS "cci: conn: c1\n");
	ck_assert_str_eq(log_each_kind("all"), ALWAYS "cci: conn: c1\ncci: func: f\n");
	ck_assert_str_eq(log_each_kind(""), ALWAYS);
	assert_contains(log_each_kind("con"), "CCI_DEBUG: \"con\" is unknown; choose from");
}
END_TEST

START_TEST(control_characters_are_escaped)
{
	capture_start();
	log_write(CCI_CTP_LOG_ERR, "%s", "a\nb\x1b[2J\x7f\xc2\x9b \xc3\xa9");
	ck_assert_str_eq(capture_stop(), "cci: error: a\\x0ab\\x1b[2J\\x7f\\xc2\\x9b \xc3\xa9\n");
}
END_TEST

START_TEST(a_line_of_any_length_is_one_write)
{
	static char text[10000];
	static char line[sizeof(text)];
	ssize_t length;
	int ends[2];

	memset(text, '\t', sizeof(text) - 1);
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends), 0);
	dup2(ends[0], STDERR_FILENO);
	log_write(CCI_CTP_LOG_ERR, "%s", text);
	length = read(ends[1], line, sizeof(line));
	ck_assert(length > 1000 && length <= 4096);
	ck_assert_str_eq(line + length - 5, "\\x09\n");
	ck_assert_int_eq(read(ends[1], line, sizeof(line)), -1);
}
END_TEST

START_TEST(a_closed_pipe_raises_no_signal_and_leaves_errno)
{
	sigset_t blocked;
	int ends[2];
	int after;

	signal(SIGPIPE, SIG_DFL);
	ck_assert_int_eq(pipe(ends), 0);
	dup2(ends[1], STDERR_FILENO);
	close(ends[0]);
	errno = EDOM;
	log_write(CCI_CTP_LOG_ERR, "nobody listens");
	after = errno;
	ck_assert_int_eq(after, EDOM);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	ck_assert(!sigismember(&blocked, SIGPIPE));
}
END_TEST

int main(void)
{
	TCase *tests = fixture_case("log");

	tcase_add_test(tests, cci_debug_adds_to_errors_and_warnings);
	tcase_add_test(tests, control_characters_are_escaped);
	tcase_add_test(tests, a_line_of_any_length_is_one_write);
	tcase_add_test(tests, a_closed_pipe_raises_no_signal_and_leaves_errno);
	return fixture_run("log", tests);
}
