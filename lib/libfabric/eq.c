#include "libfabric/eq.h"

#include <limits.h>

struct entry {
	struct list member;
	struct fid *fid; /* NULL if the program wrote it */
	struct fi_info *info;
	uint32_t type;
	int status; /* of an error, whose bytes are its data alone */
	size_t length;
	uint8_t bytes[];
};

static struct entry *first_of(const struct eq *eq)
{
	return list_is_empty(&eq->entries) ? NULL
					   : CONTAINER_OF(eq->entries.next, struct entry, member);
}

static bool add(struct eq *eq, const struct entry *plan, const void *header, size_t header_bytes,
		const void *data, size_t length)
{
	struct entry *entry = malloc(sizeof(*entry) + header_bytes + length);

	if (entry) {
		*entry = *plan;
		entry->length = header_bytes + length;
		if (header_bytes)
			memcpy(entry->bytes, header, header_bytes);
		if (length)
			memcpy(entry->bytes + header_bytes, data, length);
	}
	lock_take(&eq->watch.news_lock);
	if (entry)
		list_append(&eq->entries, &entry->member);
	else if (plan->fid)
		eq->has_overrun = true;
	watch_ring(&eq->watch);
	lock_release(&eq->watch.news_lock);
	return entry != NULL;
}

void eq_add_connection_event(struct eq *eq, uint32_t type, struct fid *fid, struct fi_info *info,
			     const void *data, size_t length)
{
	struct fi_eq_cm_entry header = {fid, info};

	if (!add(eq, &(struct entry){.fid = fid, .info = info, .type = type}, &header,
		 sizeof(header), data, length))
		fi_freeinfo(info);
}

void eq_add_error(struct eq *eq, struct fid *fid, int status, const void *data, size_t length)
{
	(void)add(eq, &(struct entry){.fid = fid, .status = status}, NULL, 0, data, length);
}

static void drop(struct entry *entry)
{
	list_remove(&entry->member);
	fi_freeinfo(entry->info);
	free(entry);
}

void eq_forget(struct eq *eq, const struct fid *fid)
{
	lock_take(&eq->watch.news_lock);
	LIST_FOR_EACH (node, &eq->entries)
		if (CONTAINER_OF(node, struct entry, member)->fid == fid)
			drop(CONTAINER_OF(node, struct entry, member));
	lock_release(&eq->watch.news_lock);
}

struct reading {
	struct eq *eq;
	uint32_t *type;
	void *buffer;
	size_t room;
	uint64_t flags;
	ssize_t result;
};

/* A connection's data is cut to the room that there is. */
static ssize_t copy_out(const struct reading *reading, struct entry *entry)
{
	size_t length = min_u64(reading->room, entry->length);

	if (entry->status)
		return -FI_EAVAIL;
	if (length < (entry->fid ? sizeof(struct fi_eq_cm_entry) : entry->length))
		return -FI_ETOOSMALL;
	*reading->type = entry->type;
	if (length)
		memcpy(reading->buffer, entry->bytes, length);
	if (!(reading->flags & FI_PEEK)) {
		entry->info = NULL;
		drop(entry);
	}
	return (ssize_t)length;
}

static bool has_read(void *subject, bool will_sleep)
{
	struct reading *reading = subject;
	struct eq *eq = reading->eq;

	lock_take(&eq->watch.news_lock);
	reading->result = eq->has_overrun ? -FI_EOVERRUN : -FI_EAGAIN;
	if (first_of(eq))
		reading->result = copy_out(reading, first_of(eq));
	if (list_is_empty(&eq->entries) && !eq->has_overrun)
		watch_hush(&eq->watch);
	lock_release(&eq->watch.news_lock);
	return reading->result != -FI_EAGAIN;
}

static ssize_t read_event(struct fid_eq *fid, uint32_t *type, void *buffer, size_t room,
			  uint64_t flags)
{
	struct reading reading = {(struct eq *)fid, type, buffer, room, flags, 0};

	watch_progress(&reading.eq->watch);
	(void)has_read(&reading, false);
	return reading.result;
}

static ssize_t wait_for_event(struct fid_eq *fid, uint32_t *type, void *buffer, size_t room,
			      int timeout_ms, uint64_t flags)
{
	struct reading reading = {(struct eq *)fid, type, buffer, room, flags, -FI_EAGAIN};
	int result = watch_wait(&reading.eq->watch,
				&(struct wait){has_read, &reading, timeout_ms, true});

	return !result || result == -FI_ETIMEDOUT || result == -FI_EINTR ? reading.result : result;
}

static void describe_error(struct eq *eq, const struct entry *entry, struct fi_eq_err_entry *error)
{
	bool gives_buffer = eq->fabric->fid.api_version >= FI_VERSION(1, 5) && error->err_data_size;
	void *data = gives_buffer ? error->err_data : eq->error_data;
	size_t length = min_u64(entry->length,
				gives_buffer ? error->err_data_size : sizeof(eq->error_data));

	memcpy(data, entry->bytes, length);
	*error = (struct fi_eq_err_entry){.fid = entry->fid,
					  .context = entry->fid->context,
					  .err = provider_errno(entry->status),
					  .prov_errno = entry->status,
					  .err_data = length || gives_buffer ? data : NULL,
					  .err_data_size = length};
}

static ssize_t read_error(struct fid_eq *fid, struct fi_eq_err_entry *error, uint64_t flags)
{
	struct eq *eq = (struct eq *)fid;

	lock_take(&eq->watch.news_lock);

	struct entry *entry = first_of(eq);
	bool is_error = entry && entry->status;

	if (is_error)
		describe_error(eq, entry, error);
	if (is_error && !(flags & FI_PEEK))
		drop(entry);
	lock_release(&eq->watch.news_lock);
	return is_error ? (ssize_t)sizeof(*error) : -FI_EAGAIN;
}

static ssize_t write_event(struct fid_eq *fid, uint32_t type, const void *buffer, size_t length,
			   uint64_t flags)
{
	struct eq *eq = (struct eq *)fid;

	if (!eq->is_writable || flags || length > SSIZE_MAX)
		return -FI_EINVAL;
	return add(eq, &(struct entry){.type = type}, NULL, 0, buffer, length) ? (ssize_t)length
									       : -FI_ENOMEM;
}

int eq_try_wait(struct eq *eq)
{
	uint32_t type = 0;
	struct reading reading = {eq, &type, NULL, 0, FI_PEEK, 0};

	if (eq->watch.wait_obj != FI_WAIT_FD)
		return -FI_EINVAL;
	watch_progress_for_sleep(&eq->watch);
	return has_read(&reading, true) ? -FI_EAGAIN : 0;
}

static const char *describe(struct fid_eq *fid, int status, const void *data, char *buffer,
			    size_t length)
{
	return provider_strerror(status, buffer, length);
}

static int close_eq(struct fid *fid)
{
	struct eq *eq = (struct eq *)fid;

	if (atomic_load(&eq->users))
		return -FI_EBUSY;
	eq_forget(eq, NULL);
	atomic_fetch_sub(&eq->fabric->users, 1);
	watch_close(&eq->watch);
	free(eq);
	return 0;
}

static int control(struct fid *fid, int command, void *argument)
{
	return watch_control(&((struct eq *)fid)->watch, command, argument);
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_eq, REFUSED(fi_ops, bind), .control = control);

static struct fi_ops_eq eq_ops = {
	.size = sizeof(struct fi_ops_eq),
	.read = read_event,
	.readerr = read_error,
	.write = write_event,
	.sread = wait_for_event,
	.strerror = describe,
};

int eq_open(struct fid_fabric *fabric, struct fi_eq_attr *attr, struct fid_eq **made, void *context)
{
	if (!attr)
		return -FI_EINVAL;
	if (attr->flags & ~(FI_WRITE | FI_AFFINITY))
		return -FI_EBADFLAGS;

	struct eq *eq = calloc(1, sizeof(*eq));
	int result = eq ? watch_open(&eq->watch, attr->wait_obj) : -FI_ENOMEM;

	if (result) {
		free(eq);
		return result;
	}
	eq->fid = (struct fid_eq){{FI_CLASS_EQ, context, &fid_ops}, &eq_ops};
	eq->fabric = (struct fabric *)fabric;
	eq->is_writable = attr->flags & FI_WRITE;
	list_init(&eq->entries);
	atomic_fetch_add(&eq->fabric->users, 1);
	*made = &eq->fid;
	return 0;
}
