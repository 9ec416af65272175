/* What a ping found. */
#ifndef PING_FINDING_H
#define PING_FINDING_H

#include <stdbool.h>
#include <stdint.h>

enum cause {
	CAUSE_NONE,
	CAUSE_BAD_URI,
	CAUSE_LOCAL_FAILURE,
	CAUSE_UNKNOWN_HOST,
	CAUSE_NO_ROUTE,
	CAUSE_NOT_LISTENING,
	CAUSE_NO_ANSWER,
	CAUSE_STALLED,
	CAUSE_UDP_BLOCKED,
	CAUSE_KEY_MISMATCH,
	CAUSE_OTHER_USER,
	CAUSE_OTHER_VERSION,
	CAUSE_OTHER_PROTOCOL,
	CAUSE_AT_LIMIT,
	CAUSE_REFUSED,
	CAUSE_LARGE_PACKETS_LOST,
	CAUSE_CONNECTION_LOST
};

enum {
	FINDING_NAME_BYTES = 128,
	FINDING_TEXT_BYTES = 768
};

/* What is unknown is 0 or empty. */
struct finding {
	const char *uri;
	bool is_reachable;
	enum cause cause; /* a peer that is reachable may have one too */
	char explanation[FINDING_TEXT_BYTES];
	char device[FINDING_NAME_BYTES];
	char transport[FINDING_NAME_BYTES];
	bool is_keyed;
	uint32_t round_trips;
	uint64_t least_rtt_ns, median_rtt_ns, most_rtt_ns;
	uint64_t path_mtu;
	bool path_mtu_is_settled;
};

/* Sets the cause and its explanation, and returns false. */
bool finding_blame(struct finding *finding, enum cause cause, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void finding_write_text(const struct finding *finding);
void finding_write_json(const struct finding *finding);

#endif
