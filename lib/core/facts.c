#include "core/facts.h"

#include "sys/address.h"
#include "sys/error.h"

#include <limits.h>

static cci_status_t ask(const struct device *device, const struct device_part *part,
			const struct interface_hardware *hardware, struct cci_ctp_facts *facts)
{
	struct cci_ctp_binding binding = device->binding;

	binding.values = part->values;
	*facts = (struct cci_ctp_facts){.bits_per_second = hardware->bits_per_second,
					.pci_domain = hardware->domain,
					.pci_bus = hardware->bus,
					.pci_dev = hardware->dev,
					.pci_func = hardware->func};
	if (!device->public.up || !part->transport->describe)
		return CCI_SUCCESS;
	return part->transport->describe(&binding, facts);
}

static void estimate(struct device *device, const struct cci_ctp_facts *facts)
{
	uint64_t of_link = facts->bits_per_second / CHAR_BIT;

	device->facts.latency_ns = facts->latency_ns;
	device->facts.bytes_per_second = facts->bytes_per_second;
	if (of_link && of_link < facts->bytes_per_second)
		device->facts.bytes_per_second = of_link;
}

static void show_hardware(struct device *device, const struct cci_ctp_facts *facts)
{
	device->public.rate = facts->bits_per_second;
	device->public.pci.domain = facts->pci_domain;
	device->public.pci.bus = facts->pci_bus;
	device->public.pci.dev = facts->pci_dev;
	device->public.pci.func = facts->pci_func;
}

/* The estimates are those of the first transport that a connect to another host would try. */
static void gather_members(struct device *device, struct arena *arena,
			   const struct interface_hardware *hardware)
{
	const char *names = "";
	bool has_estimates = false;

	for (enum member member = MEMBER_SM; member < MEMBER_COUNT; member++) {
		const struct device_part *part = &device->parts[member];
		struct cci_ctp_facts facts;

		if (!part->transport || ask(device, part, hardware, &facts) != CCI_SUCCESS)
			continue;
		names = arena_printf(arena, "%s%s%s", names, *names ? "," : "",
				     member_name(member));
		if (member == MEMBER_SM)
			continue;
		/* Multicast goes by sock alone. */
		if (member != MEMBER_SOCK)
			facts.capabilities &= ~CCI_DEVICE_MULTICAST;
		device->facts.capabilities |= facts.capabilities;
		if (!has_estimates)
			estimate(device, &facts);
		has_estimates = true;
	}
	device->facts.transports = names;
}

cci_status_t facts_gather(struct device *device, struct arena *arena,
			  const struct interface_hardware *hardware)
{
	struct device_part own = {device->transport, device->binding.values};
	struct cci_ctp_facts facts;
	cci_status_t status = ask(device, &own, hardware, &facts);

	if (status == CCI_ENOMEM)
		return status;
	if (status != CCI_SUCCESS) {
		device->public.up = false;
		device->public.info = arena_printf(arena, "%s", error_last());
	} else if (facts.remark[0]) {
		device->public.info = arena_printf(arena, "%s, %.*s", device->public.info,
						   (int)sizeof(facts.remark), facts.remark);
	}
	show_hardware(device, &facts);
	device->facts.transports = "";
	if (!device->public.up)
		return CCI_SUCCESS;
	device->facts.transports = device->transport->name;
	device->facts.capabilities = facts.capabilities;
	if (!device->transport->names_itself && address_is_loopback(&device->binding.address))
		device->facts.capabilities |= CCI_DEVICE_SAME_HOST_ONLY;
	estimate(device, &facts);
	if (device->is_auto)
		gather_members(device, arena, hardware);
	if (device->crypto)
		device->facts.capabilities =
			(device->facts.capabilities & ~CCI_DEVICE_MULTICAST) | CCI_DEVICE_KEYED;
	return CCI_SUCCESS;
}
