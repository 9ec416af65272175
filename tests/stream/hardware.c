#include "hardware.h"

#include "core/endpoint.h"
#include "sys/error.h"

struct pin {
	struct list member;
	uint8_t *start;
	uint64_t length;
	int rights;
	uint32_t key;
};

static const struct pin *find_pin(const struct host *host, uint32_t key)
{
	LIST_FOR_EACH (node, &station_of(host)->pins) {
		const struct pin *pin = CONTAINER_OF(node, struct pin, member);

		if (pin->key == key)
			return pin;
	}
	return NULL;
}

/* A key is used again as soon as it is free. */
static uint32_t free_key(const struct host *host)
{
	uint32_t key = 1;

	while (find_pin(host, key))
		key++;
	return key;
}

cci_status_t hardware_pin(struct host *host, void *start, uint64_t length, int rights,
			  struct cci_ctp_pin *made)
{
	/* It counts as the library's, so that it can fail, and shows as a leak if it is forgotten.
	 */
	struct pin *pin = malloc(sizeof(*pin));

	if (!pin)
		return error_set(CCI_ENOMEM, "out of memory for a pin");
	*pin = (struct pin){
		.start = start, .length = length, .rights = rights, .key = free_key(host)};
	list_append(&station_of(host)->pins, &pin->member);
	*made = (struct cci_ctp_pin){.state = pin, .remote_key = pin->key};
	return CCI_SUCCESS;
}

void hardware_unpin(const struct cci_ctp_pin *pinned)
{
	struct pin *pin = pinned->state;

	list_remove(&pin->member);
	free(pin);
}

static bool holds(const struct pin *pin, uint64_t address, uint32_t length)
{
	uint64_t offset = address - (uintptr_t)pin->start;

	return offset <= pin->length && length <= pin->length - offset;
}

static uint8_t *within(const struct pin *pin, uint64_t address, uint32_t length)
{
	REQUIRE(holds(pin, address, length), "hardware was given an RMA that exceeds its region");
	return pin->start + (address - (uintptr_t)pin->start);
}

/* Whether the program is waiting to deregister the memory. */
static bool is_being_withdrawn(const struct host *host, const struct pin *pin)
{
	const struct regions *regions = &((const struct endpoint *)host->endpoint)->regions;

	for (uint32_t i = 0; hosts_have_sleeper() && i < regions->count; i++)
		if (regions->slots[i]->pinned_by && regions->slots[i]->pin.state == pin)
			return !regions->slots[i]->key;
	return false;
}

static uint8_t *local_memory(const struct end *initiator, const struct parcel *parcel)
{
	const struct pin *pin = find_pin(initiator->host, parcel->local_key);

	REQUIRE(pin, "memory was unpinned under an RMA");
	reached[PATH_DEREGISTERED_UNDER_HARDWARE] += is_being_withdrawn(initiator->host, pin);
	return within(pin, (uintptr_t)parcel->rma.local, parcel->rma.length);
}

static void note_change(const struct end *end)
{
	if (pipes.on_change)
		pipes.on_change(end->pipe);
}

void hardware_post(struct end *initiator, const struct cci_ctp_rma *rma)
{
	struct parcel *request = parcel_new(PARCEL_RMA, NULL, 0);

	REQUIRE(rma->length && rma->length <= MIB, "an RMA of %u bytes", rma->length);
	request->rma = *rma;
	request->local_key = ((const struct pin *)rma->local_pin)->key;
	end_send(initiator, request);
}

static struct parcel *carry_out(struct end *target, const struct parcel *request)
{
	const struct cci_ctp_rma *rma = &request->rma;
	const struct pin *pin = find_pin(target->host, rma->remote_key);

	if (!pin || !holds(pin, rma->remote_address, 1)) {
		const struct host *initiator = target->other->host;

		REQUIRE(max_u64(target->host->deaf_until_ns, initiator->mute_until_ns) >=
				request->due_ns,
			"hardware was given a stale key, and no outage had delayed it");
		if (pipes.on_fault)
			pipes.on_fault(target->pipe);
		end_sever(target->other);
		return parcel_new(PARCEL_RESULT, NULL, 0);
	}
	REQUIRE(pin->rights & (rma->is_read ? CCI_FLAG_READ : CCI_FLAG_WRITE),
		"hardware was given an RMA that lacks the right");

	reached[PATH_REVOKED_UNDER_HARDWARE] += is_being_withdrawn(target->host, pin);

	uint8_t *remote = within(pin, rma->remote_address, rma->length);
	struct parcel *result = parcel_new(PARCEL_RESULT, remote, rma->is_read ? rma->length : 0);

	if (!rma->is_read) {
		memcpy(remote, local_memory(target->other, request), rma->length);
		note_change(target);
	}
	reached[rma->is_read ? PATH_HARDWARE_READ : PATH_HARDWARE_WRITE]++;
	result->granted = true;
	return result;
}

void hardware_serve(struct end *target, struct parcel *request)
{
	struct end *initiator = target->other;

	/* A released pipe touches no memory, and output must not pass the write that it drops. */
	if (initiator->is_closed) {
		end_sever(initiator);
	} else {
		struct parcel *result = carry_out(target, request);

		result->rma = request->rma;
		result->local_key = request->local_key;
		track_send(&initiator->results, result,
			   pipes.delay_ns + random_scale(1, pipes.hardware_ns));
	}
	world_free(request);
}

void hardware_finish(struct end *initiator, struct parcel *result)
{
	if (result->length) {
		memcpy(local_memory(initiator, result), result->bytes, result->length);
		note_change(initiator);
	}
	parcels_push(&initiator->finished, result);
	end_announce(initiator);
}
