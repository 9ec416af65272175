#include "endpoint_limits.h"
#include "report.h"
#include "utf8.h"

#include <inttypes.h>

struct json {
	int depth;
	bool after_value; /* so the next one needs a comma */
};

static void put_string(const char *text)
{
	putchar('"');
	while (*text) {
		uint32_t code_point;
		size_t length = utf8_decode(text, &code_point);

		if (code_point == UTF8_INVALID)
			fputs("\\ufffd", stdout);
		else if (utf8_is_control(code_point))
			printf("\\u%04" PRIx32, code_point);
		else if (*text == '"' || *text == '\\')
			printf("\\%c", *text);
		else
			fwrite(text, 1, length, stdout);
		text += length;
	}
	putchar('"');
}

/* The key is NULL within an array. */
static void start_value(struct json *json, const char *key)
{
	if (json->depth > 0)
		printf("%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
	if (key) {
		put_string(key);
		fputs(": ", stdout);
	}
	json->after_value = true;
}

static void json_open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putchar(bracket);
	json->depth++;
	json->after_value = false;
}

static void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->after_value)
		printf("\n%*s", 2 * json->depth, "");
	putchar(bracket);
	json->after_value = true;
}

static void json_string(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	if (text)
		put_string(text);
	else
		fputs("null", stdout);
}

static void json_number(struct json *json, const char *key, uint64_t number)
{
	start_value(json, key);
	printf("%" PRIu64, number);
}

static void json_boolean(struct json *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", stdout);
}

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
	put_endpoint_limits(json, device);
	json_open(json, "conf_argv", '[');
	for (const char *const *argument = device->conf_argv; *argument; argument++)
		json_string(json, NULL, *argument);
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
