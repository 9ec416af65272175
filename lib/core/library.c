#include "core/library.h"

#include "core/endpoint.h"
#include "core/upcalls.h"
#include "sys/error.h"
#include "sys/log.h"

/* A parent's catalog, kept because the child may still hold pointers into it. */
struct heirloom {
	struct heirloom *next;
	struct catalog *catalog;
};

/* Taken before any endpoint's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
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
		endpoint_lock(endpoint_at(node));
}

static void after_fork_in_parent(void)
{
	LIST_FOR_EACH (node, &endpoints)
		pthread_mutex_unlock(&endpoint_at(node)->engine.lock);
	pthread_mutex_unlock(&lock);
}

/* The child keeps the parent's devices, as a program that turns into a daemon expects. */
static void after_fork_in_child(void)
{
	LIST_FOR_EACH (node, &endpoints) {
		pthread_mutex_unlock(&endpoint_at(node)->engine.lock);
		endpoint_abandon(endpoint_at(node));
		list_remove(node);
		list_append(&inherited_endpoints, node);
	}
	init_is_inherited = init_count > 0;
	pthread_mutex_unlock(&lock);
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

	cci_status_t status = catalog_load(&core_upcalls, &catalog);

	if (status != CCI_SUCCESS) {
		free(heirloom);
		return status;
	}
	if (heirloom) {
		*heirloom = (struct heirloom){heirlooms, current};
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

	pthread_mutex_lock(&lock);
	/* A child's own first init starts afresh, unless it already works with what it inherited.
	 */
	if (!init_count || (init_is_inherited && list_is_empty(&endpoints)))
		status = load();
	else
		init_count++;
	pthread_mutex_unlock(&lock);
	return status;
}

static cci_status_t not_initialized(cci_status_t status)
{
	return error_set(status, "the library is not initialized; call cci_init first");
}

cci_status_t library_finalize(void)
{
	cci_status_t status = CCI_SUCCESS;

	pthread_mutex_lock(&lock);
	if (!init_count) {
		status = not_initialized(CCI_ERROR);
	} else if (--init_count == 0) {
		LIST_FOR_EACH (node, &endpoints) {
			list_remove(node);
			endpoint_destroy(endpoint_at(node));
		}
		catalog_free(current);
		current = NULL;
		init_is_inherited = false;
	}
	pthread_mutex_unlock(&lock);
	return status;
}

cci_status_t library_catalog(const struct catalog **catalog)
{
	pthread_mutex_lock(&lock);
	*catalog = current;
	pthread_mutex_unlock(&lock);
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
	pthread_mutex_lock(&lock);

	cci_status_t status = find_device(wanted, device);

	pthread_mutex_unlock(&lock);
	return status;
}

cci_status_t library_open_endpoint(cci_device_t *device, const char *service,
				   const struct protocol *protocol, bool with_handle,
				   struct endpoint **endpoint)
{
	struct endpoint_plan plan = {.protocol = protocol, .with_handle = with_handle};
	cci_status_t status = library_find_device(device, &plan.device);

	if (status != CCI_SUCCESS)
		return status;
	if (!plan.device->public.up)
		return error_set(CCI_ENETDOWN, "device %s is down: %s", plan.device->public.name,
				 plan.device->public.info);
	status = uri_bind_service(plan.device, service, &plan.binding, &plan.advertised);
	if (status != CCI_SUCCESS)
		return status;
	pthread_mutex_lock(&lock);
	if (current) {
		plan.threads = catalog_progress(current);
		status = endpoint_create(&plan, endpoint);
	} else {
		status = not_initialized(CCI_ENODEV);
	}
	if (status == CCI_SUCCESS)
		list_append(&endpoints, &(*endpoint)->member);
	pthread_mutex_unlock(&lock);
	return status;
}

cci_status_t library_close_endpoint(const struct endpoint *endpoint)
{
	struct endpoint *found = NULL;

	pthread_mutex_lock(&lock);
	LIST_FOR_EACH (node, &endpoints)
		if (endpoint_at(node) == endpoint)
			found = endpoint_at(node);
	if (found)
		list_remove(&found->member);
	pthread_mutex_unlock(&lock);
	if (!found)
		return error_set(CCI_EINVAL, "the endpoint is not open in this process");
	/* Outside the lock, because it may take a second. */
	endpoint_destroy(found);
	return CCI_SUCCESS;
}
