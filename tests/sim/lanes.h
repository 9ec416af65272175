/* Starts lanes at world.lane_starts, as if every connection had already carried that much. */
#ifndef SIM_LANES_H
#define SIM_LANES_H

#include <cci/ctp.h>

/* The first offset that does not fit in 32 bits. */
#define LANES_BOUNDARY (UINT64_C(1) << 32)

/* The upcalls to give the transport in place of these. They count world.lane_crossings too. */
const struct cci_ctp_core *lanes_intercept(const struct cci_ctp_core *upcalls);

#endif
