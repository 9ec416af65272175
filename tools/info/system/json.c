#include "output/json_writer.h"
#include "sys/address.h"
#include "system/offloads.h"
#include "system/report.h"
#include "system/warnings.h"

static void put_known(struct json *json, const char *key, const char *text)
{
	json_string(json, key, *text ? text : NULL);
}

static void put_facts(struct json *json, const char *key, const struct fact *facts, size_t count)
{
	json_open(json, key, '{');
	for (size_t i = 0; i < count; i++)
		json_optional(json, facts[i].key, facts[i].value, ABSENT);
	json_close(json, '}');
}

static void put_address(struct json *json, const char *key, const union cci_ctp_address *address)
{
	char text[ADDRESS_TEXT_BYTES];

	json_string(json, key, address ? address_format(address, text) : NULL);
}

static void put_interface(struct json *json, const struct host *host,
			  const struct interface *interface)
{
	struct offloads offloads = offloads_read(&host->interfaces, interface);

	json_open(json, NULL, '{');
	json_string(json, "name", interface->name);
	json_boolean(json, "up", interface->up);
	json_boolean(json, "default_route", interface->default_v4 || interface->default_v6);
	put_address(json, "ipv4", interface_address(interface, AF_INET));
	put_address(json, "ipv6", interface_address(interface, AF_INET6));
	json_number(json, "rate",
		    interfaces_hardware(&host->interfaces, interface).bits_per_second);
	json_number(json, "mtu", interface->mtu);
	json_open(json, "offloads", '{');
	for (size_t i = 0; i < OFFLOAD_COUNT; i++)
		json_string(json, offload_names[i], offload_state_name(offloads.states[i]));
	json_close(json, '}');
	json_close(json, '}');
}

static void put_warning(void *json, const struct warning *warning)
{
	json_open(json, NULL, '{');
	json_string(json, "topic", warning->topic);
	json_string(json, "problem", warning->problem);
	json_string(json, "remedy", warning->remedy);
	json_close(json, '}');
}

void system_json_report(const struct host *host)
{
	struct json json = {0};

	json_open(&json, NULL, '{');
	json_string(&json, "version", CCI_VERSION);
	json_string(&json, "name", host->name);
	json_string(&json, "kernel", host->kernel);
	put_known(&json, "boot_id", host->identity.boot_id);
	put_facts(&json, "namespaces", host->namespaces, NAMESPACE_COUNT);
	put_known(&json, "host_id", host->id);
	put_known(&json, "online_cpus", host->online_cpus);
	put_known(&json, "process_cpus", host->own_cpus);
	json_string(&json, "huge_pages", host->huge_pages);
	json_optional(&json, "huge_page_bytes", host->huge_page_bytes, ABSENT);
	json_optional(&json, "ptrace_scope", host->ptrace_scope, ABSENT);
	json_boolean(&json, "rdma", host->has_rdma);
	put_facts(&json, "limits", host->limits, LIMIT_COUNT);
	json_open(&json, "interfaces", '[');
	for (size_t i = 0; i < host->interfaces.count; i++)
		put_interface(&json, host, &host->interfaces.list[i]);
	json_close(&json, ']');
	json_open(&json, "warnings", '[');
	warnings_find(host, (struct warning_reader){put_warning, &json});
	json_close(&json, ']');
	json_close(&json, '}');
	putchar('\n');
}
