/* What reaches the log, and where that is. */
#include "fixture.h"
#include "sys/log.h"
#include "sys/log_repeats.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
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

/* Gives what reached stderr. */
static const char *log_to(const char *name)
{
	setenv("CCI_LOG_FILE", name, 1);
	capture_start();
	log_configure();
	log_write(CCI_CTP_LOG_ERR, "e");
	log_close();
	return capture_stop();
}

START_TEST(the_file_is_a_stream_or_a_path_with_host_and_pid)
{
	char host[65] = "";
	char path[128];
	char line[64];

	ck_assert_str_eq(log_to("stderr"), "cci: error: e\n");
	ck_assert_str_eq(log_to(""), "cci: error: e\n");
	ck_assert_ptr_nonnull(freopen("out", "w", stdout));
	ck_assert_str_eq(log_to("stdout"), "");
	ck_assert_str_eq(read_text("out"), "cci: error: e\n");

	ck_assert_int_eq(mkdir("50%", 0700) || chdir("50%"), 0);
	gethostname(host, sizeof(host) - 1);
	snprintf(path, sizeof(path), "%s-%d-%%p.log", host, (int)getpid());
	snprintf(line, sizeof(line), " [%d] cci: error: e\n", (int)getpid());
	write_text(path, "earlier\n");
	ck_assert_str_eq(log_to("%h-%p-%%p.log"), "");
	assert_contains(read_text(path), "earlier\n");
	assert_contains(read_text(path), line);
}
END_TEST

START_TEST(a_file_that_fails_is_reported_and_no_line_is_lost)
{
	static char too_long[5000];
	const char *const cases[][2] = {
		{"absent/log", "/absent/log: No such file or directory"},
		{"log-%x", "only %h, %p and %% may"},
		{"log-%", "only %h, %p and %% may"},
		{"fifo", "/fifo: No such device"},
		{"/dev/full", "cannot write to /dev/full: No space left"},
		{too_long, "File name too long"},
	};

	memset(too_long, 'x', sizeof(too_long) - 1);
	ck_assert_int_eq(mkfifo("fifo", 0600), 0);
	for (int i = 0; i < COUNT(cases); i++) {
		const char *text = log_to(cases[i][0]);

		assert_contains(text, "cci: warning: CCI_LOG_FILE: cannot ");
		assert_contains(text, cases[i][1]);
		assert_contains(text, "; logging to stderr\ncci: error: e\n");
	}
}
END_TEST

START_TEST(a_file_at_the_size_limit_raises_no_signal)
{
	enum {
		LIMIT = 1 << 20
	};

	write_text("log", "");
	ck_assert_int_eq(truncate("log", LIMIT), 0);
	ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}), 0);
	assert_contains(log_to("log"), "File too large; logging to stderr\ncci: error: e\n");
}
END_TEST

#define FIVE(line) line line line line line

START_TEST(repeats_are_counted_but_other_lines_and_traces_are_not_held_back)
{
	setenv("CCI_DEBUG", "msg", 1);
	capture_start();
	log_configure();
	for (int i = 0; i < 1000; i++)
		log_write(CCI_CTP_LOG_WARN, "w%d", i == 500);
	for (int i = 0; i < 6; i++)
		log_write(CCI_CTP_LOG_MSG, "m");
	log_close();
	ck_assert_str_eq(
		capture_stop(),
		FIVE("cci: warning: w0\n") "cci: warning: w1\n" FIVE(
			"cci: msg: m\n") "cci: msg: m\ncci: warning: suppressed 994 more of: w0\n");
}
END_TEST

static uint64_t accounted[100];

static void account(const char *label, const char *quote, uint64_t suppressed)
{
	(void)label;
	accounted[strtoul(quote, NULL, 10)] += suppressed;
}

START_TEST(a_line_is_shown_again_after_its_period)
{
	struct repeats repeats = {.tell = account};
	const char *label = "label";

	for (int i = 0; i < 8; i++)
		ck_assert_int_eq(repeats_admit(&repeats, label, "7", 0), i < REPEATS_SHOWN);
	repeats_expire(&repeats, REPEATS_PERIOD_NS - 1);
	ck_assert_uint_eq(accounted[7], 0);
	repeats_expire(&repeats, REPEATS_PERIOD_NS);
	ck_assert_uint_eq(accounted[7], 3);
	ck_assert(repeats_admit(&repeats, label, "7", REPEATS_PERIOD_NS));
}
END_TEST

START_TEST(every_line_is_shown_or_counted)
{
	struct repeats repeats = {.tell = account};
	uint64_t written[COUNT(accounted)] = {0};
	uint64_t shown_of_flood = 0;
	uint64_t now_ns = 0;
	uint64_t seed = 5;

	for (int i = 0; i < 100000; i++) {
		uint64_t line = i % 2 ? 0 : random_below(&seed, 1 + random_below(&seed, 100));
		char text[8];

		snprintf(text, sizeof(text), "%u", (unsigned)line);
		now_ns += MILLISECOND;
		repeats_expire(&repeats, now_ns);

		bool shown = repeats_admit(&repeats, "label", text, now_ns);

		written[line]++;
		accounted[line] += shown;
		shown_of_flood += shown && line == 0;
	}
	repeats_expire(&repeats, NEVER);
	ck_assert_mem_eq(accounted, written, sizeof(written));
	ck_assert_uint_eq(shown_of_flood, REPEATS_SHOWN * (now_ns / REPEATS_PERIOD_NS));
}
END_TEST

int main(void)
{
	TCase *tests = fixture_case("log");

	tcase_add_test(tests, cci_debug_adds_to_errors_and_warnings);
	tcase_add_test(tests, control_characters_are_escaped);
	tcase_add_test(tests, a_line_of_any_length_is_one_write);
	tcase_add_test(tests, a_closed_pipe_raises_no_signal_and_leaves_errno);
	tcase_add_test(tests, the_file_is_a_stream_or_a_path_with_host_and_pid);
	tcase_add_test(tests, a_file_that_fails_is_reported_and_no_line_is_lost);
	tcase_add_test(tests, a_file_at_the_size_limit_raises_no_signal);
	tcase_add_test(tests, repeats_are_counted_but_other_lines_and_traces_are_not_held_back);
	tcase_add_test(tests, a_line_is_shown_again_after_its_period);
	tcase_add_test(tests, every_line_is_shown_or_counted);
	return fixture_run("log", tests);
}
