#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Output goes to memory files, so a program never blocks on a reader. */
void program_start(struct program *program, const char *const argv[])
{
	*program = (struct program){
		.out_fd = memfd_create("stdout", MFD_CLOEXEC),
		.err_fd = memfd_create("stderr", MFD_CLOEXEC),
	};
	ck_assert(program->out_fd >= 0 && program->err_fd >= 0);
	program->pid = fork();
	if (program->pid == 0) {
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
		    dup2(program->out_fd, STDOUT_FILENO) >= 0 &&
		    dup2(program->err_fd, STDERR_FILENO) >= 0)
			execvp(argv[0], (char *const *)argv);
		perror(argv[0]);
		_exit(127);
	}
	ck_assert_int_gt(program->pid, 0);
}

static void read_text(int fd, char text[OUTPUT_MAX])
{
	ssize_t length = pread(fd, text, OUTPUT_MAX - 1, 0);

	ck_assert_int_ge(length, 0);
	text[length] = '\0';
}

static void read_output(struct program *program)
{
	read_text(program->out_fd, program->out);
	read_text(program->err_fd, program->err);
}

void program_await_output(struct program *program, const char *text)
{
	for (read_output(program); !strstr(program->out, text); read_output(program)) {
		ck_assert_msg(waitpid(program->pid, NULL, WNOHANG) == 0,
			      "it ended without printing \"%s\": %.2000s", text, program->err);
		usleep(2000);
	}
}

void program_start_server(struct program *program, const char *const argv[])
{
	program_start(program, argv);
	program_await_output(program, "\n");

	const char *uri = strstr(program->out, "sock://127.0.0.1:");

	ck_assert_msg(uri, "no loopback URI in: %s", program->out);
	snprintf(program->uri, sizeof(program->uri), "%.*s", (int)strcspn(uri, "\"\n"), uri);
}

void program_wait(struct program *program, int expected_status)
{
	int status = 0;

	ck_assert_int_eq(waitpid(program->pid, &status, 0), program->pid);
	read_output(program);
	close(program->out_fd);
	close(program->err_fd);
	status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	ck_assert_msg(status == expected_status, "status %d, not %d: %.2000s", status,
		      expected_status, program->err);
	/* A sanitizer's report could hide behind a status that was to be a failure anyway. */
	ck_assert_msg(!strstr(program->err, "Sanitizer"), "%.2000s", program->err);
}

void program_stop(struct program *program, int signal_number, int expected_status)
{
	ck_assert_int_eq(kill(program->pid, signal_number), 0);
	program_wait(program, expected_status);
}

void program_run(struct program *program, const char *const argv[], int expected_status)
{
	program_start(program, argv);
	program_wait(program, expected_status);
}
