#include "progress/porthole.h"

#include "core/survey_page.h"
#include "sys/credentials.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* The inode tells apart the endpoints of a process, and processes of different pid namespaces. */
void porthole_publish(int fd)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	struct stat status = {0};

	(void)fstat(fd, &status);

	int length = snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1,
			      SURVEY_NAME_PREFIX "%u/%d/%ju", (unsigned)geteuid(), (int)getpid(),
			      (uintmax_t)status.st_ino);

	(void)bind(fd, (const struct sockaddr *)&address,
		   (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length));
}

void porthole_answer(int fd, const struct progress_client *client)
{
	struct unix_name asker;
	struct survey_page page;
	uint32_t place = 0;

	if (credentials_receive(fd, &place, sizeof(place), &asker) != sizeof(place))
		return;
	memset(&page, 0, sizeof(page));
	client->on_survey(client->context, place, &page);
	(void)credentials_send(fd, &page, survey_page_bytes(page.heading.row_count), &asker);
}
