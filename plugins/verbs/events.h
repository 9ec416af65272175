/* The endpoint's descriptors: completion notices, and the manager's and the device's events. */
#ifndef VERBS_EVENTS_H
#define VERBS_EVENTS_H

#include "verbs/state.h"

cci_status_t events_open(struct verbs *verbs);
/* Reads the descriptors if they are watched, or else when it is time. Returns whether any spoke. */
bool events_look(struct verbs *verbs);
/* An event of the manager's is likely soon, so that a poller should look for it in every turn. */
void events_expect(struct verbs *verbs);
void events_fail_device(struct verbs *verbs, const char *reason);

#endif
