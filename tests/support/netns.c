#include "support/netns.h"

#include "support/expect.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct netns netns_current(void)
{
	int descriptor = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);

	EXPECT_SYSCALL(descriptor);
	return (struct netns){descriptor};
}

static void return_to(struct netns home)
{
	netns_enter(home);
	close(home.descriptor);
}

bool netns_isolate(void)
{
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};

	if (unshare(CLONE_NEWNET) != 0)
		return false;
	int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool is_up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;

	close(control);
	return is_up;
}

struct netns netns_create(void)
{
	struct netns home = netns_current();

	REQUIRE(netns_isolate(), "cannot make a namespace: %s", strerror(errno));
	struct netns made = netns_current();

	return_to(home);
	return made;
}

void netns_enter(struct netns netns)
{
	EXPECT_SYSCALL(setns(netns.descriptor, CLONE_NEWNET));
}

void netns_run(struct netns netns, const char *format, ...)
{
	struct netns home = netns_current();
	char command[1024];
	char *shell[] = {"sh", "-ec", command, NULL};
	va_list arguments;
	pid_t pid = 0;
	int status = 0;

	va_start(arguments, format);
	int length = vsnprintf(command, sizeof(command), format, arguments);

	va_end(arguments);
	REQUIRE(length < (int)sizeof(command), "too long: %s", command);

	netns_enter(netns);
	int error = posix_spawn(&pid, "/bin/sh", NULL, NULL, shell, environ);

	return_to(home);
	REQUIRE(error == 0, "cannot start a shell: %s", strerror(error));
	EXPECT_SYSCALL(waitpid(pid, &status, 0));
	REQUIRE(status == 0, "failed: %s", command);
}
