#include "proto/lease.h"

#include "proto/queue.h"
#include "proto/transfer.h"

struct lease {
	struct table_entry key;
	struct list member;
	uint64_t asked_ns, expires_ns;
	uint32_t chunks; /* that the hardware has yet to finish */
	bool is_asking;
	bool is_stale;
};

struct leases {
	struct table by_key;
	struct list all;
};

void lease_send(struct connection *connection, enum frame_type type, uint64_t key, uint8_t step)
{
	/* No send timeout watches this lane, so a peer that is stopped keeps its connection. */
	uint8_t *frame = outbox_append(connection, LANE_RMA, LEASE_HEADER_BYTES);

	if (!frame) {
		connection_condemn(connection, CCI_ENOMEM);
		return;
	}
	lease_write_frame(frame, type, key, step);
	connection_notify(connection, CCI_CTP_WORK_DATA);
}

static struct lease *find(struct connection *connection, uint64_t key)
{
	const struct leases *leases = protocol_state_of(connection)->leases;
	struct table_entry *entry = leases ? table_find(&leases->by_key, key) : NULL;

	return entry ? CONTAINER_OF(entry, struct lease, key) : NULL;
}

static struct leases *leases_new(struct endpoint *endpoint)
{
	struct leases *leases = malloc(sizeof(*leases));

	if (!leases || !table_init(&leases->by_key, endpoint_random(endpoint))) {
		free(leases);
		return NULL;
	}
	list_init(&leases->all);
	return leases;
}

static struct lease *add(struct connection *connection, uint64_t key)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (!state->leases)
		state->leases = leases_new(connection->endpoint);

	struct lease *lease =
		state->leases ? pool_get(&connection->endpoint->pool, sizeof(*lease)) : NULL;

	if (!lease)
		return NULL;
	*lease = (struct lease){.key.key = key};
	table_insert(&state->leases->by_key, &lease->key);
	list_append(&state->leases->all, &lease->member);
	return lease;
}

static void forget(struct connection *connection, struct lease *lease)
{
	table_remove(&protocol_state_of(connection)->leases->by_key, &lease->key);
	list_remove(&lease->member);
	pool_put(&connection->endpoint->pool, lease, sizeof(*lease));
}

/* Reads the clock. NULL without memory. */
static struct lease *renew(struct connection *connection, uint64_t key)
{
	uint64_t now_ns = engine_clock(connection->endpoint);
	struct lease *lease = find(connection, key);

	if (!lease)
		lease = add(connection, key);
	if (lease && !lease->is_asking && !lease->is_stale &&
	    now_ns + LEASE_NS / 2 >= lease->expires_ns) {
		lease->is_asking = true;
		lease->asked_ns = now_ns;
		lease_send(connection, FRAME_LEASE, key, LEASE_ASKED);
	}
	return lease;
}

bool lease_request(struct connection *connection, uint64_t key)
{
	return renew(connection, key) != NULL;
}

bool lease_begin_chunk(struct connection *connection, uint64_t key)
{
	struct lease *lease = renew(connection, key);

	if (!lease)
		connection_condemn(connection, CCI_ENOMEM);
	if (!lease || lease->is_stale || connection->endpoint->engine.now_ns >= lease->expires_ns)
		return false;
	lease->chunks++;
	return true;
}

/* A revocation can pass a grant, which must then not be taken for the answer to a later request. */
static void return_if_done(struct connection *connection, struct lease *lease)
{
	if (!lease->is_stale || lease->is_asking || lease->chunks)
		return;
	lease_send(connection, FRAME_LEASE, lease->key.key, LEASE_RETURNED);
	forget(connection, lease);
}

void lease_end_chunk(struct connection *connection, uint64_t key)
{
	struct lease *lease = find(connection, key);

	lease->chunks--;
	return_if_done(connection, lease);
}

void leases_abort(struct connection *connection)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (!state->leases)
		return;
	LIST_FOR_EACH (node, &state->leases->all)
		forget(connection, CONTAINER_OF(node, struct lease, member));
	table_destroy(&state->leases->by_key);
	free(state->leases);
	state->leases = NULL;
}

enum frame_verdict lease_answer_begin(struct connection *connection, enum lane lane,
				      struct reader *fields, uint32_t length)
{
	uint64_t key = read_u64(fields);
	uint8_t step = read_u8(fields);
	struct lease *lease = find(connection, key);
	struct transfer *first = protocol_state_of(connection)->waiting.head;

	(void)lane;
	if (length || step > GRANT_REVOKED ||
	    (step != GRANT_REVOKED && !(lease && lease->is_asking)))
		return FRAME_INVALID;
	if (!lease)
		return FRAME_BEGUN;
	if (step != GRANT_REVOKED)
		lease->is_asking = false;
	if (step == GRANT_GIVEN)
		lease->expires_ns = lease->asked_ns + LEASE_NS;
	else
		lease->is_stale = true;
	if (lease->is_stale && first && first->is_native && first->remote_key == key)
		transfer_fail(first);
	return_if_done(connection, lease);
	transfers_issue(connection);
	return FRAME_BEGUN;
}
