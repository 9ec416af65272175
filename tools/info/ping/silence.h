/* Finds out why a connect gets no answer, while it is still trying. */
#ifndef PING_SILENCE_H
#define PING_SILENCE_H

#include "finding.h"
#include "knock.h"
#include "target.h"

struct silence {
	const struct target *target;
	union cci_ctp_address local;
	bool is_keyed;
	bool has_knocked;
	struct knock udp, tcp;
};

/* Call it now and then. Returns whether the connect is hopeless. */
bool silence_probe(struct silence *silence);
/* Gives the finding its cause. */
void silence_explain(struct silence *silence, struct finding *finding);
void silence_end(struct silence *silence);

#endif
