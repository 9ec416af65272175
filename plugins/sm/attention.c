#include "sm/attention.h"

#include "sm/order.h"
#include "sm/pipe.h"
#include "sm/traffic.h"

#include <sys/epoll.h>

/* How often a poller looks at the sockets, and how long a quiet pipe stays hot. */
#define TICK_NS (100 * MICROSECOND)

enum {
	SOCKET_BATCH = 64,
	SWEPT_PER_TICK = 4,
	INPUT_BATCH_BYTES = 64 << 10
};

void attention_init(struct sm *sm)
{
	list_init(&sm->hot);
	for (int bit = 0; bit < BOARD_BITS; bit++)
		list_init(&sm->warm[bit]);
}

void attention_forget(struct pipe *pipe)
{
	pipe->sm->warm_count -= pipe->wake == WAKE_BOARD;
	list_remove(&pipe->attention);
}

static void set_wake(struct pipe *pipe, enum ring_wake wake)
{
	struct sm *sm = pipe->sm;

	attention_forget(pipe);
	pipe->wake = wake;
	sm->warm_count += wake == WAKE_BOARD;
	if (wake != WAKE_SOCKET)
		list_append(wake == WAKE_NONE ? &sm->hot : &sm->warm[pipe->bit], &pipe->attention);
	atomic_store_explicit(&pipe->in.ring->wake, wake, memory_order_relaxed);
}

static bool is_hot(const struct pipe *pipe)
{
	return pipe->wake == WAKE_NONE && list_is_linked(&pipe->attention);
}

void attention_heat(struct pipe *pipe)
{
	pipe->was_active = true;
	if (!is_hot(pipe))
		set_wake(pipe, WAKE_NONE);
}

/* Asks to be woken. If something came before the peer could know, the pipe is hot instead. */
static bool rest(struct pipe *pipe, enum ring_wake wake)
{
	set_wake(pipe, wake);
	ORDER_FENCE();
	if (!traffic_is_waiting(pipe))
		return true;
	attention_heat(pipe);
	return false;
}

static struct pipe *pipe_at(struct list *attention)
{
	return CONTAINER_OF(attention, struct pipe, attention);
}

static bool cool_all(struct list *pipes)
{
	while (!list_is_empty(pipes))
		if (!rest(pipe_at(pipes->next), WAKE_SOCKET))
			return false;
	return true;
}

bool attention_arm(struct cci_ctp_endpoint *endpoint)
{
	struct sm *sm = endpoint->state;

	sm->must_look = true;
	for (int bit = 0; sm->warm_count && bit < BOARD_BITS; bit++)
		if (!cool_all(&sm->warm[bit]))
			return false;
	return cool_all(&sm->hot);
}

/* The last one stays, since one line costs no more to poll than the board. */
static void rest_quiet_pipes(struct sm *sm)
{
	LIST_FOR_EACH (node, &sm->hot) {
		struct pipe *pipe = pipe_at(node);

		if (!pipe->was_active && sm->hot.next != sm->hot.previous)
			(void)rest(pipe, WAKE_BOARD);
		else
			pipe->was_active = false;
	}
}

/* Warms cold pipes in turn, and finds what a peer has hidden by spoiling the board. */
static void sweep(struct sm *sm)
{
	for (int i = 0; i < SWEPT_PER_TICK && !list_is_empty(&sm->pipes); i++) {
		struct pipe *pipe = CONTAINER_OF(sm->pipes.next, struct pipe, member);

		list_remove(&pipe->member);
		list_append(&sm->pipes, &pipe->member);
		if (pipe->in.ring && !is_hot(pipe))
			(void)rest(pipe, WAKE_BOARD);
	}
}

static void serve_socket(struct pipe *pipe, uint32_t events)
{
	char bell = 0;

	if (!pipe->in.ring) {
		pipe_take_hello(pipe);
		return;
	}

	ssize_t count = events & EPOLLHUP ? 0 : recv(pipe->fd, &bell, sizeof(bell), 0);

	if (count > 0 || (count < 0 && errno == EAGAIN))
		attention_heat(pipe);
	else
		traffic_finish(pipe);
}

static bool serve_sockets(struct sm *sm, uint64_t now_ns)
{
	struct epoll_event ready[SOCKET_BATCH];

	if (now_ns >= sm->accept_again_ns)
		pipes_resume_accepting(sm);

	int count = epoll_wait(sm->epoll_fd, ready, SOCKET_BATCH, 0);

	for (int i = 0; i < count; i++) {
		if (ready[i].data.ptr)
			serve_socket(ready[i].data.ptr, ready[i].events);
		else
			pipes_accept(sm, now_ns);
	}
	sm->must_look = count > 0;
	return count > 0;
}

static void read_board(struct sm *sm)
{
	for (int word = 0; word < BOARD_WORDS; word++) {
		if (!atomic_load_explicit(&sm->board->words[word], memory_order_relaxed))
			continue;
		for (uint64_t bits = atomic_exchange(&sm->board->words[word], 0); bits;
		     bits &= bits - 1) {
			LIST_FOR_EACH (node, &sm->warm[64 * word + __builtin_ctzll(bits)]) {
				if (atomic_load(&pipe_at(node)->in.ring->wake) != WAKE_BOARD)
					attention_heat(pipe_at(node));
			}
		}
	}
}

static inline bool serve_rings(struct sm *sm, uint32_t most_bytes)
{
	bool arrived = false;

	if (sm->warm_count)
		read_board(sm);
	LIST_FOR_EACH (node, &sm->hot) {
		struct pipe *pipe = pipe_at(node);

		if (!traffic_is_waiting(pipe))
			continue;
		arrived = true;
		pipe->was_active = true;
		traffic_serve(pipe, most_bytes);
	}
	return arrived;
}

bool attention_glance(struct cci_ctp_endpoint *endpoint)
{
	return serve_rings(endpoint->state, 1);
}

bool attention_progress(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			enum cci_ctp_haste haste)
{
	struct sm *sm = endpoint->state;
	bool ticks = now_ns >= sm->tick_ns;
	bool arrived = false;

	(void)haste;
	if (ticks || sm->must_look || endpoint->watched)
		arrived = serve_sockets(sm, now_ns);
	if (ticks && !endpoint->watched) {
		rest_quiet_pipes(sm);
		sweep(sm);
	}
	if (ticks)
		sm->tick_ns = now_ns + TICK_NS;
	return serve_rings(sm, INPUT_BATCH_BYTES) || arrived;
}
