/* Additions to the CCI 2 interface. Structs that the library hands out may grow at the end. */
#ifndef CCI_EXT_H
#define CCI_EXT_H

#include <cci.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * For sends and RMA: another follows at once, so this one may wait to share its system call.
 * It leaves with the next one that lacks the flag, at the next empty poll, or within about 200 us.
 */
#define CCI_FLAG_MORE (1 << 8)

/*
 * For cci_create_endpoint: one thread makes nearly all the calls, and so need not pay for a lock.
 * It is the first to poll for a while. Other threads are still safe, but a call of theirs can cost
 * some microseconds, and interrupts the cores on which the process is running.
 */
#define CCI_ENDPOINT_SINGLE_THREAD (1 << 8)

/*
 * For cci_get_opt on a connection: the transport that carries it, which an auto endpoint chooses.
 * The value is a const char *, such as "sm", that lasts until the final cci_finalize.
 */
#define CCI_OPT_CONN_TRANSPORT ((cci_opt_name_t)256)

/*
 * Like cci_get_event, but spins briefly and then sleeps until there is an event. Gives ETIMEDOUT
 * when the time is up; a NULL timeout means for ever. It needs no OS handle. Gives ENODEV if
 * another thread destroys the endpoint meanwhile.
 */
int cci_wait_event(cci_endpoint_t *endpoint, cci_event_t **event, const struct timeval *timeout);

/* Takes from 1 to capacity events, or sets *count to 0 and fails as cci_get_event does. */
int cci_get_events(cci_endpoint_t *endpoint, cci_event_t **events, uint32_t capacity,
		   uint32_t *count);

/* Returns every event that can be returned, of any endpoints, and gives the first failure. */
int cci_return_events(cci_event_t *const *events, uint32_t count);

/*
 * This thread's last failed call as a sentence, or "" if there was none. Finding no event is not
 * a failure. The text is valid until the thread's next call.
 */
const char *cci_last_error(void);

/* One config key. All texts are in the form that a config file takes. */
typedef const struct cci_setting {
	const char *key;
	const char *type;	   /* "boolean", "number", "size", "time", "address" or "text" */
	const char *range;	   /* NULL if the type says it all */
	const char *default_value; /* NULL if there is none */
	const char *value;	   /* NULL if unset */
	const char *origin;	   /* "default", "discovered", FILE:LINE or a variable's name */
	const char *help;
} cci_setting_t;

typedef const struct cci_transport {
	const char *name;
	const char *path;		/* of the plugin; NULL for auto, or if none was found */
	const char *unavailable_reason; /* NULL if it can be used */
	cci_setting_t *const *settings; /* its keys with their defaults, ending in NULL */
} cci_transport_t;

/* These lists end in NULL and last until the final cci_finalize. */
int cci_get_transports(cci_transport_t *const **transports);
int cci_get_settings(cci_device_t *device, cci_setting_t *const **settings);

/* What a device can do beyond messages and RMA, and what it cannot. */
#define CCI_DEVICE_MULTICAST (UINT64_C(1) << 0)
/* An RDMA device moves the data of an RMA, with no work by the peer's process. */
#define CCI_DEVICE_HARDWARE_RMA (UINT64_C(1) << 1)
/* Large RMA is copied once, from one process's memory to the other's, if the peer allows it. */
#define CCI_DEVICE_ONE_COPY_RMA (UINT64_C(1) << 2)
#define CCI_DEVICE_SAME_HOST_ONLY (UINT64_C(1) << 3)

/*
 * An auto device gives what it can use between hosts, and one that is down gives zeros and "". The
 * estimates are for comparing devices: they come from figures built into each transport and from
 * the link's speed, measure nothing and leave out the network. They are 0 if unknown.
 */
typedef struct cci_device_facts {
	uint64_t capabilities;	   /* CCI_DEVICE_ flags */
	uint64_t latency_ns;	   /* of a small message, one way, to a peer that polls */
	uint64_t bytes_per_second; /* of large RMA on one connection */
	const char *transports;	   /* as "sm,sock,tcp", best first; lasts as the device does */
} cci_device_facts_t;

/* A NULL device is the default. Pass sizeof(*facts). Members that this library lacks become 0. */
int cci_get_device_facts(cci_device_t *device, cci_device_facts_t *facts, size_t size);

/* Totals since the endpoint or connection was made. An endpoint's include closed connections. */
typedef struct cci_stats {
	uint64_t packets_sent;
	uint64_t packets_received;
	uint64_t bytes_sent; /* headers, acks and resends included */
	uint64_t bytes_received;
	uint64_t packets_resent;
	uint64_t spurious_losses;  /* packets given up for lost that had arrived */
	uint64_t congestion_marks; /* packets that arrived here with an ECN mark */
	uint64_t rnr_sent;	   /* times that this side had no room for a message */
	uint64_t rnr_received;	   /* times that a peer said so */

	/* What arrived and was dropped, by cause. */
	uint64_t dropped_malformed; /* not this protocol, damaged, or against its rules */
	uint64_t dropped_stray;	    /* for no connection that exists */
	uint64_t dropped_duplicate;
	uint64_t dropped_no_room; /* a limit was reached, or memory ran out */
	uint64_t dropped_by_host; /* the socket buffer was full; endpoints only */

	uint64_t send_errors; /* packets that the host refused to send; endpoints only */

	/* Present values, for connections only. */
	uint64_t rtt_ns;
	uint64_t window_bytes;
	uint64_t path_mtu;
} cci_stats_t;

/* Pass sizeof(cci_stats_t) as the size. Members that this library lacks are set to 0. */
int cci_get_endpoint_stats(cci_endpoint_t *endpoint, cci_stats_t *stats, size_t size);
int cci_get_connection_stats(cci_connection_t *connection, cci_stats_t *stats, size_t size);

#ifdef __cplusplus
}
#endif

#endif
