#include "proto/posted/addresses.h"

#include "sys/error.h"

enum {
	FIRST_CAPACITY = 16,
	MAX_CAPACITY = 1 << 30
};

static cci_address_t *bucket_of(const struct address_vector *vector, const uint8_t *name)
{
	return &vector->buckets[name_hash(&vector->secret, name) & (vector->capacity - 1)];
}

static void link_address(struct address_vector *vector, cci_address_t address)
{
	cci_address_t *bucket = bucket_of(vector, vector->names[address]);

	vector->next[address] = *bucket;
	*bucket = address;
}

/* No address is free. */
static bool grow(struct address_vector *vector)
{
	uint32_t capacity = max_u32(2 * vector->capacity, FIRST_CAPACITY);
	uint8_t **names = realloc(vector->names, capacity * sizeof(*names));

	if (!names)
		return false;
	vector->names = names;

	cci_address_t *links = calloc(capacity, 2 * sizeof(*links));

	if (!links)
		return false;
	free(vector->next);
	vector->next = links;
	vector->buckets = links + capacity;
	vector->capacity = capacity;
	for (cci_address_t address = 1; address <= vector->last; address++)
		link_address(vector, address);
	return true;
}

cci_address_t addresses_find(const struct address_vector *vector, const uint8_t *name)
{
	cci_address_t address = vector->capacity ? *bucket_of(vector, name) : 0;

	while (address && !name_same(vector->names[address], name))
		address = vector->next[address];
	return address;
}

cci_status_t addresses_insert(struct address_vector *vector, const struct name *name,
			      cci_address_t *address)
{
	cci_address_t known = addresses_find(vector, name->bytes);
	bool is_full = !known && !vector->first_free && vector->last + 1 >= vector->capacity;

	if (is_full && vector->capacity == MAX_CAPACITY)
		return error_set(CCI_ENOBUFS, "an endpoint has at most %d addresses",
				 MAX_CAPACITY - 1);

	uint8_t *copy = !is_full || grow(vector) ? malloc(name->length) : NULL;

	if (!copy)
		return error_set(CCI_ENOMEM, "out of memory for an address");
	memcpy(copy, name->bytes, name->length);
	if (known) {
		free(vector->names[known]);
		*address = known;
	} else if (vector->first_free) {
		*address = vector->first_free;
		vector->first_free = vector->next[*address];
	} else {
		*address = ++vector->last;
	}
	vector->names[*address] = copy;
	if (!known)
		link_address(vector, *address);
	return CCI_SUCCESS;
}

void addresses_remove(struct address_vector *vector, cci_address_t address)
{
	cci_address_t *at = bucket_of(vector, vector->names[address]);

	while (*at != address)
		at = &vector->next[*at];
	*at = vector->next[address];
	free(vector->names[address]);
	vector->names[address] = NULL;
	vector->next[address] = vector->first_free;
	vector->first_free = address;
}

cci_status_t addresses_not_in_use(cci_address_t address)
{
	return error_set(CCI_EINVAL, "the endpoint's vector has no address %u", address);
}

void addresses_free(struct address_vector *vector)
{
	for (cci_address_t address = 1; address <= vector->last; address++)
		free(vector->names[address]);
	free(vector->names);
	free(vector->next);
}
