#include "support/expect.h"

#include <stdarg.h>
#include <time.h>

void fail_at(const char *file, int line, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	_ck_assert_failed(file, line, message, NULL);
	abort();
}

void expect_status_at(const char *file, int line, const char *call, int actual,
		      cci_status_t expected)
{
	char last_error[512];

	if (actual == (int)expected)
		return;
	snprintf(last_error, sizeof(last_error), "%s", cci_last_error());
	fail_at(file, line, "%s is %s, not %s (last error: %s)", call,
		cci_strerror(NULL, (cci_status_t)actual), cci_strerror(NULL, expected), last_error);
}

uint32_t scaled(uint32_t native, uint32_t emulated)
{
	return getenv("RDMA_GUEST_DEV") ? emulated : native;
}

uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void sleep_ms(uint32_t duration_ms)
{
	struct timespec left = {duration_ms / 1000, duration_ms % 1000 * 1000000L};

	while (nanosleep(&left, &left) != 0)
		continue;
}

struct timeval timeval_from_ms(uint32_t duration_ms)
{
	return (struct timeval){duration_ms / 1000, duration_ms % 1000 * 1000L};
}
