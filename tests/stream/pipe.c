#include "pipe.h"

#include "hardware.h"

#include <inttypes.h>

enum {
	MAX_HOSTS = 64
};

struct pipes pipes;
uint64_t reached[PATH_COUNT];
static struct station stations[MAX_HOSTS];

struct station *station_of(const struct host *host)
{
	REQUIRE(host->index < MAX_HOSTS, "too many hosts");
	return &stations[host->index];
}

void pipes_reset(void)
{
	pipes = (struct pipes){.delay_ns = 50 * MICROSECOND,
			       .hardware_ns = MICROSECOND,
			       .loss_notice_ns = MICROSECOND,
			       .capacity = MIB,
			       .output_bytes = 4 * KIB,
			       .rma_limit = 4};
	for (struct station *station = stations; station < stations + MAX_HOSTS; station++) {
		*station = (struct station){0};
		list_init(&station->ends);
		list_init(&station->news);
		list_init(&station->pins);
	}
}

struct parcel *parcel_new(enum parcel_kind kind, const void *bytes, size_t length)
{
	struct parcel *parcel = world_alloc(sizeof(*parcel) + length);

	parcel->kind = kind;
	parcel->length = (uint32_t)length;
	if (length)
		memcpy(parcel->bytes, bytes, length);
	return parcel;
}

void parcels_push(struct parcels *parcels, struct parcel *parcel)
{
	parcel->next = NULL;
	*(parcels->head ? &parcels->tail->next : &parcels->head) = parcel;
	parcels->tail = parcel;
}

struct parcel *parcels_pop(struct parcels *parcels)
{
	struct parcel *parcel = parcels->head;

	parcels->head = parcel->next;
	return parcel;
}

static void parcels_free(struct parcels *parcels)
{
	while (parcels->head)
		world_free(parcels_pop(parcels));
}

static void schedule_arrival(struct track *track)
{
	const struct parcel *next = track->parcels.head;

	world_schedule(&track->arrival, next ? max_u64(next->due_ns, world.now_ns) : NEVER);
}

void track_send(struct track *track, struct parcel *parcel, uint64_t delay_ns)
{
	parcel->due_ns = world.now_ns + delay_ns;
	parcels_push(&track->parcels, parcel);
	if (track->parcels.head == parcel)
		schedule_arrival(track);
}

void end_send(struct end *end, struct parcel *parcel)
{
	if (end->is_cut) {
		world_free(parcel);
		return;
	}
	end->unread_by_other += parcel->length;
	track_send(&end->other->wire, parcel, pipes.delay_ns);
}

void end_announce(struct end *end)
{
	if (end->is_raw || end->is_closed)
		return;
	if (!list_is_linked(&end->news))
		list_append(&station_of(end->host)->news, &end->news);
	host_notice_input(end->host);
}

void end_wake_later(struct end *end)
{
	if (timer_deadline_ns(&end->wake.timer) == NEVER)
		world_schedule(&end->wake, world.now_ns + random_between(1, pipes.delay_ns));
}

static void wake(struct appointment *appointment)
{
	struct end *end = CONTAINER_OF(appointment, struct end, wake);

	end->has_room_again = true;
	end_announce(end);
}

void end_take(struct end *end, size_t length)
{
	struct parcel *parcel = end->unread.head;

	parcel->taken += (uint32_t)length;
	if (parcel->taken == parcel->length)
		world_free(parcels_pop(&end->unread));
	end->other->unread_by_other -= length;
	if (end->other->is_blocked)
		end_wake_later(end->other);
}

static void finish_sending(struct end *end, uint64_t notice_ns)
{
	end->is_cut = true;
	track_send(&end->other->wire, parcel_new(PARCEL_END, NULL, 0), pipes.delay_ns + notice_ns);
}

void end_close(struct end *end)
{
	end->is_closed = true;
	list_remove(&end->member);
	list_remove(&end->news);
	parcels_free(&end->unread);
	parcels_free(&end->finished);
	finish_sending(end, 0);
}

void end_sever(struct end *end)
{
	parcels_free(&end->other->wire.parcels);
	finish_sending(end, 0);
}

static void lose_the_rest(struct end *end)
{
	struct parcels *wire = &end->other->wire.parcels;
	struct parcels kept = {0};

	while (wire->head && random_chance(0.7))
		parcels_push(&kept, parcels_pop(wire));
	if (kept.head && kept.tail->length)
		kept.tail->length = (uint32_t)random_between(1, kept.tail->length);
	parcels_free(wire);
	*wire = kept;
	finish_sending(end, random_scale(1, pipes.loss_notice_ns));
}

void pipe_cut(struct pipe *pipe)
{
	if (pipes.on_fault)
		pipes.on_fault(pipe);
	lose_the_rest(&pipe->client);
	lose_the_rest(&pipe->server);
}

static void take_pipe(struct end *end)
{
	struct station *station = station_of(end->host);

	if (!(station->is_listening || station->is_raw) || random_chance(pipes.refusing)) {
		reached[PATH_REFUSED_PIPE]++;
		end_close(end);
		return;
	}
	end->is_open = true;
	end->is_raw = station->is_raw;
	list_append(&station->ends, &end->member);
	end_announce(end);
	end_wake_later(end->other);
}

static void trace(const struct end *to, const struct parcel *parcel)
{
	static const char *const kinds[] = {"OPEN", "BYTES", "RMA", "RESULT", "END"};

	printf("%" PRIu64 " us %u>%u pipe %p %s %u:", world.now_ns / MICROSECOND % 10000000000,
	       to->other->host->index, to->host->index, (void *)to->pipe, kinds[parcel->kind],
	       parcel->length);
	for (uint32_t i = 0; i < min_u32(parcel->length, 32); i++)
		printf(" %02x", parcel->bytes[i]);
	puts(to->is_closed ? " CLOSED" : "");
	fflush(stdout);
}

static void land(struct end *end, struct parcel *parcel)
{
	if (tracing)
		trace(end, parcel);
	if (parcel->kind == PARCEL_OPEN) {
		take_pipe(end);
		world_free(parcel);
	} else if (!end->is_open || end->is_closed) {
		world_free(parcel);
	} else if (parcel->kind == PARCEL_RMA) {
		hardware_serve(end, parcel);
	} else if (parcel->kind == PARCEL_RESULT) {
		hardware_finish(end, parcel);
	} else {
		parcels_push(&end->unread, parcel);
		end_announce(end);
	}
}

/* An outage delays a pipe, and loses nothing. */
static void arrive(struct appointment *arrival)
{
	struct track *track = CONTAINER_OF(arrival, struct track, arrival);
	uint64_t outage_end_ns =
		max_u64(track->to->host->deaf_until_ns, track->to->other->host->mute_until_ns);

	if (world.now_ns < outage_end_ns) {
		world_schedule(arrival, outage_end_ns);
		return;
	}
	land(track->to, parcels_pop(&track->parcels));
	schedule_arrival(track);
}

static void end_init(struct end *end, struct pipe *pipe, struct end *other, struct host *host)
{
	*end = (struct end){.pipe = pipe,
			    .other = other,
			    .host = host,
			    .wire = {.arrival.keep = arrive, .to = end},
			    .results = {.arrival.keep = arrive, .to = end},
			    .wake.keep = wake};
}

struct pipe *pipe_open(struct host *client, struct host *server)
{
	struct pipe *pipe = world_alloc(sizeof(*pipe));

	pipe->next = pipes.latest;
	pipes.latest = pipe;
	end_init(&pipe->client, pipe, &pipe->server, client);
	end_init(&pipe->server, pipe, &pipe->client, server);
	pipe->client.is_open = true;
	pipe->client.is_blocked = true;
	pipe->client.is_raw = station_of(client)->is_raw;
	list_append(&station_of(client)->ends, &pipe->client.member);
	end_send(&pipe->client, parcel_new(PARCEL_OPEN, NULL, 0));
	return pipe;
}

static void end_clear(struct end *end)
{
	parcels_free(&end->wire.parcels);
	parcels_free(&end->results.parcels);
	parcels_free(&end->unread);
}

void pipes_clear(void)
{
	while (pipes.latest) {
		struct pipe *pipe = pipes.latest;

		pipes.latest = pipe->next;
		end_clear(&pipe->client);
		end_clear(&pipe->server);
		world_free(pipe);
	}
}
