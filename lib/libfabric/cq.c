#include "libfabric/cq.h"

#define JUST_DRAINED_NS (10 * MICROSECOND)

static size_t count_in(const struct cq *cq)
{
	return atomic_load_explicit(&cq->count, memory_order_relaxed);
}

static struct completion *entry_at(const struct cq *cq, size_t index)
{
	return &cq->ring[(cq->first + index) & (cq->capacity - 1)];
}

static bool grow(struct cq *cq)
{
	size_t capacity = max_u64(2 * cq->capacity, 64);
	struct completion *ring = malloc(capacity * sizeof(*ring));

	if (!ring)
		return false;
	for (size_t i = 0; i < cq->capacity; i++)
		ring[i] = *entry_at(cq, i);
	free(cq->ring);
	cq->ring = ring;
	cq->capacity = capacity;
	cq->first = 0;
	return true;
}

void cq_add(struct cq *cq, const struct completion *completion)
{
	lock_take(&cq->watch.news_lock);

	size_t count = count_in(cq);

	cq->has_overrun = cq->has_overrun || (count == cq->capacity && !grow(cq));
	if (!cq->has_overrun) {
		*entry_at(cq, count) = *completion;
		atomic_store_explicit(&cq->count, count + 1, memory_order_relaxed);
	}
	watch_ring(&cq->watch);
	lock_release(&cq->watch.news_lock);
}

static void drop(struct cq *cq, size_t count)
{
	cq->first += count;
	atomic_store_explicit(&cq->count, count_in(cq) - count, memory_order_relaxed);
	if (!count_in(cq) && !cq->has_overrun)
		watch_hush(&cq->watch);
}

static ssize_t take(struct cq *cq, void *buffer, size_t count, fi_addr_t *sources)
{
	size_t taken = 0;

	lock_take(&cq->watch.news_lock);
	for (; taken < min_u64(count, count_in(cq)) && !entry_at(cq, taken)->error; taken++) {
		memcpy((char *)buffer + taken * cq->entry_bytes, &entry_at(cq, taken)->entry,
		       cq->entry_bytes);
		if (sources)
			sources[taken] = entry_at(cq, taken)->source;
	}

	ssize_t result = (ssize_t)taken;

	if (!count_in(cq))
		result = cq->has_overrun ? -FI_EOVERRUN : -FI_EAGAIN;
	else if (entry_at(cq, 0)->error)
		result = -FI_EAVAIL;
	drop(cq, taken);
	lock_offer_bias(&cq->watch.news_lock);
	lock_release(&cq->watch.news_lock);
	return result;
}

/*
 * Open MPI reads until it gets -FI_EAGAIN, and only then acts on what it got. A poll for that last
 * read would tell the library that no reply is coming, and the ack would take a packet of its own.
 */
static bool follows_draining_read(struct cq *cq)
{
	uint64_t drained_ns = atomic_load_explicit(&cq->drained_ns, memory_order_relaxed);

	if (!drained_ns)
		return false;
	atomic_store_explicit(&cq->drained_ns, 0, memory_order_relaxed);
	return clock_now_ns() - drained_ns < JUST_DRAINED_NS;
}

FLAT static ssize_t read_from(struct fid_cq *fid, void *buffer, size_t count, fi_addr_t *sources)
{
	struct cq *cq = (struct cq *)fid;

	if (!count || (!count_in(cq) && !follows_draining_read(cq)))
		watch_progress(&cq->watch);

	ssize_t result = take(cq, buffer, count, sources);

	if (result > 0 && (size_t)result < count)
		atomic_store_explicit(&cq->drained_ns, clock_now_ns(), memory_order_relaxed);
	return result;
}

static ssize_t read_entries(struct fid_cq *fid, void *buffer, size_t count)
{
	return read_from(fid, buffer, count, NULL);
}

static ssize_t read_error(struct fid_cq *fid, struct fi_cq_err_entry *error, uint64_t flags)
{
	struct cq *cq = (struct cq *)fid;

	if (!count_in(cq))
		watch_progress(&cq->watch);
	lock_take(&cq->watch.news_lock);

	const struct completion *first =
		count_in(cq) && entry_at(cq, 0)->error ? entry_at(cq, 0) : NULL;

	if (first) {
		memcpy(error, &first->entry, sizeof(first->entry));
		error->olen = first->overflow;
		error->err = first->error;
		error->prov_errno = first->status;
		if (cq->domain->fabric->fid.api_version < FI_VERSION(1, 5) || !error->err_data_size)
			error->err_data = NULL;
		if (cq->domain->fabric->fid.api_version >= FI_VERSION(1, 5))
			error->err_data_size = 0;
		drop(cq, 1);
	}
	lock_release(&cq->watch.news_lock);
	return first ? 1 : -FI_EAGAIN;
}

struct reading {
	struct cq *cq;
	void *buffer;
	size_t count;
	fi_addr_t *sources;
	uint32_t signals; /* when it began */
	ssize_t result;
};

static bool has_read(void *subject, bool will_sleep)
{
	struct reading *reading = subject;
	struct cq *cq = reading->cq;

	reading->result = take(cq, reading->buffer, reading->count, reading->sources);
	if (reading->result != -FI_EAGAIN)
		return true;
	lock_take(&cq->watch.news_lock);

	bool is_signalled = cq->is_signalled || cq->signals != reading->signals;

	cq->is_signalled = false;
	lock_release(&cq->watch.news_lock);
	return is_signalled;
}

static ssize_t wait_from(struct fid_cq *fid, void *buffer, size_t count, fi_addr_t *sources,
			 const void *condition, int timeout_ms)
{
	struct cq *cq = (struct cq *)fid;
	struct reading reading = {cq, buffer, count, sources, 0, -FI_EAGAIN};

	lock_take(&cq->watch.news_lock);
	reading.signals = cq->signals;
	lock_release(&cq->watch.news_lock);

	int result = watch_wait(&cq->watch, &(struct wait){has_read, &reading, timeout_ms, false});

	return !result || result == -FI_ETIMEDOUT || result == -FI_EINTR ? reading.result : result;
}

static ssize_t wait_for_entries(struct fid_cq *fid, void *buffer, size_t count,
				const void *condition, int timeout_ms)
{
	return wait_from(fid, buffer, count, NULL, condition, timeout_ms);
}

static int signal_waiters(struct fid_cq *fid)
{
	struct cq *cq = (struct cq *)fid;

	if (cq->watch.wait_obj == FI_WAIT_NONE)
		return -FI_EINVAL;
	lock_take(&cq->watch.news_lock);
	cq->is_signalled = true;
	cq->signals++;
	watch_ring(&cq->watch);
	lock_release(&cq->watch.news_lock);
	return 0;
}

int cq_try_wait(struct cq *cq)
{
	if (cq->watch.wait_obj != FI_WAIT_FD)
		return -FI_EINVAL;
	watch_progress_for_sleep(&cq->watch);
	return take(cq, NULL, 0, NULL) == -FI_EAGAIN ? 0 : -FI_EAGAIN;
}

static const char *describe(struct fid_cq *fid, int status, const void *data, char *buffer,
			    size_t length)
{
	return provider_strerror(status, buffer, length);
}

static int close_cq(struct fid *fid)
{
	struct cq *cq = (struct cq *)fid;

	if (atomic_load(&cq->users))
		return -FI_EBUSY;
	atomic_fetch_sub(&cq->domain->users, 1);
	watch_close(&cq->watch);
	free(cq->ring);
	free(cq);
	return 0;
}

static int control(struct fid *fid, int command, void *argument)
{
	return watch_control(&((struct cq *)fid)->watch, command, argument);
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_cq, REFUSED(fi_ops, bind), .control = control);

static struct fi_ops_cq cq_ops = {
	.size = sizeof(struct fi_ops_cq),
	.read = read_entries,
	.readfrom = read_from,
	.readerr = read_error,
	.sread = wait_for_entries,
	.sreadfrom = wait_from,
	.signal = signal_waiters,
	.strerror = describe,
};

int cq_open(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **made, void *context)
{
	static const size_t entry_bytes[] = {
		[FI_CQ_FORMAT_UNSPEC] = sizeof(struct fi_cq_entry),
		[FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
		[FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
		[FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
		[FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
	};

	if (!attr || (size_t)attr->format >= count_of(entry_bytes))
		return -FI_EINVAL;
	if (attr->flags & ~FI_AFFINITY)
		return -FI_EBADFLAGS;

	struct cq *cq = calloc(1, sizeof(*cq));
	int result = cq ? watch_open(&cq->watch, attr->wait_obj) : -FI_ENOMEM;

	if (result) {
		free(cq);
		return result;
	}
	if (attr->format == FI_CQ_FORMAT_UNSPEC)
		attr->format = FI_CQ_FORMAT_CONTEXT;
	cq->fid = (struct fid_cq){{FI_CLASS_CQ, context, &fid_ops}, &cq_ops};
	cq->domain = (struct domain *)domain;
	cq->entry_bytes = entry_bytes[attr->format];
	atomic_fetch_add(&cq->domain->users, 1);
	*made = &cq->fid;
	return 0;
}
