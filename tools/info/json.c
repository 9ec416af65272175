#include "endpoint_limits.h"
#include "output/json_writer.h"
#include "report.h"
#include "unused_keys.h"

static void put_settings(struct json *json, cci_setting_t *const *settings)
{
	json_open(json, "settings", '{');
	for (; settings && *settings; settings++) {
		cci_setting_t *setting = *settings;

		json_open(json, setting->key, '{');
		json_string(json, "value", setting->value);
		json_string(json, "origin", setting->origin);
		json_string(json, "type", setting->type);
		json_string(json, "range", setting->range);
		json_string(json, "default", setting->default_value);
		json_string(json, "help", setting->help);
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void put_endpoint_limits(struct json *json, cci_device_t *device)
{
	struct endpoint_limits limits;

	endpoint_limits_read(device, &limits);
	json_open(json, "endpoint", '{');
	json_string(json, "error", limits.failure[0] ? limits.failure : NULL);
	if (!limits.failure[0]) {
		json_number(json, "send_buffers", limits.send_buffers);
		json_number(json, "receive_buffers", limits.receive_buffers);
		json_number(json, "send_timeout_us", limits.send_timeout_us);
		json_number(json, "keepalive_timeout_us", limits.keepalive_timeout_us);
	}
	json_close(json, '}');
}

static void put_facts(struct json *json, cci_device_t *device)
{
	cci_device_facts_t facts = {0};

	cci_get_device_facts(device, &facts, sizeof(facts));
	json_string(json, "transports", facts.transports);
	json_open(json, "capabilities", '{');
	for (const struct capability *one = capabilities; one->key; one++)
		json_boolean(json, one->key, facts.capabilities & one->flag);
	json_close(json, '}');
	json_optional(json, "estimated_latency_ns", facts.latency_ns, 0);
	json_optional(json, "estimated_bytes_per_second", facts.bytes_per_second, 0);
}

static void put_unused_key(const char *key, void *json)
{
	json_string(json, NULL, key);
}

static void put_device(struct json *json, cci_device_t *device, bool is_default)
{
	cci_setting_t *const *settings = NULL;
	char pci[PCI_TEXT_BYTES];

	json_open(json, NULL, '{');
	json_string(json, "name", device->name);
	json_string(json, "transport", device->transport);
	json_boolean(json, "default", is_default);
	json_boolean(json, "up", device->up);
	json_string(json, "info", device->info);
	json_number(json, "max_send_size", device->max_send_size);
	json_number(json, "rate", device->rate);
	json_string(json, "pci", text_pci_address(device, pci));
	put_facts(json, device);
	put_endpoint_limits(json, device);
	json_open(json, "conf_argv", '[');
	for (const char *const *argument = device->conf_argv; *argument; argument++)
		json_string(json, NULL, *argument);
	json_close(json, ']');
	json_open(json, "unused_keys", '[');
	unused_keys_visit(device, put_unused_key, json);
	json_close(json, ']');
	cci_get_settings(device, &settings);
	put_settings(json, settings);
	json_close(json, '}');
}

static void put_transport(struct json *json, cci_transport_t *transport)
{
	json_open(json, NULL, '{');
	json_string(json, "name", transport->name);
	json_string(json, "path", transport->path);
	json_boolean(json, "available", !transport->unavailable_reason);
	json_string(json, "unavailable_reason", transport->unavailable_reason);
	put_settings(json, transport->settings);
	json_close(json, '}');
}

void json_report(cci_device_t *const *devices, cci_transport_t *const *transports)
{
	struct json json = {0};

	json_open(&json, NULL, '{');
	json_string(&json, "version", CCI_VERSION);
	json_open(&json, "devices", '[');
	for (size_t i = 0; devices[i]; i++)
		put_device(&json, devices[i], i == 0);
	json_close(&json, ']');
	json_open(&json, "transports", '[');
	for (size_t i = 0; transports[i]; i++)
		put_transport(&json, transports[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	putchar('\n');
}
