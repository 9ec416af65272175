#include "output/text_writer.h"
#include "sys/address.h"
#include "system/offloads.h"
#include "system/report.h"
#include "system/warnings.h"

#include <inttypes.h>

static void put_known(const char *label, const char *text)
{
	put_row(label, *text ? text : "unknown");
}

static void put_fact(const struct fact *fact, const char *if_absent)
{
	char bytes[LIMIT_BYTES_TEXT];

	if (fact->value == ABSENT)
		put_row(fact->label, if_absent);
	else if (fact->in_bytes)
		put_row(fact->label, limit_format_bytes(fact->value, bytes));
	else
		put_count(fact->label, fact->value, "");
}

static void put_host(const struct host *host)
{
	fputs("Host ", stdout);
	put_escaped(host->name);
	putchar('\n');
	put_row("kernel", host->kernel);
	put_known("boot id", host->identity.boot_id);
	put_label("namespaces");
	for (const struct fact *one = host->namespaces; one < host->namespaces + NAMESPACE_COUNT;
	     one++)
		if (one->value != ABSENT)
			printf("%s%s %" PRIu64, one == host->namespaces ? "" : ", ", one->label,
			       one->value);
	putchar('\n');
	put_known("host id", host->id);
	put_known("CPUs online", host->online_cpus);
	put_known("CPUs of process", host->own_cpus);
	put_row("huge pages", host->huge_pages);
	put_fact(&(struct fact){NULL, "huge page size", true, host->huge_page_bytes}, "unknown");
	put_fact(&(struct fact){NULL, "ptrace scope", false, host->ptrace_scope}, "no Yama");
	put_row("RDMA devices", host->has_rdma ? "yes" : "no");
}

static void put_interface(const struct host *host, const struct interface *interface)
{
	uint64_t rate = interfaces_hardware(&host->interfaces, interface).bits_per_second;
	struct offloads offloads = offloads_read(&host->interfaces, interface);
	char address[ADDRESS_TEXT_BYTES];

	fputs("\nInterface ", stdout);
	put_escaped(interface->name);
	printf(" (%s%s)\n", interface->up ? "up" : "down",
	       interface->default_v4 || interface->default_v6 ? ", default route" : "");
	if (interface_address(interface, AF_INET))
		put_row("IPv4 address", address_format(&interface->v4, address));
	if (interface_address(interface, AF_INET6))
		put_row("IPv6 address", address_format(&interface->v6, address));
	if (rate)
		put_count("link speed", rate / 1000000, " Mbit/s");
	put_count("MTU", interface->mtu, "");
	for (size_t i = 0; i < OFFLOAD_COUNT; i++) {
		put_label(i ? "" : "offloads");
		printf("%s %s\n", offload_names[i], offload_state_name(offloads.states[i]));
	}
}

static void put_warning(void *count, const struct warning *warning)
{
	++*(size_t *)count;
	put_row(warning->topic, warning->problem);
	put_label("");
	fputs("Remedy: ", stdout);
	put_escaped(warning->remedy);
	putchar('\n');
}

void system_text_report(const struct host *host)
{
	size_t warnings = 0;

	put_host(host);
	puts("\nLimits");
	for (size_t i = 0; i < LIMIT_COUNT; i++)
		put_fact(&host->limits[i], "none");
	for (size_t i = 0; i < host->interfaces.count; i++)
		put_interface(host, &host->interfaces.list[i]);
	puts("\nWarnings");
	warnings_find(host, (struct warning_reader){put_warning, &warnings});
	if (!warnings)
		puts("  none");
}
