#include "agent.h"

#include "preload/support/clock.h"
#include "preload/support/passing.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

ssize_t __read_chk(int fd, void *buffer, size_t length, size_t room);
ssize_t __recv_chk(int fd, void *buffer, size_t length, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *buffer, size_t length, size_t room, int flags,
		       struct sockaddr *from, socklen_t *from_length);

enum {
	PATIENCE_MS = 10000,
	PIPE_MARK = 100
};

struct agent {
	int fds[AGENT_SLOTS];
	int listener, poller, pipe[2], file;
	bool pipe_is_full;
	uint64_t written;
	uint64_t detail;
	uint8_t bytes[AGENT_MAX_BYTES];
};

static _Thread_local volatile sig_atomic_t broken_pipes;

static void count_broken_pipe(int number)
{
	(void)number;
	broken_pipes++;
}

static void note(struct agent *agent, uint64_t value)
{
	agent->detail = (agent->detail ^ value) * UINT64_C(0x100000001b3);
}

static ssize_t note_bytes(struct agent *agent, ssize_t count)
{
	for (ssize_t i = 0; i < count; i++)
		note(agent, agent->bytes[i]);
	return count;
}

static socklen_t loopback(struct sockaddr_storage *address, bool is_ipv6, int port)
{
	struct sockaddr_in v4 = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
	struct sockaddr_in6 v6 = {AF_INET6, htons(port), 0, IN6ADDR_LOOPBACK_INIT, 0};

	memcpy(address, is_ipv6 ? (void *)&v6 : (void *)&v4, is_ipv6 ? sizeof(v6) : sizeof(v4));
	return is_ipv6 ? sizeof(v6) : sizeof(v4);
}

static int start_listening(struct agent *agent, const struct order *order)
{
	struct sockaddr_storage address;
	socklen_t length = loopback(&address, order->form, 0);

	agent->listener = socket(address.ss_family, SOCK_STREAM, 0);
	if (bind(agent->listener, (struct sockaddr *)&address, length) < 0 ||
	    listen(agent->listener, 1) < 0 ||
	    getsockname(agent->listener, (struct sockaddr *)&address, &length) < 0)
		return -1;
	return ntohs(((struct sockaddr_in *)&address)->sin_port);
}

static int equip(struct agent *agent, int fd)
{
	agent->fds[0] = fd;
	agent->written = 0;
	agent->pipe_is_full = false;
	agent->poller = epoll_create1(EPOLL_CLOEXEC);
	if (pipe(agent->pipe) < 0 ||
	    epoll_ctl(agent->poller, EPOLL_CTL_ADD, agent->pipe[0],
		      &(struct epoll_event){EPOLLIN, {.u64 = PIPE_MARK}}) < 0)
		return -1;
	return setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static int start_connection(struct agent *agent, const struct order *order)
{
	struct sockaddr_storage address;
	socklen_t length = loopback(&address, order->form, order->amount);
	int fd = socket(address.ss_family, SOCK_STREAM | (order->flags ? SOCK_NONBLOCK : 0), 0);

	if (equip(agent, fd) < 0 ||
	    (connect(fd, (struct sockaddr *)&address, length) < 0 && errno != EINPROGRESS))
		return -1;
	return poll(&(struct pollfd){fd, POLLOUT, 0}, 1, PATIENCE_MS) == 1 ? fcntl(fd, F_SETFL, 0)
									   : -1;
}

static int take_connection(struct agent *agent, const struct order *order)
{
	int fd = order->form ? accept(agent->listener, NULL, NULL)
			     : accept4(agent->listener, NULL, NULL, SOCK_CLOEXEC);

	close(agent->listener);
	return equip(agent, fd);
}

static int chat(struct agent *agent, const struct order *order)
{
	char letter = 'a';

	for (int i = 0; i < 2 * order->amount; i++)
		if ((i % 2 != order->form ? write(agent->fds[0], &letter, 1)
					  : read(agent->fds[0], &letter, 1)) != 1)
			return -1;
	return 0;
}

/* The place of a byte in the stream decides its value. */
static void fill(struct agent *agent, size_t length)
{
	for (size_t i = 0; i < length; i++)
		agent->bytes[i] =
			(uint8_t)((agent->written + i) * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

static int flood(struct agent *agent, const struct order *order)
{
	struct pollfd wait = {agent->fds[order->slot], order->form ? POLLOUT : POLLIN, 0};

	for (size_t left = order->amount; left;) {
		size_t length = left < AGENT_MAX_BYTES ? left : AGENT_MAX_BYTES;

		if (order->form)
			fill(agent, length);

		ssize_t count = order->form
					? write(wait.fd, agent->bytes, length)
					: note_bytes(agent, read(wait.fd, agent->bytes, length));

		if (count <= 0 && (!count || errno != EAGAIN || poll(&wait, 1, PATIENCE_MS) != 1))
			return -1;
		left -= count > 0 ? count : 0;
		agent->written += order->form && count > 0 ? count : 0;
	}
	return 0;
}

static int settle(struct agent *agent, const struct order *order)
{
	struct pollfd state = {agent->fds[order->slot], POLLRDHUP, 0};
	int unread = 0;

	for (uint64_t end_ms = clock_ms() + PATIENCE_MS; clock_ms() < end_ms; usleep(50))
		if (ioctl(state.fd, FIONREAD, &unread) == 0 && unread >= order->amount &&
		    poll(&state, 1, 0) >= 0 && (state.revents & order->flags) == order->flags)
			return 0;
	agent->detail = (uint64_t)unread << 16 | state.revents;
	return -1;
}

/* Three parts, of which the middle one is empty. */
static void split(struct agent *agent, size_t length, struct iovec parts[3])
{
	parts[0] = (struct iovec){agent->bytes, length / 3};
	parts[1] = (struct iovec){NULL, 0};
	parts[2] = (struct iovec){agent->bytes + length / 3, length - length / 3};
}

static ssize_t send_file(struct agent *agent, int fd, size_t length, bool has_offset)
{
	off_t offset = 1;

	/* The kernel sends the pages themselves, so they must not be used again. */
	if (ftruncate(agent->file, 0) < 0 ||
	    pwrite(agent->file, agent->bytes, length, offset) < 0 ||
	    lseek(agent->file, offset, SEEK_SET) < 0)
		return -1;

	ssize_t count = sendfile(fd, agent->file, has_offset ? &offset : NULL, length);
	int error = errno;

	note(agent, offset);
	note(agent, lseek(agent->file, 0, SEEK_CUR));
	errno = error;
	return count;
}

static ssize_t put_bytes(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	struct iovec parts[3];

	fill(agent, order->amount);
	split(agent, order->amount, parts);
	switch (order->form) {
	case 0:
		return write(fd, agent->bytes, order->amount);
	case 1:
		return writev(fd, parts, 3);
	case 2:
		return send(fd, agent->bytes, order->amount, order->flags);
	case 3:
		return sendto(fd, agent->bytes, order->amount, order->flags, NULL, 0);
	case 4:
		return sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3},
			       order->flags);
	default:
		return send_file(agent, fd, order->amount, order->form == 5);
	}
}

static ssize_t take_bytes(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	struct sockaddr_storage from;
	socklen_t from_length = sizeof(from);
	struct iovec parts[3];
	char control[64];
	struct msghdr message = {&from, from_length, parts, 3, control, sizeof(control), MSG_EOR};
	ssize_t count = 0;

	split(agent, order->amount, parts);
	/* The first three take no flags. */
	switch (order->flags && order->form < 3 ? 3 : order->form) {
	case 0:
		return read(fd, agent->bytes, order->amount);
	case 1:
		return readv(fd, parts, 3);
	case 2:
		return __read_chk(fd, agent->bytes, order->amount, AGENT_MAX_BYTES);
	case 3:
		return recv(fd, agent->bytes, order->amount, order->flags);
	case 4:
		return __recv_chk(fd, agent->bytes, order->amount, AGENT_MAX_BYTES, order->flags);
	case 5:
		count = recvfrom(fd, agent->bytes, order->amount, order->flags,
				 (struct sockaddr *)&from, &from_length);
		break;
	case 6:
		count = __recvfrom_chk(fd, agent->bytes, order->amount, AGENT_MAX_BYTES,
				       order->flags, (struct sockaddr *)&from, &from_length);
		break;
	default:
		count = recvmsg(fd, &message, order->flags);
		note(agent, message.msg_namelen + message.msg_controllen + message.msg_flags);
	}
	note(agent, from_length);
	return count;
}

static int select_both(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	fd_set readable;
	fd_set writable;

	FD_ZERO(&readable);
	FD_ZERO(&writable);
	FD_SET(agent->pipe[0], &readable);
	if (order->flags & POLLIN)
		FD_SET(fd, &readable);
	if (order->flags & POLLOUT)
		FD_SET(fd, &writable);

	int count = order->form == 2 ? select(FD_SETSIZE, &readable, &writable, NULL,
					      &(struct timeval){order->amount / 1000, 0})
				     : pselect(FD_SETSIZE, &readable, &writable, NULL,
					       &(struct timespec){order->amount / 1000, 0}, NULL);

	agent->detail = FD_ISSET(fd, &readable) | FD_ISSET(fd, &writable) << 4 |
			FD_ISSET(agent->pipe[0], &readable) << 8;
	return count;
}

static int poll_both(struct agent *agent, const struct order *order)
{
	struct pollfd fds[] = {{agent->pipe[0], POLLIN, 0},
			       {-1, POLLIN, POLLIN},
			       {agent->fds[order->slot], (short)order->flags, 0}};
	sigset_t none;

	if (order->form >= 2)
		return select_both(agent, order);
	sigemptyset(&none);

	int count = order->form ? poll(fds, 3, order->amount)
				: ppoll(fds, 3, &(struct timespec){order->amount / 1000, 0}, &none);

	agent->detail =
		(uint64_t)fds[0].revents << 32 | (uint64_t)fds[1].revents << 16 | fds[2].revents;
	return count;
}

/* The order of events is free. */
static int wait_for_events(struct agent *agent, const struct order *order)
{
	struct epoll_event events[AGENT_SLOTS + 1];
	int count = order->form ? epoll_wait(agent->poller, events, AGENT_SLOTS + 1, order->amount)
				: epoll_pwait(agent->poller, events, AGENT_SLOTS + 1, order->amount,
					      NULL);

	for (int i = 0; i < count; i++)
		agent->detail |=
			(uint64_t)events[i].events
			<< (events[i].data.u64 == PIPE_MARK ? 48 : 16 * events[i].data.u64);
	return count;
}

static int copy_descriptor(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	int *copy = &agent->fds[order->amount];

	if (order->form >= 2 && *copy < 0)
		*copy = dup(agent->file);
	if (*copy >= 0)
		return (order->form % 2 ? dup2(fd, *copy) : dup3(fd, *copy, O_CLOEXEC)) == *copy
			       ? 0
			       : -1;
	*copy = order->form ? dup(fd) : fcntl(fd, F_DUPFD_CLOEXEC, 20);
	return *copy < 0 ? -1 : 0;
}

static int time_out(struct agent *agent, int fd)
{
	struct timeval timeout = {0, 1000};

	if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) < 0)
		return -1;
	note(agent, read(fd, agent->bytes, 1));
	note(agent, errno);
	return setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(timeout));
}

static int query(struct agent *agent, int fd, int form)
{
	struct sockaddr_storage name = {0};
	struct linger linger = {0};
	struct stat facts = {0};
	int value = 0;
	int result = 0;

	if (form == 0)
		result = ioctl(fd, FIONREAD, &value);
	else if (form == 1)
		result = getsockopt(fd, SOL_SOCKET, SO_ERROR, &value, &(socklen_t){sizeof(value)});
	else if (form == 2)
		result = getsockopt(fd, SOL_SOCKET, SO_LINGER, &linger,
				    &(socklen_t){sizeof(linger)});
	else if (form == 3)
		result = getsockname(fd, (struct sockaddr *)&name, &(socklen_t){sizeof(name)});
	else if (form == 4)
		result = fstat(fd, &facts);
	else
		result = fcntl(fd, F_GETFL) & O_NONBLOCK;
	agent->detail = value + linger.l_onoff + name.ss_family + facts.st_mode;
	return result;
}

static ssize_t read_by_child(struct agent *agent, int fd, size_t length)
{
	pid_t child = ftruncate(agent->file, 0) < 0 ? -1 : fork();
	int status = 0;

	if (child == 0) {
		size_t done = 0;

		while (done < length &&
		       poll(&(struct pollfd){fd, POLLIN, 0}, 1, PATIENCE_MS) == 1 &&
		       read(fd, agent->bytes + done, 1) == 1)
			done++;
		_exit(pwrite(agent->file, agent->bytes, done, 0) != (ssize_t)length);
	}
	return waitpid(child, &status, 0) == child && !status
		       ? pread(agent->file, agent->bytes, length, 0)
		       : -1;
}

/* The bytes have arrived, but may be on their way back to the kernel. */
static ssize_t escape(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	int copy = order->form == 2 ? pass_to_self(fd) : dup(fd);
	FILE *file = order->form == 3 ? fdopen(copy, "r") : NULL;
	int through[2] = {-1, -1};
	ssize_t count = 0;

	if (order->form == 0)
		count = read_by_child(agent, fd, order->amount);
	if (file)
		setvbuf(file, NULL, _IONBF, 0);
	for (uint64_t end_ms = clock_ms() + PATIENCE_MS;
	     order->form && count < order->amount && clock_ms() < end_ms;) {
		uint8_t *at = agent->bytes + count;
		ssize_t more = 0;

		if (order->form == 1 && (through[0] >= 0 || pipe(through) == 0))
			more = splice(fd, NULL, through[1], NULL, 1, 0) == 1
				       ? read(through[0], at, 1)
				       : 0;
		else if (file)
			more = (ssize_t)fread(at, 1, 1, file);
		else
			more = order->form == 2 ? read(copy, at, 1) : syscall(SYS_read, fd, at, 1);
		count += more > 0;
		if (file)
			clearerr(file);
	}
	close(through[0]);
	close(through[1]);
	return (file ? fclose(file) : close(copy)) == 0 ? count : -1;
}

static int finish(struct agent *agent)
{
	for (int slot = 0; slot < AGENT_SLOTS; slot++) {
		if (agent->fds[slot] >= 0)
			close(agent->fds[slot]);
		agent->fds[slot] = -1;
	}
	return close(agent->poller) | close(agent->pipe[0]) | close(agent->pipe[1]);
}

static int64_t obey(struct agent *agent, const struct order *order)
{
	int fd = agent->fds[order->slot];
	ssize_t count = 0;

	switch (order->verb) {
	case LISTEN:
		return start_listening(agent, order);
	case CONNECT:
		return start_connection(agent, order);
	case ACCEPT:
		return take_connection(agent, order);
	case CHAT:
		return chat(agent, order);
	case FLOOD:
		return flood(agent, order);
	case SETTLE:
		return settle(agent, order);
	case WRITE:
		count = put_bytes(agent, order);
		agent->written += count > 0 ? count : 0;
		return count;
	case READ:
		return note_bytes(agent, take_bytes(agent, order));
	case POLL:
		return poll_both(agent, order);
	case EPOLL_CTL:
		return epoll_ctl(agent->poller, order->form, fd,
				 &(struct epoll_event){order->flags, {.u64 = order->slot}});
	case EPOLL_WAIT:
		return wait_for_events(agent, order);
	case TOGGLE_PIPE:
		agent->pipe_is_full = !agent->pipe_is_full;
		return agent->pipe_is_full ? write(agent->pipe[1], "", 1)
					   : read(agent->pipe[0], agent->bytes, 1);
	case SHUTDOWN:
		return shutdown(fd, order->form);
	case DUP:
		return copy_descriptor(agent, order);
	case CLOSE:
		agent->fds[order->slot] = -1;
		return close(fd);
	case SET_BLOCKING:
		return order->form ? ioctl(fd, FIONBIO, &(int){!order->flags})
				   : fcntl(fd, F_SETFL, order->flags ? 0 : O_NONBLOCK);
	case SET_LINGER:
		return setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){order->flags, 0},
				  sizeof(struct linger));
	case TIME_OUT:
		return time_out(agent, fd);
	case QUERY:
		return query(agent, fd, order->form);
	case ESCAPE:
		return note_bytes(agent, escape(agent, order));
	default:
		return finish(agent);
	}
}

void agent_serve(int channel)
{
	struct agent agent = {.fds = {-1, -1, -1}, .file = memfd_create("file", MFD_CLOEXEC)};
	struct order order;

	signal(SIGPIPE, count_broken_pipe);
	while (read(channel, &order, sizeof(order)) == sizeof(order)) {
		struct report report;

		agent.detail = 0;
		broken_pipes = 0;
		report.result = obey(&agent, &order);
		report.error = report.result < 0 ? errno : 0;
		report.broken_pipes = broken_pipes;
		report.detail = agent.detail;
		if (write(channel, &report, sizeof(report)) != sizeof(report))
			break;
	}
	close(agent.file);
}
