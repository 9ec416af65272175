#include "knock.h"

#include "sm/names.h"
#include "sock/wire.h"
#include "sys/address.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

static void say_hello(struct knock *knock)
{
	uint8_t datagram[WIRE_HEADER_BYTES + WIRE_TRAILER_BYTES];
	const struct writer writer = wire_begin(
		datagram, sizeof(datagram),
		(struct wire_header){.kind = WIRE_HELLO, .detail = knock->is_keyed, .id = 1});

	if (send(knock->fd, datagram, wire_seal(datagram, &writer), 0) < 0 && errno != EAGAIN)
		knock->outcome = errno;
}

struct knock knock_start(int type, union cci_ctp_address local, const union cci_ctp_address *peer,
			 bool is_keyed)
{
	struct knock knock = {socket(peer->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
			      type, KNOCK_SILENT, is_keyed};

	/* Routes and filters may go by the source. */
	address_set_port(&local, 0);
	if (knock.fd >= 0 && local.any.sa_family == peer->any.sa_family)
		(void)bind(knock.fd, &local.any, address_length(&local));
	if (knock.fd < 0 || connect(knock.fd, &peer->any, address_length(peer)) != 0)
		knock.outcome = errno;
	else if (type == SOCK_DGRAM)
		say_hello(&knock);
	return knock;
}

static int open_place(const char *name)
{
	char path[CCI_CTP_URI_BYTES];
	const int fd = open(name, O_PATH | O_CLOEXEC);

	if (fd >= 0 || errno != ENOENT)
		return fd;
	snprintf(path, sizeof(path), "%s", name);

	char *slash = strrchr(path, '/');

	if (slash)
		*slash = NAME_ID_SEPARATOR;
	return open(path, O_PATH | O_CLOEXEC);
}

/* By way of a descriptor, since the path may be too long for a socket's address. */
struct knock knock_at_name(const char *name)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	struct knock knock = {.fd = -1, .outcome = KNOCK_ANSWERED};
	const int place = open_place(name);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", place);
	if (place >= 0)
		knock.fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if ((knock.fd < 0 ||
	     connect(knock.fd, (const struct sockaddr *)&address, sizeof(address)) != 0) &&
	    errno != EAGAIN)
		knock.outcome = errno == ENOENT ? ECONNREFUSED : errno;
	if (place >= 0)
		close(place);
	knock_end(&knock);
	return knock;
}

void knock_check(struct knock *knock)
{
	const bool is_datagram = knock->type == SOCK_DGRAM;
	struct pollfd news = {.fd = knock->fd, .events = is_datagram ? POLLIN : POLLOUT};

	if (knock->outcome != KNOCK_SILENT)
		return;
	if (poll(&news, 1, 0) > 0)
		(void)getsockopt(knock->fd, SOL_SOCKET, SO_ERROR, &knock->outcome,
				 &(socklen_t){sizeof(knock->outcome)});
	else if (is_datagram)
		say_hello(knock);
	if (knock->outcome != KNOCK_SILENT)
		knock_end(knock);
	if (knock->outcome == ETIMEDOUT)
		knock->outcome = KNOCK_SILENT;
}

void knock_end(struct knock *knock)
{
	if (knock->fd >= 0)
		close(knock->fd);
	knock->fd = -1;
}
