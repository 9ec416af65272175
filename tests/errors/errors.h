/* Calls that must fail, with a cause, and leave everything working. */
#ifndef ERRORS_ERRORS_H
#define ERRORS_ERRORS_H

#include "support/posting.h"
#include "support/runner.h"

#define EXPECT_REFUSAL(call, status, cause)                                                        \
	do {                                                                                       \
		EXPECT_STATUS(call, status);                                                       \
		REQUIRE(strstr(cci_last_error(), cause), "the cause is: %s", cci_last_error());    \
	} while (0)

void start_on_loopback(void);
/* Requires that no thread or descriptor is left. */
void finish(void);

void add_argument_tests(Suite *suite);
void add_group_tests(Suite *suite);

#endif
