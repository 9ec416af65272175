#include "proto/posted/unexpected.h"

#include "proto/posted/exchange.h"

/* Sources in the keys of lines that are not for one tag. */
static const char whole_channel;
static const char claimed;

static uint64_t data_bytes(const struct envelope *envelope, uint64_t offer)
{
	return offer ? 0 : envelope->length;
}

static uint64_t cost_of(uint64_t length)
{
	return pool_block_size(sizeof(struct unexpected)) + (length ? pool_block_size(length) : 0);
}

struct unexpected *unexpected_new(struct office *office, struct connection *connection,
				  const struct envelope *envelope, uint64_t offer)
{
	if (office->unexpected_bytes &&
	    office->unexpected_bytes + cost_of(data_bytes(envelope, offer)) >
		    office->endpoint->unexpected_limit) {
		list_append(&office->blocked, &connection->blocked);
		return NULL;
	}
	return unexpected_make(office, connection, envelope, offer);
}

struct unexpected *unexpected_make(struct office *office, struct connection *connection,
				   const struct envelope *envelope, uint64_t offer)
{
	struct pool *pool = &office->endpoint->pool;
	uint64_t length = data_bytes(envelope, offer);
	struct unexpected *message = pool_get(pool, sizeof(*message));
	uint8_t *bytes = message && length ? pool_get(pool, length) : NULL;

	if (!message || (length && !bytes)) {
		if (message)
			pool_put(pool, message, sizeof(*message));
		return NULL;
	}
	*message = (struct unexpected){
		.connection = connection, .envelope = *envelope, .offer = offer, .bytes = bytes};
	connection->references++;
	office->unexpected_bytes += cost_of(length);
	list_append(&office->unexpected, &message->member);
	return message;
}

static void leave(struct office *office, struct in_line *in_line)
{
	if (list_is_linked(&in_line->ring))
		lines_leave(&office->messages, in_line);
}

static void hide(struct office *office, struct unexpected *message)
{
	leave(office, &message->by_tag);
	leave(office, &message->by_source);
	leave(office, &message->by_channel);
	list_remove(&message->with_source);
	if (message->offer)
		table_remove(&office->offered, &message->by_offer);
}

static void put_back(struct office *office, struct unexpected *message)
{
	uint64_t length = data_bytes(&message->envelope, message->offer);

	office->unexpected_bytes -= cost_of(length);
	list_remove(&message->member);
	if (length)
		pool_put(&office->endpoint->pool, message->bytes, length);
	pool_put(&office->endpoint->pool, message, sizeof(*message));
}

void unexpected_free(struct office *office, struct unexpected *message)
{
	hide(office, message);
	connection_unreference(message->connection);
	put_back(office, message);
}

void unexpected_free_all(struct office *office)
{
	LIST_FOR_EACH (node, &office->unexpected)
		put_back(office, CONTAINER_OF(node, struct unexpected, member));
}

static uint64_t offer_key(const struct office *office, const struct connection *connection,
			  uint64_t offer)
{
	return offer + (uintptr_t)connection * office->messages.source_factor;
}

struct unexpected *unexpected_find_offer(const struct office *office,
					 const struct connection *connection, uint64_t offer)
{
	for (struct table_entry *entry =
		     table_find(&office->offered, offer_key(office, connection, offer));
	     entry; entry = table_find_next(entry))
		if (CONTAINER_OF(entry, struct unexpected, by_offer)->connection == connection)
			return CONTAINER_OF(entry, struct unexpected, by_offer);
	return NULL;
}

void unexpected_enter(struct office *office, struct unexpected *message, struct source *source)
{
	const struct envelope *envelope = &message->envelope;

	lines_join(&office->messages, &message->by_tag,
		   (struct line_key){envelope->tag, NULL, envelope->channel});
	lines_join(&office->messages, &message->by_source,
		   (struct line_key){envelope->tag, source->line, envelope->channel});
	lines_join(&office->messages, &message->by_channel,
		   (struct line_key){0, &whole_channel, envelope->channel});
	list_append(&source->messages, &message->with_source);
	if (!message->offer)
		return;
	message->by_offer.key = offer_key(office, message->connection, message->offer);
	table_insert(&office->offered, &message->by_offer);
}

static bool is_from(const struct office *office, const struct unexpected *message,
		    const struct source *named)
{
	if (!named && !office->held_sources)
		return true;

	const struct source *sender = exchange_of(message->connection)->source;

	return !sender->is_held && (!named || source_names(named, sender));
}

static struct unexpected *find_masked(const struct office *office, const struct filter *filter)
{
	for (const struct in_line *at = lines_first(
		     &office->messages, (struct line_key){0, &whole_channel, filter->channel});
	     at; at = lines_next(at)) {
		struct unexpected *message = CONTAINER_OF(at, struct unexpected, by_channel);

		if (!((message->envelope.tag ^ filter->tag) & ~filter->ignore) &&
		    is_from(office, message, filter->source))
			return message;
	}
	return NULL;
}

struct unexpected *unexpected_find(const struct office *office, const struct filter *filter)
{
	if (!office->messages.table.count)
		return NULL;
	if (filter->ignore)
		return find_masked(office, filter);
	for (const struct in_line *at = lines_first(
		     &office->messages,
		     (struct line_key){filter->tag, source_line(filter->source), filter->channel});
	     at; at = lines_next(at)) {
		struct unexpected *message =
			filter->source ? CONTAINER_OF(at, struct unexpected, by_source)
				       : CONTAINER_OF(at, struct unexpected, by_tag);

		if (is_from(office, message, filter->source))
			return message;
	}
	return NULL;
}

uint64_t unexpected_claim(struct office *office, struct unexpected *message)
{
	hide(office, message);
	lines_join(&office->messages, &message->by_tag,
		   (struct line_key){++office->last_serial, &claimed, 0});
	return office->last_serial;
}

struct unexpected *unexpected_find_claimed(const struct office *office, uint64_t claim)
{
	const struct in_line *found =
		lines_first(&office->messages, (struct line_key){claim, &claimed, 0});

	return found ? CONTAINER_OF(found, struct unexpected, by_tag) : NULL;
}
