#include "endpoint_limits.h"

#include <cci/ext.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static int read_options(cci_endpoint_t *endpoint, struct endpoint_limits *limits)
{
	const struct {
		cci_opt_name_t name;
		uint32_t *value;
	} options[] = {
		{CCI_OPT_ENDPT_SEND_BUF_COUNT, &limits->send_buffers},
		{CCI_OPT_ENDPT_RECV_BUF_COUNT, &limits->receive_buffers},
		{CCI_OPT_ENDPT_SEND_TIMEOUT, &limits->send_timeout_us},
		{CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, &limits->keepalive_timeout_us},
	};
	int status = CCI_SUCCESS;

	for (size_t i = 0; i < sizeof(options) / sizeof(options[0]) && status == CCI_SUCCESS; i++)
		status = cci_get_opt(endpoint, options[i].name, options[i].value);
	return status;
}

static bool has_ports(cci_device_t *device)
{
	cci_setting_t *const *settings = NULL;

	cci_get_settings(device, &settings);
	for (; settings && *settings; settings++)
		if (strcmp((*settings)->key, "port") == 0)
			return true;
	return false;
}

void endpoint_limits_read(cci_device_t *device, struct endpoint_limits *limits)
{
	cci_endpoint_t *endpoint = NULL;
	char service[32] = "0";

	/* The device's own port or name belongs to a server that may be running or starting. */
	if (!has_ports(device))
		snprintf(service, sizeof(service), "cci-info-%d", (int)getpid());

	int status = cci_create_endpoint_at(device, service, 0, &endpoint, NULL);
	bool opened = status == CCI_SUCCESS;

	*limits = (struct endpoint_limits){0};
	if (opened)
		status = read_options(endpoint, limits);
	if (status != CCI_SUCCESS)
		snprintf(limits->failure, sizeof(limits->failure), "%s", cci_last_error());
	if (opened)
		cci_destroy_endpoint(endpoint);
}
