#include "proto/protocol.h"

#include "proto/atomic.h"
#include "proto/closing.h"
#include "proto/grant.h"
#include "proto/lease.h"
#include "proto/message.h"
#include "proto/native.h"
#include "proto/pending.h"
#include "proto/posted/exchange.h"
#include "proto/posted/offer.h"
#include "proto/posted/peer_links.h"
#include "proto/posted/proof.h"
#include "proto/posted/tagged_input.h"
#include "proto/rma_target.h"
#include "proto/transfer.h"

enum {
	ON_ORDERED = 1 << LANE_ORDERED,
	ON_RMA = 1 << LANE_RMA,
	ON_REQUEST_LANES = ON_ORDERED | ON_RMA,
	ON_REPLY = 1 << LANE_REPLY
};

_Static_assert((int)OFFER_HEADER_BYTES <= (int)FRAME_MAX_HEADER_BYTES, "the longest header fits");

static void end_nothing(struct connection *connection, enum lane lane)
{
	(void)connection;
	(void)lane;
}

static const struct frame_handler handlers[FRAME_TYPE_COUNT] = {
	[FRAME_MESSAGE] = {FRAME_PREFIX_BYTES, ON_ORDERED, message_begin, message_place,
			   message_end},
	[FRAME_WRITE_MESSAGE] = {FRAME_PREFIX_BYTES, ON_ORDERED, message_begin_after_write,
				 message_place, message_end},
	[FRAME_WRITE] = {WRITE_HEADER_BYTES, ON_REQUEST_LANES, rma_write_begin, rma_write_place,
			 rma_write_end},
	[FRAME_READ] = {READ_HEADER_BYTES, ON_REQUEST_LANES, rma_read_begin, NULL, end_nothing},
	[FRAME_REPLY] = {REPLY_HEADER_BYTES, ON_REPLY, transfer_reply_begin, transfer_reply_place,
			 transfer_reply_end},
	[FRAME_NOTICE] = {NOTICE_HEADER_BYTES, ON_ORDERED, rma_notice_begin, NULL, end_nothing},
	[FRAME_ATOMIC] = {ATOMIC_HEADER_BYTES, ON_REQUEST_LANES, atomic_begin, atomic_place,
			  atomic_end},
	[FRAME_TAGGED] = {TAGGED_HEADER_BYTES, ON_ORDERED, tagged_begin, tagged_place, tagged_end},
	[FRAME_OFFER] = {OFFER_HEADER_BYTES, ON_ORDERED, tagged_offer_begin, NULL, end_nothing},
	[FRAME_PULL] = {PULL_HEADER_BYTES, ON_REPLY, offer_pull_begin, NULL, end_nothing},
	[FRAME_PULLED] = {FRAME_PREFIX_BYTES, ON_RMA, tagged_pulled_begin, tagged_pulled_place,
			  tagged_pulled_end},
	[FRAME_LEASE] = {LEASE_HEADER_BYTES, ON_RMA, grant_request_begin, NULL, end_nothing},
	[FRAME_GRANT] = {LEASE_HEADER_BYTES, ON_RMA | ON_REPLY, lease_answer_begin, NULL,
			 end_nothing},
	[FRAME_CLOSING] = {CLOSING_HEADER_BYTES, ON_REPLY, closing_begin, NULL, end_nothing},
	[FRAME_WITHDRAW] = {WITHDRAW_HEADER_BYTES, ON_ORDERED, tagged_withdraw_begin, NULL,
			    end_nothing},
	[FRAME_IDENTITY] = {IDENTITY_HEADER_BYTES, ON_REPLY, peer_identity_begin, NULL,
			    end_nothing},
};

static size_t take_messages(struct connection *connection, const uint8_t *bytes, size_t length)
{
	return bytes[0] == FRAME_TAGGED && exchange_of(connection)
		       ? tagged_take(connection, bytes, length)
		       : messages_take(connection, bytes, length);
}

static void advance(struct connection *connection)
{
	const struct protocol_state *state = protocol_state_of(connection);

	if (state->waiting.head)
		transfers_issue(connection);
	if (state->exchange)
		offers_issue(connection);
	/* Requests wait while too many replies are queued. */
	if (connection->inboxes[LANE_RMA].stalled ||
	    (connection->inboxes[LANE_ORDERED].stalled && !list_is_linked(&connection->starved) &&
	     !list_is_linked(&connection->blocked)))
		inbox_resume(connection);
}

static bool abort_all(struct connection *connection, cci_status_t status)
{
	message_abort(connection);
	transfers_abort(connection);
	leases_abort(connection);
	grants_abort(connection);
	return exchange_abort(connection, status);
}

const struct protocol protocol_table = {
	.handlers = handlers,
	.type_count = FRAME_TYPE_COUNT,
	.unreliable_type = FRAME_MESSAGE,
	.state_bytes = sizeof(struct protocol_state),
	.take_messages = take_messages,
	.advance = advance,
	.next_native = native_next,
	.native_done = native_done,
	.revoke = grants_revoke,
	.claim = peer_claim,
	.admit = peer_admit,
	.opened = peer_opened,
	.review = proofs_review,
	.awaits_peer = exchange_awaits_peer,
	.disown = exchange_disown,
	.announce_closing = closing_announce,
	.pending_bytes = pending_bytes,
	.abort = abort_all,
	.fail_endpoint = office_fail,
	.free_event = exchange_free_event,
	.free_connection = exchange_free,
	.free_endpoint = office_free,
};
