#include "sys/log_file.h"

#include "util/stdio_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	PROBLEM_BYTES = 400,
	FILE_MODE = 0666
};

/* Absolute, since a child may have changed directory. Empty for a standard stream. */
static char pattern[PATH_MAX];
static int fd = STDERR_FILENO;
static char problem[PROBLEM_BYTES];
/* What later takes the number of a stream that was closed may be the program's data. */
static bool was_closed[STDERR_FILENO + 1];

bool log_file_is_path(void)
{
	return pattern[0];
}

void log_file_forget(void)
{
	if (!log_file_is_path() || fd < 0)
		return;
	(void)close(fd);
	fd = -1;
}

void log_file_close(void)
{
	log_file_forget();
	pattern[0] = '\0';
	fd = STDERR_FILENO;
}

static bool give_up(const char *action, const char *path, const char *cause)
{
	(void)snprintf(problem, sizeof(problem), "cannot %s %.256s: %s", action, path, cause);
	log_file_close();
	return false;
}

static bool append(char path[PATH_MAX], const char *text, size_t length)
{
	size_t used = strlen(path);

	if (used + length >= PATH_MAX)
		return false;
	memcpy(path + used, text, length);
	path[used + length] = '\0';
	return true;
}

/* Returns what is wrong with the pattern, or NULL. */
static const char *expand(char path[PATH_MAX])
{
	path[0] = '\0';
	for (const char *at = pattern; *at; at++) {
		char field[HOST_NAME_MAX + 1] = {*at};

		if (*at == '%' && *++at != '%') {
			if (*at == 'p')
				(void)snprintf(field, sizeof(field), "%d", (int)getpid());
			else if (*at == 'h')
				(void)gethostname(field, sizeof(field) - 1);
			else
				return "only %h, %p and %% may have a percent sign";
		}
		if (!append(path, field, strlen(field)))
			return strerror(ENAMETOOLONG);
	}
	return NULL;
}

static bool open_path(void)
{
	char path[PATH_MAX];
	const char *mistake = expand(path);

	if (mistake)
		return give_up("open", pattern, mistake);
	/* Without O_NONBLOCK, a FIFO that nobody reads would hang cci_init. */
	fd = NEW_DESCRIPTOR(open(path,
				 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
				 FILE_MODE));
	if (fd < 0)
		return give_up("open", path, strerror(errno));
	(void)fcntl(fd, F_SETFL, O_APPEND);
	return true;
}

/* The directory's own percent signs are doubled. */
static bool start_with_directory(void)
{
	char directory[PATH_MAX];
	bool fits = true;

	if (!getcwd(directory, sizeof(directory)))
		return true;
	for (const char *at = directory; *at && fits; at++)
		fits = *at == '%' ? append(pattern, "%%", 2) : append(pattern, at, 1);
	return fits && append(pattern, "/", 1);
}

bool log_file_open(const char *name)
{
	log_file_close();
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
		was_closed[stream] = !stdio_is_open(stream);
	if (strcmp(name, "stdout") == 0)
		fd = STDOUT_FILENO;
	if (fd == STDOUT_FILENO || !*name || strcmp(name, "stderr") == 0)
		return true;
	fd = -1;
	if ((name[0] != '/' && !start_with_directory()) || !append(pattern, name, strlen(name)))
		return give_up("open", name, strerror(ENAMETOOLONG));
	return open_path();
}

/* A pipe that nobody reads, or a file at the size limit, must not kill the program. */
static int write_without_signal(const char *line, size_t length)
{
	sigset_t signals;
	sigset_t before;
	sigset_t pending;
	int error = 0;

	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &signals, &before);
	sigpending(&pending);
	for (size_t done = 0; done < length && !error;) {
		ssize_t written = write(fd, line + done, length - done);

		if (written > 0)
			done += (size_t)written;
		else if (written == 0 || errno != EINTR)
			error = written == 0 ? EIO : errno;
	}
	if (error == EPIPE || error == EFBIG) {
		sigdelset(&signals, error == EPIPE ? SIGXFSZ : SIGPIPE);
		if (!sigismember(&pending, error == EPIPE ? SIGPIPE : SIGXFSZ))
			sigtimedwait(&signals, NULL, &(struct timespec){0});
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

bool log_file_write(const char *line, size_t length)
{
	if (!log_file_is_path() && was_closed[fd])
		return true;
	if (fd < 0 && !open_path())
		return false;

	int error = write_without_signal(line, length);

	return !error || !log_file_is_path() || give_up("write to", pattern, strerror(error));
}

const char *log_file_problem(void)
{
	return problem;
}
