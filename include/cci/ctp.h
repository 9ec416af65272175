/*
 * The interface between the library and a transport plugin, cci_ctp_NAME.so.
 *
 * The core turns messages and RMA into frames and queues them, per connection, on a few lanes:
 * byte streams addressed by 64-bit offsets. A transport is of one of two kinds.
 *
 * A stream transport, which has a transmit operation, gives each connection a reliable, ordered
 * pipe of bytes. The core runs the handshake, its retries, the lanes, acks and closing over it.
 *
 * A packet transport does those itself. It carries the lanes' bytes, in pieces of any size and in
 * any order, and carries back each lane's report. It never looks inside a frame.
 *
 * A transport needs no locks or threads. Unless it says otherwise, an operation is called with the
 * endpoint's lock held, and upcalls are made only from within an operation. An upcall may call
 * send and fetch, but no other operation. Times are CLOCK_MONOTONIC nanoseconds.
 */
#ifndef CCI_CTP_H
#define CCI_CTP_H

#include <cci/ext.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CCI_CTP_ABI_VERSION 1
#define CCI_CTP_NEVER UINT64_MAX
#define CCI_CTP_LANES 3
#define CCI_CTP_MAX_DESCRIPTORS 4
#define CCI_CTP_URI_BYTES 256
/* The bytes that a frame adds to a message. */
#define CCI_CTP_MESSAGE_OVERHEAD 4
/* What a lane may send before its first report, and the least credit that a report gives. */
#define CCI_CTP_MIN_CREDIT (UINT32_C(128) << 10)
/* The least room that stream_output needs to be sure of giving something. */
#define CCI_CTP_MIN_OUTPUT 32

enum cci_ctp_key_type {
	CCI_CTP_KEY_BOOLEAN,
	CCI_CTP_KEY_NUMBER,
	CCI_CTP_KEY_SIZE,    /* in bytes */
	CCI_CTP_KEY_TIME,    /* in nanoseconds */
	CCI_CTP_KEY_ADDRESS, /* an IPv4 or IPv6 address, or a host name */
	CCI_CTP_KEY_TEXT
};

struct cci_ctp_key {
	const char *name;
	enum cci_ctp_key_type type;
	uint64_t min, max;	   /* for numbers, sizes and times */
	const char *default_value; /* as a config file would give it, or NULL */
	const char *help;
};

struct cci_ctp_value {
	const char *text; /* NULL if the key is unset and has no default */
	uint64_t number;
};

union cci_ctp_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Where and how to open an endpoint. The core fills it from the device and the service. */
struct cci_ctp_binding {
	union cci_ctp_address address; /* may be a wildcard; port 0 means any */
	uint32_t interface_index;
	uint32_t mtu;
	uint32_t socket_buffer_bytes;
	const char *service; /* in open, if it names itself: what the program asked for, or NULL */
	const struct cci_ctp_value *values; /* one for each of the plugin's keys */
};

/* What a device shows. The core fills it from the interface, and describe may correct it. */
struct cci_ctp_facts {
	uint64_t bits_per_second;			 /* 0 if unknown */
	uint32_t pci_domain, pci_bus, pci_dev, pci_func; /* all ones if none */
	char remark[96];				 /* added to the device's info */
	/* These start as 0; see cci_device_facts. The core caps the bandwidth at the link's. */
	uint64_t capabilities;
	uint64_t latency_ns;
	uint64_t bytes_per_second;
};

/* What sealing adds: a number that is never used twice, and the authentication tag. */
#define CCI_CTP_SEAL_BYTES 24
#define CCI_CTP_MAX_FLIGHT 480
#define CCI_CTP_TOKEN_BYTES 16

struct cci_ctp_core;
/* An endpoint's keys, and one connection's secrets. */
struct cci_ctp_keyring;
struct cci_ctp_session;

enum cci_ctp_step {
	CCI_CTP_STEP_GOING,
	CCI_CTP_STEP_DONE,
	CCI_CTP_STEP_FAILED
};

enum cci_ctp_verdict {
	CCI_CTP_GENUINE,
	CCI_CTP_FORGED,
	CCI_CTP_REPLAYED
};

/* What a device with a key_file uses. The handshake has three flights: client, server, client. */
struct cci_ctp_crypto {
	uint32_t abi_version;
	/* The core's. A failure names its cause. */
	cci_status_t (*open)(const struct cci_ctp_core *core, const char *path,
			     struct cci_ctp_keyring **keyring);
	void (*close)(struct cci_ctp_keyring *keyring);

	/* NULL without memory. If it is ordered, nothing that is sealed may be lost or overtaken.
	 */
	struct cci_ctp_session *(*start)(struct cci_ctp_keyring *keyring, bool is_client,
					 bool is_ordered, uint64_t now_ns);
	/* Takes the peer's next flight, or nothing for the client's first, and writes any answer.
	 */
	enum cci_ctp_step (*advance)(struct cci_ctp_session *session, const uint8_t *flight,
				     size_t length, uint8_t answer[CCI_CTP_MAX_FLIGHT],
				     uint16_t *answer_length);
	/* Wipes it. It may be NULL. */
	void (*end)(struct cci_ctp_session *session);

	/* Optional to call, while idle: does in advance some of the next seal and unseal. */
	void (*prepare)(struct cci_ctp_session *session);
	/*
	 * Encrypts in place all but the first clear_length bytes, and appends the seal. If that
	 * fails, it leaves zeros that no peer takes.
	 */
	void (*seal)(struct cci_ctp_session *session, uint8_t *bytes, size_t clear_length,
		     size_t length);
	/* The length is without the seal. What goes to plain is of use only if it is genuine. */
	enum cci_ctp_verdict (*unseal)(struct cci_ctp_session *session, const uint8_t *bytes,
				       size_t clear_length, size_t length, uint8_t *plain);
	/* The same for the same bytes, even after a restart, and only for a holder of the key. */
	bool (*token)(struct cci_ctp_keyring *keyring, const uint8_t *bytes, size_t length,
		      uint8_t token[CCI_CTP_TOKEN_BYTES]);
};

/* Who is at the other end of a connection. What is unknown stays 0. */
struct cci_ctp_peer {
	union cci_ctp_address address;
	uint32_t process_id; /* if it is on this host */
};

/* One transport's part of an endpoint. The core owns the struct; open fills it in. */
struct cci_ctp_endpoint {
	void *state;
	uint16_t port;
	char uri[CCI_CTP_URI_BYTES]; /* in place of the port, if it names itself */
	uint32_t descriptor_count;
	int descriptors[CCI_CTP_MAX_DESCRIPTORS]; /* readable when progress has input */
	uint64_t deadline_ns; /* when progress and flush are next due; flush keeps it current */
	bool postponed;	      /* progress has left work for catch_up */
	bool watched;	      /* the core's: a thread may be asleep on the descriptors */
	cci_stats_t *stats;   /* the whole endpoint's totals, to add to */
	/* The core's, and NULL unless the device has a key. */
	const struct cci_ctp_crypto *crypto;
	struct cci_ctp_keyring *keyring;
	uint64_t host_id; /* then: the same only for endpoints that share their addresses and ports
			   */
	/* The core's. If it is not NULL, measure also fills it in for the connection. */
	struct cci_ctp_peer *measured_peer;
	union cci_ctp_address *measured_local; /* the same, for this end of a pipe */
};

/* The members of cci_stats_t that are counted for each connection. */
struct cci_ctp_counts {
	uint64_t packets_sent, packets_received;
	uint64_t bytes_sent, bytes_received;
	uint64_t packets_resent, spurious_losses, congestion_marks;
	uint64_t rnr_sent, rnr_received;
	uint64_t dropped_malformed, dropped_duplicate, dropped_no_room;
	uint64_t dropped_forged, dropped_replayed;
};

/* One connection, owned by the core. */
struct cci_ctp_connection {
	void *state; /* the transport's */
	cci_conn_attribute_t attribute;
	uint32_t max_message;		/* this side's limit, for the handshake to exchange */
	uint64_t queued[CCI_CTP_LANES]; /* each lane's end; only the core moves it */
	uint64_t heard_ns;		/* the transport sets it at every sign of the peer */
	struct cci_ctp_counts stats;

	/* For stream transports. */
	const char *peer_name; /* in connect, if it names itself: what follows :// in the URI */
	uint32_t attempts;     /* the core's: how many pipes of this connect have been lost */
	bool is_answered;      /* the core's: a client has the answer to its request */
	bool has_requested;    /* the core's: an accepted pipe is no longer a stranger's */
	/* Set, with max_message, before any output: it carries unreliable frames outside the pipe.
	 */
	bool own_datagrams;
	uint32_t fetch_bytes; /* the peer can fetch loans from this size up; 0 if it cannot */
	uint32_t fetch_epoch; /* given to the peer's fetch with each of them */
	bool admits_rma;      /* the core's: release must shut the peer's hardware out at once */
};

/* Lane bytes that follow some output on the pipe, for the transport to send from where they lie. */
struct cci_ctp_loan {
	uint32_t least, most; /* the sizes that the transport wants */
	uint32_t length;      /* 0 if there is none */
	uint32_t lane;
	uint64_t offset;
	const uint8_t *bytes; /* valid until the operation returns; later, peek for them */
	/* If peek gives none, the peer has reported bytes that it never got: break the pipe. */
};

/* Registered memory as the hardware knows it. */
struct cci_ctp_pin {
	void *state;
	uint32_t remote_key;
	bool is_read_only; /* to the hardware, so reads into it go by message */
};

/* At most 1 MiB of an RMA, whose bounds and rights the core has checked. */
struct cci_ctp_rma {
	bool is_read;
	uint32_t length;
	void *local;
	void *local_pin; /* a pin's state */
	uint64_t remote_address;
	uint32_t remote_key;
};

/* A receiver's account of one lane. */
struct cci_ctp_report {
	uint64_t consumed; /* everything before this offset is delivered */
	uint32_t credit;   /* the bytes past it that the sender may send */
	bool stalled;	   /* receiver not ready: the sender should pause the lane */
};

struct cci_ctp_request {
	cci_conn_attribute_t attribute;
	uint32_t data_len;
	const void *data;
};

enum cci_ctp_delivery {
	CCI_CTP_TAKEN,
	CCI_CTP_DUPLICATE,
	CCI_CTP_NO_ROOM, /* treat it as lost */
	CCI_CTP_INVALID	 /* against the rules; drop it */
};

/* Why send is called. */
enum cci_ctp_work {
	CCI_CTP_WORK_DATA = 1,	  /* a lane has grown */
	CCI_CTP_WORK_ACK_NOW = 2, /* the caller waits: ask the peer to report at once */
	CCI_CTP_WORK_REPORT = 4,  /* a stalled lane has resumed: tell the peer */
	CCI_CTP_WORK_PING = 8	  /* make the peer show a sign of life */
};

/* Whether progress may put off work, such as acks, to get a message to the program sooner. */
enum cci_ctp_haste {
	CCI_CTP_HASTE_NONE,
	CCI_CTP_HASTE_POLLED,
	CCI_CTP_HASTE_WATCHED /* it may, if a descriptor stays readable meanwhile */
};

enum cci_ctp_log_class {
	CCI_CTP_LOG_ERR = 1 << 0,
	CCI_CTP_LOG_WARN = 1 << 1,
	CCI_CTP_LOG_INFO = 1 << 2,
	CCI_CTP_LOG_CONN = 1 << 3,
	CCI_CTP_LOG_MSG = 1 << 4,
	CCI_CTP_LOG_PEER = 1 << 5,
	CCI_CTP_LOG_EP = 1 << 6,
	CCI_CTP_LOG_MEM = 1 << 7,
	CCI_CTP_LOG_CTP = 1 << 8,
	CCI_CTP_LOG_FUNC = 1 << 9
};

/* What a system call was taking, where its errno does not tell which limit it hit. */
enum cci_ctp_resource {
	CCI_CTP_ANY_RESOURCE,
	CCI_CTP_LOCKED_MEMORY,
	CCI_CTP_MEMBERSHIPS, /* of multicast groups */
	CCI_CTP_THREADS,
	CCI_CTP_WATCHES /* in epoll sets */
};

/* The upcalls. */
struct cci_ctp_core {
	void (*log)(enum cci_ctp_log_class log_class, const char *format, ...)
		__attribute__((format(printf, 2, 3)));
	/* Records the sentence for cci_last_error and returns the status. */
	cci_status_t (*fail)(cci_status_t status, const char *format, ...)
		__attribute__((format(printf, 2, 3)));
	/* The same for a failed system call, as "WHAT: CAUSE", naming the limit if it hit one. */
	cci_status_t (*fail_errno)(int error, const char *what);
	cci_status_t (*fail_resource)(int error, enum cci_ctp_resource resource, const char *what);
	/* That sentence, for the log when there is no call to fail. */
	const char *(*last_error)(void);
	/* From open: what getsockopt gives after asking for the binding's socket buffers. */
	void (*buffers_granted)(struct cci_ctp_endpoint *endpoint, uint32_t receive_bytes,
				uint32_t send_bytes);
	uint64_t (*random)(struct cci_ctp_endpoint *endpoint);
	/* Reads the clock afresh. */
	uint64_t (*now_ns)(struct cci_ctp_endpoint *endpoint);

	/* Raises CONNECT_REQUEST. ENOBUFS means refuse it; any other failure, drop it. */
	cci_status_t (*requested)(struct cci_ctp_endpoint *endpoint,
				  const struct cci_ctp_request *request,
				  struct cci_ctp_connection **connection);
	/* The server exists. Returns whether to send the request, or to wait for release. */
	bool (*reached)(struct cci_ctp_connection *connection);
	/* The handshake is complete. max_message is the peer's and the transport's limit. */
	void (*established)(struct cci_ctp_connection *connection, uint32_t max_message);
	/*
	 * The connection is over, in any phase; SUCCESS means that the peer has closed it. Neither
	 * side may name it to the other again.
	 */
	void (*ended)(struct cci_ctp_connection *connection, cci_status_t status);
	void (*device_failed)(struct cci_ctp_endpoint *endpoint);

	/* Points at queued bytes and returns how many adjoin; 0 if they were reported consumed. */
	size_t (*peek)(struct cci_ctp_connection *connection, uint32_t lane, uint64_t offset,
		       const uint8_t **bytes);
	/* If unreliable: the bytes of the whole frames at offset that fit in room; at least one. */
	size_t (*whole_frames)(struct cci_ctp_connection *connection, uint64_t offset, size_t room);
	/* The peer's report; on an unreliable connection, what has left. Completes operations. */
	void (*reported)(struct cci_ctp_connection *connection, uint32_t lane,
			 const struct cci_ctp_report *report);

	/* Takes a piece of a lane. The core orders pieces and drops those that it has seen. */
	enum cci_ctp_delivery (*deliver)(struct cci_ctp_connection *connection, uint32_t lane,
					 uint64_t offset, const uint8_t *bytes, size_t length);
	/* Takes whole frames of an unreliable connection. */
	enum cci_ctp_delivery (*deliver_frames)(struct cci_ctp_connection *connection,
						const uint8_t *bytes, size_t length);
	/* Gives this side's report, to be carried to the peer. */
	void (*report)(struct cci_ctp_connection *connection, uint32_t lane,
		       struct cci_ctp_report *report);

	/*
	 * The rest are for stream transports, in which stream_lost ends a connection; ended is only
	 * for a pipe that is not worth another attempt. One with own_datagrams also uses
	 * whole_frames, peek, reported and deliver_frames. A multicast connection has no pipe, and
	 * is opened with established.
	 */

	/* A pipe has come in. NULL means close it. The transport sets the connection's state. */
	struct cci_ctp_connection *(*stream_accepted)(struct cci_ctp_endpoint *endpoint);
	/*
	 * From progress: the pipe could not be made or has ended, all its input has been given, and
	 * the transport has forgotten the connection. An unanswered connect is tried again later.
	 */
	void (*stream_lost)(struct cci_ctp_connection *connection);
	/* The pipe has opened or has room again, so transmit is worth calling. */
	void (*stream_writable)(struct cci_ctp_connection *connection);
	/*
	 * From transmit: copies out the next bytes, which must all be sent, and returns how many; 0
	 * if there are none. If loan is not NULL, it may be filled in with bytes that follow them.
	 */
	size_t (*stream_output)(struct cci_ctp_connection *connection, uint8_t *buffer, size_t room,
				struct cci_ctp_loan *loan);
	/* Takes the pipe's next bytes, all of them, however they are cut. */
	void (*stream_input)(struct cci_ctp_connection *connection, const uint8_t *bytes,
			     size_t length);
	/*
	 * Says where the pipe's next bytes belong, and how many; 0 if that is not known. Those read
	 * straight there are then given to stream_input from there, in the same operation.
	 */
	size_t (*stream_destination)(struct cci_ctp_connection *connection, uint8_t **destination);

	/*
	 * From transmit, when stream_output gives nothing: takes the next RMA on pinned memory. It
	 * must take effect after the output before it and, if a write, before the output after it.
	 */
	bool (*next_rma)(struct cci_ctp_connection *connection, struct cci_ctp_rma *rma);
	/*
	 * The oldest one is done at both ends, or the peer's hardware has refused its key. Output
	 * that follows a refused write must never arrive.
	 */
	void (*rma_done)(struct cci_ctp_connection *connection, bool granted);

	/*
	 * Between these, no new descriptor gets a number from 0 to 2, which the program may have
	 * closed and still print to. The core calls them around probe, describe and open. The
	 * second takes -1 or the one descriptor that was made, and gives that or its replacement.
	 */
	void (*hold_stdio)(void);
	int (*release_stdio)(int fd);

	/*
	 * Does now what the library does after the program's exit handlers: delivers what is queued
	 * and closes every connection. For a plugin whose own libraries end in such a handler.
	 */
	void (*finish_for_exit)(void);
};

/* Evaluates a call that gives a new descriptor, or -1 and errno, between those two. */
#define CCI_CTP_NEW_DESCRIPTOR(core, call) ((core)->hold_stdio(), (core)->release_stdio(call))

/* A plugin exports one of these, named cci_ctp_plugin. */
struct cci_ctp {
	uint32_t abi_version;		/* first in every version */
	const char *name;		/* also its URI scheme */
	const struct cci_ctp_key *keys; /* beyond those that the core has for every device */
	uint32_t key_count;
	bool names_itself; /* it has no IP address, so it makes and parses its own URIs */
	bool takes_key;	   /* a packet transport then uses the endpoint's crypto; for a stream, the
			      core does */

	/* Called once per load. If the transport cannot run here, says why through core->fail. */
	cci_status_t (*probe)(const struct cci_ctp_core *core);
	cci_status_t (*open)(struct cci_ctp_endpoint *endpoint,
			     const struct cci_ctp_binding *binding);
	/* Frees everything. Every connection has ended or been released by then. */
	void (*close)(struct cci_ctp_endpoint *endpoint);
	/* In a forked child, without the lock: closes the descriptors and tells no peer. */
	void (*abandon)(struct cci_ctp_endpoint *endpoint);

	/*
	 * Starts a handshake, which goes on until established, ended or release. A stream transport
	 * ignores the data and starts one attempt at a pipe; EAGAIN means that nobody is there yet.
	 */
	cci_status_t (*connect)(struct cci_ctp_endpoint *endpoint,
				struct cci_ctp_connection *connection,
				const union cci_ctp_address *peer, const void *data,
				uint32_t data_len);
	/*
	 * Forgets the connection at once. A packet transport sends one notice, and makes no upcall
	 * but report. A pipe closes behind what transmit has sent and, if that lacked room, behind
	 * one more stream_output. No RMA touches memory again.
	 */
	void (*release)(struct cci_ctp_connection *connection);
	/* Receives a bounded batch and runs timers. Returns whether anything arrived. */
	bool (*progress)(struct cci_ctp_endpoint *endpoint, uint64_t now_ns,
			 enum cci_ctp_haste haste);
	/*
	 * Transmits what is due, and sets the deadline. Reports wait for data to ride on unless
	 * idle is set. Optional for a stream transport, for which it follows each round of
	 * transmits.
	 */
	void (*flush)(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle);

	/* Packet transports only. A reject also releases the connection. */
	void (*answer)(struct cci_ctp_connection *connection, bool accept);
	/* Tells the peer, with the last reports, and calls ended in a later operation. */
	void (*disconnect)(struct cci_ctp_connection *connection);
	/* Notes work, a set of cci_ctp_work, for the next flush. Makes no upcall. */
	void (*send)(struct cci_ctp_connection *connection, uint32_t work);

	/*
	 * Stream transports only. Sends a bounded amount of output, if the pipe is open and has
	 * room. Returns whether it stopped at that bound. A broken pipe is left for progress to
	 * report.
	 */
	bool (*transmit)(struct cci_ctp_connection *connection);

	/* All that follow are optional. */

	/* Without the lock: says, through core->fail, if a device at the binding cannot work. */
	cci_status_t (*describe)(const struct cci_ctp_binding *binding,
				 struct cci_ctp_facts *facts);
	/* Does what was postponed, before the next progress. */
	void (*catch_up)(struct cci_ctp_endpoint *endpoint);
	/*
	 * For descriptors that show input only when asked to; it follows each flush of a watched
	 * endpoint. Makes no upcall. Returns false if input is waiting that they will not show.
	 */
	bool (*arm)(struct cci_ctp_endpoint *endpoint);
	/*
	 * For a stream transport whose input lies in memory: a short progress between a poller's
	 * turns, which stops at the first input of each pipe. It, and transmit, must call now_ns
	 * before a system call. No flush follows either.
	 */
	bool (*glance)(struct cci_ctp_endpoint *endpoint);
	/* Adds the connection's present values or, if it is NULL, what the host has counted. */
	void (*measure)(struct cci_ctp_endpoint *endpoint, struct cci_ctp_connection *connection,
			cci_stats_t *stats);

	/* For RMA by hardware, on streams. Both may run without the lock. The rights are READ and
	 * WRITE flags.
	 */
	cci_status_t (*pin)(struct cci_ctp_endpoint *endpoint, void *start, uint64_t length,
			    int rights, struct cci_ctp_pin *pin);
	void (*unpin)(struct cci_ctp_endpoint *endpoint, const struct cci_ctp_pin *pin);

	/*
	 * For a peer whose memory can be read. Fetch copies a loan from it, and fails unless the
	 * epoch still held afterwards. What a failure leaves behind goes no further. Recall starts
	 * a new epoch without waiting for the peer, as must release and a loss.
	 */
	bool (*fetch)(struct cci_ctp_connection *connection, uint8_t *destination, uint64_t address,
		      uint32_t length, uint32_t epoch);
	void (*recall)(struct cci_ctp_connection *connection);
};

extern __attribute__((visibility("default"))) const struct cci_ctp cci_ctp_plugin;

#ifdef __cplusplus
}
#endif

#endif
