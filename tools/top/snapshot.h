/* The user's endpoints and their connections at one time. */
#ifndef TOP_SNAPSHOT_H
#define TOP_SNAPSHOT_H

#include "core/survey_page.h"
#include "sys/credentials.h"

enum {
	PEER_TEXT_BYTES = 64
};

/* Each second, since the earlier snapshot. */
struct rates {
	bool are_known;
	uint64_t bytes_sent, bytes_received;
	uint64_t packets_sent, packets_received;
};

struct seen_connection {
	struct survey_row row; /* its texts are terminated */
	uint64_t time_ns;
	struct rates rates;
};

enum condition {
	CONDITION_SILENT,
	CONDITION_RUNNING,
	CONDITION_STOPPED,
	CONDITION_OTHER_VERSION,
	CONDITION_GONE
};

struct seen_endpoint {
	struct unix_name name;
	uint32_t process_id;
	bool is_surely_ours; /* so it is listed even if it does not answer */
	enum condition condition;
	struct survey_heading heading; /* only the program is set unless it is running */
	struct rates rates;
	size_t count, room;
	struct seen_connection *connections; /* by id */
};

struct snapshot {
	size_t count;
	struct seen_endpoint *endpoints; /* by process */
};

/* A process id of 0 means all. False, with a message on stderr, if it fails. */
bool snapshot_take(struct snapshot *snapshot, uint32_t process_id);
void snapshot_add_rates(struct snapshot *snapshot, const struct snapshot *earlier);
void snapshot_free(struct snapshot *snapshot);

const char *condition_name(enum condition condition);
const char *attribute_name(uint32_t attribute);
/* NULL if it is unknown. */
const char *peer_format(const struct cci_ctp_peer *peer, char text[PEER_TEXT_BYTES]);
/* Of every cause. */
uint64_t drops_of(const cci_stats_t *stats);

#endif
