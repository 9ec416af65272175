#include "peer.h"

#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "quantity.h"
#include "report.h"

#define PING_INTERVAL_NS 500000
/* No program outlives its measurement by more than this, whatever becomes of the other end. */
#define GRACE_S 120

void peer_ready(const char *uri)
{
	printf("ready %s\n", uri ? uri : "");
	peer_require(fflush(stdout), "write to stdout");
}

void peer_await_start(void)
{
	while (getchar() != EOF)
		continue;
}

void peer_start(struct job *job)
{
	peer_ready(NULL);
	peer_await_start();
	meter_start(&job->meter, job->workload, job->seconds);
}

void peer_report(struct job *job)
{
	meter_stop(&job->meter);
	report_json(&job->meter, NULL, NULL);
}

void peer_check(const struct pattern *pattern, uint64_t index, const void *data, size_t length)
{
	if (!pattern_matches(pattern, index, data, length))
		errx(EXIT_FAILURE, "data mismatch in block %" PRIu64, index);
}

void peer_check_count(uint64_t received, uint64_t sent)
{
	if (received != sent)
		errx(EXIT_FAILURE, "the server got %" PRIu64 " of %" PRIu64 " blocks", received,
		     sent);
}

bool peer_ping_is_due(const struct meter *pings, uint64_t *next_ns)
{
	if (pings->begun != pings->ended)
		return false;

	uint64_t now_ns = monotonic_ns();

	if (now_ns < *next_ns)
		return false;
	*next_ns = now_ns + PING_INTERVAL_NS;
	return true;
}

struct sockaddr_in peer_address(const struct job *job)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(PEER_PORT)};

	if (inet_pton(AF_INET, job->address, &address.sin_addr) != 1)
		errx(EXIT_USAGE, "\"%s\" is not an IPv4 address", job->address);
	return address;
}

void peer_enable(int fd, int level, int option)
{
	const int on = 1;

	peer_require(setsockopt(fd, level, option, &on, sizeof(on)), "set a socket option");
}

int peer_listen(const struct job *job)
{
	struct sockaddr_in address = peer_address(job);
	int fd = (int)peer_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");

	peer_enable(fd, SOL_SOCKET, SO_REUSEADDR);
	peer_require(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	peer_require(listen(fd, 2), "listen");
	peer_ready(NULL);
	return fd;
}

int peer_accept(int listener)
{
	return (int)peer_require(accept(listener, NULL, NULL), "accept");
}

int peer_connect(const struct job *job)
{
	struct sockaddr_in address = peer_address(job);
	int fd = (int)peer_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");

	peer_require(connect(fd, (struct sockaddr *)&address, sizeof(address)), "connect");
	return fd;
}

static const struct mode *find_mode(const char *name)
{
	for (const struct mode *mode = peer_modes; mode->name; mode++)
		if (strcmp(mode->name, name) == 0)
			return mode;
	errx(EXIT_USAGE, "there is no mode \"%s\"", name);
}

int main(int argc, char **argv)
{
	static struct job job;

	if (argc < 6 || argc > 7)
		errx(EXIT_USAGE, "expected MODE serve|run ADDRESS SIZE SECONDS [CONNECTIONS]");

	const struct mode *mode = find_mode(argv[1]);
	bool serves = strcmp(argv[2], "serve") == 0;

	if (serves ? !mode->serve : strcmp(argv[2], "run") != 0)
		errx(EXIT_USAGE, "the mode %s has no end \"%s\"", mode->name, argv[2]);
	job.style = mode->style;
	job.address = argv[3];
	job.workload = (struct workload){mode->test, parse_size("SIZE", argv[4])};
	job.seconds = parse_seconds("SECONDS", argv[5]);
	job.connections = argc == 7 ? (uint32_t)parse_number("CONNECTIONS", argv[6], 1, 1e7) : 1;
	pattern_init(&job.pattern, job.workload.size);
	alarm((unsigned)job.seconds + GRACE_S);
	(serves ? mode->serve : mode->run)(&job);
	return EXIT_SUCCESS;
}
