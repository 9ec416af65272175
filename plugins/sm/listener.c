/*
 * Owning a name. Whoever binds a socket or removes a dead one holds that name's byte of the lock
 * file meanwhile, so two successors cannot remove each other's. The kernel frees a dead one's lock.
 */
#include "sm/names.h"
#include "sm/sm.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* No service has this name. */
#define LOCK_FILE "=lock"

enum {
	PATH_BYTES = sizeof(struct place),
	LOCK_TRIES = 1000
};

static const char *path_of(const struct place *place, const char *file, char path[PATH_BYTES])
{
	(void)snprintf(path, PATH_BYTES, "%s/%s", place->directory, file);
	return path;
}

static int set_lock(int fd, const char *file, short type)
{
	uint32_t hash = 0;

	for (const char *at = file; *at; at++)
		hash = hash * 131 + (uint8_t)*at;

	struct flock range = {.l_type = type, .l_start = hash >> 2, .l_len = 1};

	return fcntl(fd, F_OFD_SETLK, &range) == 0 ? 0 : errno;
}

/* Gives 0 or an errno, which is EADDRINUSE if another has held the lock for all the tries. */
static int lock_name(const struct place *place, int tries, int *fd)
{
	char path[PATH_BYTES];

	*fd = open(path_of(place, LOCK_FILE, path), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
		   0600);
	if (*fd < 0)
		return errno;

	int error = set_lock(*fd, place->file, F_WRLCK);

	while (error == EAGAIN && --tries) {
		(void)nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
		error = set_lock(*fd, place->file, F_WRLCK);
	}
	if (error)
		(void)close(*fd);
	return error == EAGAIN ? EADDRINUSE : error;
}

/* Closing is not enough, since a child that was forked meanwhile shares the lock. */
static void unlock_name(const struct place *place, int fd)
{
	(void)set_lock(fd, place->file, F_UNLCK);
	(void)close(fd);
}

/* A socket of the wrong type gets EPROTOTYPE from a living owner, who notices nothing. */
static int open_prober(void)
{
	return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
}

static bool is_dead(const struct place *place, int prober)
{
	char path[PATH_BYTES];
	struct stat facts;

	return place_connect(place, prober) == ECONNREFUSED &&
	       lstat(path_of(place, place->file, path), &facts) == 0 && S_ISSOCK(facts.st_mode);
}

/* The name's lock is held. */
static void remove_if_dead(const struct place *place, int prober)
{
	char path[PATH_BYTES];

	if (is_dead(place, prober))
		(void)unlink(path_of(place, place->file, path));
}

/* The name's lock is held. */
static int take_name(struct listener *listener, bool any_user)
{
	const struct place *place = &listener->place;
	char path[PATH_BYTES];
	struct stat facts;
	int prober = open_prober();

	if (prober < 0)
		return errno;
	remove_if_dead(place, prober);
	(void)close(prober);

	int error = place_bind(place, listener->fd);

	if (error)
		return error;
	if (lstat(path_of(place, place->file, path), &facts) != 0)
		return errno;
	listener->inode = facts.st_ino;
	return chmod(path, any_user ? 0666 : 0600) || listen(listener->fd, SOMAXCONN) ? errno : 0;
}

cci_status_t listener_open(struct listener *listener, bool any_user)
{
	const struct place *place = &listener->place;
	char what[PATH_BYTES + 32];
	int lock = -1;

	listener->fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	int error = listener->fd < 0 ? errno : lock_name(place, LOCK_TRIES, &lock);

	if (!error) {
		error = take_name(listener, any_user);
		unlock_name(place, lock);
	}
	if (!error)
		return CCI_SUCCESS;
	listener_close(listener);
	if (error == EADDRINUSE)
		return core->fail(CCI_EBUSY, "%s/%s is in use; choose another service",
				  place->directory, place->file);
	(void)snprintf(what, sizeof(what), "cannot listen at %s/%s", place->directory, place->file);
	return core->fail_errno(error, what);
}

/* It needs no lock, since nobody else removes a socket that is still open. */
void listener_close(struct listener *listener)
{
	char path[PATH_BYTES];
	struct stat facts;

	if (listener->inode &&
	    lstat(path_of(&listener->place, listener->place.file, path), &facts) == 0 &&
	    facts.st_ino == listener->inode)
		(void)unlink(path);
	if (listener->fd >= 0)
		(void)close(listener->fd);
	listener->fd = -1;
	listener->inode = 0;
}

static void sweep_entry(struct place *place, const struct dirent *entry, int prober)
{
	size_t length = strlen(entry->d_name);
	int lock = -1;

	if ((entry->d_type != DT_SOCK && entry->d_type != DT_UNKNOWN) ||
	    length > NAME_MAX_CHARACTERS)
		return;
	memcpy(place->file, entry->d_name, length + 1);
	if (is_dead(place, prober) && lock_name(place, 1, &lock) == 0) {
		remove_if_dead(place, prober);
		unlock_name(place, lock);
	}
}

void listeners_sweep(const struct place *place)
{
	struct place other = *place;
	DIR *directory = opendir(place->directory);

	if (!directory)
		return;

	int prober = open_prober();

	if (prober >= 0) {
		for (const struct dirent *entry; (entry = readdir(directory));)
			sweep_entry(&other, entry, prober);
		(void)close(prober);
	}
	(void)closedir(directory);
}
