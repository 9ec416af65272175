#include "passing.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct parcel {
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	char letter;
	struct iovec part;
	struct msghdr message;
};

static void wrap(struct parcel *parcel)
{
	*parcel = (struct parcel){.part = {&parcel->letter, 1},
				  .message = {NULL, 0, &parcel->part, 1, parcel->control,
					      sizeof(parcel->control), 0}};
}

int pass_with_byte(int channel, int fd, char byte)
{
	const struct cmsghdr header = {CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS};
	struct parcel parcel;

	wrap(&parcel);
	parcel.letter = byte;
	memcpy(parcel.control, &header, sizeof(header));
	memcpy(parcel.control + CMSG_LEN(0), &fd, sizeof(fd));
	return sendmsg(channel, &parcel.message, 0) == 1 ? 0 : -1;
}

int pass_descriptor(int channel, int fd)
{
	return pass_with_byte(channel, fd, 0);
}

int take_descriptor(int channel)
{
	struct parcel parcel;
	int fd = -1;

	wrap(&parcel);
	if (recvmsg(channel, &parcel.message, 0) == 1 && parcel.message.msg_controllen)
		memcpy(&fd, parcel.control + CMSG_LEN(0), sizeof(fd));
	return fd;
}

int pass_to_self(int fd)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
		return -1;

	int copy = pass_descriptor(pair[0], fd) == 0 ? take_descriptor(pair[1]) : -1;

	close(pair[0]);
	close(pair[1]);
	return copy;
}
