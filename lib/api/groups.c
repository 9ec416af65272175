/* Groups of endpoints. */
#include "api/handles.h"
#include "core/group.h"
#include "core/library.h"

static cci_status_t check_group(const cci_group_t *group)
{
	if (!group)
		return null_argument("the group");
	return group->inherited
		       ? error_set(CCI_EINVAL, "a forked child cannot use its parent's group")
		       : CCI_SUCCESS;
}

CCI_EXPORT int cci_group_open(cci_group_t **group, cci_os_handle_t *fd)
{
	if (!group)
		return null_argument("group");

	cci_status_t status = library_open_group(fd != NULL, group);

	if (status == CCI_SUCCESS && fd)
		*fd = (*group)->epoll_fd;
	return status;
}

CCI_EXPORT int cci_group_close(cci_group_t *group)
{
	if (check_group(group) != CCI_SUCCESS)
		return CCI_EINVAL;
	return library_close_group(group);
}

CCI_EXPORT int cci_set_group(cci_endpoint_t *endpoint, cci_group_t *group)
{
	struct endpoint *self = endpoint_from(endpoint);

	if (!self || (group && check_group(group) != CCI_SUCCESS))
		return CCI_EINVAL;
	return library_set_group(self, group);
}

CCI_EXPORT int cci_group_wait(cci_group_t *group, cci_event_t **event,
			      const struct timeval *timeout)
{
	struct event *taken = NULL;
	uint64_t timeout_ns = NEVER;

	if (!event)
		return null_argument("event");
	*event = NULL;
	if (check_group(group) != CCI_SUCCESS || duration_from(timeout, &timeout_ns) != CCI_SUCCESS)
		return CCI_EINVAL;

	cci_status_t status = group_wait(group, timeout_ns, &taken);

	if (taken)
		*event = &taken->public;
	else
		pthread_testcancel();
	return status;
}
