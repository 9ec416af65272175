#include "support/child.h"

#include "support/expect.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct child child_start(void (*body)(int channel, const void *argument), const void *argument)
{
	int ends[2];

	EXPECT_SYSCALL(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
	pid_t pid = fork();

	EXPECT_SYSCALL(pid);
	if (pid == 0) {
		EXPECT_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
		close(ends[0]);
		body(ends[1], argument);
		exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	return (struct child){.pid = pid, .channel = ends[0]};
}

static int wait_for(const struct child *child, int options)
{
	int status = 0;

	EXPECT_SYSCALL(waitpid(child->pid, &status, options));
	return status;
}

void child_pause(const struct child *child)
{
	EXPECT_SYSCALL(kill(child->pid, SIGSTOP));
	int status = wait_for(child, WUNTRACED);

	REQUIRE(WIFSTOPPED(status), "the child had ended, with status %#x", status);
}

void child_resume(const struct child *child)
{
	EXPECT_SYSCALL(kill(child->pid, SIGCONT));
}

void child_kill(const struct child *child)
{
	EXPECT_SYSCALL(kill(child->pid, SIGKILL));
	int status = wait_for(child, 0);

	REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL,
		"the child had ended, with status %#x", status);
	close(child->channel);
}

void child_join(const struct child *child)
{
	int status = wait_for(child, 0);

	REQUIRE(status == 0, "the child ended with status %#x", status);
	close(child->channel);
}

void channel_send(int channel, const void *message, size_t length)
{
	EXPECT_SYSCALL(send(channel, message, length, MSG_NOSIGNAL));
}

void channel_receive(int channel, void *message, size_t length)
{
	REQUIRE(recv(channel, message, length, 0) == (ssize_t)length, "the other process has gone");
}

void *shared_memory(size_t length)
{
	void *memory =
		mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	REQUIRE(memory != MAP_FAILED, "mmap: %s", strerror(errno));
	return memory;
}
