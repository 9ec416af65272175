/*
 * The entry point, and the library's start. The library is never finalized: libfabric cleans up at
 * exit, perhaps in a signal handler, and the library's own end at exit is the one that is safe
 * there.
 */
#include "libfabric/fabric.h"
#include "libfabric/info.h"
#include "util/stdio_guard.h"
#include "util/thread.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool is_started;

static void start(void)
{
	uint32_t caps = 0;
	int status = cci_init(CCI_ABI_VERSION, 0, &caps);

	is_started = status == CCI_SUCCESS;
	if (!is_started)
		(void)provider_fail(status);
}

bool provider_start(void)
{
	pthread_once(&once, start);
	return is_started;
}

int provider_start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
	if (thread_start(thread, NULL, body, argument) != 0)
		return -FI_ENOMEM;
	/* Naming another thread opens a file. */
	stdio_hold();
	(void)pthread_setname_np(*thread, "cci-fi-connect");
	(void)stdio_release(-1);
	return 0;
}

int provider_errno(int status)
{
	switch (status) {
	case CCI_ERROR:
		return FI_EOTHER;
	case CCI_ERR_DISCONNECTED:
		return FI_ENOTCONN;
	case CCI_ERR_RNR:
		return FI_ENORX;
	case CCI_ERR_DEVICE_DEAD:
		return FI_ENODEV;
	case CCI_ERR_RMA_HANDLE:
		return FI_EACCES;
	case CCI_ERR_RMA_OP:
		return FI_EINVAL;
	case CCI_ERR_NOT_IMPLEMENTED:
		return FI_ENOSYS;
	case CCI_ERR_NOT_FOUND:
		return FI_ENOENT;
	default:
		return status;
	}
}

int provider_fail(int status)
{
	FI_WARN(&provider, FI_LOG_CORE, "%s\n", cci_last_error());
	return -provider_errno(status);
}

const char *provider_strerror(int status, char *buffer, size_t length)
{
	const char *name = cci_strerror(NULL, (cci_status_t)status);

	if (!buffer || !length)
		return name;
	(void)snprintf(buffer, length, "%s", name);
	return buffer;
}

ssize_t provider_refuse(void)
{
	return -FI_ENOSYS;
}

struct fi_provider provider = {
	.version = FI_VERSION(3, 0),
	.fi_version = FI_VERSION(1, 17),
	.name = "cci",
	.getinfo = info_get,
	.fabric = fabric_open,
};

FI_EXT_INI;

FI_EXT_INI
{
	(void)pthread_atfork(stdio_before_fork, stdio_after_fork_in_parent,
			     stdio_after_fork_in_child);
	(void)fi_param_define(&provider, "timeout", FI_PARAM_SIZE_T,
			      "Seconds for which a peer may be silent or have no room, or 0 for "
			      "ever (default: 64)");
	(void)fi_param_define(&provider, "unexpected_bytes", FI_PARAM_SIZE_T,
			      "Memory for an endpoint's unexpected messages (default: 64 MiB)");
	return &provider;
}
