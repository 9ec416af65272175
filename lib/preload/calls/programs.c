/* The calls that start and end threads and programs. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/process.h"

#include <alloca.h>

struct start {
	void *(*routine)(void *argument);
	void *argument;
};

static void *start_inside(void *allocated)
{
	const struct start start = *(struct start *)allocated;

	this_thread.is_inside = true;
	free(allocated);
	return start.routine(start.argument);
}

HOOK int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
			void *(*routine)(void *), void *restrict argument)
{
	if (!this_thread.is_inside)
		return REAL(pthread_create)(thread, attributes, routine, argument);

	struct start *start = malloc(sizeof(*start));

	if (!start)
		return EAGAIN;
	*start = (struct start){routine, argument};

	int error = REAL(pthread_create)(thread, attributes, start_inside, start);

	if (error)
		free(start);
	return error;
}

/* Our threads would keep the process alive after the program's last one. */
HOOK void pthread_exit(void *result)
{
	if (shim_is_on && gettid() == getpid())
		process_turn_off();
	REAL(pthread_exit)(result);
	abort();
}

HOOK int daemon(int keeps_directory, int keeps_streams)
{
	process_prepare_daemon();
	return REAL(daemon)(keeps_directory, keeps_streams);
}

HOOK void _exit(int status)
{
	process_prepare_exit();
	REAL(_exit)(status);
	abort();
}

HOOK void _Exit(int status)
{
	_exit(status);
}

HOOK int execve(const char *path, char *const arguments[], char *const environment[])
{
	process_prepare_exec();
	return process_resume(REAL(execve)(path, arguments, environment));
}

HOOK int execveat(int directory, const char *path, char *const arguments[],
		  char *const environment[], int flags)
{
	process_prepare_exec();
	return process_resume(REAL(execveat)(directory, path, arguments, environment, flags));
}

HOOK int fexecve(int fd, char *const arguments[], char *const environment[])
{
	process_prepare_exec();
	return process_resume(REAL(fexecve)(fd, arguments, environment));
}

HOOK int execvpe(const char *name, char *const arguments[], char *const environment[])
{
	process_prepare_exec();
	return process_resume(REAL(execvpe)(name, arguments, environment));
}

HOOK int execv(const char *path, char *const arguments[])
{
	return execve(path, arguments, environ);
}

HOOK int execvp(const char *name, char *const arguments[])
{
	return execvpe(name, arguments, environ);
}

/* The heap may be locked in a forked child, so the array is on the stack. */
static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *path,
		     const char *first, va_list rest, bool has_environment)
{
	size_t count = 1;
	va_list counting;

	va_copy(counting, rest);
	for (const char *word = first; word; word = va_arg(counting, const char *))
		count++;
	va_end(counting);

	char **arguments = alloca(count * sizeof(*arguments));

	arguments[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		arguments[i] = va_arg(rest, char *);
	return exec(path, arguments, has_environment ? va_arg(rest, char *const *) : environ);
}

HOOK int execl(const char *path, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);

	int result = exec_list(execve, path, first, rest, false);

	va_end(rest);
	return result;
}

HOOK int execle(const char *path, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);

	int result = exec_list(execve, path, first, rest, true);

	va_end(rest);
	return result;
}

HOOK int execlp(const char *name, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);

	int result = exec_list(execvpe, name, first, rest, false);

	va_end(rest);
	return result;
}

HOOK int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int fd, int copy)
{
	pin_descriptor(fd, PIN_HAND_OVER);
	return REAL(posix_spawn_file_actions_adddup2)(actions, fd, copy);
}

HOOK int posix_spawn(pid_t *restrict child, const char *restrict path,
		     const posix_spawn_file_actions_t *restrict actions,
		     const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],
		     char *const environment[restrict])
{
	process_prepare_spawn();
	return REAL(posix_spawn)(child, path, actions, attributes, arguments, environment);
}

HOOK int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
		      const posix_spawnattr_t *attributes, char *const arguments[],
		      char *const environment[])
{
	process_prepare_spawn();
	return REAL(posix_spawnp)(child, name, actions, attributes, arguments, environment);
}

/* A program may look these up, and find ours where the C library has none. */

HOOK int pidfd_spawn(int *restrict child, const char *restrict path,
		     const posix_spawn_file_actions_t *restrict actions,
		     const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],
		     char *const environment[restrict])
{
	__typeof__(pidfd_spawn) *spawn = NULL;

	real_find("pidfd_spawn", (void *)&spawn);
	if (!spawn)
		return ENOSYS;
	process_prepare_spawn();
	return spawn(child, path, actions, attributes, arguments, environment);
}

HOOK int pidfd_spawnp(int *restrict child, const char *restrict name,
		      const posix_spawn_file_actions_t *restrict actions,
		      const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],
		      char *const environment[restrict])
{
	__typeof__(pidfd_spawnp) *spawn = NULL;

	real_find("pidfd_spawnp", (void *)&spawn);
	if (!spawn)
		return ENOSYS;
	process_prepare_spawn();
	return spawn(child, name, actions, attributes, arguments, environment);
}

HOOK int system(const char *command)
{
	process_prepare_spawn();
	return REAL(system)(command);
}

HOOK FILE *popen(const char *command, const char *mode)
{
	process_prepare_spawn();
	return REAL(popen)(command, mode);
}
