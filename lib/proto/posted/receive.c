#include "proto/posted/receive.h"

#include "sys/error.h"

enum {
	MULTI_ALIGNMENT = 8
};

/* The source in the key of a channel's line of receives that ignore some bits. */
static const char masked;

static size_t size_for(uint32_t part_count)
{
	return sizeof(struct receive) + part_count * sizeof(struct iovec);
}

static struct receive *make(struct endpoint *endpoint, const cci_op_t *op, uint64_t capacity)
{
	struct receive *receive = pool_get(&endpoint->pool, size_for(op->part_count));
	struct event *event =
		receive ? event_new(endpoint, op->min_room ? CCI_EVENT_RELEASED : CCI_EVENT_MATCH,
				    NULL)
			: NULL;

	if (!event) {
		if (receive)
			pool_put(&endpoint->pool, receive, size_for(op->part_count));
		return NULL;
	}
	event->buffer = receive;
	event->public.send.context = (void *)op->context;
	event->report = op->flags & CCI_FLAG_SILENT ? REPORT_FAILURE : REPORT_ALWAYS;
	event->counter = 0;
	receive->event = event;
	receive->in_line.ring = (struct list){0};
	receive->member = (struct list){0};
	receive->with_source = (struct list){0};
	receive->capacity = capacity;
	receive->filled = 0;
	receive->min_room = op->min_room;
	receive->parent = NULL;
	receive->holds = 1;
	receive->address = op->address;
	receive->part_count = (uint16_t)op->part_count;
	receive->is_child = false;
	receive->has_children = false;
	receive->scatter = scatter_keep(op, receive->parts);
	return receive;
}

APART static cci_status_t refuse(struct office *office)
{
	struct endpoint *endpoint = office->endpoint;

	if (endpoint->events.notices & CCI_NOTICE_ROOM && !office->room) {
		office->room = event_new(endpoint, CCI_EVENT_ROOM, NULL);
		if (!office->room)
			return error_set(CCI_ENOMEM, "out of memory for the ROOM event");
	}
	return error_set(CCI_ENOBUFS, "the receive queue is full; return some events or raise "
				      "CCI_OPT_ENDPT_POSTED_COUNT");
}

cci_status_t receive_new(struct office *office, const cci_op_t *op, uint64_t capacity,
			 struct receive **made)
{
	if (office->receive_places >= office->endpoint->posted_limit)
		return refuse(office);

	struct receive *receive = make(office->endpoint, op, capacity);

	if (!receive)
		return error_set(CCI_ENOMEM, "out of memory for a receive");
	office->receive_places++;
	counter_attach(receive->event, op->counter, op->flags);
	if (op->connection)
		event_attach(receive->event, (struct connection *)op->connection);
	*made = receive;
	return CCI_SUCCESS;
}

void receives_announce_room(struct office *office)
{
	if (!office->room || office->receive_places >= office->endpoint->posted_limit ||
	    office->endpoint->closing)
		return;
	event_queue(office->room);
	office->room = NULL;
}

void receive_free(struct receive *receive)
{
	struct endpoint *endpoint = receive->event->endpoint;

	if (receive->is_child) {
		endpoint->events.receives--;
	} else {
		office_of(endpoint)->receive_places--;
		receives_announce_room(office_of(endpoint));
	}
	pool_put(&endpoint->pool, receive, size_for(receive->part_count));
}

void receive_post(struct office *office, struct receive *receive, const struct filter *filter)
{
	receive->serial = ++office->last_serial;
	receive->tag = filter->tag;
	receive->ignore = filter->ignore;
	receive->source = filter->source;
	lines_join(&office->receives, &receive->in_line,
		   filter->ignore ? (struct line_key){0, &masked, filter->channel}
				  : (struct line_key){filter->tag, source_line(filter->source),
						      filter->channel});
	list_append(&office->posted, &receive->member);
	if (filter->source)
		list_append(&filter->source->receives, &receive->with_source);
	office->masked_receives += filter->ignore != 0;
	office->directed_receives += filter->source != NULL;
}

static void unpost(struct office *office, struct receive *receive)
{
	office->masked_receives -= receive->ignore != 0;
	office->directed_receives -= receive->source != NULL;
	lines_leave(&office->receives, &receive->in_line);
	list_remove(&receive->member);
	list_remove(&receive->with_source);
}

void receive_release(struct receive *multi)
{
	struct event *event = multi->event;

	if (--multi->holds)
		return;
	if (event->counter && event->public.send.status != CCI_SUCCESS)
		counter_settle(event);
	else if (event->counter)
		counter_release(counter_of(event));
	event_queue(event);
}

void receive_complete(struct receive *receive, cci_status_t status)
{
	struct receive *parent = receive->parent;
	struct event *event = receive->event;

	event->public.send.status =
		status == CCI_SUCCESS && receive->envelope.length > receive->capacity ? CCI_EMSGSIZE
										      : status;
	/* After a failure, none of it can be relied on. */
	if (status != CCI_SUCCESS)
		receive->capacity = 0;
	event->endpoint->events.has_answer = true;
	if (event->counter)
		counter_settle(event);
	if (event_is_wanted(event))
		event_queue(event);
	else
		event_free(event);
	if (parent)
		receive_release(parent);
}

void receive_withdraw(struct office *office, struct receive *receive, cci_status_t status)
{
	struct envelope wanted = {.tag = receive->tag, .channel = receive->in_line.channel};

	unpost(office, receive);
	receive->envelope = wanted;
	if (receive->min_room) {
		receive->event->public.send.status = status;
		receive_release(receive);
	} else {
		receive_complete(receive, status);
	}
}

void receives_fail(struct office *office, struct source *source, cci_status_t status)
{
	while (!list_is_empty(&source->receives))
		receive_withdraw(office,
				 CONTAINER_OF(source->receives.next, struct receive, with_source),
				 status);
}

static struct receive *receive_at(const struct in_line *in_line)
{
	return in_line ? CONTAINER_OF(in_line, struct receive, in_line) : NULL;
}

static bool is_older(const struct receive *receive, const struct receive *best)
{
	return receive && (!best || receive->serial < best->serial);
}

static struct receive *first_naming(const struct lines *lines, const struct envelope *envelope,
				    const struct source *source)
{
	struct receive *receive = receive_at(lines_first(
		lines, (struct line_key){envelope->tag, source->line, envelope->channel}));

	while (receive && !source_names(receive->source, source))
		receive = receive_at(lines_next(&receive->in_line));
	return receive;
}

struct receive *receives_find(const struct office *office, const struct envelope *envelope,
			      const struct source *source)
{
	if (source->is_held)
		return NULL;

	const struct lines *lines = &office->receives;
	struct receive *best = receive_at(
		lines_first(lines, (struct line_key){envelope->tag, NULL, envelope->channel}));
	struct receive *other =
		office->directed_receives ? first_naming(lines, envelope, source) : NULL;

	if (is_older(other, best))
		best = other;
	if (!office->masked_receives)
		return best;
	for (other = receive_at(
		     lines_first(lines, (struct line_key){0, &masked, envelope->channel}));
	     is_older(other, best); other = receive_at(lines_next(&other->in_line)))
		if (!((other->tag ^ envelope->tag) & ~other->ignore) &&
		    (!other->source || source_names(other->source, source)))
			return other;
	return best;
}

APART static struct receive *make_child(struct office *office, struct receive *multi,
					uint64_t length)
{
	struct endpoint *endpoint = office->endpoint;
	uint64_t room = multi->capacity - multi->filled;

	if (length > room && multi->has_children) {
		receive_withdraw(office, multi, CCI_SUCCESS);
		return NULL;
	}

	struct iovec part = {(uint8_t *)multi->parts->iov_base + multi->filled,
			     min_u64(length, room)};
	struct receive *child = make(endpoint,
				     &(cci_op_t){.context = multi->event->public.send.context,
						 .parts = &part,
						 .part_count = 1},
				     part.iov_len);

	if (!child) {
		receive_withdraw(office, multi, CCI_ENOMEM);
		return NULL;
	}
	endpoint->events.receives++;
	child->is_child = true;
	child->parent = multi;
	if (multi->event->counter)
		counter_attach(child->event, counter_of(multi->event), 0);
	child->event->report = multi->event->report;
	multi->holds++;
	multi->has_children = true;
	multi->filled += min_u64(room, part.iov_len + -part.iov_len % MULTI_ALIGNMENT);
	if (multi->capacity - multi->filled < multi->min_room)
		receive_withdraw(office, multi, CCI_SUCCESS);
	return child;
}

void receive_match_whole(struct office *office, struct receive *receive,
			 const struct envelope *envelope, struct connection *connection)
{
	if (receive_is_posted(receive))
		unpost(office, receive);
	receive->envelope = *envelope;
	if (!receive->event->connection)
		event_attach(receive->event, connection);
}

struct receive *receive_match(struct office *office, struct receive *receive,
			      const struct envelope *envelope, struct connection *connection)
{
	if (receive->min_room)
		receive = make_child(office, receive, envelope->length);
	if (receive)
		receive_match_whole(office, receive, envelope, connection);
	return receive;
}

struct receive *receive_make_stand_in(const struct receive *receive)
{
	struct receive *stand_in = pool_get(&receive->event->endpoint->pool, size_for(0));

	if (stand_in)
		*stand_in = (struct receive){.capacity = receive->capacity,
					     .filled = receive->filled,
					     .envelope = receive->envelope};
	return stand_in;
}

void receive_free_stand_in(struct endpoint *endpoint, struct receive *stand_in)
{
	pool_put(&endpoint->pool, stand_in, size_for(0));
}
