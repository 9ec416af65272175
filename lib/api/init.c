/* The library, its devices and its endpoints. */
#include "api/handles.h"
#include "core/library.h"
#include "proto/protocol.h"

CCI_EXPORT int cci_init(uint32_t abi_ver, uint32_t flags, uint32_t *caps)
{
	(void)flags;
	if (abi_ver != CCI_ABI_VERSION)
		return error_set(CCI_EINVAL,
				 "the program wants ABI version %u; this library has %d", abi_ver,
				 CCI_ABI_VERSION);
	if (!caps)
		return null_argument("caps");
	*caps = 0;
	return library_init();
}

CCI_EXPORT int cci_finalize(void)
{
	TRACE_CALL("cci_finalize");
	return library_finalize();
}

CCI_EXPORT int cci_get_devices(cci_device_t *const **devices)
{
	const struct catalog *catalog = NULL;
	cci_status_t status = devices ? library_catalog(&catalog) : null_argument("devices");

	if (status == CCI_SUCCESS)
		*devices = catalog_devices(catalog);
	return status;
}

CCI_EXPORT int cci_get_transports(cci_transport_t *const **transports)
{
	const struct catalog *catalog = NULL;
	cci_status_t status = transports ? library_catalog(&catalog) : null_argument("transports");

	if (status == CCI_SUCCESS)
		*transports = catalog_transports(catalog);
	return status;
}

CCI_EXPORT int cci_get_settings(cci_device_t *device, cci_setting_t *const **settings)
{
	const struct device *found = NULL;
	cci_status_t status =
		settings ? library_find_device(device, &found) : null_argument("settings");

	if (status == CCI_SUCCESS)
		*settings = found->settings;
	return status;
}

static int create(cci_device_t *device, const char *service, int flags, cci_endpoint_t **endpoint,
		  cci_os_handle_t *fd)
{
	struct endpoint *made = NULL;

	TRACE_CALL("cci_create_endpoint: device %p, service %.80s, %s handle", (const void *)device,
		   service ? service : "any", fd ? "with a" : "no");
	if (!endpoint)
		return null_argument("endpoint");

	cci_status_t status =
		library_open_endpoint(device, service, &protocol_table, flags, fd != NULL, &made);

	if (status != CCI_SUCCESS)
		return status;
	*endpoint = &made->public;
	if (fd)
		*fd = made->waiters.handle_fd;
	return CCI_SUCCESS;
}

CCI_EXPORT int cci_create_endpoint(cci_device_t *device, int flags, cci_endpoint_t **endpoint,
				   cci_os_handle_t *fd)
{
	return create(device, NULL, flags, endpoint, fd);
}

CCI_EXPORT int cci_create_endpoint_at(cci_device_t *device, const char *service, int flags,
				      cci_endpoint_t **endpoint, cci_os_handle_t *fd)
{
	return create(device, service, flags, endpoint, fd);
}

CCI_EXPORT int cci_destroy_endpoint(cci_endpoint_t *endpoint)
{
	TRACE_CALL("cci_destroy_endpoint: endpoint %p", (const void *)endpoint);
	if (!endpoint)
		return null_argument("the endpoint");
	return library_close_endpoint((const struct endpoint *)endpoint);
}
