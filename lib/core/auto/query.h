/* What follows the ? of a cci:// URI: how to reach the endpoint other than at its port. */
#ifndef CORE_AUTO_QUERY_H
#define CORE_AUTO_QUERY_H

#include <cci/ctp.h>

/* Zero or empty if it is not there. */
struct query {
	uint64_t host_id;
	uint16_t verbs_port;
	char sm_directory[CCI_CTP_URI_BYTES];
};

/* Returns NULL, or what is wrong as a predicate. Keys that it does not know are for later versions.
 */
const char *query_parse(const char *text, struct query *query);

/* Adds to the URI as many whole keys as fit. */
void query_append(char uri[CCI_CTP_URI_BYTES], const struct query *query);

#endif
