/* The socket at which cci-top asks about an endpoint. See core/survey_page.h. */
#ifndef PROGRESS_PORTHOLE_H
#define PROGRESS_PORTHOLE_H

#include "core/progress.h"

/* Names a socket from credentials_open_socket, so that questions can come. */
void porthole_publish(int fd);
/* Takes one question. It never waits, allocates or opens anything. */
void porthole_answer(int fd, const struct progress_client *client);

#endif
