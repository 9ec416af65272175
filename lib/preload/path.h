/* The ways that a connection's bytes can take. */
#ifndef PRELOAD_PATH_H
#define PRELOAD_PATH_H

enum path {
	PATH_TCP,
	PATH_SM,
	PATH_SOCK,
	PATH_VERBS,
	PATH_COUNT
};

enum direction {
	INWARD,
	OUTWARD,
	DIRECTION_COUNT
};

static inline const char *path_name(enum path path)
{
	static const char *const names[PATH_COUNT] = {"tcp", "sm", "sock", "verbs"};

	return names[path];
}

#endif
