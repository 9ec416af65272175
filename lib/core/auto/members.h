/* The transports of an auto device. */
#ifndef CORE_AUTO_MEMBERS_H
#define CORE_AUTO_MEMBERS_H

#define AUTO_NAME "auto"
#define AUTO_SCHEME "cci"

/* In the order in which a connect tries them. An endpoint needs sock or tcp, and not the others. */
enum member {
	MEMBER_SM,
	MEMBER_VERBS,
	MEMBER_SOCK,
	MEMBER_TCP,
	MEMBER_COUNT
};

static inline const char *member_name(enum member member)
{
	static const char *const names[MEMBER_COUNT] = {"sm", "verbs", "sock", "tcp"};

	return names[member];
}

#endif
