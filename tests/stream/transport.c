/* A stream transport over the simulated pipes, which takes every liberty that cci/ctp.h allows. */
#include "core/connection.h"
#include "hardware.h"

#include <stdlib.h>

#ifndef PIPE_TAKES_KEY
#define PIPE_TAKES_KEY false
#endif

enum {
	MOST_STEPS = 8 /* of one transmit, or of one end's input in a turn */
};

static const struct cci_ctp_core *core;

static cci_status_t pipe_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return CCI_SUCCESS;
}

static cci_status_t pipe_listen(struct cci_ctp_endpoint *endpoint,
				const struct cci_ctp_binding *binding)
{
	endpoint->state = host_opening();
	endpoint->port = ntohs(binding->address.v4.sin_port);
	station_of(host_opening())->is_listening = true;
	return CCI_SUCCESS;
}

static void pipe_stop_listening(struct cci_ctp_endpoint *endpoint)
{
	struct station *station = station_of(endpoint->state);

	station->is_listening = false;
	REQUIRE(list_is_empty(&station->pins), "memory is still pinned at the close");
	LIST_FOR_EACH (node, &station->ends) {
		struct end *end = CONTAINER_OF(node, struct end, member);

		REQUIRE(!end->connection, "a connection was not released before the close");
		end_close(end);
	}
}

static void attach(struct end *end, struct cci_ctp_connection *connection, uint8_t *output)
{
	end->connection = connection;
	end->output = output;
	connection->state = end;
	connection->fetch_bytes = pipes.fetch_bytes;
	connection->fetch_epoch = (uint32_t)random_u64();
}

static void detach(struct end *end)
{
	const struct cci_ctp_counts *stats = &end->connection->stats;

	reached[PATH_REWIND] += stats->packets_resent;
	reached[PATH_STALL] += stats->rnr_received;
	if (end->connection->attribute != CCI_CONN_ATTR_UU)
		reached[PATH_FULL_STASH] += stats->dropped_no_room;
	end->connection = NULL;
	free(end->output);
	end_close(end);
}

static cci_status_t pipe_connect(struct cci_ctp_endpoint *endpoint,
				 struct cci_ctp_connection *connection,
				 const union cci_ctp_address *peer, const void *data,
				 uint32_t data_len)
{
	struct host *server = host_at(peer);

	(void)data;
	(void)data_len;
	if (!server->endpoint && !station_of(server)->is_raw && random_chance(0.5)) {
		reached[PATH_NOBODY_THERE]++;
		return CCI_EAGAIN;
	}

	uint8_t *output = malloc(pipes.output_bytes);

	if (!output)
		return core->fail(CCI_ENOMEM, "out of memory for a pipe");

	struct pipe *pipe = pipe_open(endpoint->state, server);

	pipe->context = CONTAINER_OF(connection, struct connection, ctp)->public.context;
	attach(&pipe->client, connection, output);
	return CCI_SUCCESS;
}

static void pipe_release(struct cci_ctp_connection *connection)
{
	struct end *end = connection->state;

	detach(end);
	if (end->host->dying) {
		reached[PATH_DEATH]++;
		pipe_cut(end->pipe);
	}
}

static size_t some_of(size_t length)
{
	return random_chance(pipes.cutting) ? random_scale(1, length) : length;
}

/* Returns how many of the bytes went. */
static size_t send_some(struct end *end, const uint8_t *bytes, size_t length)
{
	size_t room = pipes.capacity - end->unread_by_other;

	if (!room || random_chance(pipes.blocking)) {
		reached[PATH_BLOCKED]++;
		end->is_blocked = true;
		if (room)
			end_wake_later(end);
		return 0;
	}
	length = some_of(min_u64(length, room));
	end_send(end, parcel_new(PARCEL_BYTES, bytes, length));
	return length;
}

static void send_some_of_loan(struct end *end)
{
	struct cci_ctp_loan *loan = &end->loan;

	if (!loan->bytes) {
		size_t length = core->peek(end->connection, loan->lane, loan->offset, &loan->bytes);

		reached[PATH_LATER_PEEK]++;
		if (length < loan->length) {
			REQUIRE(!length && end->other->is_raw, "a loan ended before it was sent");
			loan->length = 0;
			end_sever(end->other);
			end_sever(end);
			return;
		}
	}

	size_t sent = send_some(end, loan->bytes, loan->length);

	loan->bytes += sent;
	loan->offset += sent;
	loan->length -= (uint32_t)sent;
}

/* Returns whether there was anything. */
static bool take_work(struct end *end)
{
	struct cci_ctp_rma rma;

	end->loan = (struct cci_ctp_loan){.least = pipes.least_loan, .most = pipes.most_loan};
	end->output_sent = 0;
	end->output_length =
		core->stream_output(end->connection, end->output,
				    max_u64(some_of(pipes.output_bytes), CCI_CTP_MIN_OUTPUT),
				    pipes.least_loan ? &end->loan : NULL);
	REQUIRE(!end->loan.length || (end->output_length && end->loan.length <= pipes.most_loan),
		"a loan is too long, or has no header");
	reached[PATH_LOAN] += end->loan.length != 0;
	if (end->output_length)
		return true;
	end->awaits_rma = end->rma_count == pipes.rma_limit;
	if (end->awaits_rma || !core->next_rma(end->connection, &rma))
		return false;
	end->rma_count++;
	hardware_post(end, &rma);
	return true;
}

/* Nothing prompts the core unless this has stopped for want of room, so a lost wake-up hangs. */
static bool pipe_transmit(struct cci_ctp_connection *connection)
{
	struct end *end = connection->state;

	end->loan.bytes = NULL;
	for (int i = 0; i < MOST_STEPS; i++) {
		if (end->is_blocked || end->host->dying)
			return false;
		if (end->output_sent < end->output_length)
			end->output_sent += send_some(end, end->output + end->output_sent,
						      end->output_length - end->output_sent);
		else if (end->loan.length)
			send_some_of_loan(end);
		else if (!take_work(end))
			return false;
	}
	return true;
}

static void accept_pipe(struct cci_ctp_endpoint *endpoint, struct end *end)
{
	uint8_t *output = malloc(pipes.output_bytes);
	struct cci_ctp_connection *connection = output ? core->stream_accepted(endpoint) : NULL;

	if (connection) {
		attach(end, connection, output);
	} else {
		free(output);
		end_close(end);
	}
}

static void read_some(struct end *end)
{
	const struct parcel *parcel = end->unread.head;
	const uint8_t *bytes = parcel->bytes + parcel->taken;
	size_t length = some_of(parcel->length - parcel->taken);
	uint8_t *destination = NULL;
	size_t known = random_chance(pipes.placing)
			       ? core->stream_destination(end->connection, &destination)
			       : 0;

	if (known) {
		reached[PATH_DESTINATION]++;
		length = min_u64(length, known);
		bytes = memcpy(destination, bytes, length);
	}
	core->stream_input(end->connection, bytes, length);
	end_take(end, length);
	if (pipes.on_change)
		pipes.on_change(end->pipe);
}

static void serve(struct end *end)
{
	struct cci_ctp_connection *connection = end->connection;

	if (end->has_room_again || (end->awaits_rma && end->finished.head))
		core->stream_writable(connection);
	end->is_blocked &= !end->has_room_again;
	end->has_room_again = false;
	while (end->finished.head) {
		end->rma_count--;
		core->rma_done(connection, end->finished.head->granted);
		world_free(parcels_pop(&end->finished));
	}
	for (int i = 0; i < MOST_STEPS && end->unread.head; i++) {
		if (end->unread.head->kind == PARCEL_BYTES) {
			read_some(end);
		} else {
			detach(end);
			core->stream_lost(connection);
		}
	}
	if (end->unread.head)
		end_announce(end);
}

static bool pipe_progress(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			  enum cci_ctp_haste haste)
{
	struct list *news = &station_of(endpoint->state)->news;
	bool arrived = !list_is_empty(news);

	(void)now_ns;
	(void)haste;
	for (int i = 0; i < MOST_STEPS && !list_is_empty(news); i++) {
		struct end *end = CONTAINER_OF(news->next, struct end, news);

		list_remove(&end->news);
		if (!end->connection)
			accept_pipe(endpoint, end);
		if (end->connection)
			serve(end);
	}
	return arrived;
}

/* A raw peer has no memory, so its even epochs succeed. A failure leaves rubbish behind. */
static bool pipe_fetch(struct cci_ctp_connection *connection, uint8_t *destination,
		       uint64_t address, uint32_t length, uint32_t epoch)
{
	const struct end *lender = ((struct end *)connection->state)->other;
	bool holds = lender->connection && lender->connection->fetch_epoch == epoch;

	if (holds && !random_chance(pipes.failing_fetch)) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the wire carries it as a number */
		memcpy(destination, (const void *)(uintptr_t)address, length);
		reached[PATH_FETCH]++;
		return true;
	}
	reached[holds || !lender->connection ? PATH_FAILED_FETCH : PATH_STALE_EPOCH]++;
	memset(destination, 0xa5, length);
	return lender->is_raw && epoch % 2 == 0;
}

static void pipe_recall(struct cci_ctp_connection *connection)
{
	connection->fetch_epoch++;
}

static cci_status_t pipe_pin(struct cci_ctp_endpoint *endpoint, void *start, uint64_t length,
			     int rights, struct cci_ctp_pin *pin)
{
	return hardware_pin(endpoint->state, start, length, rights, pin);
}

static void pipe_unpin(struct cci_ctp_endpoint *endpoint, const struct cci_ctp_pin *pin)
{
	(void)endpoint;
	hardware_unpin(pin);
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "pipe",
	.takes_key = PIPE_TAKES_KEY,
	.probe = pipe_probe,
	.open = pipe_listen,
	.close = pipe_stop_listening,
	.abandon = pipe_stop_listening,
	.connect = pipe_connect,
	.release = pipe_release,
	.progress = pipe_progress,
	.transmit = pipe_transmit,
	.pin = pipe_pin,
	.unpin = pipe_unpin,
	.fetch = pipe_fetch,
	.recall = pipe_recall,
};
