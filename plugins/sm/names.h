/* Where endpoints are: URIs, directories and sockets. Failures are told through core->fail. */
#ifndef SM_NAMES_H
#define SM_NAMES_H

#include <cci/ctp.h>
#include <sys/un.h>

enum {
	NAME_MAX_CHARACTERS = 80,
	/* The socket of PID/ID is PID+ID, so that there is no directory to leave behind. */
	NAME_ID_SEPARATOR = '+'
};

struct place {
	char directory[CCI_CTP_URI_BYTES]; /* PATH/HOSTNAME */
	char file[NAME_MAX_CHARACTERS + 1];
};

struct listener {
	int fd;
	ino_t inode; /* of the socket's file; 0 if it has none */
	struct place place;
};

/* Sets the directory, and makes or checks it. A NULL path is the default. */
cci_status_t place_prepare(struct place *place, const char *path, bool any_user);
/* Sets the file from PID/ID or a name. */
cci_status_t place_set_service(struct place *place, const char *service);
cci_status_t place_format_uri(const struct place *place, char uri[CCI_CTP_URI_BYTES]);
/* From what follows :// in a URI. */
cci_status_t place_parse(struct place *place, const char *name);
/* Whether it names another host, with which no directory is shared. */
bool place_is_elsewhere(const struct place *place);

/* Like bind and connect, for a path of any length. They give 0 or an errno. */
int place_bind(const struct place *place, int fd);
int place_connect(const struct place *place, int fd);

/* Listens at its place, in succession to a dead owner if need be. EBUSY if the owner lives. */
cci_status_t listener_open(struct listener *listener, bool any_user);
void listener_close(struct listener *listener);
/* Removes the sockets of dead endpoints from the place's directory. */
void listeners_sweep(const struct place *place);

#endif
