#include "core/library.h"

#include "core/closed_ports.h"
#include "core/endpoint.h"
#include "core/group.h"
#include "core/upcalls.h"
#include "sys/address.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "sys/limit.h"
#include "sys/log.h"
#include "util/stdio_guard.h"

#include <unistd.h>

#define PORT_PAUSE_NS (2 * MILLISECOND)

enum {
	/* For the lock, which the call that a signal has interrupted may hold for ever. */
	EXIT_LOCK_PATIENCE_S = 5
};

/* A parent's catalog, kept because the child may still hold pointers into it. */
struct heirloom {
	struct heirloom *next;
	struct catalog *catalog;
	uint32_t init_count;
};

/* Taken before any endpoint's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_back = PTHREAD_COND_INITIALIZER;
static _Thread_local int cancel_state;
static _Thread_local bool holds_lock, is_outside;
static _Atomic pid_t opener_pid; /* of the process that last opened an endpoint */
static uint32_t users_outside;
static uint32_t init_count;
static bool init_is_inherited;
static bool watches_fork;
static struct catalog *current;
static struct heirloom *heirlooms;
static struct list endpoints = {&endpoints, &endpoints};
static struct list inherited_endpoints = {&inherited_endpoints, &inherited_endpoints};

static struct endpoint *endpoint_at(struct list *node)
{
	return CONTAINER_OF(node, struct endpoint, member);
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
	LIST_FOR_EACH (node, &endpoints)
		lock_take_in_passing(&endpoint_at(node)->engine.lock);
	log_before_fork();
	stdio_before_fork();
}

static void after_fork_in_parent(void)
{
	stdio_after_fork_in_parent();
	log_after_fork(false);
	LIST_FOR_EACH (node, &endpoints)
		lock_release(&endpoint_at(node)->engine.lock);
	pthread_mutex_unlock(&lock);
}

/* The child keeps the parent's devices, as a program that turns into a daemon expects. */
static void after_fork_in_child(void)
{
	stdio_after_fork_in_child();
	log_after_fork(true);
	LIST_FOR_EACH (node, &endpoints) {
		lock_release(&endpoint_at(node)->engine.lock);
		endpoint_abandon(endpoint_at(node));
		list_remove(node);
		list_append(&inherited_endpoints, node);
	}
	groups_abandon();
	init_is_inherited = init_count > 0;
	users_outside = 0;
	all_back = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	pthread_mutex_unlock(&lock);
}

/* Nothing under the lock may be cancelled. */
static void enter(void)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	holds_lock = true;
	pthread_mutex_lock(&lock);
}

static void leave(void)
{
	pthread_mutex_unlock(&lock);
	holds_lock = false;
	pthread_setcancelstate(cancel_state, NULL);
}

/* Drops the lock for slow work that still needs the catalog, which finalize then waits for. */
static void step_out(void)
{
	users_outside++;
	is_outside = true;
	pthread_mutex_unlock(&lock);
	holds_lock = false;
}

static void step_back(void)
{
	holds_lock = true;
	pthread_mutex_lock(&lock);
	is_outside = false;
	if (--users_outside == 0)
		pthread_cond_broadcast(&all_back);
}

static cci_status_t load(void)
{
	struct heirloom *heirloom = init_is_inherited ? malloc(sizeof(*heirloom)) : NULL;
	struct catalog *catalog = NULL;

	if (!watches_fork)
		watches_fork =
			!pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	if (!watches_fork || (init_is_inherited && !heirloom)) {
		free(heirloom);
		return error_set(CCI_ENOMEM, "out of memory for the library");
	}
	log_configure();
	limits_remember();
	stdio_hold();

	cci_status_t status = catalog_load(&core_upcalls, &catalog);

	(void)stdio_release(-1);
	if (status != CCI_SUCCESS) {
		free(heirloom);
		if (!init_count)
			log_close();
		return status;
	}
	if (heirloom) {
		*heirloom = (struct heirloom){heirlooms, current, init_count};
		heirlooms = heirloom;
	}
	current = catalog;
	init_count = 1;
	init_is_inherited = false;
	return CCI_SUCCESS;
}

cci_status_t library_init(void)
{
	cci_status_t status = CCI_SUCCESS;

	enter();
	/* A child's own first init starts afresh, unless it already works with what it inherited.
	 */
	if (!init_count || (init_is_inherited && list_is_empty(&endpoints)))
		status = load();
	else
		init_count++;
	leave();
	return status;
}

static cci_status_t not_initialized(cci_status_t status)
{
	return error_set(status, "the library is not initialized; call cci_init first");
}

static void discard(struct endpoint *endpoint)
{
	closed_ports_add(endpoint->links[0].ctp.port);
	list_remove(&endpoint->member);
	endpoint_free(endpoint);
}

/* In a child, what the parent's init had loaded takes over again. */
static cci_status_t unload(void)
{
	struct heirloom *heirloom = heirlooms;
	struct losses losses = {0};

	groups_close();
	LIST_FOR_EACH (node, &endpoints) {
		(void)group_assign(endpoint_at(node), NULL);
		ending_begin(endpoint_at(node));
	}
	LIST_FOR_EACH (node, &endpoints) {
		ending_finish(endpoint_at(node), &losses);
		discard(endpoint_at(node));
	}
	catalog_free(current);
	current = heirloom ? heirloom->catalog : NULL;
	init_count = heirloom ? heirloom->init_count : 0;
	init_is_inherited = heirloom != NULL;
	heirlooms = heirloom ? heirloom->next : NULL;
	free(heirloom);
	if (!init_count)
		log_close();
	return losses_report(&losses);
}

/* Whether a signal has interrupted this thread's own call on it. */
static bool is_interrupted(struct endpoint *endpoint)
{
	return lock_is_held_here(&endpoint->engine.lock) ||
	       (waiters_awaited &&
		(waiters_awaited == endpoint || waiters_awaited == endpoint->group));
}

/* For an exit handler that runs under a signal handler. library_exit then does what it can. */
static cci_status_t refuse_interruption(void)
{
	return error_set(CCI_EBUSY, "a signal has interrupted another call of this thread's, which "
				    "will not let go of the endpoint");
}

cci_status_t library_finalize(void)
{
	cci_status_t status = CCI_SUCCESS;
	bool interrupts = false;

	if (holds_lock || is_outside)
		return refuse_interruption();
	enter();
	LIST_FOR_EACH (node, &endpoints)
		interrupts |= is_interrupted(endpoint_at(node));
	while (init_count == 1 && users_outside && !interrupts)
		pthread_cond_wait(&all_back, &lock);
	if (interrupts)
		status = refuse_interruption();
	else if (!init_count)
		status = not_initialized(CCI_ERROR);
	else if (--init_count == 0)
		status = unload();
	leave();
	return status;
}

cci_status_t library_catalog(const struct catalog **catalog)
{
	enter();
	*catalog = current;
	leave();
	return *catalog ? CCI_SUCCESS : not_initialized(CCI_ENODEV);
}

static bool lists(const struct catalog *catalog, cci_device_t *wanted)
{
	for (cci_device_t *const *device = catalog_devices(catalog); *device; device++)
		if (*device == wanted)
			return true;
	return false;
}

static cci_status_t find_device(cci_device_t *wanted, const struct device **device)
{
	if (!current)
		return not_initialized(CCI_ENODEV);
	if (!wanted)
		wanted = catalog_devices(current)[0];
	if (!wanted)
		return error_set(CCI_ENODEV, "there is no device; cci-info says why");

	bool known = lists(current, wanted);

	for (const struct heirloom *old = heirlooms; old && !known; old = old->next)
		known = lists(old->catalog, wanted);
	if (!known)
		return error_set(CCI_EINVAL, "the device is not one from cci_get_devices");
	*device = (const struct device *)wanted;
	return CCI_SUCCESS;
}

cci_status_t library_find_device(cci_device_t *wanted, const struct device **device)
{
	enter();

	cci_status_t status = find_device(wanted, device);

	leave();
	return status;
}

/* A port that was closed just now may be in use only because a new child has yet to let go. */
static cci_status_t create_when_port_is_free(const struct endpoint_plan *plan,
					     struct endpoint **endpoint)
{
	const struct timespec pause = clock_timespec(PORT_PAUSE_NS);
	uint64_t pauses =
		closed_ports_patience_ns(address_port(&plan->binding.address)) / PORT_PAUSE_NS;
	struct error_memo earlier = error_save();
	cci_status_t status = endpoint_create(plan, endpoint);

	for (; status == CCI_EBUSY && pauses; pauses--) {
		step_out();
		(void)nanosleep(&pause, NULL);
		step_back();
		error_restore(&earlier);
		status = endpoint_create(plan, endpoint);
	}
	return status;
}

static cci_status_t open_endpoint(struct endpoint_plan *plan, const char *service,
				  struct endpoint **endpoint)
{
	const struct cci_device *device = &plan->device->public;

	if (!device->up)
		return error_set(CCI_ENETDOWN, "device %s is down: %s", device->name, device->info);
	step_out();

	cci_status_t status =
		uri_bind_service(plan->device, service, &plan->binding, &plan->advertised);

	step_back();
	plan->threads = catalog_progress(current);
	if (status == CCI_SUCCESS)
		status = create_when_port_is_free(plan, endpoint);
	if (status != CCI_SUCCESS)
		return status;
	closed_ports_remove((*endpoint)->links[0].ctp.port);
	list_append(&endpoints, &(*endpoint)->member);
	atomic_store(&opener_pid, getpid());
	return CCI_SUCCESS;
}

cci_status_t library_open_endpoint(cci_device_t *device, const char *service,
				   const struct protocol *protocol, int flags, bool with_handle,
				   struct endpoint **endpoint)
{
	struct endpoint_plan plan = {.protocol = protocol,
				     .with_handle = with_handle,
				     .is_single_threaded = flags & CCI_ENDPOINT_SINGLE_THREAD,
				     .has_addresses = flags & CCI_ENDPOINT_ADDRESSES};

	enter();

	cci_status_t status = find_device(device, &plan.device);

	stdio_hold();
	if (plan.device)
		status = open_endpoint(&plan, service, endpoint);
	(void)stdio_release(-1);
	leave();
	return status;
}

cci_status_t library_close_endpoint(const struct endpoint *endpoint)
{
	struct endpoint *found = NULL;
	struct losses losses = {0};

	if (holds_lock)
		return refuse_interruption();
	enter();
	LIST_FOR_EACH (node, &endpoints)
		if (endpoint_at(node) == endpoint && !endpoint->retiring)
			found = endpoint_at(node);
	if (found && is_interrupted(found)) {
		leave();
		return refuse_interruption();
	}
	if (found) {
		/* It stays listed meanwhile, so that a fork closes its descriptors in the child. */
		found->retiring = true;
		(void)group_assign(found, NULL);
		step_out();
		ending_begin(found);
		ending_finish(found, &losses);
		step_back();
		discard(found);
	}
	leave();
	return found ? losses_report(&losses)
		     : error_set(CCI_EINVAL, "the endpoint is not open in this process");
}

/* As a destructor it follows the program's exit handlers, which may still send. */
__attribute__((destructor)) void library_exit(void)
{
	struct timespec deadline;
	int callers_state = 0;

	/* A child of vfork shares this memory, but the endpoints are not its own. */
	if (atomic_load(&opener_pid) != getpid())
		return;
	(void)clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += EXIT_LOCK_PATIENCE_S;
	if (pthread_mutex_timedlock(&lock, &deadline) != 0)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers_state);
	LIST_FOR_EACH (node, &endpoints)
		ending_begin_exit(endpoint_at(node));
	LIST_FOR_EACH (node, &endpoints)
		ending_finish_exit(endpoint_at(node));
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(callers_state, NULL);
}

cci_status_t library_open_group(bool with_handle, struct cci_group **group)
{
	enter();

	cci_status_t status =
		current ? group_open(with_handle, group) : not_initialized(CCI_ENODEV);

	leave();
	return status;
}

cci_status_t library_close_group(struct cci_group *group)
{
	enter();

	cci_status_t status = group_close(group);

	leave();
	return status;
}

cci_status_t library_set_group(struct endpoint *endpoint, struct cci_group *group)
{
	enter();

	cci_status_t status =
		endpoint->retiring
			? error_set(CCI_ENODEV, "another thread is destroying the endpoint")
			: group_assign(endpoint, group);

	leave();
	return status;
}
