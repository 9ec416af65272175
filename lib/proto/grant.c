#include "proto/grant.h"

#include "proto/lease.h"
#include "proto/reply.h"

/* By then a silent peer's leases have run out, and its hardware has had as long again. */
#define PATIENCE_NS (2 * LEASE_NS)

struct grant {
	struct table_entry key;
	struct list member, of_region;
	struct connection *connection;
	struct region *region;
};

struct grants {
	struct table by_key;
	struct list all;
	uint64_t silent_since_ns; /* a revocation that nothing has followed, or NEVER */
};

static struct grant *find(const struct grants *grants, uint64_t key)
{
	struct table_entry *entry = grants ? table_find(&grants->by_key, key) : NULL;

	return entry ? CONTAINER_OF(entry, struct grant, key) : NULL;
}

static struct grants *grants_new(struct endpoint *endpoint)
{
	struct grants *grants = malloc(sizeof(*grants));

	if (!grants || !table_init(&grants->by_key, endpoint_random(endpoint))) {
		free(grants);
		return NULL;
	}
	list_init(&grants->all);
	grants->silent_since_ns = NEVER;
	return grants;
}

static bool add(struct connection *connection, struct region *region)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (!state->grants)
		state->grants = grants_new(connection->endpoint);

	struct grant *grant =
		state->grants ? pool_get(&connection->endpoint->pool, sizeof(*grant)) : NULL;

	if (!grant)
		return false;
	*grant = (struct grant){.key.key = region->key, .connection = connection, .region = region};
	table_insert(&state->grants->by_key, &grant->key);
	list_append(&state->grants->all, &grant->member);
	list_append(&region->grants, &grant->of_region);
	connection->ctp.admits_rma = true;
	return true;
}

static void forget(struct grant *grant)
{
	struct connection *connection = grant->connection;
	struct grants *grants = protocol_state_of(connection)->grants;

	table_remove(&grants->by_key, &grant->key);
	list_remove(&grant->member);
	list_remove(&grant->of_region);
	connection->ctp.admits_rma = !list_is_empty(&grants->all);
	region_note_return(connection->endpoint, grant->region);
	pool_put(&connection->endpoint->pool, grant, sizeof(*grant));
}

static enum frame_verdict answer(struct connection *connection, uint64_t key, bool is_renewal)
{
	struct region *region = region_find(&connection->endpoint->regions, key);
	bool is_given = region && region->pinned_by == connection->link;

	if (!reply_has_room(connection) || (is_given && !is_renewal && !add(connection, region)))
		return FRAME_WAIT;

	uint8_t *frame = reply_append(connection, LEASE_HEADER_BYTES, NULL, 0, NULL);

	if (frame)
		lease_write_frame(frame, FRAME_GRANT, key, is_given ? GRANT_GIVEN : GRANT_REFUSED);
	return FRAME_BEGUN;
}

enum frame_verdict grant_request_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length)
{
	struct grants *grants = protocol_state_of(connection)->grants;
	uint64_t key = read_u64(fields);
	uint8_t step = read_u8(fields);
	struct grant *grant = find(grants, key);

	(void)lane;
	if (length || step > LEASE_RETURNED)
		return FRAME_INVALID;
	if (grants)
		grants->silent_since_ns = NEVER;
	if (step == LEASE_ASKED)
		return answer(connection, key, grant != NULL);
	if (grant)
		forget(grant);
	return FRAME_BEGUN;
}

uint64_t grants_revoke(struct region *region)
{
	uint64_t deadline_ns = 0;

	LIST_FOR_EACH (node, &region->grants) {
		const struct grant *grant = CONTAINER_OF(node, struct grant, of_region);
		struct connection *connection = grant->connection;
		uint64_t *since_ns = &protocol_state_of(connection)->grants->silent_since_ns;

		*since_ns = min_u64(*since_ns, connection->endpoint->engine.now_ns);
		deadline_ns = max_u64(deadline_ns, *since_ns + PATIENCE_NS);
		lease_send(connection, FRAME_GRANT, grant->key.key, GRANT_REVOKED);
	}
	return deadline_ns;
}

void grants_abort(struct connection *connection)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (!state->grants)
		return;
	LIST_FOR_EACH (node, &state->grants->all)
		forget(CONTAINER_OF(node, struct grant, member));
	table_destroy(&state->grants->by_key);
	free(state->grants);
	state->grants = NULL;
}
