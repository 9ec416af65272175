#include "fixtures.h"

#include "preload/stats.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
	PIECE_BYTES = 50000
};

enum path path;

static const struct stats *shared;
static struct totals at_start;

void totals_open(void)
{
	const char *name = getenv("TEST_PATH");
	const char *file = getenv(STATS_VARIABLE);

	if (!name || !file)
		return;
	path = strcmp(name, "sm") == 0 ? PATH_SM : PATH_SOCK;

	int fd = open(file, O_RDONLY | O_CLOEXEC);

	shared = mmap(NULL, sizeof(*shared), PROT_READ, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		abort();
	close(fd);
}

struct totals totals_now(void)
{
	if (!shared)
		return at_start;
	return (struct totals){shared->bytes[path][OUTWARD] - at_start.sent_on_path,
			       shared->bytes[path][INWARD] - at_start.received_on_path,
			       shared->moved - at_start.moved, shared->returned - at_start.returned,
			       shared->reset - at_start.reset};
}

void totals_reset(void)
{
	at_start = (struct totals){0};
	at_start = totals_now();
}

int listen_on_loopback(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	*address =
		(struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	EXPECT_SYSCALL(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
	EXPECT_SYSCALL(bind(fd, (struct sockaddr *)address, sizeof(*address)));
	EXPECT_SYSCALL(listen(fd, SOMAXCONN));
	EXPECT_SYSCALL(getsockname(fd, (struct sockaddr *)address, &(socklen_t){sizeof(*address)}));
	return fd;
}

int connect_to(const struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	EXPECT_SYSCALL(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
	EXPECT_SYSCALL(connect(fd, (const struct sockaddr *)address, sizeof(*address)));
	return fd;
}

static char say_and_hear(int fd, char letter)
{
	REQUIRE(write(fd, &letter, 1) == 1 && read(fd, &letter, 1) == 1, "a round trip failed: %s",
		strerror(errno));
	return letter;
}

void move(int fd, bool leads)
{
	const uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	char letter = 0;

	for (bool has_moved = !path; leads && !has_moved;) {
		uint64_t before = totals_now().received_on_path;

		REQUIRE(now_ms() < give_up_ms, "the connection does not move");
		say_and_hear(fd, 'a');
		has_moved = totals_now().received_on_path == before + 2;
	}
	if (leads) {
		say_and_hear(fd, 'z');
		return;
	}
	while (letter != 'z')
		REQUIRE(read(fd, &letter, 1) == 1 && write(fd, &letter, 1) == 1,
			"a round trip failed: %s", strerror(errno));
}

struct plan {
	int listener;
	void (*body)(int fd, int channel);
};

static void serve(int channel, const void *argument)
{
	const struct plan *plan = argument;
	int fd = accept4(plan->listener, NULL, NULL, SOCK_CLOEXEC);

	close(plan->listener);
	move(fd, false);
	plan->body(fd, channel);
}

struct remote remote_start(void (*body)(int fd, int channel))
{
	struct sockaddr_in address;
	const struct plan plan = {listen_on_loopback(&address), body};
	struct remote remote = {.child = child_start(serve, &plan)};

	close(plan.listener);
	remote.fd = connect_to(&address);
	move(remote.fd, true);
	return remote;
}

static void *follow(void *fd)
{
	move(*(int *)fd, false);
	return NULL;
}

void local_pair(int fds[2])
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	pthread_t thread;

	fds[0] = connect_to(&address);
	fds[1] = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	close(listener);
	ck_assert_int_eq(pthread_create(&thread, NULL, follow, &fds[1]), 0);
	move(fds[0], true);
	pthread_join(thread, NULL);
}

static uint8_t byte_at(size_t offset)
{
	return (uint8_t)(offset * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

void fill_bytes(uint8_t *bytes, size_t offset, size_t length)
{
	for (size_t i = 0; i < length; i++)
		bytes[i] = byte_at(offset + i);
}

void check_bytes(const uint8_t *bytes, size_t offset, size_t length)
{
	for (size_t i = 0; i < length; i++)
		REQUIRE(bytes[i] == byte_at(offset + i), "byte %zu is wrong", offset + i);
}

void put_bytes(int fd, size_t offset, size_t length)
{
	uint8_t bytes[PIECE_BYTES];

	for (size_t done = 0; done < length; done += PIECE_BYTES) {
		size_t part = length - done < PIECE_BYTES ? length - done : PIECE_BYTES;

		fill_bytes(bytes, offset + done, part);
		REQUIRE(write(fd, bytes, part) == (ssize_t)part, "a write fell short: %s",
			strerror(errno));
	}
}

void take_bytes(int fd, size_t offset, size_t length)
{
	uint8_t bytes[PIECE_BYTES];

	for (size_t done = 0; done < length; done += PIECE_BYTES) {
		size_t part = length - done < PIECE_BYTES ? length - done : PIECE_BYTES;

		REQUIRE(recv(fd, bytes, part, MSG_WAITALL) == (ssize_t)part,
			"a read fell short at %zu: %s", offset + done, strerror(errno));
		check_bytes(bytes, offset + done, part);
	}
}

size_t take_rest(int fd, size_t offset)
{
	uint8_t bytes[PIECE_BYTES];
	size_t done = 0;
	ssize_t count = 0;

	while ((count = read(fd, bytes, sizeof(bytes))) > 0) {
		check_bytes(bytes, offset + done, count);
		done += count;
	}
	if (!count)
		errno = 0;
	return done;
}

void expect_end(int fd)
{
	ssize_t count = read(fd, &(char){0}, 1);

	REQUIRE(count == 0, "%zd and not the end: %s", count, strerror(errno));
}

void find_in_libc(const char *name, void *function)
{
	void *address = dlsym(dlopen(LIBC_SO, RTLD_NOW), name);

	memcpy(function, &address, sizeof(address));
}

ssize_t read_unseen(int fd, void *bytes, size_t length)
{
	__typeof__(read) *function = NULL;

	find_in_libc("read", (void *)&function);
	return function(fd, bytes, length);
}

ssize_t write_unseen(int fd, const void *bytes, size_t length)
{
	__typeof__(write) *function = NULL;

	find_in_libc("write", (void *)&function);
	return function(fd, bytes, length);
}

bool would_reset(int fd)
{
	struct linger linger = {0};

	EXPECT_SYSCALL(syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_LINGER, &linger,
			       &(socklen_t){sizeof(linger)}));
	return linger.l_onoff;
}

void cue(int channel)
{
	channel_send(channel, "", 1);
}

void await_cue(int channel)
{
	channel_receive(channel, &(char){0}, 1);
}

void await_unread(int fd, int count)
{
	int unread = 0;

	WAIT_UNTIL(ioctl(fd, FIONREAD, &unread) == 0 && unread == count);
}

static bool is_asleep(pid_t thread)
{
	char name[64];
	char text[256] = "";

	snprintf(name, sizeof(name), "/proc/%d/stat", thread);

	int fd = open(name, O_RDONLY | O_CLOEXEC);

	EXPECT_SYSCALL(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strstr(text, ") S ") != NULL;
}

void await_asleep(pid_t thread)
{
	WAIT_UNTIL(is_asleep(thread));
}

void expect_exit(pid_t child)
{
	int status = 0;

	EXPECT_SYSCALL(waitpid(child, &status, 0));
	REQUIRE(status == 0, "a child ended with status %#x", status);
}

void echo(int fd, int channel)
{
	uint8_t bytes[PIECE_BYTES];
	ssize_t count = 0;

	(void)channel;
	while ((count = read(fd, bytes, sizeof(bytes))) > 0)
		REQUIRE(write(fd, bytes, count) == count, "an echo fell short: %s",
			strerror(errno));
	EXPECT_SYSCALL(count);
}

void expect_echo(int fd)
{
	put_bytes(fd, 7, 1000);
	take_bytes(fd, 7, 1000);
}

void expect_a_long_talk(void)
{
	struct sockaddr_in address;
	const int listener = listen_on_loopback(&address);
	const int fds[] = {connect_to(&address), accept(listener, NULL, NULL)};

	for (size_t i = 0; i < 200; i++) {
		put_bytes(fds[i % 2], i, 100);
		take_bytes(fds[!(i % 2)], i, 100);
		sleep_ms(1);
	}
}
