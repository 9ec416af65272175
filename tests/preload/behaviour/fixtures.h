/* Each test runs on the kernel alone, which checks what it expects, and under the shim. */
#ifndef BEHAVIOUR_FIXTURES_H
#define BEHAVIOUR_FIXTURES_H

#include "preload/path.h"
#include "support/child.h"
#include "support/expect.h"
#include "support/runner.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where connections should move to. TCP if there is no shim. */
extern enum path path;

struct totals {
	uint64_t sent_on_path, received_on_path, moved, returned, reset;
};

void totals_open(void);
/* Of all the test's processes, since it began. */
struct totals totals_now(void);
void totals_reset(void);

int listen_on_loopback(struct sockaddr_in *address);
int connect_to(const struct sockaddr_in *address);

/* Both ends call it, and one leads. It returns once both directions have moved. */
void move(int fd, bool leads);

struct remote {
	int fd;
	struct child child;
};

/* A moved connection to a child, whose body then gets its end and its channel. */
struct remote remote_start(void (*body)(int fd, int channel));
/* A moved connection within this process. */
void local_pair(int fds[2]);

/* A stream's bytes depend on their offsets. These block. */
void put_bytes(int fd, size_t offset, size_t length);
void take_bytes(int fd, size_t offset, size_t length);
/* Reads and checks bytes until the end, and gives how many. Sets errno to the error, or to 0. */
size_t take_rest(int fd, size_t offset);
void expect_end(int fd);
void fill_bytes(uint8_t *bytes, size_t offset, size_t length);
void check_bytes(const uint8_t *bytes, size_t offset, size_t length);

/* The C library's own functions, whose calls are as raw system calls to the shim. */
void find_in_libc(const char *name, void *function);
ssize_t read_unseen(int fd, void *bytes, size_t length);
ssize_t write_unseen(int fd, const void *bytes, size_t length);
/* The kernel's SO_LINGER says that the process's death would reset the connection. */
bool would_reset(int fd);

void cue(int channel);
void await_cue(int channel);
void await_unread(int fd, int count);
void await_asleep(pid_t thread);
void expect_exit(pid_t child);

/* A body that sends back what comes, until the end. */
void echo(int fd, int channel);
void expect_echo(int fd);
/* Uses a new connection for much longer than it takes one to move. */
void expect_a_long_talk(void);

void closing_add(Suite *suite);
void descriptors_add(Suite *suite);
void escapes_add(Suite *suite);
void leftovers_add(Suite *suite);
void processes_add(Suite *suite);
void sandboxes_add(Suite *suite);
void signals_add(Suite *suite);
void strangers_add(Suite *suite);
void threads_add(Suite *suite);
void waits_add(Suite *suite);

#endif
