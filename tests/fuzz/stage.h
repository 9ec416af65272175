/*
 * What the datagram targets share: a simulated host under test, a real peer in whose name
 * datagrams are forged.
 */
#ifndef FUZZ_STAGE_H
#define FUZZ_STAGE_H

#include "network.h"
#include "script.h"
#include "sock/wire.h"

enum {
	FORGED_BYTES = 2048
};

struct stage {
	struct host *target, *peer, *stranger; /* the last has no endpoint */
	cci_event_t *held[8];
	uint32_t held_count;
};

struct forgery {
	uint8_t bytes[FORGED_BYTES];
	struct writer writer;
};

/* Sees each sound datagram that a host sends. */
typedef void stage_listener(const struct datagram *datagram, const struct wire_header *header,
			    struct reader *body);

extern struct stage stage;

/* Opens the target and the peer, with limits that a short script can reach. */
void stage_open(const uint8_t *script, size_t size, stage_listener *listener);
/* Requires that nothing has leaked. */
void stage_close(void);

/* Gives each event to the handler, and then returns it. */
void stage_poll(struct host *host, void (*handle)(cci_event_t *event));
/* The same on the target, but the script may have it keep messages, to use up its buffers. */
void stage_poll_or_hold(void (*handle)(cci_event_t *event));
void stage_cut_off_peer(bool cut_off);
/* Reads every byte, for the sanitizer to check. */
void stage_touch(const void *bytes, size_t length);

void forgery_begin(struct forgery *forgery, struct wire_header header);
/* Appends as many bytes of filler as fit. */
void forgery_fill(struct forgery *forgery, size_t length);
/* Seals it and puts it in the target's socket. */
void forgery_send(struct forgery *forgery, struct host *from);
/* A datagram whose every byte but the id and the checksum is the script's. */
void forge_freely(uint64_t live_id);

/* Steps that suit any target. */
void step_garbage(void);
void step_wait(void);
void step_switch_peer(void);

#endif
