#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "job.h"
#include "quantity.h"

enum {
	THREADS = 4,
	STREAM_WINDOW_BYTES = 4 << 20,
	/* No program outlives its measurement by more than this, whatever the other end does. */
	GRACE_S = 120
};

/* The words end with NULL. */
static unsigned choose(const char *word, const char *const *words)
{
	for (unsigned i = 0; words[i]; i++)
		if (strcmp(word, words[i]) == 0)
			return i;
	errx(EXIT_USAGE, "\"%s\" is not a word such as %s or %s", word, words[0], words[1]);
}

static int open_control(const char *path, bool serves)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int fd = (int)peer_require(socket(AF_UNIX, SOCK_SEQPACKET, 0), "open a Unix socket");

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (!serves) {
		/* mpirun starts both ends at once. */
		while (connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0) {
			peer_require(errno == ENOENT || errno == ECONNREFUSED ? 0 : -1, "connect");
			usleep(1000);
		}
		return fd;
	}
	peer_require(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	peer_require(listen(fd, 1), "listen");
	puts("ready");
	peer_require(fflush(stdout), "write to stdout");
	return (int)peer_require(accept(fd, NULL, NULL), "accept");
}

static uint32_t slots_for(const struct link_spec *spec)
{
	size_t slots = STREAM_WINDOW_BYTES / spec->pattern->block_size;

	if (!spec->streams || slots < 2)
		return 2 * spec->peers;
	return slots < LINK_MAX_SLOTS ? (uint32_t)slots : LINK_MAX_SLOTS;
}

int main(int argc, char **argv)
{
	static struct job job;
	struct link_spec *spec = &job.spec;

	if (argc < 8 || argc > 9)
		errx(EXIT_USAGE, "see bench/matrix/job.h for the arguments");
	spec->serves = choose(argv[1], (const char *[]){"run", "serve", NULL});
	job.traffic = (enum traffic)choose(
		argv[2], (const char *[]){"ping", "think", "stream", "threads", "peers", NULL});
	spec->sleeps = choose(argv[3], (const char *[]){"polled", "blocking", NULL});
	pattern_init(&job.pattern, parse_size("SIZE", argv[4]));
	job.seconds = parse_seconds("SECONDS", argv[5]);
	if (inet_pton(AF_INET, argv[6], &spec->address) != 1)
		errx(EXIT_USAGE, "\"%s\" is not an IPv4 address", argv[6]);

	job.clients = job.traffic == TRAFFIC_PEERS ? LINK_MAX_PEERS : 1;
	if (job.traffic == TRAFFIC_THREADS)
		job.clients = THREADS;
	spec->pattern = &job.pattern;
	spec->provider = argv[8];
	spec->peers = spec->serves ? job.clients : 1;
	spec->streams = job.traffic == TRAFFIC_STREAM;
	spec->slots = slots_for(spec);

	alarm((unsigned)job.seconds + GRACE_S);
	job.control = open_control(argv[7], spec->serves);
	(spec->serves ? server_run : client_run)(&job);
	return EXIT_SUCCESS;
}
