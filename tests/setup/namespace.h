/* A private host for each test: its own interfaces, routes and host names, and no way out. */
#ifndef SETUP_NAMESPACE_H
#define SETUP_NAMESPACE_H

#include "load.h"

/* Like fixture_run, with each test in new namespaces; or says that it skips them. */
int namespace_run(const char *name, const TTest *const *tests, int count);

/* Covers a directory of /proc or /sys, for this test only, with a new one of the given name. */
void cover_directory(const char *path, const char *name);

/* Runs lines for ip -batch. */
void ip(const char *commands);

/*
 * Brings up lo, and these in this order, each with a peer that has only a link-local address:
 *   bridge0  172.17.0.1
 *   eth0     192.0.2.10, 192.0.2.11, 2001:db8::10 and fe80::10; MTU 9000; the default route
 * The name "dual" has 2001:db8::10 and 192.0.2.10, and "elsewhere" has 198.51.100.1.
 */
void make_typical_host(void);

#endif
