/* The end of a tool's output. */
#ifndef OUTPUT_FINISH_H
#define OUTPUT_FINISH_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Gives the exit status, and says so if stdout has failed. */
static inline int finish_output(const char *tool)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return EXIT_SUCCESS;
	fprintf(stderr, "%s: cannot write the output: %s\n", tool, strerror(errno));
	return EXIT_FAILURE;
}

#endif
