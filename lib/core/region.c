#include "core/region.h"

#include "core/endpoint.h"
#include "sys/error.h"
#include "sys/log.h"

#include <inttypes.h>

/* Hardware that takes longer to finish with a region has lost its peer. */
#define DRAIN_NS (5 * SECOND)

enum {
	INDEX_BITS = 20,
	GENERATION_BITS = 8,
	MAX_REGIONS = 1 << INDEX_BITS
};

static bool add_slot(struct regions *regions)
{
	if (regions->count == regions->capacity) {
		uint32_t capacity = regions->capacity ? 2 * regions->capacity : 16;
		struct region **slots = realloc(regions->slots, capacity * sizeof(struct region *));

		if (!slots)
			return false;
		regions->slots = slots;
		regions->capacity = capacity;
	}

	struct region *region = calloc(1, sizeof(*region));

	if (!region)
		return false;
	region->index = regions->count;
	regions->slots[regions->count++] = region;
	regions->first_free = region;
	regions->last_free = region;
	return true;
}

static void free_slot(struct regions *regions, struct region *region)
{
	region->next_free = NULL;
	if (regions->first_free)
		regions->last_free->next_free = region;
	else
		regions->first_free = region;
	regions->last_free = region;
}

void regions_pin_with(struct regions *regions, struct link *link)
{
	regions->pinning_link = link;
	list_init(&regions->pinning);
	list_init(&regions->retired);
}

static bool overlaps_any(const struct region *region, const struct list *others)
{
	LIST_FOR_EACH (node, others) {
		const struct region *other = CONTAINER_OF(node, struct region, member);

		if ((uintptr_t)region->start < (uintptr_t)other->start + other->length &&
		    (uintptr_t)other->start < (uintptr_t)region->start + region->length)
			return true;
	}
	return false;
}

static void unpin(const struct region *region)
{
	if (region->pinned_by)
		region->pinned_by->transport->unpin(&region->pinned_by->ctp, &region->pin);
}

static cci_status_t pin(struct link *link, struct region *wanted)
{
	if (wanted->length > HANDLE_MAX_PINNED_BYTES)
		return error_set(CCI_EINVAL, "%s cannot register 256 TiB or more",
				 link->transport->name);

	cci_status_t status = link->transport->pin(&link->ctp, wanted->start, wanted->length,
						   wanted->rights, &wanted->pin);

	if (status == CCI_SUCCESS)
		wanted->pinned_by = link;
	return status;
}

/* RMA on a region that is not pinned goes by message, which only an auto endpoint settles for. */
static cci_status_t pin_if_possible(struct link *link, struct region *wanted)
{
	if (!link->is_optional)
		return pin(link, wanted);

	struct error_memo earlier = error_save();

	if (pin(link, wanted) != CCI_SUCCESS)
		log_write(CCI_CTP_LOG_MEM, "RMA on a region will go by message: %s", error_last());
	error_restore(&earlier);
	return CCI_SUCCESS;
}

/* Drops the lock meanwhile. A pin could get the key of a retired region, with the same address. */
static cci_status_t pin_if_safe(struct endpoint *endpoint, struct region *wanted)
{
	struct regions *regions = &endpoint->regions;

	if (overlaps_any(wanted, &regions->retired)) {
		log_write(CCI_CTP_LOG_MEM, "RMA on a region will go by message: a peer has yet to "
					   "give up an earlier handle of that memory");
		return CCI_SUCCESS;
	}
	list_append(&regions->pinning, &wanted->member);
	endpoint_unlock(endpoint);

	cci_status_t status = pin_if_possible(regions->pinning_link, wanted);

	endpoint_lock(endpoint);
	list_remove(&wanted->member);
	endpoint->waiters.news |= !list_is_empty(&regions->retired);
	return status;
}

static cci_status_t enter(struct endpoint *endpoint, const struct region *wanted,
			  cci_rma_handle_t **handle)
{
	struct regions *regions = &endpoint->regions;

	if (!regions->first_free && regions->count == MAX_REGIONS)
		return error_set(CCI_ENOBUFS,
				 "an endpoint holds at most %d regions; deregister some",
				 MAX_REGIONS);
	if (!regions->first_free && !add_slot(regions))
		return error_set(CCI_ENOMEM, "out of memory for a region");

	struct region *region = regions->first_free;

	regions->first_free = region->next_free;
	region->generation++;
	region->key = (endpoint_random(endpoint) | 1) << (INDEX_BITS + GENERATION_BITS) |
		      (uint64_t)region->generation << INDEX_BITS | region->index;
	region->alias.key = wanted->alias.key;
	if (region->alias.key)
		table_insert(&regions->aliases, &region->alias);
	region->counter = wanted->counter;
	if (region->counter)
		region->counter->users++;
	region->start = wanted->start;
	region->length = wanted->length;
	region->rights = wanted->rights;
	region->pinned_by = wanted->pinned_by;
	region->pin = wanted->pin;
	list_init(&region->loans);
	list_init(&region->uses);
	list_init(&region->grants);
	handle_write(
		&region->handle,
		&(struct handle_fields){.key = region->alias.key ? region->alias.key : region->key,
					.address = (uintptr_t)region->start,
					.length = region->pinned_by ? region->length : 0,
					.remote_key = region->pin.remote_key,
					.owner = regions->owner,
					.rights = region->rights});
	*handle = &region->handle;
	LOG_TRACE(CCI_CTP_LOG_MEM, "registered %" PRIu64 " bytes at %p%s", region->length,
		  (void *)region->start, region->pinned_by ? ", pinned" : "");
	return CCI_SUCCESS;
}

cci_status_t region_register(struct endpoint *endpoint, void *start, uint64_t length, int rights,
			     cci_rma_handle_t **handle)
{
	struct region wanted = {.start = start, .length = length, .rights = rights};
	int cancel_state = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	endpoint_lock(endpoint);

	cci_status_t status =
		endpoint->regions.pinning_link ? pin_if_safe(endpoint, &wanted) : CCI_SUCCESS;

	if (status == CCI_SUCCESS)
		status = enter(endpoint, &wanted, handle);
	endpoint_unlock(endpoint);
	if (status != CCI_SUCCESS)
		unpin(&wanted);
	pthread_setcancelstate(cancel_state, NULL);
	return status;
}

cci_status_t region_expose(struct endpoint *endpoint, const cci_region_t *request,
			   cci_rma_handle_t **handle)
{
	struct regions *regions = &endpoint->regions;
	struct region wanted = {.alias.key = request->key,
				.counter = request->counter,
				.start = request->start,
				.length = request->length,
				.rights = request->flags};

	if (region_find(regions, request->key))
		return error_set(CCI_EBUSY, "another region has the key %#" PRIx64, request->key);
	if (request->key && !regions->aliases.buckets &&
	    !table_init(&regions->aliases, endpoint_random(endpoint)))
		return error_set(CCI_ENOMEM, "out of memory for a region");
	return enter(endpoint, &wanted, handle);
}

static bool is_unused(const void *region)
{
	return list_is_empty(&((const struct region *)region)->uses);
}

static bool is_ungranted(const void *region)
{
	return list_is_empty(&((const struct region *)region)->grants);
}

/* A registration that began before the region was retired must not get its key either. */
static bool may_lose_its_key(const void *subject)
{
	const struct region *region = subject;

	return is_ungranted(region) ||
	       !overlaps_any(region, &region->pinned_by->endpoint->regions.pinning);
}

static bool await(struct endpoint *endpoint, bool (*is_over)(const void *region),
		  const struct region *region, uint64_t deadline_ns)
{
	return is_over(region) ||
	       waiters_wait(endpoint, (struct wait){is_over, region, deadline_ns, false});
}

/* Taking a region from under the hardware would break the connections that use it. */
static void take_from_hardware(struct endpoint *endpoint, struct region *region)
{
	uint64_t drained_ns = engine_clock(endpoint) + DRAIN_NS;

	if (!await(endpoint, is_ungranted, region, endpoint->protocol->revoke(region)))
		list_append(&endpoint->regions.retired, &region->member);
	if (!await(endpoint, is_unused, region, drained_ns)) {
		while (!is_unused(region))
			connection_break(CONTAINER_OF(region->uses.next, struct region_use, member)
						 ->connection,
					 CCI_ETIMEDOUT);
		engine_flush(endpoint);
	}
	(void)await(endpoint, may_lose_its_key, region, NEVER);
	unpin(region);
	region->pinned_by = NULL;
}

static void free_if_returned(struct regions *regions, struct region *region)
{
	if (region->pinned_by || !is_ungranted(region))
		return;
	list_remove(&region->member);
	free_slot(regions, region);
}

void region_note_return(struct endpoint *endpoint, struct region *region)
{
	endpoint->waiters.news = true;
	free_if_returned(&endpoint->regions, region);
}

cci_status_t region_deregister(struct endpoint *endpoint, cci_rma_handle_t *handle)
{
	struct regions *regions = &endpoint->regions;
	struct region *region = region_find(regions, handle_read(handle).key);

	if (!region)
		return error_set(CCI_EINVAL, "the handle is not registered on this endpoint");
	LOG_TRACE(CCI_CTP_LOG_MEM, "deregistered %" PRIu64 " bytes at %p", region->length,
		  (void *)region->start);
	region->key = 0;
	if (region->alias.key)
		table_remove(&regions->aliases, &region->alias);
	if (region->counter)
		counter_release(region->counter);
	outbox_recall(&region->loans);
	if (region->pinned_by)
		take_from_hardware(endpoint, region);
	free_if_returned(regions, region);
	return CCI_SUCCESS;
}

void regions_destroy(struct regions *regions)
{
	for (uint32_t i = 0; i < regions->count; i++) {
		unpin(regions->slots[i]);
		free(regions->slots[i]);
	}
	free(regions->slots);
	table_destroy(&regions->aliases);
}

struct region *region_find(const struct regions *regions, uint64_t key)
{
	uint64_t index = key & (MAX_REGIONS - 1);

	if (key && index < regions->count && regions->slots[index]->key == key)
		return regions->slots[index];

	struct table_entry *alias =
		regions->aliases.count ? table_find(&regions->aliases, key) : NULL;

	return alias ? CONTAINER_OF(alias, struct region, alias) : NULL;
}
