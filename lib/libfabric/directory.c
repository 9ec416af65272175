/* Keeps the library's address vector on each port in step with the program's. */
#include "libfabric/av.h"

void *av_extend(void *array, size_t old_count, size_t count, size_t size)
{
	uint8_t *grown = realloc(array, count * size);

	if (grown)
		memset(grown + old_count * size, 0, (count - old_count) * size);
	return grown;
}

static bool make_room(struct directory *directory, size_t capacity)
{
	if (capacity <= directory->capacity)
		return true;

	struct destination *destinations = av_extend(directory->destinations, directory->capacity,
						     capacity, sizeof(*destinations));

	if (!destinations)
		return false;
	directory->destinations = destinations;

	struct origin *origins =
		av_extend(directory->origins, directory->capacity, capacity, sizeof(*origins));

	if (!origins)
		return false;
	directory->origins = origins;
	directory->capacity = capacity;
	return true;
}

/* The library reuses its addresses, so they never exceed the most entries that there have been. */
int directory_enter(struct port *port, size_t index, const union name *name)
{
	const struct naming *naming = &port->domain->naming;
	struct directory *directory = port->directory;
	cci_address_t address = 0;
	char uri[URI_BYTES];

	name_to_uri(naming, name, uri);
	lock_take(&port->lock);

	int status = make_room(directory, directory->av->capacity)
			     ? cci_address_insert(port->endpoint, uri, &address)
			     : CCI_ENOMEM;

	if (status == CCI_SUCCESS) {
		directory->destinations[index] =
			(struct destination){address, name_slot(naming, name)};
		if (!directory->origins[address - 1].users++)
			directory->origins[address - 1].index = (uint32_t)index;
	}
	lock_release(&port->lock);
	return status == CCI_SUCCESS ? 0 : provider_fail(status);
}

void directory_strike(struct port *port, size_t index)
{
	struct directory *directory = port->directory;

	lock_take(&port->lock);

	cci_address_t address =
		index < directory->capacity ? directory->destinations[index].address : 0;

	if (address) {
		struct origin *origin = &directory->origins[address - 1];

		directory->destinations[index].address = 0;
		if (--origin->users == 0)
			(void)cci_address_remove(port->endpoint, address);
		for (uint32_t other = 0; origin->users && origin->index == index; other++)
			if (directory->destinations[other].address == address)
				origin->index = other;
	}
	lock_release(&port->lock);
}

static void free_directory(struct port *port)
{
	lock_take(&port->lock);
	free(port->directory->destinations);
	free(port->directory->origins);
	free(port->directory);
	port->directory = NULL;
	lock_release(&port->lock);
}

int av_join(struct av *av, struct port *port)
{
	union name name;
	int result = 0;

	if (port->directory)
		return port->directory->av == av ? 0 : -FI_EINVAL;

	struct directory *directory = calloc(1, sizeof(*directory));

	if (!directory)
		return -FI_ENOMEM;
	directory->av = av;
	lock_take(&port->lock);
	port->directory = directory;
	lock_release(&port->lock);
	for (size_t index = 0; index < av->count && !result; index++)
		result = av_read(av, index, &name) ? directory_enter(port, index, &name) : 0;
	if (result) {
		for (size_t index = 0; index < av->count; index++)
			directory_strike(port, index);
		free_directory(port);
	}
	return result;
}

void av_leave(struct port *port)
{
	if (!port->directory)
		return;
	/* A port that is closing still sends what is queued, and takes its addresses with it. */
	for (size_t index = 0; port->users && index < port->directory->capacity; index++)
		directory_strike(port, index);
	free_directory(port);
}
