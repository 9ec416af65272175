#include "program.h"

#include "medium.h"

static void set_option(const struct program *program, cci_opt_name_t name, uint32_t value)
{
	REQUIRE(cci_set_opt(program->host->endpoint, name, &value) == CCI_SUCCESS, "%s",
		cci_last_error());
}

void program_set_keepalive(struct program *program, uint32_t keepalive_us)
{
	set_option(program, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, keepalive_us);
}

void program_start(struct program *program)
{
	cci_status_t status = host_open(program->host);

	if (world_planned_failure(status))
		status = host_open(program->host);
	REQUIRE(status == CCI_SUCCESS, "%s", cci_last_error());
	set_option(program, CCI_OPT_ENDPT_SEND_TIMEOUT, program->send_timeout_us);
	program_set_keepalive(program, program->keepalive_us);
	if (program->receive_buffers)
		set_option(program, CCI_OPT_ENDPT_RECV_BUF_COUNT, program->receive_buffers);
	if (program->send_buffers)
		set_option(program, CCI_OPT_ENDPT_SEND_BUF_COUNT, program->send_buffers);
}

void program_stop(struct program *program, bool killed)
{
	ledger_before_close(program->host);
	ledger_on_host_gone(program->host);
	program->held_count = 0;
	if (killed)
		host_kill(program->host);
	else if (host_close(program->host) == CCI_SUCCESS)
		ledger_on_clean_close(program->host);
	ledger_on_host_gone(program->host);
}

void program_connect(struct program *program, struct host *server)
{
	static const cci_conn_attribute_t attributes[] = {CCI_CONN_ATTR_RO, CCI_CONN_ATTR_RO,
							  CCI_CONN_ATTR_RU, CCI_CONN_ATTR_UU};
	uint8_t data[CCI_CONN_REQ_LEN];

	if (ledger.pair_count == MAX_PAIRS)
		return;

	struct pair *pair =
		ledger_add_pair(program->host, server, attributes[random_between(0, 3)]);
	bool impatient = random_chance(0.1);
	uint64_t timeout_us = impatient ? random_scale(1, 100000) : program->send_timeout_us;
	struct timeval timeout = {(time_t)(timeout_us / 1000000),
				  (suseconds_t)(timeout_us % 1000000)};

	pair->may_fail = impatient;
	pair->data_length =
		random_chance(0.3) ? sizeof(data) : (uint32_t)random_scale(4, sizeof(data));
	content_fill(data, pair->data_length, pair->index);

	int status = cci_connect(program->host->endpoint, server->uri, data, pair->data_length,
				 pair->attribute, &pair->client, 0, timeout_us ? &timeout : NULL);

	REQUIRE(status == CCI_SUCCESS || world_planned_failure(status), "%s", cci_last_error());
	pair->client.awaits_outcome = status == CCI_SUCCESS;
}

static struct side *pick_side(const struct program *program)
{
	uint32_t count = 2 * ledger.pair_count;
	uint32_t first = count ? (uint32_t)random_between(0, count - 1) : 0;

	for (uint32_t i = first; i < first + count; i++) {
		struct pair *pair = ledger.pairs[i % count / 2];
		struct side *side = i % 2 ? &pair->server : &pair->client;

		if (side->host == program->host && side->connection && !side->gone)
			return side;
	}
	return NULL;
}

static bool make_buffer(struct buffer *buffer, struct host *host, uint64_t length, int rights)
{
	cci_rma_handle_t *handle = NULL;

	*buffer = (struct buffer){.host = host, .bytes = world_alloc(length), .length = length};

	int status = cci_rma_register(host->endpoint, buffer->bytes, length, rights, &handle);

	REQUIRE(status == CCI_SUCCESS || world_planned_failure(status), "%s", cci_last_error());
	buffer->registered = status == CCI_SUCCESS;
	if (buffer->registered)
		buffer->handle = *handle;
	return buffer->registered;
}

static int start_rma(const struct program *program, struct deed *deed, const uint8_t *message)
{
	const struct side *side = deed->side;
	int right = deed->kind == DEED_WRITE ? CCI_FLAG_WRITE : CCI_FLAG_READ;
	uint64_t flaw = random_between(0, 39);

	deed->flags |= right | (random_chance(0.2) ? CCI_FLAG_FENCE : 0);
	deed->rma_length = random_chance(0.1) && program->largest_rma > MIB
				   ? MIB * random_between(1, 2) + random_between(0, 2) - 1
				   : random_scale(1, program->largest_rma);
	if (random_chance(program->lending))
		deed->rma_length = max_u64(deed->rma_length, random_scale(2 * KIB, 32 * KIB));
	deed->must_be_refused = flaw < 3;
	if (!make_buffer(&deed->local, side->host, deed->rma_length, 0) ||
	    !make_buffer(&deed->remote, side->other->host, deed->rma_length,
			 flaw == 0 ? (CCI_FLAG_READ | CCI_FLAG_WRITE) & ~right : right))
		return CCI_ENOMEM;
	content_fill(deed->kind == DEED_WRITE ? deed->local.bytes : deed->remote.bytes,
		     deed->rma_length, deed_tag(deed));
	if (flaw == 1)
		buffer_deregister(&deed->remote);

	struct cci_rma_handle remote = deed->remote.handle;

	if (medium.vary_handle)
		medium.vary_handle(&remote);
	return cci_rma(side->connection, deed->has_message ? message : NULL, deed->message_length,
		       &deed->local.handle, 0, &remote, flaw == 2, deed->rma_length, deed,
		       deed->flags);
}

static int choose_flags(const struct program *program, const struct deed *deed)
{
	int flags = random_chance(0.2) ? CCI_FLAG_MORE : 0;

	/* A program that blocked on itself could never make room for its own message. */
	if (deed->side->other->host != program->host && !hosts_have_sleeper() &&
	    random_chance(0.03))
		return CCI_FLAG_BLOCKING;
	if (random_chance(0.1))
		return flags | CCI_FLAG_SILENT;
	return deed->kind == DEED_SEND && random_chance(0.1) ? flags | CCI_FLAG_NO_COPY : flags;
}

static struct deed *plan_deed(const struct program *program, struct side *side)
{
	struct deed *deed = world_alloc(sizeof(*deed));
	uint32_t limit = side->connection->max_send_size;
	bool can_rma = side->pair->attribute != CCI_CONN_ATTR_UU && !side->other->endpoint_gone;

	deed->side = side;
	deed->index = side->deed_count;
	deed->kind = can_rma && random_chance(0.3)
			     ? (enum deed_kind)random_between(DEED_WRITE, DEED_READ)
			     : DEED_SEND;
	if (can_rma && random_chance(program->reading))
		deed->kind = DEED_READ;
	deed->has_message = deed->kind == DEED_SEND || random_chance(0.4);
	if (deed->has_message && (deed->kind != DEED_SEND || !random_chance(0.05)))
		deed->message_length =
			random_chance(0.01)
				? limit
				: (uint32_t)random_scale(4, random_chance(0.1) ? limit : 400);
	deed->flags = choose_flags(program, deed);
	if (deed->kind == DEED_SEND && random_chance(program->lending)) {
		deed->message_length = (uint32_t)random_scale(2 * KIB, 32 * KIB);
		deed->flags |=
			deed->flags & (CCI_FLAG_SILENT | CCI_FLAG_BLOCKING) ? 0 : CCI_FLAG_NO_COPY;
	}
	return deed;
}

static bool was_refused(const struct side *side, const struct deed *deed, int status)
{
	if (status == CCI_SUCCESS)
		return false;
	/* A blocking call's failure may be its result; taking it as one assumes the least. */
	if (deed->flags & CCI_FLAG_BLOCKING)
		return false;
	REQUIRE(status == CCI_ENOBUFS || world_planned_failure(status) ||
			(status == CCI_ERR_DISCONNECTED &&
			 (side->pair->may_fail || ledger.all_may_fail)),
		"an operation was refused: %s", cci_last_error());
	return true;
}

/* The call sleeps while hardware finishes with a local region. */
static void withdraw_region(struct deed *deed)
{
	deed->may_be_refused = true;
	if (random_chance(0.5) && !hosts_have_sleeper())
		buffer_deregister(&deed->local);
	else if (!buffer_is_leased(&deed->remote))
		buffer_deregister(&deed->remote);
}

/* Takes back the newest region that the peer's hardware has leave to use. */
static void revoke_region(const struct side *peer)
{
	for (uint32_t i = peer->deed_count; i-- > 0 && !hosts_have_sleeper();) {
		struct deed *deed = peer->deeds[i];

		if (deed->remote.registered && buffer_is_leased(&deed->remote)) {
			deed->may_be_refused |= !deed->completed;
			buffer_revoke(&deed->remote);
			return;
		}
	}
}

void program_operate(struct program *program)
{
	struct side *side = pick_side(program);

	if (!side || side->deed_count == MAX_DEEDS)
		return;
	if (random_chance(program->withdrawing))
		revoke_region(side->other);

	struct deed *deed = plan_deed(program, side);
	uint8_t *message = world_alloc(deed->message_length + 1);
	bool was_broken = side->broken;

	content_fill(message, deed->message_length, deed_tag(deed));
	deed->is_too_late = side->other->gone;
	side->deeds[side->deed_count++] = deed;

	int status = deed->kind == DEED_SEND ? cci_send(side->connection, message,
							deed->message_length, deed, deed->flags)
					     : start_rma(program, deed, message);

	REQUIRE(!was_broken || status != CCI_SUCCESS, "a broken connection took an operation");
	if (deed->flags & CCI_FLAG_NO_COPY)
		deed->lent = message;
	else
		world_free(message);
	ledger.offered_bytes += deed->message_length + deed->rma_length;
	if (was_refused(side, deed, status)) {
		deed_release(deed);
		world_free(side->deeds[--side->deed_count]);
	} else if (deed->flags & CCI_FLAG_BLOCKING) {
		ledger_on_completion(deed, (cci_status_t)status);
	} else if (deed->kind != DEED_SEND && random_chance(program->withdrawing)) {
		/* Hardware begins only when its lease has come. */
		for (uint64_t steps = random_between(0, 12); steps && !hosts_have_sleeper();
		     steps--)
			world_step(world.now_ns + 100 * MILLISECOND);
		withdraw_region(deed);
	}
}

void program_disconnect(struct program *program)
{
	struct side *side = pick_side(program);

	if (!side)
		return;
	side->gone = true;
	side->pair->may_fail = true;
	REQUIRE(cci_disconnect(side->connection) == CCI_SUCCESS, "%s", cci_last_error());
}

void program_deregister_early(struct program *program)
{
	const struct side *side = pick_side(program);

	for (uint32_t i = side ? side->deed_count : 0; i-- > 0;) {
		struct deed *deed = side->deeds[i];

		if (deed->kind != DEED_SEND && !deed->completed) {
			withdraw_region(deed);
			return;
		}
	}
}

static void answer(const struct program *program, cci_event_t *event)
{
	struct pair *pair = ledger_on_request(program->host, &event->request);

	/* The ledger follows one server end of each connection, so a successor refuses. */
	if (pair->server.endpoint_gone || random_chance(program->rejecting)) {
		pair->rejected = !pair->server.endpoint_gone;
		REQUIRE(cci_reject(event) == CCI_SUCCESS, "%s", cci_last_error());
		return;
	}

	int status = cci_accept(event, &pair->server);

	if (world_planned_failure(status))
		status = cci_accept(event, &pair->server);
	REQUIRE(status == CCI_SUCCESS, "%s", cci_last_error());
	pair->server.awaits_outcome = true;
}

static void on_keepalive(struct side *side)
{
	REQUIRE(!side->gone && !side->keepalive_fired, "a keepalive event came late, or twice");
	side->keepalive_fired = true;
}

static void handle(const struct program *program, cci_event_t *event)
{
	switch (event->type) {
	case CCI_EVENT_SEND:
		ledger_on_completion(event->send.context, event->send.status);
		break;
	case CCI_EVENT_RECV:
		ledger_on_message(event->recv.connection->context, event->recv.ptr,
				  event->recv.len);
		break;
	case CCI_EVENT_CONNECT:
	case CCI_EVENT_ACCEPT:
		ledger_on_outcome(event->connect.context, event->connect.status,
				  event->connect.connection);
		break;
	case CCI_EVENT_CONNECT_REQUEST:
		answer(program, event);
		break;
	case CCI_EVENT_KEEPALIVE_TIMEDOUT:
		on_keepalive(event->keepalive.connection->context);
		break;
	default:
		world_fail("unexpected %s", cci_event_type_str(event->type));
	}
}

uint32_t program_poll(struct program *program, uint32_t most)
{
	uint32_t count = 0;

	for (; count < most; count++) {
		cci_event_t *event = NULL;
		int status = cci_get_event(program->host->endpoint, &event);

		if (status == CCI_EAGAIN || (status == CCI_ENOBUFS && program->held_count))
			break;
		REQUIRE(status == CCI_SUCCESS, "%s", cci_last_error());
		handle(program, event);
		if (program->held_count < MAX_HELD_EVENTS && random_chance(program->holding))
			program->held[program->held_count++] = event;
		else
			REQUIRE(cci_return_event(event) == CCI_SUCCESS, "%s", cci_last_error());
	}
	return count;
}

void program_return_held(struct program *program)
{
	REQUIRE(cci_return_events(program->held, program->held_count) == CCI_SUCCESS, "%s",
		cci_last_error());
	program->held_count = 0;
}
