#include "sys/host_addresses.h"

#include "sys/address.h"

#include <errno.h>
#include <ifaddrs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	ROW_BYTES = 512
};

static bool is_shortage(int error)
{
	return error == ENOMEM || error == ENOBUFS || error == EMFILE || error == ENFILE;
}

/* Any family answers them, and a sandbox may allow just one. */
int host_open_control_socket(void)
{
	static const int families[] = {AF_INET, AF_UNIX, AF_INET6};
	int fd = -1;

	for (size_t i = 0; i < sizeof(families) / sizeof(*families); i++) {
		fd = socket(families[i], SOCK_DGRAM | SOCK_CLOEXEC, 0);
		if (fd >= 0 || is_shortage(errno))
			break;
	}
	return fd;
}

static int add(struct host_addresses *addresses, const char *interface, unsigned flags,
	       const struct sockaddr *address)
{
	struct host_address *list =
		reallocarray(addresses->list, addresses->count + 1, sizeof(*list));

	if (!list)
		return ENOMEM;
	addresses->list = list;

	struct host_address *entry = &list[addresses->count++];

	*entry = (struct host_address){.flags = flags};
	(void)snprintf(entry->interface, sizeof(entry->interface), "%s", interface);
	(void)address_from_sockaddr(address, &entry->address);
	return 0;
}

/* An interface that has gone in the meantime is left out. */
static int add_by_name(struct host_addresses *addresses, int control, const char *interface,
		       const struct sockaddr *address)
{
	struct ifreq request = {0};

	(void)snprintf(request.ifr_name, sizeof(request.ifr_name), "%.*s", IF_NAMESIZE - 1,
		       interface);
	if (ioctl(control, SIOCGIFFLAGS, &request) != 0)
		return 0;
	return add(addresses, request.ifr_name, (uint16_t)request.ifr_flags, address);
}

/* "  eth0: 1234 ...", under two rows of headings. */
static int add_interface_row(struct host_addresses *addresses, int control, char *row)
{
	char *colon = strchr(row, ':');

	if (!colon)
		return 0;
	*colon = '\0';
	return add_by_name(addresses, control, row + strspn(row, " "), NULL);
}

/* 32 hex digits, the interface's index, three more numbers and the interface's name. */
static int add_ipv6_row(struct host_addresses *addresses, int control, char *row)
{
	union cci_ctp_address address = {.v6 = {.sin6_family = AF_INET6}};
	uint8_t *bytes = address.v6.sin6_addr.s6_addr;
	char *name = strrchr(row, ' ');

	if (!name || (size_t)(name - row) < 2 * sizeof(struct in6_addr))
		return 0;
	for (size_t i = 0; i < sizeof(struct in6_addr); i++, row += 2)
		bytes[i] = (uint8_t)strtoul((char[]){row[0], row[1], '\0'}, NULL, 16);
	if (address_is_link_local(&address))
		address.v6.sin6_scope_id = (uint32_t)strtoul(row, NULL, 16);
	name[strcspn(name, "\n")] = '\0';
	return add_by_name(addresses, control, name + 1, &address.any);
}

/* A host without IPv6 or /proc lacks the file. */
static int add_rows(struct host_addresses *addresses, int control, const char *path,
		    int (*add_row)(struct host_addresses *, int, char *))
{
	FILE *file = fopen(path, "re");
	char row[ROW_BYTES];
	int error = 0;

	if (!file)
		return is_shortage(errno) ? errno : 0;
	while (!error && fgets(row, sizeof(row), file))
		error = add_row(addresses, control, row);
	(void)fclose(file);
	return error;
}

static int add_ipv4(struct host_addresses *addresses, int control)
{
	struct ifconf table = {0};

	/* With no buffer, it gives the size. */
	if (ioctl(control, SIOCGIFCONF, &table) != 0)
		return errno;

	struct ifreq *rows = calloc((size_t)table.ifc_len / sizeof(*rows) + 1, sizeof(*rows));

	table.ifc_req = rows;

	int error = rows && ioctl(control, SIOCGIFCONF, &table) == 0 ? 0 : errno;

	for (size_t i = 0; rows && !error && i < (size_t)table.ifc_len / sizeof(*rows); i++)
		error = add_by_name(addresses, control, rows[i].ifr_name, &rows[i].ifr_addr);
	free(rows);
	return error;
}

/*
 * The second choice, because it needs /proc for IPv6, loses the order of an interface's IPv6
 * addresses, and can learn of a carrier a second late.
 */
static int read_without_netlink(struct host_addresses *addresses)
{
	int control = host_open_control_socket();

	if (control < 0)
		return errno;

	int error = add_rows(addresses, control, "/proc/thread-self/net/dev", add_interface_row);

	if (!error)
		error = add_ipv4(addresses, control);
	if (!error)
		error = add_rows(addresses, control, "/proc/thread-self/net/if_inet6",
				 add_ipv6_row);
	(void)close(control);
	return error;
}

int host_addresses_read(struct host_addresses *addresses)
{
	struct ifaddrs *all = NULL;
	int error = 0;

	*addresses = (struct host_addresses){0};
	if (getifaddrs(&all) != 0)
		return is_shortage(errno) ? errno : read_without_netlink(addresses);
	for (const struct ifaddrs *one = all; one && !error; one = one->ifa_next)
		error = add(addresses, one->ifa_name, one->ifa_flags, one->ifa_addr);
	freeifaddrs(all);
	return error;
}
