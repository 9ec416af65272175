/*
 * usage: player FIRST_SEED COUNT
 * Makes each seed's random socket calls on both ends of a connection, and prints their results.
 * It follows the connection only as far as it must to wait for each call's effects and to avoid
 * blocking for ever. What the results should be, it leaves to a run on the kernel alone.
 */
#include "agent.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STEPS = 150,
	CHAT_ROUNDS = 100,
	LONG_MS = 10000,
	/* So that no write has to wait, or is cut short. */
	MAX_UNREAD = 40 << 10,
	/* What arrives in one piece. */
	ATOMIC_BYTES = 4096
};

struct end {
	char name;
	int channel;
	struct end *peer;
	bool has_slot[AGENT_SLOTS];
	int interests[AGENT_SLOTS]; /* the events, or 0 */
	bool has_edge[AGENT_SLOTS]; /* that the next wait must report */
	int unread;
	bool is_closed, is_write_shut, is_read_shut, is_reset;
	bool blocks, lingers, pipe_is_full;
};

static const char *const verbs[VERB_COUNT] = {
	"listen", "connect",	  "accept",	"chat",	      "flood",	     "settle",	 "write",
	"read",	  "poll",	  "epoll_ctl",	"epoll_wait", "toggle_pipe", "shutdown", "dup",
	"close",  "set_blocking", "set_linger", "time_out",   "query",	     "escape",	 "finish"};

static uint64_t random_state;

static int below(int limit)
{
	random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int)((random_state >> 33) % (uint64_t)limit);
}

static int sometimes(int flag, int one_in)
{
	return below(one_in) ? 0 : flag;
}

static int any_length(int most)
{
	int limit = 1 << below(16);

	return 1 + below(limit < most ? limit : most);
}

static int any_slot(const struct end *end)
{
	int slot = below(AGENT_SLOTS);

	while (!end->has_slot[slot])
		slot = (slot + 1) % AGENT_SLOTS;
	return slot;
}

static void begin(const struct end *end, const struct order *order)
{
	if (write(end->channel, order, sizeof(*order)) != sizeof(*order))
		abort();
}

static struct report await(const struct end *end)
{
	struct report report;

	if (poll(&(struct pollfd){end->channel, POLLIN, 0}, 1, 3 * LONG_MS) != 1 ||
	    read(end->channel, &report, sizeof(report)) != sizeof(report)) {
		printf("%c does not answer\n", end->name);
		exit(EXIT_FAILURE);
	}
	return report;
}

static struct report show(const struct end *end, const struct order *order, struct report report)
{
	printf("%c %s(slot %d, form %d, flags %#x, %d) = %" PRId64
	       ", errno %d, SIGPIPE %d, %" PRIx64 "\n",
	       end->name, verbs[order->verb], order->slot, order->form, order->flags, order->amount,
	       report.result, report.error, report.broken_pipes, report.detail);
	return report;
}

static struct report run(const struct end *end, struct order order)
{
	begin(end, &order);
	return show(end, &order, await(end));
}

static bool sees_end(const struct end *end)
{
	return end->is_reset || end->is_read_shut || end->peer->is_closed ||
	       end->peer->is_write_shut;
}

static void settle(const struct end *end)
{
	if (end->is_closed)
		return;

	const struct order order = {SETTLE, any_slot(end), 0,
				    (sees_end(end) ? POLLRDHUP : 0) | (end->is_reset ? POLLHUP : 0),
				    end->unread};

	begin(end, &order);

	struct report report = await(end);

	if (report.result < 0) {
		show(end, &order, report);
		exit(EXIT_FAILURE);
	}
}

static void write_some(struct end *end, int length)
{
	struct end *peer = end->peer;
	struct order order = {WRITE, any_slot(end), below(WRITE_FORMS), 0, length};

	order.flags = sometimes(MSG_NOSIGNAL, 2);
	order.flags |= sometimes(MSG_DONTWAIT, 3);
	if (run(end, order).result <= 0)
		return;
	if (peer->is_closed) {
		end->is_reset = true;
		peer->is_reset = true;
		return;
	}
	peer->unread += length;
	for (int slot = 0; slot < AGENT_SLOTS; slot++)
		peer->has_edge[slot] = true;
}

static void step_write(struct end *end)
{
	int room = MAX_UNREAD - end->peer->unread;

	/* Which write meets the reset of a peer that has shut both directions is a matter of time.
	 */
	if (room > 0 &&
	    (end->peer->is_closed || !end->peer->is_read_shut || !end->peer->is_write_shut))
		write_some(end,
			   any_length(end->peer->is_closed || end->peer->is_read_shut ? ATOMIC_BYTES
										      : room));
}

static void count_read(struct end *end, const struct order *order, struct report report)
{
	if (report.result > 0 && !(order->flags & MSG_PEEK))
		end->unread -= (int)report.result;
}

static bool can_be_woken(const struct end *end)
{
	return !sees_end(end) && !end->peer->is_reset && end->unread < MAX_UNREAD - ATOMIC_BYTES;
}

/* The peer writes once the call has had some time to block. */
static struct report run_and_wake(struct end *end, const struct order *order, int length)
{
	begin(end, order);
	if (below(2))
		usleep(300);
	write_some(end->peer, length);
	return await(end);
}

static void step_read(struct end *end)
{
	struct order order = {READ, any_slot(end), below(READ_FORMS), 0, 0};

	order.amount = any_length(AGENT_MAX_BYTES);
	order.flags = sometimes(MSG_PEEK, 5);
	order.flags |= sometimes(MSG_WAITALL, 5);
	order.flags |= sometimes(MSG_DONTWAIT, 4);

	int missing = (order.flags & MSG_WAITALL ? order.amount : 1) - end->unread;
	bool waits = missing > 0 && end->blocks && !(order.flags & MSG_DONTWAIT) && !sees_end(end);

	if (!waits)
		count_read(end, &order, run(end, order));
	else if (missing <= ATOMIC_BYTES && can_be_woken(end))
		count_read(end, &order, show(end, &order, run_and_wake(end, &order, missing)));
}

static int any_events(void)
{
	int events = sometimes(POLLIN, 2);

	events |= sometimes(POLLOUT, 2);
	return events | sometimes(POLLRDHUP, 2);
}

static bool is_quiet(const struct end *end)
{
	return !end->unread && !end->pipe_is_full && can_be_woken(end);
}

static void step_poll(struct end *end)
{
	struct order order = {POLL, any_slot(end), below(POLL_FORMS), 0, 0};

	order.flags = any_events();
	if (!is_quiet(end) || below(2)) {
		run(end, order);
		return;
	}
	order.flags = POLLIN;
	order.amount = LONG_MS;
	show(end, &order, run_and_wake(end, &order, 1));
}

static void step_epoll_ctl(struct end *end)
{
	struct order order = {EPOLL_CTL, any_slot(end), 1 + below(3), 0, 0};

	order.flags = any_events() | EPOLLHUP;
	order.flags |= sometimes(EPOLLET, 3);
	order.flags |= order.flags & EPOLLET ? 0 : sometimes(EPOLLONESHOT, 3);
	if (run(end, order).result < 0)
		return;
	end->interests[order.slot] = order.form == EPOLL_CTL_DEL ? 0 : order.flags;
	end->has_edge[order.slot] = true;
}

/* An edge may come more often than it must, so only those for new bytes are shown. */
static void step_epoll_wait(struct end *end)
{
	struct order order = {EPOLL_WAIT, 0, below(2), 0, 0};
	int plain_readers = 0;
	int all = 0;

	for (int slot = 0; slot < AGENT_SLOTS; slot++) {
		all += end->interests[slot] != 0;
		plain_readers += (end->interests[slot] &
				  (EPOLLIN | EPOLLOUT | EPOLLET | EPOLLONESHOT)) == EPOLLIN;
	}
	order.amount = is_quiet(end) && all == 1 && plain_readers == 1 ? LONG_MS : 0;
	if (!order.amount)
		begin(end, &order);

	struct report report = order.amount ? run_and_wake(end, &order, 1) : await(end);

	for (int slot = 0; slot < AGENT_SLOTS; slot++) {
		uint64_t events = UINT64_C(0xffff) << 16 * slot;
		bool is_owed = end->has_edge[slot] && end->unread && end->interests[slot] & EPOLLIN;

		if (end->interests[slot] & EPOLLET && !is_owed && report.detail & events) {
			report.detail &= ~events;
			report.result--;
		}
		end->has_edge[slot] = false;
	}
	show(end, &order, report);
}

static void step_shutdown(struct end *end)
{
	int how = below(3) ? SHUT_WR : below(3);

	run(end, (struct order){SHUTDOWN, any_slot(end), how, 0, 0});
	end->is_read_shut |= how != SHUT_WR;
	end->is_write_shut |= how != SHUT_RD;
}

/* The kernel would go on reporting on a closed descriptor if a copy is open. */
static void withdraw_interest(struct end *end, int slot)
{
	if (end->interests[slot])
		run(end, (struct order){EPOLL_CTL, slot, EPOLL_CTL_DEL, 0, 0});
	end->interests[slot] = 0;
}

static void step_dup(struct end *end)
{
	struct order order = {DUP, any_slot(end), 0, 0, 0};

	order.form = below(DUP_FORMS);
	order.amount = (order.slot + 1) % AGENT_SLOTS;
	withdraw_interest(end, order.amount);
	end->has_slot[order.amount] = run(end, order).result == 0;
}

static void step_close(struct end *end, bool may_be_last)
{
	int slot = any_slot(end);
	int count = 0;

	for (int each = 0; each < AGENT_SLOTS; each++)
		count += end->has_slot[each];
	if (count == 1 && !may_be_last)
		return;
	if (count > 1)
		withdraw_interest(end, slot);
	run(end, (struct order){CLOSE, slot, 0, 0, 0});
	end->has_slot[slot] = false;
	end->is_closed = count == 1;
	if (end->is_closed && (end->unread || end->lingers) &&
	    !(end->is_write_shut && end->peer->is_write_shut))
		end->peer->is_reset = true;
}

static void step_flood(struct end *end)
{
	struct end *peer = end->peer;
	struct order writing = {FLOOD, any_slot(end), true, 0, 1 + below(3 << 20)};

	if (peer->is_closed || sees_end(peer) || end->is_reset)
		return;

	struct order reading = {FLOOD, any_slot(peer), false, 0, writing.amount + peer->unread};

	begin(end, &writing);
	run(peer, reading);
	show(end, &writing, await(end));
	peer->unread = 0;
}

/* Once the peer has closed, its bytes cannot go back, and the shim must reset the connection. */
static void step_escape(struct end *end)
{
	struct order order = {ESCAPE, any_slot(end), below(ESCAPE_FORMS), 0,
			      end->unread < 8 ? end->unread : 8};

	if (end->unread && !end->peer->is_closed && !end->is_reset && !end->is_read_shut)
		count_read(end, &order, run(end, order));
}

static void step_setting(struct end *end)
{
	int slot = any_slot(end);
	int choice = below(8);

	if (choice < 3) {
		end->blocks = below(2);
		run(end, (struct order){SET_BLOCKING, slot, choice % 2, end->blocks, 0});
	} else if (choice < 6) {
		end->pipe_is_full = !end->pipe_is_full;
		run(end, (struct order){TOGGLE_PIPE, 0, 0, 0, 0});
	} else if (choice == 6) {
		end->lingers = !below(3);
		run(end, (struct order){SET_LINGER, slot, 0, end->lingers, 0});
	} else if (!end->unread && !sees_end(end) && !below(4)) {
		run(end, (struct order){TIME_OUT, slot, 0, 0, 0});
	}
}

static void step_rare(struct end *end, bool is_late)
{
	int choice = below(12);

	if (choice < 3)
		step_dup(end);
	else if (choice < 7)
		step_close(end, is_late);
	else if (choice < 10 && is_late)
		step_shutdown(end);
	else if (choice == 10 && !below(3))
		step_flood(end);
	else if (choice == 11 && is_late)
		step_escape(end);
}

static void step(struct end *end, bool is_late)
{
	int choice = below(100);
	int form = below(QUERY_FORMS);

	if (choice < 22)
		step_write(end);
	else if (choice < 47)
		step_read(end);
	else if (choice < 57)
		step_poll(end);
	else if (choice < 65)
		step_epoll_ctl(end);
	else if (choice < 75)
		step_epoll_wait(end);
	else if (choice < 81)
		step_setting(end);
	else if (choice < 88)
		run(end, (struct order){QUERY, any_slot(end), form, 0, 0});
	else
		step_rare(end, is_late);
}

static void connect_ends(struct end *server, struct end *client)
{
	struct order order = {LISTEN, 0, below(2), 0, 0};

	begin(server, &order);

	int port = (int)await(server).result;

	/* The host may have no IPv6. */
	if (port < 0) {
		order.form = false;
		begin(server, &order);
		port = (int)await(server).result;
	}
	begin(client, &(struct order){CONNECT, 0, order.form, below(2), port});
	run(server, (struct order){ACCEPT, 0, below(2), 0, 0});
	printf("connect = %" PRId64 "\n", await(client).result);
}

/* Most connections have moved before the random calls begin, and the others do so among them. */
static void play(uint64_t seed, const int channels[2])
{
	struct end ends[2] = {{'A', channels[0], &ends[1], {true}, .blocks = true},
			      {'B', channels[1], &ends[0], {true}, .blocks = true}};

	printf("seed %" PRIu64 "\n", seed);
	random_state = seed * UINT64_C(0x9e3779b97f4a7c15);
	connect_ends(&ends[0], &ends[1]);

	const int rounds = below(3) ? CHAT_ROUNDS : 0;
	const int first_late_step = below(STEPS);

	begin(&ends[0], &(struct order){CHAT, 0, false, 0, rounds});
	run(&ends[1], (struct order){CHAT, 0, true, 0, rounds});
	(void)await(&ends[0]);
	for (int i = 0; i < STEPS && !(ends[0].is_closed && ends[1].is_closed); i++) {
		struct end *end = &ends[below(2)];

		step(end->is_closed ? end->peer : end, i >= first_late_step);
		/* What one end sees may lead to more at the other. */
		for (int turn = 0; turn < 4; turn++)
			settle(&ends[turn % 2]);
	}
	for (int i = 0; i < 2; i++)
		run(&ends[i], (struct order){FINISH, 0, 0, 0, 0});
}

static void *serve(void *channel)
{
	agent_serve(*(int *)channel);
	return NULL;
}

/* One agent is a process and two are threads, so that both kinds of pair occur. */
int main(int count, char **arguments)
{
	int pairs[3][2];
	pthread_t threads[2];
	int status = 0;

	if (count != 3)
		return 2;
	for (int i = 0; i < 3; i++)
		if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pairs[i]) < 0)
			return EXIT_FAILURE;

	pid_t child = fork();

	if (child == 0) {
		close(pairs[2][0]);
		agent_serve(pairs[2][1]);
		return EXIT_SUCCESS;
	}
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, serve, &pairs[i][1]);

	const uint64_t first = strtoull(arguments[1], NULL, 10);

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (uint64_t seed = first; seed < first + strtoull(arguments[2], NULL, 10); seed++)
		play(seed, (int[]){pairs[0][0], pairs[seed % 3 ? 2 : 1][0]});
	for (int i = 0; i < 3; i++)
		shutdown(pairs[i][0], SHUT_WR);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return waitpid(child, &status, 0) != child || status;
}
