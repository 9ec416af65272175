/*
 * Which pipes a poll looks at. A hot one, which has just had traffic, is read every time. The peer
 * of a warm one sets a bit of the board. The peer of a cold one writes to the socket, and all are
 * cold while anyone may be asleep.
 */
#ifndef SM_ATTENTION_H
#define SM_ATTENTION_H

#include "sm/sm.h"

void attention_init(struct sm *sm);
void attention_heat(struct pipe *pipe);
void attention_forget(struct pipe *pipe);

/* The operations of these names. */
bool attention_progress(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			enum cci_ctp_haste haste);
bool attention_glance(struct cci_ctp_endpoint *endpoint);
bool attention_arm(struct cci_ctp_endpoint *endpoint);

#endif
