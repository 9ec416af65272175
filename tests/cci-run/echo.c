#include "echo.h"

#include <err.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

long echo_require(long result, const char *action)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", action);
	return result;
}

int echo_open(const char *role, const char *port)
{
	const struct sockaddr_in address = {.sin_family = AF_INET,
					    .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
					    .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	const struct sockaddr *name = (const struct sockaddr *)&address;
	int fd = (int)echo_require(socket(AF_INET, SOCK_STREAM, 0), "open TCP");

	if (strcmp(role, "connect") == 0) {
		echo_require(connect(fd, name, sizeof(address)), "connect");
		return fd;
	}
	echo_require(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), "reuse");
	echo_require(bind(fd, name, sizeof(address)), "bind");
	echo_require(listen(fd, 1), "listen");
	return (int)echo_require(accept(fd, NULL, NULL), "accept");
}
