/* Calls that move bytes past the shim, which must first give the socket back to the kernel. */

/* With it, the headers would rename each call to its 64-bit twin. */
#undef _FILE_OFFSET_BITS

#include "fixtures.h"

#include <aio.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum {
	BYTES = 1000
};

/* A fortified program calls it for dprintf. */
int __dprintf_chk(int fd, int level, const char *format, ...);

static ssize_t await_request(struct aiocb *request)
{
	WAIT_UNTIL(aio_error(request) != EINPROGRESS);
	return aio_return(request);
}

static ssize_t list_one(int fd, int opcode, struct iovec part)
{
	struct aiocb request = {.aio_fildes = fd,
				.aio_lio_opcode = opcode,
				.aio_buf = part.iov_base,
				.aio_nbytes = part.iov_len};

	return lio_listio(LIO_WAIT, (struct aiocb *[]){NULL, &request}, 2, NULL) == 0
		       ? aio_return(&request)
		       : -1;
}

static ssize_t request_64(int fd, int opcode, bool is_listed, struct iovec part)
{
	struct aiocb64 request = {.aio_fildes = fd,
				  .aio_lio_opcode = opcode,
				  .aio_buf = part.iov_base,
				  .aio_nbytes = part.iov_len};

	if (is_listed)
		EXPECT_SYSCALL(lio_listio64(LIO_NOWAIT, (struct aiocb64 *[]){&request}, 1, NULL));
	else
		EXPECT_SYSCALL(opcode == LIO_READ ? aio_read64(&request) : aio_write64(&request));
	WAIT_UNTIL(aio_error64(&request) != EINPROGRESS);
	return aio_return64(&request);
}

enum reading {
	BY_PREADV2,
	BY_PREADV64V2,
	BY_RECVMMSG,
	BY_AIO_READ,
	BY_LISTED_READ,
	BY_AIO_READ64,
	BY_LISTED_READ64,
	BY_SYSCALL_READ,
	BY_SYSCALL_SPLICE,
	READINGS
};

static ssize_t read_by(enum reading way, int fd, struct iovec part)
{
	struct aiocb request = {
		.aio_fildes = fd, .aio_buf = part.iov_base, .aio_nbytes = part.iov_len};
	struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}};
	int ends[2];

	switch (way) {
	case BY_PREADV2:
		return preadv2(fd, &part, 1, -1, 0);
	case BY_PREADV64V2:
		return preadv64v2(fd, &part, 1, -1, 0);
	case BY_RECVMMSG:
		return recvmmsg(fd, &message, 1, 0, NULL) == 1 ? (ssize_t)message.msg_len : -1;
	case BY_AIO_READ:
		return aio_read(&request) == 0 ? await_request(&request) : -1;
	case BY_LISTED_READ:
		return list_one(fd, LIO_READ, part);
	case BY_AIO_READ64:
	case BY_LISTED_READ64:
		return request_64(fd, LIO_READ, way == BY_LISTED_READ64, part);
	case BY_SYSCALL_READ:
		return syscall(SYS_read, fd, part.iov_base, part.iov_len);
	default:
		EXPECT_SYSCALL(pipe(ends));
		if (syscall(SYS_splice, fd, NULL, ends[1], NULL, part.iov_len, 0) < 0)
			return -1;
		return read(ends[0], part.iov_base, part.iov_len);
	}
}

START_TEST(any_way_of_reading_gets_the_bytes_that_had_come)
{
	struct remote remote = remote_start(echo);
	uint8_t bytes[BYTES];

	put_bytes(remote.fd, 0, 2 * (size_t)BYTES);
	await_unread(remote.fd, 2 * BYTES);

	ssize_t count = read_by(_i, remote.fd, (struct iovec){bytes, BYTES});

	REQUIRE(count > 0, "it gave %zd: %s", count, strerror(errno));
	check_bytes(bytes, 0, count);
	take_bytes(remote.fd, count, 2 * (size_t)BYTES - count);
	expect_echo(remote.fd);
	close(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

/* The test above would pass without that, since bytes that lie unread go back after a second. */
START_TEST(any_way_of_reading_sends_the_socket_back_at_once)
{
	struct remote remote = remote_start(echo);
	const uint64_t before = totals_now().received_on_path;
	uint8_t byte = 0;

	EXPECT_SYSCALL(fcntl(remote.fd, F_SETFL, O_NONBLOCK));
	ck_assert_int_eq(read_by(_i, remote.fd, (struct iovec){&byte, 1}), -1);
	EXPECT_SYSCALL(fcntl(remote.fd, F_SETFL, 0));
	expect_echo(remote.fd);
	ck_assert_uint_eq(totals_now().received_on_path, before);
	close(remote.fd);
	child_join(&remote.child);
}
END_TEST

__attribute__((format(printf, 2, 3))) static int print_list(int fd, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int count = vdprintf(fd, format, arguments);

	va_end(arguments);
	return count;
}

static int file_of(struct iovec part)
{
	int file = memfd_create("bytes", MFD_CLOEXEC);

	EXPECT_SYSCALL(pwrite(file, part.iov_base, part.iov_len, 0));
	return file;
}

enum writing {
	BY_DPRINTF,
	BY_VDPRINTF,
	BY_FORTIFIED_DPRINTF,
	BY_PWRITEV2,
	BY_PWRITEV64V2,
	BY_AIO_WRITE,
	BY_LISTED_WRITE,
	BY_AIO_WRITE64,
	BY_LISTED_WRITE64,
	BY_SYSCALL_WRITE,
	BY_SYSCALL_SENDFILE,
	BY_SENDFILE,
	WRITINGS
};

static ssize_t write_by(enum writing way, int fd, const char *text)
{
	const struct iovec part = {(void *)text, strlen(text)};
	struct aiocb request = {
		.aio_fildes = fd, .aio_buf = part.iov_base, .aio_nbytes = part.iov_len};

	switch (way) {
	case BY_DPRINTF:
		return dprintf(fd, "%s", text);
	case BY_VDPRINTF:
		return print_list(fd, "%s", text);
	case BY_FORTIFIED_DPRINTF:
		return __dprintf_chk(fd, 1, "%s", text);
	case BY_PWRITEV2:
		return pwritev2(fd, &part, 1, -1, 0);
	case BY_PWRITEV64V2:
		return pwritev64v2(fd, &part, 1, -1, 0);
	case BY_AIO_WRITE:
		return aio_write(&request) == 0 ? await_request(&request) : -1;
	case BY_LISTED_WRITE:
		return list_one(fd, LIO_WRITE, part);
	case BY_AIO_WRITE64:
	case BY_LISTED_WRITE64:
		return request_64(fd, LIO_WRITE, way == BY_LISTED_WRITE64, part);
	case BY_SYSCALL_WRITE:
		return syscall(SYS_write, fd, text, part.iov_len);
	case BY_SYSCALL_SENDFILE:
		return syscall(SYS_sendfile, fd, file_of(part), NULL, part.iov_len);
	default:
		return sendfile(fd, file_of(part), &(off_t){0}, part.iov_len);
	}
}

START_TEST(any_way_of_writing_keeps_its_place_in_the_stream)
{
	static const char text[] = "in between";
	struct remote remote = remote_start(echo);
	char heard[sizeof(text)] = "";

	put_bytes(remote.fd, 0, BYTES);
	ck_assert_int_eq(write_by(_i, remote.fd, text), strlen(text));
	put_bytes(remote.fd, BYTES, BYTES);
	take_bytes(remote.fd, 0, BYTES);
	ck_assert_int_eq(recv(remote.fd, heard, strlen(text), MSG_WAITALL), strlen(text));
	ck_assert_str_eq(heard, text);
	take_bytes(remote.fd, BYTES, BYTES);
	close(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

enum numbered {
	BY_EPOLL_PWAIT2,
	BY_IO_SUBMIT,
	BY_PASSING,
	BY_SETSOCKOPT,
	BY_FCNTL,
	BY_SENDFILE_FROM,
	NUMBERED_CALLS
};

static void call_by_number(enum numbered call, int fd)
{
	const struct cmsghdr header = {CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS};
	_Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof(fd))] = "";
	const struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
				       .msg_iovlen = 1,
				       .msg_control = rights,
				       .msg_controllen = sizeof(rights)};
	int ends[2];

	memcpy(rights, &header, sizeof(header));
	memcpy(rights + CMSG_LEN(0), &fd, sizeof(fd));
	EXPECT_SYSCALL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (call == BY_EPOLL_PWAIT2)
		(void)syscall(SYS_epoll_pwait2, epoll_create1(0), &(struct epoll_event){0}, 1,
			      &(struct timespec){0}, NULL, 0);
	else if (call == BY_IO_SUBMIT)
		(void)syscall(SYS_io_submit, 0L, 1L,
			      &(struct iocb *){&(struct iocb){.aio_fildes = fd}});
	else if (call == BY_PASSING)
		EXPECT_SYSCALL(syscall(SYS_sendmsg, ends[0], &message, 0));
	else if (call == BY_SETSOCKOPT)
		EXPECT_SYSCALL(syscall(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVLOWAT, &(int){2},
				       sizeof(int)));
	else if (call == BY_FCNTL)
		EXPECT_SYSCALL(syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC));
	else
		(void)syscall(SYS_sendfile, ends[0], fd, NULL, 0);
}

START_TEST(a_call_by_number_that_needs_the_kernel_sends_the_socket_back)
{
	struct remote remote = remote_start(echo);
	const uint64_t before = totals_now().received_on_path;

	call_by_number(_i, remote.fd);
	expect_echo(remote.fd);
	ck_assert_uint_eq(totals_now().received_on_path, before);
}
END_TEST

START_TEST(a_copy_made_by_number_keeps_its_place_in_the_stream)
{
	struct remote remote = remote_start(echo);
	const int copy = (int)syscall(SYS_fcntl, remote.fd, F_DUPFD, 0);

	put_bytes(remote.fd, 0, BYTES);
	put_bytes(copy, BYTES, BYTES);
	take_bytes(copy, 0, 2 * (size_t)BYTES);
}
END_TEST

START_TEST(urgent_data_arrives_out_of_band)
{
	int fds[2];
	char letter = 0;

	local_pair(fds);
	put_bytes(fds[0], 0, BYTES);
	ck_assert_int_eq(send(fds[0], "!", 1, MSG_OOB), 1);
	ck_assert_int_eq(poll(&(struct pollfd){fds[1], POLLPRI, 0}, 1, PATIENCE_MS), 1);
	ck_assert_int_eq(recv(fds[1], &letter, 1, MSG_OOB), 1);
	ck_assert_int_eq(letter, '!');
	take_bytes(fds[1], 0, BYTES);
}
END_TEST

START_TEST(a_socket_that_asks_for_sigio_gets_it)
{
	sigset_t signals;
	int fds[2];

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	EXPECT_SYSCALL(sigprocmask(SIG_BLOCK, &signals, NULL));
	local_pair(fds);
	EXPECT_SYSCALL(fcntl(fds[1], F_SETOWN, getpid()));
	EXPECT_SYSCALL(fcntl(fds[1], F_SETFL, O_ASYNC));
	put_bytes(fds[0], 0, BYTES);
	ck_assert_int_eq(sigtimedwait(&signals, NULL, &(struct timespec){PATIENCE_MS / 1000, 0}),
			 SIGIO);
	take_bytes(fds[1], 0, BYTES);
}
END_TEST

void escapes_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "escapes", totals_reset, NULL);

	tcase_add_loop_test(topic, any_way_of_reading_gets_the_bytes_that_had_come, 0, READINGS);
	tcase_add_loop_test(topic, any_way_of_reading_sends_the_socket_back_at_once, 0, READINGS);
	tcase_add_loop_test(topic, any_way_of_writing_keeps_its_place_in_the_stream, 0, WRITINGS);
	tcase_add_loop_test(topic, a_call_by_number_that_needs_the_kernel_sends_the_socket_back, 0,
			    NUMBERED_CALLS);
	tcase_add_test(topic, a_copy_made_by_number_keeps_its_place_in_the_stream);
	tcase_add_test(topic, urgent_data_arrives_out_of_band);
	tcase_add_test(topic, a_socket_that_asks_for_sigio_gets_it);
}
