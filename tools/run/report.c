#include "report.h"

#include "preload/stats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct stats *totals;
static int totals_fd;

bool report_open(void)
{
	char path[64];
	int created = memfd_create("cci-run-stats", MFD_CLOEXEC);
	/* If stderr is closed, the report must not land in the file. */
	int fd = created < 0 ? -1 : fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (created >= 0)
		(void)close(created);
	if (fd < 0 || ftruncate(fd, sizeof(*totals)) < 0)
		return false;
	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (totals == MAP_FAILED)
		return false;
	totals_fd = fd;
	totals->magic = STATS_MAGIC;
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	return setenv(STATS_VARIABLE, path, 1) == 0;
}

static void print(void)
{
	fprintf(stderr, "cci-run: %-5s %15s %15s\n", "path", "bytes sent", "bytes received");
	for (enum path path = PATH_TCP; path < PATH_COUNT; path++)
		fprintf(stderr, "cci-run: %-5s %15" PRIu64 " %15" PRIu64 "\n", path_name(path),
			totals->bytes[path][OUTWARD], totals->bytes[path][INWARD]);
	fprintf(stderr,
		"cci-run: connections: %" PRIu64 " moved, %" PRIu64 " went back, %" PRIu64
		" reset\n",
		totals->moved, totals->returned, totals->reset);
}

/* What comes from the terminal has reached the child too, but for a session leader's hang-up. */
static bool is_only_ours(const siginfo_t *info, pid_t child)
{
	if (info->si_code > 0)
		return info->si_signo == SIGHUP && getsid(0) == getpid();
	return info->si_signo != SIGCHLD && info->si_pid != child;
}

/* A pipe or a socket that the program closes must not stay open here. */
static void close_inherited(void)
{
	for (int fd = 0; fd < totals_fd; fd++)
		if (fd != STDERR_FILENO)
			(void)close(fd);
	closefrom(totals_fd + 1);
}

static int await(pid_t child, const sigset_t *signals)
{
	int status = 0;
	siginfo_t info;

	while (waitpid(child, &status, WNOHANG) == 0) {
		if (sigwaitinfo(signals, &info) > 0 && is_only_ours(&info, child))
			(void)kill(child, info.si_signo);
	}
	return status;
}

static _Noreturn void end_as(int status)
{
	sigset_t only;

	if (!WIFSIGNALED(status))
		exit(WEXITSTATUS(status));
	(void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	(void)signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	(void)raise(WTERMSIG(status));
	exit(128 + WTERMSIG(status));
}

bool report_supervise(void)
{
	static const int passed_on[] = {SIGHUP,	 SIGINT,   SIGQUIT, SIGTERM, SIGUSR1,
					SIGUSR2, SIGWINCH, SIGALRM, SIGCHLD};
	const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigset_t signals;
	sigset_t earlier;

	sigemptyset(&signals);
	for (size_t i = 0; i < sizeof(passed_on) / sizeof(*passed_on); i++)
		sigaddset(&signals, passed_on[i]);
	sigprocmask(SIG_BLOCK, &signals, &earlier);

	pid_t child = fork();

	if (child > 0) {
		close_inherited();

		int status = await(child, &signals);

		print();
		end_as(status);
	}
	(void)signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &earlier, NULL);
	/* Whoever kills cci-run means the program. */
	return child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}
