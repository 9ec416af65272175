/*
 * How cci-top reads an endpoint. Each has an abstract Unix datagram socket, which vanishes with its
 * process. A question is a uint32_t, the number of connections that were read so far, and its
 * answer is one page, cut off after its last row. Only the endpoint's own user is answered.
 */
#ifndef CORE_SURVEY_PAGE_H
#define CORE_SURVEY_PAGE_H

#include <cci/ctp.h>

/* The socket's name goes on with UID/PID/ and something that makes it unique. */
#define SURVEY_NAME_PREFIX "cci-top/"

enum {
	SURVEY_VERSION = 1,
	/* This bounds how long a question holds the endpoint's lock. */
	SURVEY_PAGE_ROWS = 64,
	SURVEY_WORD_BYTES = 16,
	SURVEY_NAME_BYTES = 64
};

struct survey_row {
	uint64_t id; /* as in the log; a later connection may have it again */
	char transport[SURVEY_WORD_BYTES];
	char state[SURVEY_WORD_BYTES];
	uint32_t attribute;
	struct cci_ctp_peer peer;
	cci_stats_t stats;
};

struct survey_heading {
	uint32_t version; /* first in every version */
	uint32_t row_count;
	uint64_t time_ns;
	uint16_t is_last;
	uint16_t is_lost; /* no page ended at that place, or too many viewers have come since */
	char program[SURVEY_NAME_BYTES];
	char device[SURVEY_NAME_BYTES];
	char uri[CCI_CTP_URI_BYTES];
	cci_stats_t stats;
};

struct survey_page {
	struct survey_heading heading;
	struct survey_row rows[SURVEY_PAGE_ROWS];
};

_Static_assert(sizeof(cci_stats_t) == 160, "a page of another layout needs a new SURVEY_VERSION");

static inline size_t survey_page_bytes(uint32_t row_count)
{
	return offsetof(struct survey_page, rows) + row_count * sizeof(struct survey_row);
}

#endif
