#include "sys/log.h"

#include "sys/log_file.h"
#include "sys/log_repeats.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	ALWAYS_SHOWN = CCI_CTP_LOG_ERR | CCI_CTP_LOG_WARN,
	/* In a trace, each line counts. */
	NEVER_SUPPRESSED = CCI_CTP_LOG_MSG | CCI_CTP_LOG_FUNC,
	TEXT_BYTES = 1200,
	ESCAPE_BYTES = 4,
	LINE_BYTES = 4096 /* PIPE_BUF, so that lines of several processes never mix */
};

static const struct log_class {
	const char *name;
	const char *label;
	unsigned bits;
} classes[] = {
	{"err", "error", CCI_CTP_LOG_ERR},
	{"warn", "warning", CCI_CTP_LOG_WARN},
	{"info", "info", CCI_CTP_LOG_INFO},
	{"conn", "conn", CCI_CTP_LOG_CONN},
	{"msg", "msg", CCI_CTP_LOG_MSG},
	{"peer", "peer", CCI_CTP_LOG_PEER},
	{"ep", "ep", CCI_CTP_LOG_EP},
	{"mem", "mem", CCI_CTP_LOG_MEM},
	{"ctp", "ctp", CCI_CTP_LOG_CTP},
	{"func", "func", CCI_CTP_LOG_FUNC},
	{"all", "debug", ~0U},
};

#define CLASS_COUNT (sizeof(classes) / sizeof(classes[0]))

static void tell_suppressed(const char *label, const char *quote, uint64_t suppressed);

atomic_uint log_shown = ALWAYS_SHOWN;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct repeats repeats = {.tell = tell_suppressed};

static unsigned class_bits(const char *name, size_t length)
{
	for (size_t i = 0; i < CLASS_COUNT; i++)
		if (strlen(classes[i].name) == length &&
		    strncasecmp(classes[i].name, name, length) == 0)
			return classes[i].bits;
	log_write(CCI_CTP_LOG_WARN,
		  "CCI_DEBUG: \"%.*s\" is unknown; choose from err, warn, info, conn, msg, peer, "
		  "ep, mem, ctp, func and all",
		  (int)length, name);
	return 0;
}

static void choose_classes(void)
{
	const char *list = secure_getenv("CCI_DEBUG");
	unsigned bits = ALWAYS_SHOWN;

	while (list && *list) {
		size_t length = strcspn(list, ", ");

		if (length > 0)
			bits |= class_bits(list, length);
		list += length + strspn(list + length, ", ");
	}
	atomic_store_explicit(&log_shown, bits, memory_order_relaxed);
}

static const char *class_label(unsigned bits)
{
	size_t i = 0;

	while (!(classes[i].bits & bits))
		i++;
	return classes[i].label;
}

/* U+0080 to U+009F, which terminals obey as they do ESC. */
static bool is_utf8_control(const unsigned char *text)
{
	return text[0] == 0xc2 && text[1] >= 0x80 && text[1] <= 0x9f;
}

/* Returns the new length, which leaves room for the newline. */
static size_t append_escaped(char line[LINE_BYTES], size_t length, const unsigned char *text)
{
	for (size_t i = 0; text[i] && length + ESCAPE_BYTES < LINE_BYTES; i++) {
		if (text[i] < ' ' || text[i] == 0x7f || is_utf8_control(text + i) ||
		    (i > 0 && is_utf8_control(text + i - 1)))
			length += (size_t)snprintf(line + length, ESCAPE_BYTES + 1, "\\x%02x",
						   text[i]);
		else
			line[length++] = (char)text[i];
	}
	return length;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = {0};

	(void)clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

/* A file outlasts the run and may be shared, so its lines say when and who. */
static bool try_line(const char *label, const char *text)
{
	uint64_t now_ns = read_clock(CLOCK_REALTIME);
	char line[LINE_BYTES];
	size_t length = 0;

	if (log_file_is_path())
		length = (size_t)snprintf(line, sizeof(line), "%" PRIu64 ".%06" PRIu64 " [%d] ",
					  now_ns / SECOND, now_ns % SECOND / MICROSECOND,
					  (int)getpid());
	length += (size_t)snprintf(line + length, sizeof(line) - length, "cci: %s: ", label);
	length = append_escaped(line, length, (const unsigned char *)text);
	line[length++] = '\n';
	return log_file_write(line, length);
}

static void tell_problem(void)
{
	char text[TEXT_BYTES] = "";

	(void)snprintf(text, sizeof(text), "CCI_LOG_FILE: %s; logging to stderr",
		       log_file_problem());
	(void)try_line(class_label(CCI_CTP_LOG_WARN), text);
}

static void put_line(const char *label, const char *text)
{
	if (try_line(label, text))
		return;
	tell_problem();
	(void)try_line(label, text);
}

static void tell_suppressed(const char *label, const char *quote, uint64_t suppressed)
{
	char text[TEXT_BYTES] = "";

	(void)snprintf(text, sizeof(text), "suppressed %" PRIu64 " more of: %s", suppressed, quote);
	put_line(label, text);
}

/* Writing is a cancellation point. Returns the state for leave. */
static int enter(void)
{
	int cancel_state = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&lock);
	return cancel_state;
}

static void leave(int cancel_state)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(cancel_state, NULL);
}

void log_write(enum cci_ctp_log_class log_class, const char *format, ...)
{
	if (!log_shows(log_class))
		return;

	const char *label = class_label((unsigned)log_class);
	int saved_errno = errno;
	char text[TEXT_BYTES] = "";
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	int cancel_state = enter();
	uint64_t now_ns = read_clock(CLOCK_MONOTONIC);

	repeats_expire(&repeats, now_ns);
	if ((unsigned)log_class & NEVER_SUPPRESSED || repeats_admit(&repeats, label, text, now_ns))
		put_line(label, text);
	leave(cancel_state);
	errno = saved_errno;
}

void log_configure(void)
{
	const char *name = secure_getenv("CCI_LOG_FILE");
	int cancel_state = enter();

	repeats_expire(&repeats, NEVER);
	if (!log_file_open(name ? name : ""))
		tell_problem();
	leave(cancel_state);
	choose_classes();
}

void log_close(void)
{
	int cancel_state = enter();

	atomic_store_explicit(&log_shown, ALWAYS_SHOWN, memory_order_relaxed);
	repeats_expire(&repeats, NEVER);
	log_file_close();
	leave(cancel_state);
}

/* For a program that never finalizes. It may exit while a thread is stuck writing. */
__attribute__((destructor)) static void tell_at_exit(void)
{
	if (pthread_mutex_trylock(&lock) != 0)
		return;
	repeats_expire(&repeats, NEVER);
	pthread_mutex_unlock(&lock);
}

void log_before_fork(void)
{
	pthread_mutex_lock(&lock);
}

void log_after_fork(bool in_child)
{
	if (in_child) {
		/* The counts are the parent's to tell. */
		memset(repeats.slots, 0, sizeof(repeats.slots));
		log_file_forget();
	}
	pthread_mutex_unlock(&lock);
}
