/* Runs a fuzz target on each file of a corpus, without libFuzzer. */
#include "support/runner.h"
#include "target.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static glob_t corpus;

START_TEST(input_breaks_no_promise)
{
	const char *path = corpus.gl_pathv[_i];
	FILE *file = fopen(path, "rbe");
	struct stat facts;

	/* A failure ends the process, so the name must be out first. */
	fprintf(stderr, "%s\n", path);
	ck_assert_ptr_nonnull(file);
	ck_assert_int_eq(fstat(fileno(file), &facts), 0);

	size_t size = (size_t)facts.st_size;
	uint8_t *input = malloc(size);

	ck_assert_uint_eq(fread(input, 1, size, file), size);
	fclose(file);
	ck_assert_int_eq(LLVMFuzzerTestOneInput(input, size), 0);
	free(input);
}
END_TEST

int main(int argc, char **argv)
{
	if (argc != 2 || glob(argv[1], 0, NULL, &corpus) != 0) {
		fprintf(stderr, "usage: %s 'PATTERN that matches some inputs'\n", argv[0]);
		return EXIT_FAILURE;
	}

	Suite *suite = suite_create("fuzz");

	tcase_add_loop_test(runner_add_topic(suite, "corpus", NULL, NULL), input_breaks_no_promise,
			    0, (int)corpus.gl_pathc);

	int status = runner_run(suite);

	globfree(&corpus);
	return status;
}
