/* The plugin's system calls, as this program sees and bends them. */
#ifndef TESTS_SM_CALLS_H
#define TESTS_SM_CALLS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct calls {
	atomic_uint bells; /* wake-ups sent */
	atomic_uint looks; /* at an epoll set, without waiting */
	atomic_uint reads; /* of another process's memory */
	atomic_size_t bytes_read;

	atomic_int bell_error;
	atomic_int read_error;		   /* for those reads to give, if not 0 */
	_Atomic pid_t read_instead;	   /* the process that they reach, if not 0 */
	void (*_Atomic before_read)(void); /* is run once, before the next that is not a probe */
	atomic_bool lacks_pages;	   /* MADV_POPULATE_WRITE fails */
};

extern struct calls calls;

#endif
