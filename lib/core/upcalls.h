/* How transports reach the core. */
#ifndef CORE_UPCALLS_H
#define CORE_UPCALLS_H

#include <cci/ctp.h>

extern const struct cci_ctp_core core_upcalls;

#endif
