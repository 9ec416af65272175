/* Reads the pages of many endpoints at once, so that a silent one delays no other. */
#ifndef TOP_ASK_H
#define TOP_ASK_H

#include "snapshot.h"

/* Asks those that are silent so far. False, with a message on stderr, if it fails. */
bool ask_endpoints(struct snapshot *snapshot);

#endif
