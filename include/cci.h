/*
 * The CCI 2 interface: devices, endpoints, connections and events.
 *
 * Every call is thread-safe and returns a cci_status_t unless it says otherwise. Names, values
 * and layouts are those of CCI 2.2 and never change. Additions are in <cci/ext.h>.
 */
#ifndef CCI_H
#define CCI_H

/* Existing programs rely on all of these. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/types.h>
#include <sys/uio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* <cci/ext.h> adds values to these enums, which C++ allows only if they have a fixed type. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define CCI_OPEN_ENUM : unsigned
#else
#define CCI_OPEN_ENUM
#endif

/* For cci_init. */
#define CCI_ABI_VERSION 2

/* The most data that cci_connect carries. */
#define CCI_CONN_REQ_LEN 1024

/* Wait for room and for the result, which is returned in place of an event. */
#define CCI_FLAG_BLOCKING (1 << 0)
/* The library may read the caller's buffer until the send completes. */
#define CCI_FLAG_NO_COPY (1 << 1)
/* Raise no event on success. With NO_COPY, valid only on RO connections. */
#define CCI_FLAG_SILENT (1 << 3)
/* The direction of an RMA, or what peers may do to a registered region. */
#define CCI_FLAG_READ (1 << 4)
#define CCI_FLAG_WRITE (1 << 5)
/* Start this RMA only after all earlier RMA on the connection has finished remotely. */
#define CCI_FLAG_FENCE (1 << 6)

typedef enum cci_status {
	CCI_SUCCESS = 0,
	CCI_ERROR,
	CCI_ERR_DISCONNECTED, /* the connection is broken, or the peer closed, died or restarted */
	CCI_ERR_RNR,	      /* the peer answered, but had no room within the send timeout */
	CCI_ERR_DEVICE_DEAD,  /* the endpoint's device has failed */
	CCI_ERR_RMA_HANDLE,   /* a handle is stale, lacks the right or is exceeded */
	CCI_ERR_RMA_OP,	      /* an atomic's elements are not aligned */
	CCI_ERR_NOT_IMPLEMENTED,
	CCI_ERR_NOT_FOUND,
	CCI_EINVAL = EINVAL,
	CCI_ETIMEDOUT = ETIMEDOUT,
	CCI_ENOMEM = ENOMEM,
	CCI_ENODEV = ENODEV,
	CCI_ENETDOWN = ENETDOWN,
	CCI_EBUSY = EBUSY,
	CCI_ERANGE = ERANGE,
	CCI_EAGAIN = EAGAIN,
	CCI_ENOBUFS = ENOBUFS,
	CCI_EMSGSIZE = EMSGSIZE,
	CCI_ENOMSG = ENOMSG,
	CCI_EADDRNOTAVAIL = EADDRNOTAVAIL,
	CCI_ECONNREFUSED = ECONNREFUSED
} cci_status_t;

typedef enum cci_conn_attribute {
	CCI_CONN_ATTR_RO,	/* reliable and ordered */
	CCI_CONN_ATTR_RU,	/* reliable */
	CCI_CONN_ATTR_UU,	/* unreliable */
	CCI_CONN_ATTR_UU_MC_TX, /* sends to a multicast group */
	CCI_CONN_ATTR_UU_MC_RX	/* receives from a multicast group */
} cci_conn_attribute_t;

typedef enum cci_event_type CCI_OPEN_ENUM {
	CCI_EVENT_NONE,
	CCI_EVENT_SEND,
	CCI_EVENT_RECV,
	CCI_EVENT_CONNECT,
	CCI_EVENT_CONNECT_REQUEST,
	CCI_EVENT_ACCEPT,
	CCI_EVENT_KEEPALIVE_TIMEDOUT,
	CCI_EVENT_ENDPOINT_DEVICE_FAILED
} cci_event_type_t;

/* Values are uint32_t, with times in microseconds and 0 for none, unless marked. */
typedef enum cci_opt_name CCI_OPEN_ENUM {
	CCI_OPT_ENDPT_SEND_TIMEOUT,	 /* for new connections; 64 s at first */
	CCI_OPT_ENDPT_RECV_BUF_COUNT,	 /* most messages queued or held; 32,768 at first */
	CCI_OPT_ENDPT_SEND_BUF_COUNT,	 /* most operations outstanding; 16,384 at first */
	CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, /* for new and existing connections */
	CCI_OPT_ENDPT_URI,		 /* read-only char *, which the caller frees */
	CCI_OPT_ENDPT_RMA_ALIGN,	 /* read-only cci_alignment_t */
	CCI_OPT_CONN_SEND_TIMEOUT,	 /* time without progress that breaks the connection */
	CCI_OPT_CONN_KEEPALIVE_TIMEOUT	 /* silence that raises KEEPALIVE_TIMEDOUT, once */
} cci_opt_name_t;

typedef enum cci_endpoint_flags {
	CCI_ENDPOINT_FLAGS_NONE = 0
} cci_endpoint_flags_t;

typedef int cci_os_handle_t;

/* An endpoint or a connection, as the option's name says. */
typedef const void cci_opt_handle_t;

typedef const struct cci_device {
	const char *name;
	const char *transport;
	unsigned up;
	const char *info;	      /* for people; if it is down, the cause */
	const char *const *conf_argv; /* the section's lines as key=value, ending in NULL */
	uint32_t max_send_size;
	uint64_t rate; /* bits a second, or 0 if unknown */
	struct {
		uint32_t domain, bus, dev, func; /* all ones if there is none */
	} pci;
} cci_device_t;

typedef const struct cci_endpoint {
	cci_device_t *device;
} cci_endpoint_t;

typedef const struct cci_connection {
	uint32_t max_send_size;
	cci_endpoint_t *endpoint;
	cci_conn_attribute_t attribute;
	void *context; /* as given to cci_connect or cci_accept */
} cci_connection_t;

/* A plain value: a byte copy works anywhere, on any host. */
typedef const struct cci_rma_handle {
	uint64_t stuff[4];
} cci_rma_handle_t;

/* What RMA addresses and lengths must be multiples of; 0 means any. */
typedef struct cci_alignment {
	uint32_t rma_write_local_addr;
	uint32_t rma_write_remote_addr;
	uint32_t rma_write_length;
	uint32_t rma_read_local_addr;
	uint32_t rma_read_remote_addr;
	uint32_t rma_read_length;
} cci_alignment_t;

/* A send or an RMA has completed. */
typedef struct cci_event_send {
	cci_event_type_t type;
	cci_status_t status;
	cci_connection_t *connection;
	void *context;
} cci_event_send_t;

/* A message has arrived. */
typedef struct cci_event_recv {
	cci_event_type_t type;
	uint32_t len;
	const void *ptr; /* 8-byte aligned, and valid until the event is returned */
	cci_connection_t *connection;
} cci_event_recv_t;

typedef struct cci_event_connect {
	cci_event_type_t type;
	cci_status_t status;
	void *context;
	cci_connection_t *connection; /* NULL unless the status is SUCCESS */
} cci_event_connect_t;

/* Must be answered with cci_accept or cci_reject before it is returned. */
typedef struct cci_event_connect_request {
	cci_event_type_t type;
	uint32_t data_len;
	const void *data_ptr;
	cci_conn_attribute_t attribute;
} cci_event_connect_request_t;

typedef struct cci_event_accept {
	cci_event_type_t type;
	cci_status_t status;
	void *context;
	cci_connection_t *connection; /* NULL unless the status is SUCCESS */
} cci_event_accept_t;

/* The peer is dead or silent. The keepalive is now off, and the connection still needs closing. */
typedef struct cci_event_keepalive_timedout {
	cci_event_type_t type;
	cci_connection_t *connection;
} cci_event_keepalive_timedout_t;

/* The device is lost. The endpoint's operations complete with ERR_DEVICE_DEAD. */
typedef struct cci_event_endpoint_device_failed {
	cci_event_type_t type;
	cci_endpoint_t *endpoint;
} cci_event_endpoint_device_failed_t;

typedef const union cci_event {
	cci_event_type_t type;
	cci_event_send_t send;
	cci_event_recv_t recv;
	cci_event_connect_t connect;
	cci_event_connect_request_t request;
	cci_event_accept_t accept;
	cci_event_keepalive_timedout_t keepalive;
	cci_event_endpoint_device_failed_t dev_failed;
} cci_event_t;

/*
 * Loads the transports, and discovers the devices or reads them from the file that CCI_CONFIG
 * names. Pass CCI_ABI_VERSION and no flags; *caps is set to 0. Calls nest, and only the first loads
 * anything.
 *
 * - EINVAL: the ABI version is wrong, or the config file, a variable or a key file has a mistake.
 * - ERR_NOT_FOUND: there is no such config file.
 * - ERR_NOT_IMPLEMENTED: a device has a key, and this build has no OpenSSL.
 */
int cci_init(uint32_t abi_ver, uint32_t flags, uint32_t *caps);

/*
 * Undoes one cci_init, or gives ERROR if there was none. The last one destroys the endpoints that
 * are still open, fails as that does, and frees the devices. The library can then be started again.
 */
int cci_finalize(void);

/* Gives the constant's own name, such as "CCI_EINVAL", and never NULL. The endpoint may be NULL. */
const char *cci_strerror(cci_endpoint_t *endpoint, enum cci_status status);

/* Gives the constant's own name, such as "CCI_EVENT_RECV", and never NULL. */
const char *cci_event_type_str(cci_event_type_t type);

/*
 * Lists the devices: the default one first, and the rest by priority. The list ends in NULL, may be
 * empty, and lasts until the final cci_finalize. Gives ENODEV before cci_init.
 */
int cci_get_devices(cci_device_t *const **devices);

/*
 * Opens an endpoint on a device, or on the default one if that is NULL. Peers connect to its URI,
 * which is the option CCI_OPT_ENDPT_URI. The flags are 0, or the CCI_ENDPOINT_ flags of
 * <cci/ext.h>.
 *
 * If fd is not NULL it receives the OS handle, a descriptor that is readable whenever cci_get_event
 * has work. Wait on it with select, poll or epoll, but do not read or close it. It needs no arming,
 * and may wake with no event. If it is edge-triggered, take events until EAGAIN.
 *
 * The service takes the place of the device's port. It is PORT, HOST:PORT or HOST, or on sm PID/ID
 * or a name.
 *
 * - ENODEV: there is no device, or no cci_init.
 * - ENETDOWN: the device is down.
 * - EINVAL: the service is malformed.
 * - EADDRNOTAVAIL: the service names another host.
 * - EBUSY: the port or the name is in use.
 */
int cci_create_endpoint(cci_device_t *device, int flags, cci_endpoint_t **endpoint,
			cci_os_handle_t *fd);
int cci_create_endpoint_at(cci_device_t *device, const char *service, int flags,
			   cci_endpoint_t **endpoint, cci_os_handle_t *fd);

/*
 * Delivers what is queued, then frees the endpoint with its connections, regions and events,
 * unreturned ones too. It waits while peers take data, and gives up on one that takes none for the
 * device's linger, 5 s by default. A normal exit delivers in the same way.
 *
 * If it had to drop data for a peer that had not closed, the endpoint is freed all the same, and it
 * gives ETIMEDOUT, ERR_RNR or the status that broke the connection. cci_last_error says how much.
 */
int cci_destroy_endpoint(cci_endpoint_t *endpoint);

/*
 * Asks the endpoint at a URI for a connection, and shows it a copy of the data. The flags are
 * unused. It does not wait for the peer, and ends in exactly one CONNECT event with the context:
 * SUCCESS, ECONNREFUSED or ETIMEDOUT. That comes before any other event of the connection.
 *
 * A server that is not up yet is waited for. A NULL timeout means the device's connect_timeout,
 * which is for ever unless set.
 *
 * If the call itself fails, there is no event:
 *
 * - EINVAL: the URI is malformed or for a transport that the endpoint lacks, or the data is over
 *   CCI_CONN_REQ_LEN.
 * - EADDRNOTAVAIL: the host does not resolve, or is of another address family.
 * - ENOBUFS: the endpoint has max_connections.
 * - ERR_NOT_IMPLEMENTED: it asks for multicast, and the device has none.
 * - ERR_DEVICE_DEAD: the endpoint's device has failed.
 */
int cci_connect(cci_endpoint_t *endpoint, const char *server_uri, const void *data_ptr,
		uint32_t data_len, cci_conn_attribute_t attribute, const void *context, int flags,
		const struct timeval *timeout);

/*
 * Answers a CONNECT_REQUEST event, which must still be returned afterwards. Any other event, or a
 * second answer, gives EINVAL.
 *
 * An accept ends in one ACCEPT event with the context, before any other event of the connection. It
 * has an error if the client has gone. A reject raises no event here, and gives the client
 * ECONNREFUSED.
 */
int cci_accept(cci_event_t *conn_req, const void *context);
int cci_reject(cci_event_t *conn_req);

/*
 * Closes a connection and frees it, which a broken one needs too. It does not block. Accepted
 * operations still complete, and then the peer's library is told; messages not yet taken are
 * dropped, and those that arrive later fail at their sender. The struct stays readable until the
 * last event that names it is returned.
 */
int cci_disconnect(cci_connection_t *connection);

/*
 * Takes the endpoint's next event, and never sleeps. The event's type says which member of the
 * union holds. With no event waiting, sets *event to NULL and gives EAGAIN, or ENOBUFS if the
 * program holds every receive buffer.
 */
int cci_get_event(cci_endpoint_t *endpoint, cci_event_t **event);

/*
 * Gives an event back, with any message in it. Events may be held long, and returned in any order
 * from any thread. A CONNECT_REQUEST that has not been answered gives EINVAL, and stays the
 * program's.
 */
int cci_return_event(cci_event_t *event);

/*
 * An optional promise to wait on the OS handle, which keeps resends on time when the program stops
 * polling. The flags are unused. Gives EBUSY if an event is already there.
 */
int cci_arm_os_handle(cci_endpoint_t *endpoint, int flags);

/*
 * Sets or gets an option of an endpoint or a connection; val points to the value. Gives EINVAL for
 * an unknown option, and for setting a read-only one or a count of 0.
 */
int cci_set_opt(cci_opt_handle_t *handle, cci_opt_name_t name, const void *val);
int cci_get_opt(cci_opt_handle_t *handle, cci_opt_name_t name, void *val);

/*
 * Sends one message, which the peer gets as a RECV event; cci_sendv gathers it from pieces. It may
 * be empty, and is copied before the call returns. The flags are BLOCKING, NO_COPY, SILENT and
 * MORE.
 *
 * Each accepted send completes exactly once, as a SEND event with the context. SUCCESS on a
 * reliable connection means that the peer's library holds the message, and on an unreliable one
 * that it left.
 *
 * If the call itself fails, there is no event:
 *
 * - EMSGSIZE: the message is over the connection's max_send_size.
 * - ENOBUFS: the send queue is full. Take some events, and try again.
 * - ERR_DISCONNECTED: the connection is closed or broken.
 * - ERR_DEVICE_DEAD: the endpoint's device has failed.
 * - EINVAL: the flags do not suit the connection, or it is UU_MC_RX.
 */
int cci_send(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
	     const void *context, int flags);
int cci_sendv(cci_connection_t *connection, const struct iovec *data, uint32_t iovcnt,
	      const void *context, int flags);

/*
 * Makes memory a region, and gives its handle for cci_rma. The flags, READ and WRITE, say what
 * peers may do; the local side of an RMA needs neither. To let a peer in, send it the bytes of the
 * handle. Regions may overlap, and serve all of the endpoint's connections.
 *
 * - EINVAL: the region is empty.
 * - ENOBUFS: the endpoint has too many regions.
 * - ENOMEM: on verbs, the memory cannot be locked.
 */
int cci_rma_register(cci_endpoint_t *endpoint, void *start, uint64_t length, int flags,
		     cci_rma_handle_t **rma_handle);

/*
 * Ends a region. Once this returns, the memory is never touched, and RMA that names it fails. Gives
 * EINVAL if the handle is not registered on this endpoint.
 */
int cci_rma_deregister(cci_endpoint_t *endpoint, cci_rma_handle_t *rma_handle);

/*
 * Reads from or writes to a peer's region, whose program need make no call. It completes exactly
 * once, as a SEND event with the context; until then the local bytes are the library's. The flags
 * are one of READ and WRITE, and any of BLOCKING, SILENT, FENCE and MORE.
 *
 * If msg_ptr is not NULL, the peer receives a copy of that message once the data has been moved.
 *
 * A remote handle that is stale, lacks the right or is exceeded makes it complete with
 * ERR_RMA_HANDLE. The call itself fails as cci_send does, or with:
 *
 * - EINVAL: the connection is unreliable, there is not one direction, the length is 0, or the local
 *   region is exceeded.
 * - ERR_RMA_HANDLE: the local handle is not registered on this endpoint.
 */
int cci_rma(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
	    cci_rma_handle_t *local_handle, uint64_t local_offset, cci_rma_handle_t *remote_handle,
	    uint64_t remote_offset, uint64_t data_len, const void *context, int flags);

#ifdef __cplusplus
}
#endif

#endif
