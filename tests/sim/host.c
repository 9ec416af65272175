#include "host.h"

#include "core/catalog.h"
#include "medium.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>

#define WAKE_UP_NS (20 * MICROSECOND)
#define HASTY_NS (2 * MICROSECOND)

enum {
	FIRST_ADDRESS = 0x0a000001,
	PORT = 7000,
	MAX_HASTY_ALARMS = 2000,
	/* No process has this descriptor, so closing it does nothing. */
	NO_DESCRIPTOR = 1 << 30
};

struct hosts_key hosts_key;
static struct host *hosts;
static uint32_t host_count;
static cci_device_t **devices;
static struct host *opening, *sleeper;

cci_status_t catalog_load(const struct cci_ctp_core *core, struct catalog **catalog)
{
	*catalog = (struct catalog *)devices;
	return cci_ctp_plugin.probe(medium.intercept ? medium.intercept(core) : core);
}

void catalog_free(struct catalog *catalog)
{
	(void)catalog;
}

cci_device_t *const *catalog_devices(const struct catalog *catalog)
{
	return (cci_device_t *const *)catalog;
}

cci_transport_t *const *catalog_transports(const struct catalog *catalog)
{
	static cci_transport_t *const none[] = {NULL};

	(void)catalog;
	return none;
}

/* Puts the appointment off if the host is paused. */
static bool must_wait(const struct host *host, struct appointment *appointment)
{
	if (world.now_ns >= host->paused_until_ns)
		return false;
	world_schedule(appointment, host->paused_until_ns);
	return true;
}

static void ring_alarm(struct appointment *alarm)
{
	struct host *host = CONTAINER_OF(alarm, struct host, alarm);

	if (must_wait(host, alarm))
		return;
	host->hasty_alarms = world.now_ns - host->rang_ns < HASTY_NS ? host->hasty_alarms + 1 : 0;
	host->rang_ns = world.now_ns;
	REQUIRE(host->hasty_alarms < MAX_HASTY_ALARMS, "host %u's progress thread spins",
		host->index);
	host->client.on_alarm(host->client.context);
}

static void wake_reader(struct appointment *reader)
{
	struct host *host = CONTAINER_OF(reader, struct host, reader);

	if (!host->listening || !medium.has_input(host) || must_wait(host, reader))
		return;
	host->client.on_readable(host->client.context);
	host_notice_input(host);
}

void host_notice_input(struct host *host)
{
	if (host->listening && medium.has_input(host) &&
	    timer_deadline_ns(&host->reader.timer) == NEVER)
		world_schedule(&host->reader, world.now_ns + random_between(1, WAKE_UP_NS));
}

static int start_threads(const struct progress_client *client, struct progress **progress)
{
	opening->client = *client;
	opening->listening = true;
	*progress = (struct progress *)opening;
	return 0;
}

static void stop_threads(struct progress *progress)
{
	struct host *host = (struct host *)progress;

	host->listening = false;
	world_schedule(&host->alarm, NEVER);
	world_schedule(&host->reader, NEVER);
}

static void set_alarm(struct progress *progress, uint64_t deadline_ns)
{
	world_schedule(&((struct host *)progress)->alarm, max_u64(deadline_ns, world.now_ns));
}

static void set_listening(struct progress *progress, bool listening)
{
	((struct host *)progress)->listening = listening;
	host_notice_input((struct host *)progress);
}

const struct progress_plugin *catalog_progress(const struct catalog *catalog)
{
	static const struct progress_plugin threads = {.start = start_threads,
						       .stop = stop_threads,
						       .abandon = stop_threads,
						       .set_alarm = set_alarm,
						       .listen = set_listening};

	(void)catalog;
	return &threads;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_eventfd(unsigned count, int flags)
{
	(void)count;
	(void)flags;
	return NO_DESCRIPTOR + (int)opening->index;
}

int __wrap_eventfd_write(int fd, eventfd_t value)
{
	hosts[fd - NO_DESCRIPTOR].woken = value != 0;
	return 0;
}

/* While a program sleeps inside the library, the rest of the world runs. */
int __wrap_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		 const sigset_t *mask)
{
	struct host *host = &hosts[fds[0].fd - NO_DESCRIPTOR];
	uint64_t wait_ns = timeout ? (uint64_t)timeout->tv_sec * SECOND + (uint64_t)timeout->tv_nsec
				   : 3600 * SECOND;
	uint64_t end_ns = world.now_ns + wait_ns;

	(void)count;
	(void)mask;
	if (host->dying) {
		world.now_ns = end_ns;
		return 0;
	}
	REQUIRE(!sleeper, "two programs sleep in the library at once");
	sleeper = host;
	host->woken = false;
	while (!host->woken && !medium.has_input(host))
		if (!world_step(end_ns))
			break;
	REQUIRE(timeout || world.now_ns < end_ns, "a call on host %u hangs", host->index);
	sleeper = NULL;
	return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool hosts_have_sleeper(void)
{
	return sleeper != NULL;
}

struct host *hosts_create(uint32_t count)
{
	uint32_t caps = 0;

	host_count = count;
	hosts = world_alloc(count * sizeof(*hosts));
	devices = world_alloc((count + 1) * sizeof(cci_device_t *));
	for (uint32_t i = 0; i < count; i++) {
		uint32_t address = FIRST_ADDRESS + i;

		hosts[i] = (struct host){.index = i,
					 .mtu = 1500,
					 .socket_buffer_bytes = 8 << 20,
					 .reassembly_bytes = 64 * MIB,
					 .max_pending = 16384,
					 .alarm.keep = ring_alarm,
					 .reader.keep = wake_reader};
		hosts[i].device.binding.address.v4 =
			(struct sockaddr_in){.sin_family = AF_INET,
					     .sin_port = htons(PORT),
					     .sin_addr = {htonl(address)}};
		snprintf(hosts[i].uri, sizeof(hosts[i].uri), "%s://10.%u.%u.%u:%d",
			 cci_ctp_plugin.name, address >> 16 & 255, address >> 8 & 255,
			 address & 255, PORT);
		devices[i] = &hosts[i].device.public;
	}
	REQUIRE(cci_init(CCI_ABI_VERSION, 0, &caps) == CCI_SUCCESS, "%s", cci_last_error());
	return hosts;
}

void hosts_destroy(void)
{
	for (uint32_t i = 0; i < host_count; i++)
		if (hosts[i].endpoint)
			host_kill(&hosts[i]);
	REQUIRE(cci_finalize() == CCI_SUCCESS, "%s", cci_last_error());
	REQUIRE(!world.live_blocks, "%" PRIu64 " blocks have leaked", world.live_blocks);
	/* Datagrams that are still on their way free themselves on arrival. */
	while (world.agenda.root)
		world_step(NEVER - 1);
	if (medium.clear)
		medium.clear();
	world_free(hosts);
	world_free(devices);
}

uint32_t hosts_count(void)
{
	return host_count;
}

struct host *host_at_random(void)
{
	return &hosts[random_between(0, host_count - 1)];
}

struct host *host_at(const union cci_ctp_address *address)
{
	uint32_t index = ntohl(address->v4.sin_addr.s_addr) - FIRST_ADDRESS;

	return index < host_count ? &hosts[index] : NULL;
}

struct host *host_opening(void)
{
	return opening;
}

bool host_is_named(const struct host *host, const char *uri)
{
	return strcspn(uri, "?") == strlen(host->uri) &&
	       strncmp(uri, host->uri, strlen(host->uri)) == 0;
}

cci_status_t host_open(struct host *host)
{
	struct device *device = &host->device;

	REQUIRE(cci_ctp_plugin.key_count == medium.value_count, "the transport has new keys");
	device->public = (struct cci_device){.name = host->uri,
					     .transport = cci_ctp_plugin.name,
					     .up = 1,
					     .max_send_size = 65536};
	device->transport = &cci_ctp_plugin;
	device->crypto = hosts_key.crypto;
	device->key_path = hosts_key.crypto ? hosts_key.path : NULL;
	device->binding.mtu = host->mtu;
	device->binding.values = medium.values;
	device->advertised = device->binding.address;
	device->linger_ns = 5 * SECOND;
	device->limits = (struct device_limits){1 << 20, host->max_pending, host->reassembly_bytes};
	opening = host;
	return (cci_status_t)cci_create_endpoint(&device->public, host->endpoint_flags,
						 &host->endpoint, NULL);
}

int host_close(struct host *host)
{
	uint64_t start_ns = world.now_ns;
	int status = cci_destroy_endpoint(host->endpoint);

	host->endpoint = NULL;
	REQUIRE(status == CCI_SUCCESS || strstr(cci_last_error(), "dropped"), "%s",
		cci_last_error());
	REQUIRE(world.now_ns - start_ns <= 1000 * SECOND, "destroying an endpoint has no end");
	return status;
}

void host_kill(struct host *host)
{
	uint64_t now_ns = world.now_ns;

	host->dying = true;
	(void)host_close(host);
	host->dying = false;
	world.now_ns = now_ns;
}
