/* What the kernel says about a TCP socket, and the two ways to end one visibly. */
#ifndef PRELOAD_KERNEL_H
#define PRELOAD_KERNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

enum audit {
	AUDIT_AGREES,
	AUDIT_DIFFERS, /* some bytes have passed the shim by */
	AUDIT_UNSURE   /* the counts would not hold still */
};

enum audit kernel_audit_reads(int fd, uint64_t counted);
enum audit kernel_audit_writes(int fd, uint64_t counted, bool has_connected);

/* POLLIN, POLLOUT, POLLRDHUP, POLLERR and POLLHUP, as they are now. */
uint32_t kernel_events(int fd);
uint64_t kernel_unread(int fd);
uint64_t kernel_unacked(int fd);
int kernel_option(int fd, int level, int name);
/* SO_RCVTIMEO or SO_SNDTIMEO, or NEVER. */
uint64_t kernel_timeout_ns(int fd, int name);

/* Whether only the kernel can honour the option. */
bool kernel_owns_option(int level, int name);
/* Whether it is established and has none of those options, nor signal-driven I/O. */
bool kernel_can_let_go(int fd);

void kernel_set_linger(int fd, struct linger linger);
/* Both ends get ECONNRESET, whoever else holds the socket. False if that must wait for its close.
 */
bool kernel_reset(int fd);

#endif
