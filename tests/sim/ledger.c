#include "ledger.h"

#include "core/endpoint.h"

/* How long a deregistration waits for hardware before it breaks the connection. */
#define DRAIN_NS (5 * SECOND)

struct ledger ledger;

static uint32_t leading_tag(const uint8_t *bytes)
{
	uint32_t tag = 0;

	memcpy(&tag, bytes, sizeof(tag));
	return le32toh(tag);
}

uint32_t deed_tag(const struct deed *deed)
{
	const struct pair *pair = deed->side->pair;

	return (pair->index * 2 + (deed->side == &pair->server)) * MAX_DEEDS + deed->index;
}

struct pair *ledger_add_pair(struct host *client, struct host *server,
			     cci_conn_attribute_t attribute)
{
	struct pair *pair = world_alloc(sizeof(*pair));

	pair->index = ledger.pair_count;
	pair->attribute = attribute;
	pair->client = (struct side){.pair = pair, .other = &pair->server, .host = client};
	pair->server = (struct side){.pair = pair, .other = &pair->client, .host = server};
	ledger.pairs[ledger.pair_count++] = pair;
	return pair;
}

/* The memory is spoilt and freed at once, so that a later read shows, or any touch under ASan. */
void buffer_deregister(struct buffer *buffer)
{
	uint64_t start_ns = world.now_ns;

	if (buffer->registered)
		REQUIRE(cci_rma_deregister(buffer->host->endpoint, &buffer->handle) == CCI_SUCCESS,
			"%s", cci_last_error());
	ledger.all_may_fail |= world.now_ns >= start_ns + DRAIN_NS;
	buffer->registered = false;
	if (buffer->bytes)
		memset(buffer->bytes, 0xdd, buffer->length);
	world_free(buffer->bytes);
	buffer->bytes = NULL;
}

bool buffer_is_leased(struct buffer *buffer)
{
	if (buffer->registered && !buffer->is_leased) {
		const struct endpoint *endpoint = (const struct endpoint *)buffer->host->endpoint;

		buffer->is_leased = !list_is_empty(
			&region_find(&endpoint->regions, cci_rma_key(&buffer->handle))->grants);
	}
	return buffer->is_leased;
}

/* The library minds whether its address is used again, and a seed must not depend on malloc. */
void buffer_revoke(struct buffer *buffer)
{
	REQUIRE(cci_rma_deregister(buffer->host->endpoint, &buffer->handle) == CCI_SUCCESS, "%s",
		cci_last_error());
	buffer->registered = false;
	buffer->revoked_bytes = memset(buffer->bytes, 0xdd, buffer->length);
	buffer->bytes = NULL;
}

void deed_release(struct deed *deed)
{
	buffer_deregister(&deed->local);
	if (!buffer_is_leased(&deed->remote))
		buffer_deregister(&deed->remote);
	world_free(deed->lent);
	deed->lent = NULL;
}

static bool may_fail(const struct pair *pair)
{
	return pair->may_fail || ledger.all_may_fail;
}

struct pair *ledger_on_request(const struct host *host, const cci_event_connect_request_t *request)
{
	REQUIRE(request->data_len >= 4 && leading_tag(request->data_ptr) < ledger.pair_count,
		"a request came from nobody");

	struct pair *pair = ledger.pairs[leading_tag(request->data_ptr)];

	REQUIRE(pair->server.host == host && request->attribute == pair->attribute &&
			request->data_len == pair->data_length &&
			content_matches(request->data_ptr, request->data_len, pair->index),
		"request %u was damaged", pair->index);
	/* A restarted server is a new one, and may be asked again. */
	REQUIRE(!pair->requested || pair->server.endpoint_gone, "request %u came twice",
		pair->index);
	pair->requested = true;
	return pair;
}

void ledger_on_outcome(struct side *side, cci_status_t status, cci_connection_t *connection)
{
	const struct pair *pair = side->pair;

	REQUIRE(side->awaits_outcome, "connection %u has a second outcome", pair->index);
	REQUIRE((status == CCI_SUCCESS) == (connection != NULL), "an outcome contradicts itself");
	REQUIRE(status == CCI_SUCCESS || may_fail(pair) ||
			(pair->rejected && status == CCI_ECONNREFUSED),
		"connection %u failed with %s for no reason", pair->index,
		cci_strerror(NULL, status));
	REQUIRE(status != CCI_SUCCESS || (pair->requested && !pair->rejected),
		"connection %u opened without an accept", pair->index);
	side->awaits_outcome = false;
	side->connection = connection;
}

static void check_moved(const struct deed *deed)
{
	const struct buffer *destination = deed->kind == DEED_WRITE ? &deed->remote : &deed->local;

	REQUIRE(!deed->must_be_refused, "RMA %u used a bad handle", deed_tag(deed));
	REQUIRE(!destination->bytes ||
			content_matches(destination->bytes, deed->rma_length, deed_tag(deed)),
		"RMA %u left the wrong bytes", deed_tag(deed));
}

static void check_completion_order(const struct deed *deed)
{
	struct side *side = deed->side;

	for (; side->next_completion < deed->index; side->next_completion++) {
		const struct deed *earlier = side->deeds[side->next_completion];

		REQUIRE(earlier->completed || earlier->flags & CCI_FLAG_SILENT,
			"operation %u completed before an earlier one", deed_tag(deed));
	}
}

void ledger_on_completion(struct deed *deed, cci_status_t status)
{
	struct side *side = deed->side;
	const struct buffer *destination = deed->kind == DEED_WRITE ? &deed->remote : &deed->local;

	REQUIRE(!deed->completed, "operation %u completed twice", deed_tag(deed));
	/* A blocking call returns before the events of earlier ones are taken. */
	if (side->pair->attribute == CCI_CONN_ATTR_RO && !(deed->flags & CCI_FLAG_BLOCKING))
		check_completion_order(deed);
	REQUIRE(status != CCI_SUCCESS || !deed->is_too_late || !deed->has_message ||
			side->pair->attribute == CCI_CONN_ATTR_UU,
		"message %u succeeded though its receiver had gone", deed_tag(deed));
	deed->completed = true;
	deed->status = status;
	if (status == CCI_ERR_RMA_HANDLE) {
		REQUIRE(deed->must_be_refused || deed->may_be_refused, "RMA %u was refused",
			deed_tag(deed));
	} else if (status != CCI_SUCCESS) {
		REQUIRE(may_fail(side->pair), "operation %u failed with %s for no reason",
			deed_tag(deed), cci_strerror(NULL, status));
		/* A blocking call that ran out of memory may never have started. */
		deed->may_be_refused = status == CCI_ENOMEM && deed->flags & CCI_FLAG_BLOCKING;
		side->broken |= !deed->may_be_refused;
	} else if (deed->kind != DEED_SEND) {
		check_moved(deed);
	}
	REQUIRE(!deed->must_be_refused || !destination->bytes ||
			content_is_zero(destination->bytes, deed->rma_length),
		"RMA %u touched memory through a bad handle", deed_tag(deed));
	REQUIRE(status == CCI_SUCCESS || !destination->bytes ||
			content_is_partial(destination->bytes, deed->rma_length, deed_tag(deed)),
		"RMA %u failed and left bytes that were never offered", deed_tag(deed));
	*(status == CCI_SUCCESS ? &ledger.successes : &ledger.failures) += 1;
	deed_release(deed);
}

static struct deed *find_message(const struct side *sender, const uint8_t *bytes, uint32_t length)
{
	if (length >= 4) {
		uint32_t index = leading_tag(bytes) % MAX_DEEDS;

		return index < sender->deed_count ? sender->deeds[index] : NULL;
	}

	/* Empty messages are all alike, so one that may never have started is the last resort. */
	struct deed *doubtful = NULL;

	for (uint32_t i = 0; i < sender->deed_count; i++) {
		struct deed *deed = sender->deeds[i];

		if (!deed->has_message || deed->message_length || deed->delivered)
			continue;
		if (!deed->may_be_refused)
			return deed;
		doubtful = deed;
	}
	return doubtful;
}

/*
 * The regions of one that has failed are gone, though its frames may be on their way. A read stops
 * as soon as its side learns that the peer has closed.
 */
static bool may_not_happen(const struct deed *deed)
{
	return deed->must_be_refused || deed->may_be_refused ||
	       (deed->kind != DEED_SEND && deed->status != CCI_SUCCESS) ||
	       (deed->kind == DEED_READ && deed->side->other->gone);
}

static bool has_begun_in_order(const struct deed *deed)
{
	const struct buffer *destination = deed->kind == DEED_WRITE ? &deed->remote : &deed->local;

	return (deed->side->pair->attribute == CCI_CONN_ATTR_RO || deed->flags & CCI_FLAG_FENCE) &&
	       destination->bytes &&
	       !content_is_zero(destination->bytes, min_u64(deed->rma_length, 16));
}

void ledger_check_rma_order(struct side *side)
{
	uint32_t latest = side->deed_count;

	while (latest > side->next_moved && !has_begun_in_order(side->deeds[latest - 1]))
		latest--;
	for (; side->next_moved + 1 < latest; side->next_moved++) {
		const struct deed *earlier = side->deeds[side->next_moved];

		if (earlier->kind != DEED_SEND && !may_not_happen(earlier))
			check_moved(earlier);
	}
}

static void check_delivery_order(const struct deed *deed)
{
	struct side *sender = deed->side;

	REQUIRE(deed->index >= sender->next_delivery, "message %u came late", deed_tag(deed));
	for (; sender->next_delivery < deed->index; sender->next_delivery++) {
		const struct deed *earlier = sender->deeds[sender->next_delivery];

		if (may_not_happen(earlier))
			continue;
		REQUIRE(!earlier->has_message || earlier->delivered, "message %u overtook another",
			deed_tag(deed));
		if (earlier->kind != DEED_SEND)
			check_moved(earlier);
	}
}

void ledger_on_message(struct side *side, const uint8_t *bytes, uint32_t length)
{
	struct deed *deed = find_message(side->other, bytes, length);

	REQUIRE(side->connection && !side->gone, "a message came on a connection that is not open");
	REQUIRE((uintptr_t)bytes % 8 == 0, "a message is not aligned");
	REQUIRE(deed && deed->has_message && deed->message_length == length &&
			content_matches(bytes, length, deed_tag(deed)),
		"connection %u delivered a message that nobody sent", side->pair->index);
	REQUIRE(!deed->delivered, "message %u was delivered twice", deed_tag(deed));
	if (deed->kind != DEED_SEND)
		check_moved(deed);
	if (side->pair->attribute == CCI_CONN_ATTR_RO)
		check_delivery_order(deed);
	deed->delivered = true;
}

static void forget_host(struct side *side, const struct host *host)
{
	/* Its regions are in use until the endpoint has finished closing. */
	for (uint32_t i = 0; i < side->deed_count && !host->endpoint; i++) {
		struct deed *deed = side->deeds[i];

		deed->local.registered &= deed->local.host != host;
		deed->remote.registered &= deed->remote.host != host;
	}
	if (side->host != host)
		return;
	side->pair->may_fail = true;
	side->gone = true;
	side->endpoint_gone = true;
	side->awaits_outcome = false;
}

static struct side *side_at(uint32_t index)
{
	return index % 2 ? &ledger.pairs[index / 2]->server : &ledger.pairs[index / 2]->client;
}

void ledger_before_close(const struct host *host)
{
	for (uint32_t i = 0; i < 2 * ledger.pair_count; i++)
		if (side_at(i)->host == host)
			side_at(i)->was_sound = !may_fail(side_at(i)->pair);
}

void ledger_on_clean_close(const struct host *host)
{
	for (uint32_t i = 0; i < 2 * ledger.pair_count; i++)
		side_at(i)->was_drained |= side_at(i)->host == host && side_at(i)->was_sound;
}

void ledger_on_host_gone(const struct host *host)
{
	for (uint32_t i = 0; i < ledger.pair_count; i++) {
		forget_host(&ledger.pairs[i]->client, host);
		forget_host(&ledger.pairs[i]->server, host);
	}
}

static bool side_is_waiting(const struct side *side)
{
	for (uint32_t i = 0; i < side->deed_count && !side->endpoint_gone; i++)
		if (!side->deeds[i]->completed && !(side->deeds[i]->flags & CCI_FLAG_SILENT))
			return true;
	return side->awaits_outcome;
}

bool ledger_is_waiting(void)
{
	for (uint32_t i = 0; i < ledger.pair_count; i++)
		if (side_is_waiting(&ledger.pairs[i]->client) ||
		    side_is_waiting(&ledger.pairs[i]->server))
			return true;
	return false;
}

static void audit_side(const struct side *side)
{
	for (uint32_t i = 0; i < side->deed_count; i++) {
		struct deed *deed = side->deeds[i];

		/* A silent operation that has raised no error by now has succeeded. */
		if (!deed->completed && !side->endpoint_gone) {
			deed->flags |= CCI_FLAG_BLOCKING;
			ledger_on_completion(deed, CCI_SUCCESS);
		}
		REQUIRE(!side->was_drained || !deed->has_message || deed->delivered ||
				deed->kind != DEED_SEND || side->other->gone ||
				side->pair->attribute == CCI_CONN_ATTR_UU,
			"a destroy succeeded and dropped message %u", deed_tag(deed));
		if (!deed->completed || !deed->has_message)
			continue;
		REQUIRE(deed->status != CCI_SUCCESS || deed->delivered || side->other->gone ||
				side->pair->attribute == CCI_CONN_ATTR_UU,
			"message %u was reported as a success and never arrived", deed_tag(deed));
		REQUIRE(deed->status != CCI_ERR_RMA_HANDLE || !deed->delivered,
			"refused RMA %u delivered its message", deed_tag(deed));
	}
}

void ledger_audit(void)
{
	for (uint32_t i = 0; i < ledger.pair_count; i++) {
		audit_side(&ledger.pairs[i]->client);
		audit_side(&ledger.pairs[i]->server);
	}
}

static void clear_side(struct side *side)
{
	for (uint32_t i = 0; i < side->deed_count; i++) {
		side->deeds[i]->local.registered = false;
		side->deeds[i]->remote.registered = false;
		side->deeds[i]->remote.is_leased = false;
		deed_release(side->deeds[i]);
		world_free(side->deeds[i]->remote.revoked_bytes);
		world_free(side->deeds[i]);
	}
}

void ledger_clear(void)
{
	for (uint32_t i = 0; i < ledger.pair_count; i++) {
		clear_side(&ledger.pairs[i]->client);
		clear_side(&ledger.pairs[i]->server);
		world_free(ledger.pairs[i]);
	}
	ledger = (struct ledger){0};
}
