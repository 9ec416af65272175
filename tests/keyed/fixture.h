/* What the topics of the keyed suite share. Each test runs in a fresh process. */
#ifndef KEYED_FIXTURE_H
#define KEYED_FIXTURE_H

#include "support/key.h"
#include "support/pattern.h"
#include "support/peer.h"
#include "support/runner.h"

#define EXPECT_TEXT(text, part) REQUIRE(strstr(text, part), "no \"%s\" in: %.2000s", part, text)

enum transport {
	SOCK,
	TCP,
	AUTO,
	TRANSPORTS
};

extern const struct device_spec devices[TRANSPORTS];

/* Adds a device whose key file has this text. NULL means no key_file. */
struct key_file device_add(const char *name, enum transport transport, const char *keys);
struct node node_open_on(const char *device_name);

/* These give text that lasts until the next call of either. */
const char *text_of(const char *path);
/* Everything that the library has logged in this test, with CCI_DEBUG=all. */
const char *log_text(void);

void setup_log(void);
void teardown_library(void);

void add_admission_tests(Suite *suite);
void add_guard_tests(Suite *suite);
void add_setting_tests(Suite *suite);
void add_slow_file_tests(Suite *suite);

#endif
