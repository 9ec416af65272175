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
 * some microseconds, and interrupts the cores on which the process is running. Without this flag,
 * the first such call makes every later one pay for the lock instead.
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

/*
 * Takes from 1 to capacity events under one lock, or sets *count to 0 and fails as cci_get_event
 * does.
 */
int cci_get_events(cci_endpoint_t *endpoint, cci_event_t **events, uint32_t capacity,
		   uint32_t *count);

/* Returns every event that can be returned, of any endpoints, and gives the first failure. */
int cci_return_events(cci_event_t *const *events, uint32_t count);

/*
 * Gives this thread's last failed call as a sentence, or "" if there was none. Finding no event is
 * not a failure, and nor is a status in an event. The text is valid until the thread's next call.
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

/*
 * Lists the transports, those that cannot be used included. The list ends in NULL and lasts until
 * the final cci_finalize.
 */
int cci_get_transports(cci_transport_t *const **transports);

/*
 * Lists each config key of a device, with its value and where that came from. A NULL device is the
 * default. The list ends in NULL and lasts until the final cci_finalize.
 */
int cci_get_settings(cci_device_t *device, cci_setting_t *const **settings);

/* What a device can do beyond messages and RMA, and what it cannot. */
#define CCI_DEVICE_MULTICAST (UINT64_C(1) << 0)
/* An RDMA device moves the data of an RMA, with no work by the peer's process. */
#define CCI_DEVICE_HARDWARE_RMA (UINT64_C(1) << 1)
/* The destination reads large RMA out of the source's memory, if the peer allows it. */
#define CCI_DEVICE_ONE_COPY_RMA (UINT64_C(1) << 2)
#define CCI_DEVICE_SAME_HOST_ONLY (UINT64_C(1) << 3)
/* It has a key_file. */
#define CCI_DEVICE_KEYED (UINT64_C(1) << 4)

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

/*
 * Describes a device, or the default one if that is NULL. Pass sizeof(*facts) as the size. Members
 * that this library lacks are set to 0.
 */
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

	/* With a key: what was dropped as no holder of it had made it, or as a repeat. */
	uint64_t dropped_forged;
	uint64_t dropped_replayed;
} cci_stats_t;

/*
 * Copies out the statistics as they are now. Pass sizeof(*stats) as the size. Members that this
 * library lacks are set to 0.
 */
int cci_get_endpoint_stats(cci_endpoint_t *endpoint, cci_stats_t *stats, size_t size);
int cci_get_connection_stats(cci_connection_t *connection, cci_stats_t *stats, size_t size);

/*
 * Posted operations: tagged messages, RMA by key, atomics and flushes, on reliable connections or
 * to addresses. docs/operations.md has the rules in full.
 */

/* A peer's place in an endpoint's address vector. They count from 1, and 0 is none. */
typedef uint32_t cci_address_t;
typedef struct cci_counter cci_counter_t;

#define CCI_OP_MAX_PARTS 256
/* A send or a write of up to this many bytes, and any atomic, is copied before cci_post returns. */
#define CCI_OP_INLINE_BYTES 4096
/* A longer message stays in the sender's buffer until a receive has matched it. */
#define CCI_OP_EAGER_BYTES 65536

typedef enum cci_op_kind {
	CCI_OP_SEND = 1,
	CCI_OP_RECV,
	CCI_OP_WRITE,
	CCI_OP_READ,
	CCI_OP_ATOMIC,
	CCI_OP_FLUSH /* completes after all but the receives that came before it */
} cci_op_kind_t;

typedef enum cci_atomic {
	CCI_ATOMIC_ADD = 1,
	CCI_ATOMIC_MIN,
	CCI_ATOMIC_MAX,
	CCI_ATOMIC_AND, /* this and the next two are for integers only */
	CCI_ATOMIC_OR,
	CCI_ATOMIC_XOR,
	CCI_ATOMIC_SWAP,
	CCI_ATOMIC_COMPARE_SWAP, /* compares bits */
	CCI_ATOMIC_READ		 /* changes nothing; the operands only give the length */
} cci_atomic_t;

typedef enum cci_datatype {
	CCI_INT32 = 1,
	CCI_UINT32,
	CCI_FLOAT,
	CCI_INT64,
	CCI_UINT64,
	CCI_DOUBLE
} cci_datatype_t;

/* A send completes once its buffer is free, or once it is matched. The default is at arrival. */
#define CCI_FLAG_AT_REUSE (1 << 9)
#define CCI_FLAG_AT_MATCH (1 << 10)
/* A send or a write carries side data. A write that does raises WRITTEN at its target. */
#define CCI_FLAG_DATA (1 << 11)
/* An operation that has a counter raises the events that it would without one. */
#define CCI_FLAG_ALSO_EVENT (1 << 12)
/* For cci_peek: keep the message for the receive that names the claim. */
#define CCI_FLAG_CLAIM (1 << 13)

/* Set the size to sizeof(cci_op_t), and leave what does not apply as 0. */
typedef struct cci_op {
	uint32_t size;
	cci_op_kind_t kind;
	int flags; /* also SILENT, MORE and, except on a receive, BLOCKING and FENCE */

	/* The peer is one of these. With neither, a receive or a flush is for all peers. */
	cci_address_t address;
	cci_connection_t *connection;

	const void *context;
	cci_counter_t *counter; /* counts the completion, in place of an event */

	/* The local bytes, or an atomic's operands. They need no registration. */
	const struct iovec *parts; /* the array itself is copied */
	uint32_t part_count;

	/* A receive matches messages of its channel whose tags differ only in ignored bits. */
	uint32_t channel;
	uint64_t tag;
	uint64_t ignore;
	uint64_t data;
	uint16_t label;	   /* travels with a message, and plays no part in matching */
	uint64_t claim;	   /* from cci_peek: receive that very message */
	uint64_t min_room; /* multi-receive: the one part takes messages while this much is left */

	/* The place in the peer's memory. */
	uint64_t key;
	uint64_t offset;

	/* These two arrays are as long as the operands. Each element is atomic by itself. */
	cci_atomic_t atomic;
	cci_datatype_t datatype;
	const void *compare;
	void *result; /* gets the old values, unless it is NULL */
} cci_op_t;

/*
 * Starts an operation. Each that is accepted completes exactly once: a receive as a MATCH event,
 * and the others as SEND events. Its buffers are the library's until then, but the cci_op_t is not.
 *
 * If the call itself fails, there is no event:
 *
 * - EINVAL: the operation is malformed, or its connection is unreliable.
 * - EMSGSIZE: an atomic's operands are over CCI_OP_INLINE_BYTES.
 * - ENOBUFS: the send queue or the receive queue is full.
 * - ERR_DISCONNECTED: the connection is closed or broken.
 * - ERR_NOT_IMPLEMENTED: it sets a member that this library lacks.
 */
int cci_post(cci_endpoint_t *endpoint, const cci_op_t *op);

/* The status of an operation that was cancelled. */
#define CCI_ECANCELED ((cci_status_t)ECANCELED)

/*
 * Completes an operation with the context at once, with ECANCELED, so that its buffers are free. It
 * never waits for the peer. One that had begun may still take effect, but no message arrives in
 * part.
 *
 * - ERR_NOT_FOUND: no such operation is under way.
 * - EBUSY: it is a cci_rma that an RDMA device has begun.
 */
int cci_cancel(cci_endpoint_t *endpoint, const void *context);

/*
 * The same, but only if that leaves no trace: for the oldest receive with the context that has not
 * been matched, or else an operation that has not begun to leave.
 */
int cci_withdraw(cci_endpoint_t *endpoint, const void *context);

/*
 * More events, for programs that ask for them. Each has its status, connection and context in
 * event->send. The connection is NULL for a peer that is reached by address. To switch on them
 * without a warning, cast the type to int.
 */
#define CCI_EVENT_MATCH ((cci_event_type_t)256)	   /* EMSGSIZE means that it was truncated */
#define CCI_EVENT_RELEASED ((cci_event_type_t)257) /* a multi-receive's last event */
#define CCI_EVENT_COUNTER ((cci_event_type_t)258)  /* see cci_counter_arm */
#define CCI_EVENT_CLOSED ((cci_event_type_t)259)   /* the peer closed or died */
#define CCI_EVENT_ROOM ((cci_event_type_t)260)	   /* what gave ENOBUFS is worth another try */
#define CCI_EVENT_WRITTEN ((cci_event_type_t)261)  /* a peer's write carried side data */

typedef struct cci_details {
	cci_endpoint_t *endpoint;
	cci_connection_t *connection;
	const char *uri;       /* of a peer that is reached by address, while the event is held */
	cci_address_t address; /* as of this call; 0 if that peer is not in the vector */

	/* Of a message, or of a write that carried side data. */
	int flags; /* CCI_FLAG_DATA if there is side data */
	uint64_t data;
	uint64_t length; /* as it was sent */
	uint64_t stored; /* how much of it fitted */
	void *buffer;	 /* where a message starts */
	uint64_t tag;
	uint64_t key;
	uint64_t claim;
	uint32_t channel;
	uint16_t label;
	uint16_t reserved;
} cci_details_t;

/*
 * Describes any event that the program holds: whose it is and, for a MATCH or a WRITTEN, what
 * arrived. Pass sizeof(*details) as the size. What does not apply is 0.
 */
int cci_get_details(cci_event_t *event, cci_details_t *details, size_t size);

/*
 * Describes the message that this receive would match now, or gives ENOMSG. The details' uri lasts
 * until that message has been received.
 */
int cci_peek(cci_endpoint_t *endpoint, const cci_op_t *receive, cci_details_t *details,
	     size_t size);

/* More options of an endpoint. Their values are uint32_t. */
#define CCI_OPT_ENDPT_NOTICES ((cci_opt_name_t)257)	     /* CCI_NOTICE_ flags; none at first */
#define CCI_OPT_ENDPT_POSTED_COUNT ((cci_opt_name_t)258)     /* most receives; 1,048,576 at first */
#define CCI_OPT_ENDPT_UNEXPECTED_BYTES ((cci_opt_name_t)259) /* 64 MiB at first */
#define CCI_OPT_ENDPT_SEND_ROOM ((cci_opt_name_t)260)	     /* read-only: free send places */
#define CCI_OPT_ENDPT_RECV_ROOM ((cci_opt_name_t)261)	     /* the same for receives */

/*
 * While this is 1, the OS handle need not become readable, and polling costs what it does without
 * one. A program that spins before it sleeps sets it back to 0 when it is about to wait.
 */
#define CCI_OPT_ENDPT_HANDLE_PAUSED ((cci_opt_name_t)262)
/*
 * Of a connection, a read-only uint32_t: the bytes, headers included, that could be lost if this
 * process died now. They are those of its operations, begun or waiting, that the peer has not
 * confirmed. It may stay above 0 once the connection has broken.
 */
#define CCI_OPT_CONN_PENDING_BYTES ((cci_opt_name_t)263)
/*
 * The microseconds for which the endpoint's end waits for a peer that takes nothing. At first it is
 * the device's linger.
 */
#define CCI_OPT_ENDPT_LINGER ((cci_opt_name_t)264)
/*
 * As CCI_OPT_CONN_PENDING_BYTES, less the bytes that sm has copied into shared memory. Those
 * outlive this process, and reach a peer that never runs out of receive buffers.
 */
#define CCI_OPT_CONN_UNSENT_BYTES ((cci_opt_name_t)265)

/* Each of these turns on the event of the same name. */
#define CCI_NOTICE_CLOSED (1U << 0)
#define CCI_NOTICE_ROOM (1U << 1)
#define CCI_NOTICE_WRITTEN (1U << 2)

/* Set the size to sizeof(cci_region_t). */
typedef struct cci_region {
	uint32_t size;
	int flags; /* what peers may do: READ and WRITE */
	void *start;
	uint64_t length;
	uint64_t key;		/* 0 lets the library choose one that is hard to guess */
	cci_counter_t *counter; /* counts the writes and atomics that peers complete on it */
} cci_region_t;

/* Like cci_rma_register, but it never pins the memory. A key that is in use gives EBUSY. */
int cci_rma_expose(cci_endpoint_t *endpoint, const cci_region_t *region,
		   cci_rma_handle_t **rma_handle);

/* Gives a region's key for cci_post, from its handle or a copy; 0 if it is not a handle. */
uint64_t cci_rma_key(cci_rma_handle_t *rma_handle);

typedef struct cci_counts {
	uint64_t successes;
	uint64_t errors;
} cci_counts_t;

/* Makes a counter for an endpoint's operations and regions. Gives ENOBUFS if it has too many. */
int cci_counter_open(cci_endpoint_t *endpoint, cci_counter_t **counter);

/* Frees a counter, or gives EBUSY while an operation, a region or a waiting thread uses it. */
int cci_counter_close(cci_counter_t *counter);

/*
 * Waits, as cci_wait_event does, until the two counts together reach the threshold. Gives SUCCESS
 * if the successes alone do, and otherwise ERROR. It always fills in the counts, unless they are
 * NULL, so a threshold of 0 just reads them.
 */
int cci_counter_wait(cci_counter_t *counter, uint64_t threshold, const struct timeval *timeout,
		     cci_counts_t *counts);

/*
 * Raises one COUNTER event, and so wakes the OS handle, when that wait would end. It replaces an
 * earlier request that has not been met.
 */
int cci_counter_arm(cci_counter_t *counter, uint64_t threshold, const void *context);

/*
 * For cci_create_endpoint: it has an address vector, and accepts by itself the connections that
 * other address vectors open.
 */
#define CCI_ENDPOINT_ADDRESSES (1 << 9)

/*
 * Gives a peer an address for cci_post, and waits for no connection. An endpoint's own URI means
 * whoever answers there, and the uri of an event's details means the very peer that sent it. A URI
 * that is there already keeps its address. Gives EINVAL if the endpoint lacks
 * CCI_ENDPOINT_ADDRESSES, and fails for a bad URI as cci_connect does.
 */
int cci_address_insert(cci_endpoint_t *endpoint, const char *uri, cci_address_t *address);
/* Does to the peer what cci_disconnect does to a connection. The address may be given out again. */
int cci_address_remove(cci_endpoint_t *endpoint, cci_address_t address);

/* Several endpoints behind one queue and one handle. */
typedef struct cci_group cci_group_t;

/* Makes an empty group. If fd is not NULL it receives an OS handle for all of its endpoints. */
int cci_group_open(cci_group_t **group, cci_os_handle_t *fd);

/* Frees a group, whose endpoints go on by themselves. Gives EBUSY while a thread waits on it. */
int cci_group_close(cci_group_t *group);

/* Moves an endpoint to a group, out of any other. It leaves when given NULL, or if destroyed. */
int cci_set_group(cci_endpoint_t *endpoint, cci_group_t *group);
/* Like cci_wait_event, taking from each endpoint in turn. A zero timeout polls. */
int cci_group_wait(cci_group_t *group, cci_event_t **event, const struct timeval *timeout);

#ifdef __cplusplus
}
#endif

#endif
