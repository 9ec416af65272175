/*
 * A long cable, for kernels without netem: bench-delay NEAR FAR MILLISECONDS makes two tun devices,
 * and what enters either leaves the other that much later, in order. It ends with its input.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "meter.h"
#include "quantity.h"

#define PACKET_MAX 1500
#define PACKETS_IN_FLIGHT_MAX 8192
/* Waking for each packet would take most of a core from the programs under test. */
#define TICK_NS 100000

struct packet {
	uint64_t due_ns;
	size_t length;
	uint8_t bytes[PACKET_MAX];
};

struct lane {
	int entry;
	int exit;
	uint64_t entered;
	uint64_t left;
	struct packet packets[PACKETS_IN_FLIGHT_MAX];
};

static int tun_open(const char *name)
{
	struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
	int fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK);

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	if (fd < 0 || ioctl(fd, TUNSETIFF, &request) != 0)
		err(EXIT_FAILURE, "cannot make the tun device %s", name);
	return fd;
}

static void lane_admit(struct lane *lane, uint64_t due_ns)
{
	while (lane->entered - lane->left < PACKETS_IN_FLIGHT_MAX) {
		struct packet *packet = &lane->packets[lane->entered % PACKETS_IN_FLIGHT_MAX];
		ssize_t length = read(lane->entry, packet->bytes, sizeof(packet->bytes));

		if (length < 0 && errno == EAGAIN)
			return;
		if (length < 0)
			err(EXIT_FAILURE, "cannot read a packet");
		packet->due_ns = due_ns;
		packet->length = (size_t)length;
		lane->entered++;
	}
}

static void lane_deliver(struct lane *lane, uint64_t now_ns)
{
	for (; lane->left < lane->entered; lane->left++) {
		const struct packet *packet = &lane->packets[lane->left % PACKETS_IN_FLIGHT_MAX];

		if (packet->due_ns > now_ns)
			return;
		/* EIO: the other device is not up yet. */
		if (write(lane->exit, packet->bytes, packet->length) < 0 && errno != EIO)
			err(EXIT_FAILURE, "cannot write a packet");
	}
}

/* Says whether to go on. */
static bool wait_for_work(const struct lane lanes[2])
{
	static const struct timespec tick = {.tv_nsec = TICK_NS};
	bool busy = lanes[0].left < lanes[0].entered || lanes[1].left < lanes[1].entered;
	struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
				   {.fd = lanes[0].entry, .events = POLLIN},
				   {.fd = lanes[1].entry, .events = POLLIN}};

	if (ppoll(watched, busy ? 1 : 3, busy ? &tick : NULL, NULL) < 0)
		err(EXIT_FAILURE, "cannot poll");
	/* A device that is down polls as an error, at once. */
	if ((watched[1].revents | watched[2].revents) & POLLERR)
		nanosleep(&tick, NULL);
	return watched[0].revents == 0;
}

int main(int argc, char **argv)
{
	static struct lane lanes[2];
	const struct sched_param priority = {.sched_priority = 1};

	if (argc != 4)
		errx(EXIT_USAGE, "expected NEAR FAR MILLISECONDS");

	uint64_t delay_ns = (uint64_t)(parse_number("MILLISECONDS", argv[3], 0, 1000) * 1e6);

	lanes[0].entry = lanes[1].exit = tun_open(argv[1]);
	lanes[1].entry = lanes[0].exit = tun_open(argv[2]);
	if (sched_setscheduler(0, SCHED_FIFO, &priority) != 0)
		warn("polling programs will add to the delay: cannot get real-time priority");
	puts("ready");
	fflush(stdout);
	while (wait_for_work(lanes)) {
		for (size_t i = 0; i < 2; i++) {
			lane_admit(&lanes[i], monotonic_ns() + delay_ns);
			lane_deliver(&lanes[i], monotonic_ns());
		}
	}
	return EXIT_SUCCESS;
}
