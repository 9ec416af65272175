#include "libfabric/av.h"

#include <arpa/inet.h>
#include <ctype.h>

enum {
	MAX_CONTEXT_BITS = 16,
	MAX_ENTRIES = 1 << 29
};

static uint8_t *bytes_at(const struct av *av, size_t index)
{
	return av->names + index * av->domain->naming.bytes;
}

bool av_read(const struct av *av, size_t index, union name *name)
{
	return index < av->count &&
	       name_read(&av->domain->naming, bytes_at(av, index), SIZE_MAX, name);
}

static struct port *user_at(const struct av *av, struct list *node)
{
	struct port *port = CONTAINER_OF(node, struct port, member);

	return port->directory && port->directory->av == av ? port : NULL;
}

static void erase(struct av *av, size_t index)
{
	LIST_FOR_EACH (node, &av->domain->ports)
		if (user_at(av, node))
			directory_strike(user_at(av, node), index);
	memset(bytes_at(av, index), 0, av->domain->naming.bytes);
	av->lowest_free = min_u64(av->lowest_free, index);
}

static int insert_name(struct av *av, const union name *name, fi_addr_t *address)
{
	const struct naming *naming = &av->domain->naming;
	size_t index = av->lowest_free;
	union name unused;
	int result = 0;

	if (naming->format != TEXT_FORMAT && (name_is_wildcard(name) || !name->v4.sin_port))
		return -FI_EADDRNOTAVAIL;
	while (av_read(av, index, &unused))
		index++;
	if (index == av->capacity) {
		size_t capacity = max_u64(2 * av->capacity, 16);
		uint8_t *names = capacity <= MAX_ENTRIES ? av_extend(av->names, av->capacity,
								     capacity, naming->bytes)
							 : NULL;

		if (!names)
			return -FI_ENOMEM;
		av->names = names;
		av->capacity = capacity;
	}
	memcpy(bytes_at(av, index), name, naming->bytes);
	av->count = max_u64(av->count, index + 1);
	av->lowest_free = index + 1;
	LIST_FOR_EACH (node, &av->domain->ports)
		if (user_at(av, node) && !result)
			result = directory_enter(user_at(av, node), index, name);
	if (result)
		erase(av, index);
	else
		*address = index;
	return result;
}

/* A call's outputs. */
struct insertion {
	fi_addr_t *addresses;
	int *errors;
	int inserted;
};

/* A NULL name is one that could not be read. */
static void insert_at(struct av *av, const union name *name, size_t position,
		      struct insertion *insertion)
{
	fi_addr_t address = FI_ADDR_NOTAVAIL;

	pthread_mutex_lock(&av->domain->lock);

	int result = name ? insert_name(av, name, &address) : -FI_EINVAL;

	pthread_mutex_unlock(&av->domain->lock);
	if (insertion->addresses)
		insertion->addresses[position] = address;
	if (insertion->errors)
		insertion->errors[position] = -result;
	insertion->inserted += !result;
}

static int insert(struct fid_av *fid, const void *names, size_t count, fi_addr_t *addresses,
		  uint64_t flags, void *context)
{
	struct av *av = (struct av *)fid;
	struct insertion insertion = {addresses, flags & FI_SYNC_ERR ? context : NULL, 0};
	const struct naming *naming = &av->domain->naming;
	union name name;

	if (flags & ~(FI_MORE | FI_SYNC_ERR))
		return -FI_EBADFLAGS;
	for (size_t i = 0; i < count; i++)
		insert_at(av,
			  name_read(naming, (const char *)names + i * naming->bytes, naming->bytes,
				    &name)
				  ? &name
				  : NULL,
			  i, &insertion);
	return insertion.inserted;
}

/* Counts on in a numeric address, or in the digits that end a host name. */
static bool nth_node(const char *first, size_t n, char node[URI_BYTES])
{
	size_t stem = strlen(first);
	struct in6_addr address;
	int family = strchr(first, ':') ? AF_INET6 : AF_INET;

	if (n && inet_pton(family, first, &address) == 1) {
		uint32_t *last = &address.s6_addr32[family == AF_INET6 ? 3 : 0];

		*last = htonl(ntohl(*last) + (uint32_t)n);
		return inet_ntop(family, &address, node, URI_BYTES) != NULL;
	}
	if (!n)
		return snprintf(node, URI_BYTES, "%s", first) < URI_BYTES;
	while (stem && isdigit((unsigned char)first[stem - 1]))
		stem--;
	return first[stem] &&
	       snprintf(node, URI_BYTES, "%.*s%0*lu", (int)stem, first, (int)strlen(first + stem),
			strtoul(first + stem, NULL, 10) + n) < URI_BYTES;
}

static int insert_symmetric(struct fid_av *fid, const char *first_node, size_t node_count,
			    const char *service, size_t service_count, fi_addr_t *addresses,
			    uint64_t flags, void *context)
{
	struct av *av = (struct av *)fid;
	struct insertion insertion = {addresses, flags & FI_SYNC_ERR ? context : NULL, 0};

	if (flags & ~(FI_MORE | FI_SYNC_ERR))
		return -FI_EBADFLAGS;
	if (!first_node || (service_count > 1 && av->domain->naming.format == TEXT_FORMAT))
		return -FI_EINVAL;
	for (size_t n = 0; n < node_count; n++) {
		char node[URI_BYTES];
		union name name;
		bool is_valid = nth_node(first_node, n, node) &&
				name_resolve(&av->domain->naming, node, service, 0, &name);

		for (size_t s = 0; s < service_count; s++) {
			if (is_valid && s)
				name.v4.sin_port = htons((uint16_t)(ntohs(name.v4.sin_port) + 1));
			insert_at(av, is_valid ? &name : NULL, n * service_count + s, &insertion);
			is_valid = is_valid && name.v4.sin_port != UINT16_MAX;
		}
	}
	return insertion.inserted;
}

static int insert_service(struct fid_av *fid, const char *node, const char *service,
			  fi_addr_t *address, uint64_t flags, void *context)
{
	return insert_symmetric(fid, node, 1, service, 1, address, flags, context);
}

static int remove_entries(struct fid_av *fid, fi_addr_t *addresses, size_t count, uint64_t flags)
{
	struct av *av = (struct av *)fid;
	union name name;
	int result = 0;

	if (flags)
		return -FI_EBADFLAGS;
	pthread_mutex_lock(&av->domain->lock);
	for (size_t i = 0; i < count; i++) {
		if (av_read(av, addresses[i], &name))
			erase(av, addresses[i]);
		else
			result = -FI_EINVAL;
	}
	pthread_mutex_unlock(&av->domain->lock);
	return result;
}

static int look_up(struct fid_av *fid, fi_addr_t address, void *buffer, size_t *length)
{
	struct av *av = (struct av *)fid;
	union name name;

	pthread_mutex_lock(&av->domain->lock);

	bool is_found = av_read(av, address << av->context_bits >> av->context_bits, &name);

	pthread_mutex_unlock(&av->domain->lock);
	if (is_found)
		(void)name_hand_over(&av->domain->naming, &name, buffer, length);
	return is_found ? 0 : -FI_EINVAL;
}

static const char *describe(struct fid_av *fid, const void *bytes, char *buffer, size_t *length)
{
	const struct naming *naming = &((struct av *)fid)->domain->naming;
	char uri[URI_BYTES] = "(not an address)";
	union name name;

	if (name_read(naming, bytes, naming->bytes, &name))
		name_to_uri(naming, &name, uri);
	*length = (size_t)snprintf(buffer, buffer ? *length : 0, "%s", uri) + 1;
	return buffer;
}

static int close_av(struct fid *fid)
{
	struct av *av = (struct av *)fid;

	if (atomic_load(&av->users))
		return -FI_EBUSY;
	/* A shared receive context's port outlives the endpoints that brought the vector to it. */
	pthread_mutex_lock(&av->domain->lock);
	LIST_FOR_EACH (node, &av->domain->ports)
		if (user_at(av, node))
			av_leave(user_at(av, node));
	pthread_mutex_unlock(&av->domain->lock);
	atomic_fetch_sub(&av->domain->users, 1);
	free(av->names);
	free(av);
	return 0;
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_av, REFUSED(fi_ops, bind), REFUSED(fi_ops, control));

static struct fi_ops_av av_ops = {
	.size = sizeof(struct fi_ops_av),
	.insert = insert,
	.insertsvc = insert_service,
	.insertsym = insert_symmetric,
	.remove = remove_entries,
	.lookup = look_up,
	.straddr = describe,
	REFUSED(fi_ops_av, av_set),
};

int av_open(struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **made, void *context)
{
	if (!attr || attr->type > FI_AV_TABLE || attr->rx_ctx_bits < 0 ||
	    attr->rx_ctx_bits > MAX_CONTEXT_BITS)
		return -FI_EINVAL;
	if (attr->name || attr->flags & ~FI_SYMMETRIC)
		return -FI_ENOSYS;

	struct av *av = calloc(1, sizeof(*av));

	if (!av)
		return -FI_ENOMEM;
	if (attr->type == FI_AV_UNSPEC)
		attr->type = FI_AV_TABLE;
	av->fid = (struct fid_av){{FI_CLASS_AV, context, &fid_ops}, &av_ops};
	av->domain = (struct domain *)domain;
	av->context_bits = (uint32_t)attr->rx_ctx_bits;
	atomic_fetch_add(&av->domain->users, 1);
	*made = &av->fid;
	return 0;
}
