/* The state of an endpoint and of its pipes, which all files of the plugin share. */
#ifndef SM_SM_H
#define SM_SM_H

#include "sm/names.h"
#include "sm/ring.h"
#include "util/list.h"

#include <cci/ctp.h>

enum {
	BOARD_WORDS = 8,
	BOARD_BITS = 64 * BOARD_WORDS
};

/* An endpoint's peers all share it, so it only hints where to look. */
struct board {
	_Atomic uint64_t words[BOARD_WORDS];
};

/* The client writes the first and the server the second. */
struct rings {
	struct ring of[2];
};

struct pipe {
	struct ring_reader in; /* the rings are NULL until the pipe is open */
	struct ring_writer out;
	struct cci_ctp_connection *connection;
	struct sm *sm;
	struct list attention; /* of the hot pipes, of a bit of the board, or of nothing */
	enum ring_wake wake;   /* what the peer was last asked for, which says which of those */
	bool was_active;       /* since the last tick */
	bool is_blocked;
	bool is_corrupt;
	bool is_client;
	bool is_forbidden; /* its connect is to end in a refusal */
	int fd;
	uint16_t bit, peer_bit;
	struct rings *rings;
	struct board *peer_board;
	struct list member;

	pid_t peer_pid;	  /* the kernel's word; 0 if its memory is not to be read */
	uint64_t token;	  /* a peer that finds it here is reading the right process */
	bool has_fetched; /* for the chunk that is being taken */
	uint64_t peer_token, peer_token_address;
};

struct sm {
	struct cci_ctp_endpoint *endpoint;
	struct list hot;
	struct board *board;
	uint32_t warm_count;
	bool must_look; /* at the descriptors, without waiting for the tick */
	uint64_t tick_ns;
	uint64_t accept_again_ns; /* NEVER unless accepting is paused */

	bool one_copy, any_user;
	int epoll_fd, board_fd;
	struct listener listener;
	uint16_t next_bit;
	struct list pipes;
	struct list warm[BOARD_BITS];
};

extern const struct cci_ctp_core *core;

#endif
