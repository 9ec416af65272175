#include "sys/log.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	ALWAYS_SHOWN = CCI_CTP_LOG_ERR | CCI_CTP_LOG_WARN,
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

static atomic_uint shown = ALWAYS_SHOWN;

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

void log_configure(void)
{
	const char *list = secure_getenv("CCI_DEBUG");
	unsigned bits = ALWAYS_SHOWN;

	while (list && *list) {
		size_t length = strcspn(list, ", ");

		if (length > 0)
			bits |= class_bits(list, length);
		list += length + strspn(list + length, ", ");
	}
	atomic_store_explicit(&shown, bits, memory_order_relaxed);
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

/* stderr may be a pipe that nobody reads any more, and the library never raises SIGPIPE. */
static void write_without_signal(const char *line, size_t length)
{
	sigset_t pipe_only;
	sigset_t before;
	sigset_t pending;
	ssize_t written;

	sigemptyset(&pipe_only);
	sigaddset(&pipe_only, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &pipe_only, &before);
	sigpending(&pending);
	do
		written = write(STDERR_FILENO, line, length);
	while (written < 0 && errno == EINTR);
	if (written < 0 && errno == EPIPE && !sigismember(&pending, SIGPIPE))
		sigtimedwait(&pipe_only, NULL, &(struct timespec){0});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

__attribute__((format(printf, 2, 0))) static void write_line(const char *label, const char *format,
							     va_list arguments)
{
	int saved_errno = errno;
	char text[TEXT_BYTES] = "";
	char line[LINE_BYTES];
	size_t length;

	(void)vsnprintf(text, sizeof(text), format, arguments);
	length = (size_t)snprintf(line, sizeof(line), "cci: %s: ", label);
	length = append_escaped(line, length, (const unsigned char *)text);
	line[length++] = '\n';
	write_without_signal(line, length);
	errno = saved_errno;
}

void log_write(enum cci_ctp_log_class log_class, const char *format, ...)
{
	va_list arguments;

	if (!(atomic_load_explicit(&shown, memory_order_relaxed) & (unsigned)log_class))
		return;
	va_start(arguments, format);
	write_line(class_label((unsigned)log_class), format, arguments);
	va_end(arguments);
}
