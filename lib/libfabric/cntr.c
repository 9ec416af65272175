#include "libfabric/cntr.h"

static cci_counts_t read_tally(const struct tally *tally)
{
	cci_counts_t counts = {0};

	(void)cci_counter_wait(tally->counter, 0, NULL, &counts);
	return counts;
}

/* The news lock is held. If it arms them, their next change wakes the ports' handles. */
static cci_counts_t total(const struct cntr *cntr, bool arms)
{
	cci_counts_t sum = cntr->base;

	LIST_FOR_EACH (node, &cntr->tallies) {
		const struct tally *tally = CONTAINER_OF(node, struct tally, with_cntr);
		cci_counts_t counts = read_tally(tally);

		sum.successes += counts.successes;
		sum.errors += counts.errors;
		if (arms)
			(void)cci_counter_arm(tally->counter, counts.successes + counts.errors + 1,
					      tally);
	}
	return sum;
}

static cci_counts_t look(struct cntr *cntr, bool will_sleep)
{
	lock_take(&cntr->watch.news_lock);
	watch_hush(&cntr->watch);

	cci_counts_t counts = total(cntr, will_sleep || cntr->watch.wait_obj == FI_WAIT_FD);

	cntr->seen = counts;
	cntr->known_errors = counts.errors;
	lock_release(&cntr->watch.news_lock);
	return counts;
}

static uint64_t read_successes(struct fid_cntr *fid)
{
	watch_progress(&((struct cntr *)fid)->watch);
	return look((struct cntr *)fid, false).successes;
}

static uint64_t read_errors(struct fid_cntr *fid)
{
	watch_progress(&((struct cntr *)fid)->watch);
	return look((struct cntr *)fid, false).errors;
}

static int change(struct fid_cntr *fid, bool of_errors, bool replaces, uint64_t value)
{
	struct cntr *cntr = (struct cntr *)fid;

	lock_take(&cntr->watch.news_lock);

	cci_counts_t old = replaces ? total(cntr, false) : (cci_counts_t){0};

	if (of_errors)
		cntr->base.errors += value - old.errors;
	else
		cntr->base.successes += value - old.successes;
	if (of_errors && replaces)
		cntr->known_errors = value;
	watch_ring(&cntr->watch);
	lock_release(&cntr->watch.news_lock);
	return 0;
}

static int add_successes(struct fid_cntr *fid, uint64_t value)
{
	return change(fid, false, false, value);
}

static int set_successes(struct fid_cntr *fid, uint64_t value)
{
	return change(fid, false, true, value);
}

static int add_errors(struct fid_cntr *fid, uint64_t value)
{
	return change(fid, true, false, value);
}

static int set_errors(struct fid_cntr *fid, uint64_t value)
{
	return change(fid, true, true, value);
}

APART void cntr_count(struct cntr *cntr, bool has_failed)
{
	(void)change(&cntr->fid, has_failed, false, 1);
}

APART void cntr_wake(const struct tally *tally)
{
	if (tally->cntr)
		(void)change(&tally->cntr->fid, false, false, 0);
}

struct goal {
	struct cntr *cntr;
	uint64_t threshold;
	uint64_t errors; /* that the program has seen */
	int result;
};

static bool is_decided(void *subject, bool will_sleep)
{
	struct goal *goal = subject;
	cci_counts_t counts = look(goal->cntr, will_sleep);

	goal->result = counts.successes >= goal->threshold ? 0 : -FI_EAVAIL;
	return !goal->result || counts.errors != goal->errors;
}

/* An error since the last read ends it too, or one that came just before would leave it waiting. */
static int wait_for_threshold(struct fid_cntr *fid, uint64_t threshold, int timeout_ms)
{
	struct goal goal = {.cntr = (struct cntr *)fid, .threshold = threshold};

	lock_take(&goal.cntr->watch.news_lock);
	goal.errors = goal.cntr->known_errors;
	lock_release(&goal.cntr->watch.news_lock);

	int result =
		watch_wait(&goal.cntr->watch, &(struct wait){is_decided, &goal, timeout_ms, false});

	return result ? result : goal.result;
}

int cntr_try_wait(struct cntr *cntr)
{
	if (cntr->watch.wait_obj != FI_WAIT_FD)
		return -FI_EINVAL;
	watch_progress_for_sleep(&cntr->watch);
	lock_take(&cntr->watch.news_lock);

	cci_counts_t seen = cntr->seen;

	lock_release(&cntr->watch.news_lock);

	cci_counts_t counts = look(cntr, true);

	return counts.successes == seen.successes && counts.errors == seen.errors ? 0 : -FI_EAGAIN;
}

static int make_tally(struct cntr *cntr, struct port *port, struct tally **made)
{
	struct tally *tally = calloc(1, sizeof(*tally));
	int status = tally ? cci_counter_open(port->endpoint, &tally->counter) : CCI_ENOMEM;
	int result = status == CCI_SUCCESS ? watch_add(&cntr->watch, port) : provider_fail(status);

	if (result || !tally) {
		if (status == CCI_SUCCESS)
			(void)cci_counter_close(tally->counter);
		free(tally);
		return result;
	}
	tally->cntr = cntr;
	tally->port = port;
	list_append(&port->tallies, &tally->with_port);
	lock_take(&cntr->watch.news_lock);
	list_append(&cntr->tallies, &tally->with_cntr);
	/* Whoever is asleep has armed only the tallies that there were. */
	(void)total(cntr, cntr->watch.sleepers || cntr->watch.wait_obj == FI_WAIT_FD);
	lock_release(&cntr->watch.news_lock);
	*made = tally;
	return 0;
}

int cntr_join(struct cntr *cntr, struct port *port, cci_counter_t **counter)
{
	struct tally *found = NULL;

	LIST_FOR_EACH (node, &port->tallies)
		if (CONTAINER_OF(node, struct tally, with_port)->cntr == cntr)
			found = CONTAINER_OF(node, struct tally, with_port);

	int result = found ? 0 : make_tally(cntr, port, &found);

	*counter = found ? found->counter : NULL;
	return result;
}

static void part(struct tally *tally)
{
	struct cntr *cntr = tally->cntr;

	watch_remove(&cntr->watch, tally->port);
	lock_take(&tally->port->lock);
	lock_take(&cntr->watch.news_lock);

	cci_counts_t counts = read_tally(tally);

	cntr->base.successes += counts.successes;
	cntr->base.errors += counts.errors;
	list_remove(&tally->with_cntr);
	tally->cntr = NULL;
	lock_release(&cntr->watch.news_lock);
	lock_release(&tally->port->lock);
	/* If it is still in use, it goes with the port. */
	(void)cci_counter_close(tally->counter);
}

void cntrs_leave(struct port *port)
{
	LIST_FOR_EACH (node, &port->tallies)
		if (CONTAINER_OF(node, struct tally, with_port)->cntr)
			part(CONTAINER_OF(node, struct tally, with_port));
	LIST_FOR_EACH (node, &port->tallies)
		free(CONTAINER_OF(node, struct tally, with_port));
}

static int close_cntr(struct fid *fid)
{
	struct cntr *cntr = (struct cntr *)fid;

	if (atomic_load(&cntr->users))
		return -FI_EBUSY;
	pthread_mutex_lock(&cntr->domain->lock);
	LIST_FOR_EACH (node, &cntr->tallies)
		part(CONTAINER_OF(node, struct tally, with_cntr));
	pthread_mutex_unlock(&cntr->domain->lock);
	atomic_fetch_sub(&cntr->domain->users, 1);
	watch_close(&cntr->watch);
	free(cntr);
	return 0;
}

static int control(struct fid *fid, int command, void *argument)
{
	return watch_control(&((struct cntr *)fid)->watch, command, argument);
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_cntr, REFUSED(fi_ops, bind), .control = control);

static struct fi_ops_cntr cntr_ops = {
	.size = sizeof(struct fi_ops_cntr),
	.read = read_successes,
	.readerr = read_errors,
	.add = add_successes,
	.set = set_successes,
	.wait = wait_for_threshold,
	.adderr = add_errors,
	.seterr = set_errors,
};

int cntr_open(struct fid_domain *domain, struct fi_cntr_attr *attr, struct fid_cntr **made,
	      void *context)
{
	if (attr && (attr->flags || attr->events != FI_CNTR_EVENTS_COMP))
		return attr->flags ? -FI_EBADFLAGS : -FI_ENOSYS;

	struct cntr *cntr = calloc(1, sizeof(*cntr));
	int result = cntr ? watch_open(&cntr->watch, attr ? attr->wait_obj : FI_WAIT_UNSPEC)
			  : -FI_ENOMEM;

	if (result) {
		free(cntr);
		return result;
	}
	cntr->fid = (struct fid_cntr){{FI_CLASS_CNTR, context, &fid_ops}, &cntr_ops};
	cntr->domain = (struct domain *)domain;
	list_init(&cntr->tallies);
	atomic_fetch_add(&cntr->domain->users, 1);
	*made = &cntr->fid;
	return 0;
}
