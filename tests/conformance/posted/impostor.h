/* Apart from the tests, whose helpers share names with the library's insides. */
#ifndef CONFORMANCE_IMPOSTOR_H
#define CONFORMANCE_IMPOSTOR_H

#include <cci.h>

/* Makes an idle endpoint give the victim's URI and identity as its own. */
void pose_as(cci_endpoint_t *impostor, cci_endpoint_t *victim);

#endif
