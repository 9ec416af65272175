#include "sys/tunables.h"

#include "util/ascii.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	NUMBER_BYTES = 32,
	BLOCK_BYTES = 4096
};

bool tunable_text(const char *path, char *text, size_t room)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, room - 1);

	if (fd >= 0)
		(void)close(fd);
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

bool tunable_number(const char *path, uint64_t *number)
{
	char text[NUMBER_BYTES];

	if (!tunable_text(path, text, sizeof(text)) || !ascii_is_digit(text[0]))
		return false;
	*number = strtoull(text, NULL, 10);
	return true;
}

uint64_t tunable_lines(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[BLOCK_BYTES];
	uint64_t lines = 0;
	ssize_t length;

	if (fd < 0)
		return 0;
	while ((length = read(fd, block, sizeof(block))) > 0)
		for (ssize_t i = 0; i < length; i++)
			lines += block[i] == '\n';
	(void)close(fd);
	return lines;
}
