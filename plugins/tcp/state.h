/* An endpoint and its pipes, shared by the files of this directory. */
#ifndef TCP_STATE_H
#define TCP_STATE_H

#include "util/list.h"
#include "util/numbers.h"
#include "util/pool.h"

#include <cci/ctp.h>
#include <sys/epoll.h>

enum {
	SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
	/* The input buffer has this much whatever the segment size, for what is discarded. */
	LEAST_INPUT_BYTES = 64 << 10
};

struct settings {
	uint32_t send_segment_bytes, receive_segment_bytes;
	uint32_t max_iov;
	uint32_t zero_copy_bytes;
	uint32_t poll_batch;
	uint32_t connect_retries;
	bool nodelay;
	int send_buffer_bytes, receive_buffer_bytes; /* 0 leaves it to the kernel's tuning */
	uint32_t mtu;
};

enum __attribute__((packed)) pipe_phase {
	PIPE_CONNECTING,
	PIPE_SILENT, /* accepted, and has yet to make its request */
	PIPE_OPEN,
	PIPE_LINGERING, /* released, with output that the peer's host may still lack */
	PIPE_EVICTED,	/* closed, but a batch of events or the core may still name it */
	PIPE_PHASES
};

struct pipe {
	struct list member; /* of its phase's list */
	struct tcp *tcp;
	struct cci_ctp_connection *connection; /* NULL once released */
	struct batch *backlog;		       /* what the socket had no room for, or NULL */
	uint64_t linger_end_ns;
	int fd;
	uint32_t peeked_bytes; /* that the core has had, and the socket still holds */
	enum pipe_phase phase;
	bool awaits_room;
	bool awaits_answer; /* a client's, which the kernel probes meanwhile */
	bool is_broken;	    /* it sends no more, and progress will find the end of its input */
	bool has_written;   /* since its last input */
	bool heard_little;  /* in that input */
	bool expects_bulk;  /* its last payload was read straight into place */
};

struct tcp {
	struct cci_ctp_endpoint *endpoint;
	struct settings settings;
	union cci_ctp_address local; /* with port 0 */
	int epoll_fd;
	struct list pipes[PIPE_PHASES]; /* oldest first */
	uint32_t pipe_count, silent_count;
	uint64_t now_ns;

	int listener;
	uint64_t listen_again_ns; /* NEVER unless it is paused */
	bool is_short_of_descriptors;

	int address_watch; /* or -1 */
	uint64_t address_check_ns;
	bool address_is_wanted; /* by a connect */

	struct pipe *busiest;  /* which a poller reads without asking the epoll set; or NULL */
	struct pipe *latest;   /* that had input */
	uint32_t streak;       /* of inputs from the latest alone */
	struct pipe *detached; /* from the set, so that every poll must read it; or NULL */
	uint64_t busiest_heard_ns;
	uint64_t set_polled_ns;

	struct pool pool;
	struct batch *spare;	    /* or NULL */
	uint64_t transmit_again_ns; /* NEVER unless there was no memory for one */
	size_t farewell_bytes;	    /* held for lingering pipes */
	struct iovec *vectors;
	struct epoll_event *ready;
	uint8_t *input;
};

extern const struct cci_ctp_core *core;

#endif
