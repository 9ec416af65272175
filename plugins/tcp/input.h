/* Reads a pipe, straight into the destination where that pays. */
#ifndef TCP_INPUT_H
#define TCP_INPUT_H

#include "tcp/state.h"

enum input_outcome {
	INPUT_NONE,
	INPUT_TAKEN,
	INPUT_ENDED /* the pipe is to be lost */
};

/* From progress: gives the core a bounded amount. */
enum input_outcome input_read(struct pipe *pipe);

#endif
