/* The promises of tagged messages. */
#ifndef SIM_POSTED_MATCHING_H
#define SIM_POSTED_MATCHING_H

#include "book.h"

/* The send without side data that has this length, or NULL. There is at most one. */
struct post *matching_find_by_length(uint64_t length);

/* The receive is not started. It keeps the message if the peek was a claim. */
/* Whether a long message may have had the operation at one end, and a cancelled one at the other.
 */
bool matching_other_end_was_cancelled(const struct post *post);
void matching_on_peek(struct post *receive, const cci_details_t *details);
/* For a MATCH event that brought a message, whole or truncated. */
void matching_on_match(struct post *receive, const cci_event_t *event,
		       const cci_details_t *details);
void matching_on_released(const struct post *receive);
/* With its event queue empty, what has arrived and is not matched must be within the limit. */
void matching_check_unexpected(const struct player *player);
void matching_audit(void);

#endif
