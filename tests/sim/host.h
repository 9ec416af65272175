/*
 * A simulated host with one endpoint. It stands in for the library's catalog, threads and socket
 * calls; everything else, from the public functions down to the datagrams, is the real code.
 */
#ifndef SIM_HOST_H
#define SIM_HOST_H

#include "world.h"

#include "core/device.h"
#include "core/progress.h"
#include "sock/udp.h"

struct datagram {
	struct appointment arrival;
	struct datagram *next;
	struct host *from, *to;
	uint32_t length;
	bool marked;
	bool bounced; /* it is on its way back, quoted by ICMP */
	uint8_t bytes[];
};

struct datagram_queue {
	struct datagram *head, *tail;
	uint64_t bytes;
};

struct host {
	uint32_t index;
	cci_endpoint_t *endpoint;
	char uri[40];
	int endpoint_flags;
	uint32_t mtu;
	uint32_t socket_buffer_bytes;
	uint64_t reassembly_bytes;
	uint32_t max_pending;

	uint64_t paused_until_ns; /* as by SIGSTOP */
	uint64_t deaf_until_ns;	  /* nothing reaches it */
	uint64_t mute_until_ns;	  /* nothing leaves it */
	uint64_t link_free_ns;	  /* when its bottleneck's queue will be empty */
	bool address_gone;	  /* its sends fail, and the device with them */

	/* The rest is the stand-ins' own. */
	struct device device;
	struct progress_client client;
	struct appointment alarm, reader;
	struct datagram_queue received, bounces, handed_out;
	uint64_t host_drops;
	uint64_t rang_ns;
	uint32_t hasty_alarms; /* in a row */
	bool socket_open, listening, dying, woken, peeked;
};

/* What every host opens its endpoint with. It is empty unless the program links keys.c. */
extern struct hosts_key {
	const struct cci_ctp_crypto *crypto;
	char path[32];
} hosts_key;

/* Calls cci_init. The hosts start with no endpoint and ordinary settings. */
struct host *hosts_create(uint32_t count);
/* Closes what is open, calls cci_finalize, and requires that nothing has leaked. */
void hosts_destroy(void);

uint32_t hosts_count(void);
struct host *host_at_random(void);
struct host *host_at(const union cci_ctp_address *address);
/* Whether the URI from an event's details is that of one of its endpoints. */
bool host_is_named(const struct host *host, const char *uri);
cci_status_t host_open(struct host *host);
int host_close(struct host *host);
/* Ends its endpoint in an instant, with no word to its peers. */
void host_kill(struct host *host);

/* Puts a datagram that has arrived into its socket, or frees it. */
void host_take(struct host *host, struct datagram *datagram);

/* For the stand-ins: the host whose endpoint is being made, and a change of its input. */
struct host *host_opening(void);
void host_notice_input(struct host *host);
/* Whether a program is asleep inside the library while the world runs on. */
bool hosts_have_sleeper(void);

#endif
