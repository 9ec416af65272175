/* The two forms in which cci-info writes what the library found to stdout. */
#ifndef INFO_REPORT_H
#define INFO_REPORT_H

#include <cci/ext.h>

enum {
	PCI_TEXT_BYTES = 40
};

struct capability {
	uint64_t flag;
	const char *key; /* NULL ends the list */
	const char *phrase;
};

extern const struct capability capabilities[];

void text_report(cci_device_t *const *devices, cci_transport_t *const *transports);
void json_report(cci_device_t *const *devices, cci_transport_t *const *transports);

/* As lspci writes it, or NULL if the device has none. */
const char *text_pci_address(cci_device_t *device, char text[PCI_TEXT_BYTES]);

#endif
