/* Each adds the tests of one file to its topic. */
#ifndef API_TOPICS_H
#define API_TOPICS_H

#include "transfers.h"

void add_discovery(TCase *topic);
void add_connections(TCase *topic);
void add_messages(TCase *topic);
void add_identity(TCase *topic);
void add_matching(TCase *topic);
void add_multi_receive(TCase *topic);
void add_rma(TCase *topic);
void add_atomics(TCase *topic);
void add_completions(TCase *topic);
void add_waiting(TCase *topic);
void add_counters(TCase *topic);
void add_flags(TCase *topic);
void add_addresses(TCase *topic);
void add_names(TCase *topic);
void add_regions(TCase *topic);
void add_contexts(TCase *topic);
void add_refusals(TCase *topic);
void add_mistakes(TCase *topic);
void add_failures(TCase *topic);
void add_endings(TCase *topic);
void add_threads(TCase *topic);

#endif
