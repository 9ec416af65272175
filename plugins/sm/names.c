#include "sm/names.h"

#include "sm/sm.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.:-_"

enum {
	MAX_DIGITS = 10
};

static void get_host_name(char host[HOST_NAME_MAX + 1])
{
	struct utsname system = {0};

	(void)uname(&system);
	for (char *at = system.nodename; *at; at++)
		if (!strchr(NAME_CHARACTERS, *at))
			*at = '_';
	(void)snprintf(host, HOST_NAME_MAX + 1, "%s",
		       system.nodename[strspn(system.nodename, ".")] ? system.nodename
								     : "localhost");
}

static cci_status_t too_long(const char *path)
{
	return core->fail(CCI_EINVAL,
			  "a URI under %s would be over %d bytes; set a shorter path or TMPDIR",
			  path, CCI_CTP_URI_BYTES - 1);
}

static cci_status_t unusable(const char *path, int error)
{
	char what[CCI_CTP_URI_BYTES + 32];

	(void)snprintf(what, sizeof(what), "cannot use the directory %s", path);
	return core->fail_errno(error, what);
}

/* One that was configured may be a symbolic link. */
static cci_status_t make_directory(const char *path, bool any_user, bool is_given)
{
	const mode_t mode = any_user ? 0711 : 0700;
	struct stat facts;

	if (mkdir(path, mode) == 0)
		(void)chmod(path, mode);
	else if (errno != EEXIST)
		return unusable(path, errno);
	if ((is_given ? stat(path, &facts) : lstat(path, &facts)) != 0)
		return unusable(path, errno);
	if (!S_ISDIR(facts.st_mode))
		return core->fail(CCI_EINVAL, "%s is not a directory; remove it or set path", path);
	if (facts.st_uid != geteuid())
		return core->fail(CCI_EINVAL, "%s belongs to user %u; remove it or set path", path,
				  facts.st_uid);
	if (facts.st_mode & (S_IWGRP | S_IWOTH))
		return core->fail(CCI_EINVAL, "other users can write to %s; chmod it to %o", path,
				  mode);
	if (any_user && !(facts.st_mode & (S_IXGRP | S_IXOTH)))
		return core->fail(CCI_EINVAL, "any_user is set, but %s is private; chmod it to %o",
				  path, mode);
	return CCI_SUCCESS;
}

static int length_without_slashes(const char *path)
{
	size_t length = strnlen(path, CCI_CTP_URI_BYTES);

	while (length && path[length - 1] == '/')
		length--;
	return (int)length;
}

/* Like /tmp: every user may make a directory there, and nobody may remove another's. */
static bool is_common(const char *path)
{
	struct stat facts;

	return stat(path, &facts) == 0 && facts.st_mode & S_ISVTX &&
	       (facts.st_uid == 0 || facts.st_uid == geteuid());
}

cci_status_t place_prepare(struct place *place, const char *path, bool any_user)
{
	const char *temporary = secure_getenv("TMPDIR");
	char parent[2 * CCI_CTP_URI_BYTES];
	char host[HOST_NAME_MAX + 1];

	if (path && (path[0] != '/' || !length_without_slashes(path)))
		return core->fail(CCI_EINVAL, "path = %s is not an absolute path below /", path);
	if (!temporary || temporary[0] != '/')
		temporary = "/tmp";
	if (path && is_common(path)) {
		temporary = path;
		path = NULL;
	}
	if (path)
		(void)snprintf(parent, sizeof(parent), "%.*s", length_without_slashes(path), path);
	else
		(void)snprintf(parent, sizeof(parent), "%.*s/cci-%u%s",
			       length_without_slashes(temporary), temporary, geteuid(),
			       any_user ? "-open" : "");
	get_host_name(host);
	if (snprintf(place->directory, sizeof(place->directory), "%s/%s", parent, host) >=
	    (int)sizeof(place->directory))
		return too_long(parent);

	cci_status_t status = make_directory(parent, any_user, path != NULL);

	return status == CCI_SUCCESS ? make_directory(place->directory, any_user, false) : status;
}

/* Gives what follows the number, or NULL if there is none. */
static const char *skip_number(const char *text)
{
	size_t digits = strspn(text, DIGITS);

	return digits && digits <= MAX_DIGITS ? text + digits : NULL;
}

static bool is_pid_and_id(const char *service)
{
	const char *slash = skip_number(service);
	const char *end = slash && *slash == '/' ? skip_number(slash + 1) : NULL;

	return end && !*end;
}

static bool set_file(struct place *place, const char *service)
{
	size_t length = strlen(service);
	bool is_name = length && length <= NAME_MAX_CHARACTERS &&
		       strspn(service, NAME_CHARACTERS) == length && strcmp(service, ".") != 0 &&
		       strcmp(service, "..") != 0;

	if (!is_name && !is_pid_and_id(service))
		return false;
	memcpy(place->file, service, length + 1);
	if (!is_name)
		*strchr(place->file, '/') = NAME_ID_SEPARATOR;
	return true;
}

cci_status_t place_set_service(struct place *place, const char *service)
{
	if (set_file(place, service))
		return CCI_SUCCESS;
	return core->fail(
		CCI_EINVAL,
		"the service \"%.100s\" is neither PID/ID nor a name of up to %d letters, "
		"digits, '.', ':', '-' and '_'",
		service, NAME_MAX_CHARACTERS);
}

cci_status_t place_format_uri(const struct place *place, char uri[CCI_CTP_URI_BYTES])
{
	if (snprintf(uri, CCI_CTP_URI_BYTES, "sm://%s/%s", place->directory, place->file) >=
	    CCI_CTP_URI_BYTES)
		return too_long(place->directory);

	char *separator = strchr(strrchr(uri, '/'), NAME_ID_SEPARATOR);

	if (separator)
		*separator = '/';
	return CCI_SUCCESS;
}

/* The slash before the component that ends there, or NULL. */
static const char *slash_before(const char *name, const char *end)
{
	return end ? memrchr(name, '/', (size_t)(end - name)) : NULL;
}

static bool is_this_host(const char *slash)
{
	char host[HOST_NAME_MAX + 1];

	get_host_name(host);
	return slash && strcspn(slash + 1, "/") == strlen(host) &&
	       strncmp(slash + 1, host, strlen(host)) == 0;
}

cci_status_t place_parse(struct place *place, const char *name)
{
	const char *end = strrchr(name, '/');
	const char *before = slash_before(name, end);

	/* A host whose name is a number makes HOSTNAME/NAME look like PID/ID. */
	if (before && is_pid_and_id(before + 1) &&
	    (!is_this_host(before) || is_this_host(slash_before(name, before))))
		end = before;

	const char *host = slash_before(name, end);

	if (name[0] != '/' || !host || host == name || host + 1 == end ||
	    end - name >= (ptrdiff_t)sizeof(place->directory) || !set_file(place, end + 1))
		return core->fail(CCI_EINVAL,
				  "sm://%.300s is neither sm://PATH/HOSTNAME/PID/ID nor "
				  "sm://PATH/HOSTNAME/NAME, with an absolute PATH",
				  name);
	(void)snprintf(place->directory, sizeof(place->directory), "%.*s", (int)(end - name), name);
	return CCI_SUCCESS;
}

bool place_is_elsewhere(const struct place *place)
{
	return !is_this_host(strrchr(place->directory, '/')) && access(place->directory, F_OK) != 0;
}

static int call_at(const struct place *place, int fd, bool binds)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	const struct sockaddr *any = (const struct sockaddr *)&address;
	const size_t room = sizeof(address.sun_path);
	int directory = -1;
	int error = 0;

	if (snprintf(address.sun_path, room, "%s/%s", place->directory, place->file) >= (int)room) {
		directory = CCI_CTP_NEW_DESCRIPTOR(
			core, open(place->directory, O_PATH | O_DIRECTORY | O_CLOEXEC));
		if (directory < 0)
			return errno;
		if (snprintf(address.sun_path, room, "/proc/self/fd/%d/%s", directory,
			     place->file) >= (int)room)
			error = ENAMETOOLONG;
	}
	if (!error && (binds ? bind(fd, any, sizeof(address)) : connect(fd, any, sizeof(address))))
		error = errno;
	if (directory >= 0)
		(void)close(directory);
	return error;
}

int place_bind(const struct place *place, int fd)
{
	return call_at(place, fd, true);
}

int place_connect(const struct place *place, int fd)
{
	return call_at(place, fd, false);
}
