/* Posting a receive, and peeking for one. */
#include "proto/posted/details.h"
#include "proto/posted/peer_links.h"
#include "proto/posted/post.h"
#include "proto/posted/tagged_input.h"
#include "sys/error.h"

struct search {
	struct filter filter;
	struct connection *connection;
	struct peer *peer;
};

static cci_status_t make_search(struct office *office, const cci_op_t *op, struct search *search)
{
	*search = (struct search){.filter = {op->tag, op->ignore, NULL, op->channel},
				  .connection = (struct connection *)op->connection};
	if (op->address) {
		cci_status_t status = peer_at(office, op->address, &search->peer);

		search->filter.source = search->peer ? &search->peer->source : NULL;
		return status;
	}
	if (!search->connection)
		return CCI_SUCCESS;
	if (!exchange_get(search->connection))
		return error_set(CCI_ENOMEM, "out of memory for a receive");
	search->filter.source = exchange_of(search->connection)->source;
	return CCI_SUCCESS;
}

static bool has_ended(const struct search *search)
{
	return search->connection && search->connection->phase != CONNECTION_OPEN;
}

static cci_status_t ended(void)
{
	return error_set(CCI_ERR_DISCONNECTED,
			 "the connection is closed or broken, and no such message waits");
}

/* Returns whether it has queued a frame. */
static bool take(struct office *office, struct receive *receive, struct unexpected *message)
{
	struct receive *matched =
		receive_match(office, receive, &message->envelope, message->connection);
	bool pulls = matched && message->offer;

	if (pulls)
		(void)engine_clock(office->endpoint);
	if (matched)
		tagged_deliver(office, message, matched);
	return pulls;
}

APART static bool fill_multi(struct office *office, struct receive *multi,
			     const struct search *search)
{
	struct unexpected *message = NULL;
	bool pulls = false;

	multi->holds++;
	while (receive_is_posted(multi) && (message = unexpected_find(office, &search->filter)))
		pulls |= take(office, multi, message);
	if (receive_is_posted(multi) && has_ended(search))
		receive_withdraw(office, multi, CCI_ERR_DISCONNECTED);
	receive_release(multi);
	return pulls;
}

/* Returns whether there is something to flush. */
static bool wait_for_message(struct office *office, struct receive *receive,
			     const struct search *search)
{
	bool stirs = false;

	receive_post(office, receive, &search->filter);
	if (search->peer)
		stirs = peer_await(search->peer);
	else if (search->connection)
		stirs = liveness_await_peer(search->connection);
	return (receive->min_room && fill_multi(office, receive, search)) || stirs;
}

cci_status_t post_receive(struct office *office, const cci_op_t *op, uint64_t length)
{
	struct receive *receive = NULL;
	struct search search;
	cci_status_t status = make_search(office, op, &search);

	if (status != CCI_SUCCESS)
		return status;

	struct unexpected *message = op->claim ? unexpected_find_claimed(office, op->claim)
					       : unexpected_find(office, &search.filter);

	if (op->claim && !message)
		return error_set(CCI_EINVAL, "no message has that claim");
	if (!message && has_ended(&search))
		return ended();
	if (office->endpoint->device_failed && !message)
		return error_set(CCI_ERR_DEVICE_DEAD, "the endpoint's device has failed");
	status = receive_new(office, op, length, &receive);
	if (status != CCI_SUCCESS)
		return status;

	bool stirs = message && !op->min_room ? take(office, receive, message)
					      : wait_for_message(office, receive, &search);

	office_unblock(office);
	if (stirs && op->flags & CCI_FLAG_MORE) {
		(void)engine_clock(office->endpoint);
		engine_flush_soon(office->endpoint);
	} else if (stirs) {
		engine_flush(office->endpoint);
	}
	return CCI_SUCCESS;
}

cci_status_t post_peek(struct office *office, const cci_op_t *op, cci_details_t *details)
{
	struct search search;
	cci_status_t status = make_search(office, op, &search);

	if (status != CCI_SUCCESS)
		return status;

	struct unexpected *message = unexpected_find(office, &search.filter);

	if (!message) {
		(void)engine_poll(office->endpoint);
		message = unexpected_find(office, &search.filter);
	}
	if (!message)
		return has_ended(&search) ? ended() : CCI_ENOMSG;
	details_of_message(office->endpoint, message->connection, &message->envelope, details);
	if (op->flags & CCI_FLAG_CLAIM)
		details->claim = unexpected_claim(office, message);
	return CCI_SUCCESS;
}
