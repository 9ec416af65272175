#include "terminal.h"

#include "sys/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The other screen, with no cursor and no wrapping of long lines; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static const struct {
	const char *bytes;
	enum key key;
} keys[] = {
	{"q", KEY_QUIT},      {"c", KEY_CONNECTIONS},
	{"k", KEY_UP},	      {"\033[A", KEY_UP},
	{"j", KEY_DOWN},      {"\033[B", KEY_DOWN},
	{"b", KEY_PAGE_UP},   {"\033[5~", KEY_PAGE_UP},
	{" ", KEY_PAGE_DOWN}, {"\033[6~", KEY_PAGE_DOWN},
	{"g", KEY_FIRST},     {"G", KEY_LAST},
};

static struct termios original;
static bool has_keyboard;
static char typed[64]; /* and not yet taken */

bool terminal_is_usable(void)
{
	const char *type = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(type && strcmp(type, "dumb") == 0);
}

/* This and the next two are safe in a signal handler. A failure shows at the next drawing. */
static void say(const char *bytes)
{
	ssize_t written = write(STDOUT_FILENO, bytes, strlen(bytes));

	(void)written;
}

static void take_over(void)
{
	struct termios settings = original;

	settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	settings.c_cc[VMIN] = 1;
	settings.c_cc[VTIME] = 0;
	if (has_keyboard)
		tcsetattr(STDIN_FILENO, TCSANOW, &settings);
	say(ENTER);
}

void terminal_leave(void)
{
	say(LEAVE);
	if (has_keyboard)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

/* Lets the signal do what it would have done, which returns only after a suspension. */
static void step_aside(int number)
{
	const int error = errno;
	struct sigaction ours;
	sigset_t this_one;

	sigemptyset(&this_one);
	sigaddset(&this_one, number);
	terminal_leave();
	sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &this_one, NULL);
	sigaction(number, &ours, NULL);
	take_over();
	errno = error;
}

static void end_the_wait(int number)
{
	(void)number;
}

void terminal_enter(void)
{
	static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
	struct sigaction action = {.sa_handler = step_aside, .sa_flags = SA_RESTART};

	has_keyboard = tcgetattr(STDIN_FILENO, &original) == 0;
	for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++)
		sigaction(endings[i], &action, NULL);
	action.sa_handler = end_the_wait;
	sigaction(SIGWINCH, &action, NULL);
	take_over();
}

struct terminal_size terminal_size(void)
{
	struct winsize size = {0};

	(void)ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct terminal_size){size.ws_row ? size.ws_row : 24U,
				      size.ws_col ? size.ws_col : 80U};
}

static enum key take_key(void)
{
	enum key key = KEY_NONE;
	size_t length = 1;

	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys) && key == KEY_NONE; i++) {
		if (strncmp(typed, keys[i].bytes, strlen(keys[i].bytes)) == 0) {
			key = keys[i].key;
			length = strlen(keys[i].bytes);
		}
	}
	memmove(typed, typed + length, sizeof(typed) - length);
	return key;
}

enum key terminal_wait(uint64_t duration_ns)
{
	struct pollfd input = {.fd = has_keyboard ? STDIN_FILENO : -1, .events = POLLIN};
	const struct timespec wait = clock_timespec(duration_ns);

	if (typed[0])
		return take_key();
	if (ppoll(&input, 1, &wait, NULL) <= 0)
		return KEY_NONE;
	memset(typed, 0, sizeof(typed));
	return read(STDIN_FILENO, typed, sizeof(typed) - 1) > 0 ? take_key() : KEY_QUIT;
}
