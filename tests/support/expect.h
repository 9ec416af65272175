/*
 * Assertions and waiting. Check's own assertions write to a file each time that they pass, which
 * is too slow for loops; these cost nothing until they fail.
 */
#ifndef SUPPORT_EXPECT_H
#define SUPPORT_EXPECT_H

#include <cci/ext.h>
#include <check.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
	/* For what must happen. It is only spent on a failure, so it allows for any load. */
	PATIENCE_MS = 30000,
	/* For what must not happen. */
	QUIET_MS = 50
};

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB(count) ((size_t)(count) << 10)
#define MIB(count) ((size_t)(count) << 20)

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT_STATUS(call, status) expect_status_at(__FILE__, __LINE__, #call, (call), (status))
#define EXPECT_OK(call) EXPECT_STATUS(call, CCI_SUCCESS)
/* For system calls, which give -1 and set errno. */
#define EXPECT_SYSCALL(call) REQUIRE((call) != -1, "%s: %s", #call, strerror(errno))

#define WAIT_UNTIL(condition)                                                                      \
	for (uint64_t give_up_ms = now_ms() + PATIENCE_MS; !(condition); sleep_ms(1))              \
	REQUIRE(now_ms() < give_up_ms, "waited in vain for %s", #condition)

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void expect_status_at(const char *file, int line, const char *call, int actual,
		      cci_status_t expected);

/* Chooses a count, size or time. In tests/rdma-guest, all runs some tens of times more slowly. */
uint32_t scaled(uint32_t native, uint32_t emulated);

uint64_t now_ms(void);
void sleep_ms(uint32_t duration_ms);
struct timeval timeval_from_ms(uint32_t duration_ms);

#endif
