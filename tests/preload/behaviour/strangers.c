/* What the shim's guards do about a third process, and about bytes that pass it by. */
#include "fixtures.h"

#include "preload/support/passing.h"

#include <fcntl.h>
#include <sys/un.h>

enum {
	NOTE_CLAIM = 1,
	NOTE_SOCKET,
	NOTE_OFFER,
	ROUNDS = 50
};

static enum ruse {
	CLAIMS_ITS_OWN_SOCKET,
	CLAIMS_A_PATH,
	SHOWS_ITS_OWN_SOCKET,
	SHOWS_A_PATH,
	OFFERS_AT_ONCE,
	RUSE_COUNT
} ruse;

struct target {
	pid_t process;
	int fds[2];
	uint16_t ports[2];
};

static int take_the_name(const struct target *target)
{
	static const char loopback[] = "00000000000000000000ffff7f000001";
	const bool is_sorted = target->ports[0] < target->ports[1];
	struct sockaddr_un name = {.sun_family = AF_UNIX};
	int length = snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1,
			      "cci-preload/2/tcp/%s%04x%s%04x", loopback, target->ports[!is_sorted],
			      loopback, target->ports[is_sorted]);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	EXPECT_SYSCALL(bind(fd, (struct sockaddr *)&name,
			    offsetof(struct sockaddr_un, sun_path) + 1 + length));
	EXPECT_SYSCALL(listen(fd, SOMAXCONN));
	return fd;
}

static void try_the_ruse(int side, const struct target *target, int others_fd)
{
	char name[64];

	snprintf(name, sizeof(name), "/proc/%d/fd/%d", target->process, others_fd);

	int fd = ruse == CLAIMS_A_PATH || ruse == SHOWS_A_PATH ? open(name, O_PATH)
							       : socket(AF_INET, SOCK_STREAM, 0);
	const uint8_t claim[] = {NOTE_CLAIM, 0, 0, 0, (uint8_t)fd};
	const char offer[] = "\3ticket..ticket..sm://nowhere";

	EXPECT_SYSCALL(fd);
	if (ruse == OFFERS_AT_ONCE)
		EXPECT_SYSCALL(send(side, offer, strlen(offer), 0));
	else if (ruse < SHOWS_ITS_OWN_SOCKET)
		EXPECT_SYSCALL(send(side, claim, sizeof(claim), 0));
	else
		EXPECT_SYSCALL(pass_with_byte(side, fd, NOTE_SOCKET));
}

static void pose_as_the_peer(int channel, const void *argument)
{
	const struct target *target = argument;
	int listener = take_the_name(target);
	uint8_t note[512];

	close(target->fds[0]);
	close(target->fds[1]);
	cue(channel);

	int side = accept(listener, NULL, NULL);

	REQUIRE(recv(side, note, sizeof(note), 0) == 5 && note[0] == NOTE_CLAIM, "no claim came");
	try_the_ruse(side, target, target->fds[note[4] == target->fds[0]]);
	REQUIRE(recv(side, note, sizeof(note), 0) == 0, "the shim answered with note %d", note[0]);
	cue(channel);
}

START_TEST(a_process_that_takes_the_side_channel_gets_no_socket_and_no_ticket)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	struct target target = {getpid(), {connect_to(&address)}, {ntohs(address.sin_port)}};

	target.fds[1] =
		accept(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
	target.ports[1] = ntohs(address.sin_port);
	ruse = _i;

	struct child stranger = child_start(pose_as_the_peer, &target);

	await_cue(stranger.channel);
	for (size_t i = 0; i < ROUNDS; i++) {
		put_bytes(target.fds[i % 2], i, 100);
		take_bytes(target.fds[!(i % 2)], i, 100);
	}
	await_cue(stranger.channel);
	child_join(&stranger);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

static void read_until_a_reset(int fd, int channel)
{
	cue(channel);

	const size_t count = take_rest(fd, 0);

	REQUIRE(count <= 1 && errno == ECONNRESET, "%zu bytes came, and then: %s", count,
		strerror(errno));
}

/* The reader is stopped, since its shim would otherwise race to notice first. */
START_TEST(a_raw_write_resets_a_moved_connection_before_any_later_byte_is_sent)
{
	const struct remote remote = remote_start(read_until_a_reset);
	uint8_t bytes[3];

	fill_bytes(bytes, 0, sizeof(bytes));
	await_cue(remote.child.channel);
	child_pause(&remote.child);
	ck_assert_int_eq(send(remote.fd, bytes, 1, MSG_NOSIGNAL), 1);
	ck_assert_int_eq(write_unseen(remote.fd, bytes + 1, 1), 1);
	ck_assert_int_eq(send(remote.fd, bytes + 2, 1, MSG_NOSIGNAL), -1);
	child_resume(&remote.child);
	child_join(&remote.child);
}
END_TEST

void strangers_add(Suite *suite)
{
	if (!path)
		return;

	TCase *topic = runner_add_topic(suite, "strangers", totals_reset, NULL);

	if (path == PATH_SM)
		tcase_add_loop_test(
			topic, a_process_that_takes_the_side_channel_gets_no_socket_and_no_ticket,
			0, RUSE_COUNT);
	tcase_add_test(topic, a_raw_write_resets_a_moved_connection_before_any_later_byte_is_sent);
}
