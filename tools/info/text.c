#include "endpoint_limits.h"
#include "output/text_writer.h"
#include "report.h"
#include "unused_keys.h"

#include <inttypes.h>
#include <stdbool.h>

enum {
	VALUE_COLUMNS = 18
};

const struct capability capabilities[] = {
	{CCI_DEVICE_MULTICAST, "multicast", "multicast"},
	{CCI_DEVICE_HARDWARE_RMA, "hardware_rma", "RMA by hardware"},
	{CCI_DEVICE_ONE_COPY_RMA, "one_copy_rma", "RMA with one copy"},
	{CCI_DEVICE_SAME_HOST_ONLY, "same_host_only", "this host only"},
	{CCI_DEVICE_KEYED, "keyed", "keyed"},
	{0, NULL, NULL},
};

static void put_timeout(const char *label, uint32_t microseconds)
{
	put_label(label);
	if (microseconds == 0)
		puts("none");
	else
		printf("%g s\n", microseconds / 1e6);
}

const char *text_pci_address(cci_device_t *device, char text[PCI_TEXT_BYTES])
{
	if (device->pci.domain == UINT32_MAX)
		return NULL;
	snprintf(text, PCI_TEXT_BYTES, "%04" PRIx32 ":%02" PRIx32 ":%02" PRIx32 ".%" PRIx32,
		 device->pci.domain, device->pci.bus, device->pci.dev, device->pci.func);
	return text;
}

static void put_endpoint_limits(cci_device_t *device)
{
	struct endpoint_limits limits;

	endpoint_limits_read(device, &limits);
	if (limits.failure[0]) {
		put_row("no endpoint", limits.failure);
		return;
	}
	put_count("send buffers", limits.send_buffers, "");
	put_count("receive buffers", limits.receive_buffers, "");
	put_timeout("send timeout", limits.send_timeout_us);
	put_timeout("keepalive timeout", limits.keepalive_timeout_us);
}

static void put_unused_key(const char *key, void *context)
{
	(void)context;
	put_row(key, "(not used by the library)");
}

static void put_values(cci_device_t *device)
{
	cci_setting_t *const *settings;

	if (cci_get_settings(device, &settings) != CCI_SUCCESS || !*settings)
		return;
	putchar('\n');
	put_label("KEY");
	put_cell("VALUE", VALUE_COLUMNS);
	puts("FROM");
	for (; *settings; settings++) {
		put_label((*settings)->key);
		put_cell((*settings)->value ? (*settings)->value : "(unset)", VALUE_COLUMNS);
		put_escaped((*settings)->origin);
		putchar('\n');
	}
	unused_keys_visit(device, put_unused_key, NULL);
}

static void put_facts(cci_device_t *device)
{
	cci_device_facts_t facts = {0};
	const char *separator = "";

	if (cci_get_device_facts(device, &facts, sizeof(facts)) != CCI_SUCCESS)
		return;
	put_row("transports", facts.transports);
	put_label("capabilities");
	for (const struct capability *one = capabilities; one->key; one++) {
		if (facts.capabilities & one->flag) {
			printf("%s%s", separator, one->phrase);
			separator = ", ";
		}
	}
	puts(*separator ? "" : "messages and RMA only");
	if (facts.latency_ns) {
		put_label("latency");
		printf("about %g us one way (an estimate)\n", (double)facts.latency_ns / 1e3);
	}
	if (facts.bytes_per_second) {
		put_label("bandwidth");
		printf("about %g MB/s (an estimate)\n", (double)facts.bytes_per_second / 1e6);
	}
}

static void put_device(cci_device_t *device, bool is_default)
{
	char pci[PCI_TEXT_BYTES];

	fputs("Device ", stdout);
	put_escaped(device->name);
	printf(" (%s%s)\n", device->transport, is_default ? ", the default" : "");
	put_row(device->up ? "up" : "down", device->info);
	if (device->rate > 0)
		put_count("link speed", device->rate / 1000000, " Mbit/s");
	if (text_pci_address(device, pci))
		put_row("PCI address", pci);
	put_count("largest message", device->max_send_size, " bytes");
	if (device->up) {
		put_facts(device);
		put_endpoint_limits(device);
	}
	put_values(device);
	putchar('\n');
}

static void put_help(cci_setting_t *setting)
{
	put_row(setting->key, setting->help);
	put_label("");
	printf("(%s", setting->type);
	if (setting->range)
		printf(", %s", setting->range);
	if (setting->default_value)
		printf(", default %s", setting->default_value);
	puts(")");
}

static void put_transport(cci_transport_t *transport)
{
	fputs("Transport ", stdout);
	put_escaped(transport->name);
	putchar('\n');
	if (transport->path)
		put_row("plugin", transport->path);
	if (transport->unavailable_reason) {
		put_row("unavailable", transport->unavailable_reason);
		return;
	}
	putchar('\n');
	for (cci_setting_t *const *setting = transport->settings; *setting; setting++)
		put_help(*setting);
}

void text_report(cci_device_t *const *devices, cci_transport_t *const *transports)
{
	if (!devices[0])
		puts("No devices.\n");
	for (size_t i = 0; devices[i]; i++)
		put_device(devices[i], i == 0);
	if (!transports[0])
		puts("No transports. Name the directory of cci_ctp_sock.so in CCI_PLUGIN_PATH.");
	for (size_t i = 0; transports[i]; i++) {
		if (i > 0)
			putchar('\n');
		put_transport(transports[i]);
	}
}
