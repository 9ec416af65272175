/* A snapshot as one JSON object. */
#ifndef TOP_JSON_H
#define TOP_JSON_H

#include "snapshot.h"

void json_snapshot(const struct snapshot *snapshot);

#endif
