/* The receiving end of a lane: orders its bytes and cuts them into frames. Lock held. */
#ifndef CORE_INBOX_H
#define CORE_INBOX_H

#include "core/frame.h"

struct inbox {
	uint64_t consumed;
	/* Reports stay at the offset until the peer has consumed this much of the reply lane. */
	uint64_t held_offset, held_until;
	struct stash *stash;
	const struct frame_handler *handler; /* of the frame whose payload is arriving */
	uint32_t payload_done, payload_left;
	uint8_t header_length; /* of a header that was cut short */
	bool stalled;	       /* the next frame is waiting for room */
	uint8_t header[FRAME_MAX_HEADER_BYTES];
};

enum cci_ctp_delivery inbox_deliver(struct connection *connection, enum lane lane, uint64_t offset,
				    const uint8_t *bytes, size_t length);
enum cci_ctp_delivery inbox_deliver_frames(struct connection *connection, const uint8_t *bytes,
					   size_t length);
/*
 * How many of the bytes at the offset are payload whose place is known, which is NULL if they are
 * to be skipped. Those put there are taken with inbox_take_placed, or delivered from there.
 */
uint32_t inbox_destination(struct connection *connection, enum lane lane, uint64_t offset,
			   uint32_t length, uint8_t **destination);
void inbox_take_placed(struct connection *connection, enum lane lane, uint32_t length);

void inbox_report(struct connection *connection, enum lane lane, struct cci_ctp_report *report);

/*
 * The lane's next bytes are going to be dropped, and the peer must not take them for delivered. So
 * its reports stand still, until the peer has consumed a reply that says so.
 */
void inbox_hold_reports(struct connection *connection, enum lane lane);
/* That reply has just been queued. */
void inbox_release_after_replies(struct connection *connection, enum lane lane);
/* The peer has consumed more replies. */
void inbox_review_holds(struct connection *connection);

/* Tries the connection's stalled lanes again. */
void inbox_resume(struct connection *connection);

/* Whether it holds memory for frames that only more bytes from the peer can finish. */
bool inbox_has_fragments(const struct connection *connection);

/* Frees what is stashed. */
void inbox_clear(struct connection *connection);

#endif
