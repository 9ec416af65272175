/* An endpoint and its connections, shared by the files of this directory. */
#ifndef VERBS_STATE_H
#define VERBS_STATE_H

#include "util/table.h"
#include "verbs/credit.h"

#include <cci/ctp.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

enum verbs_key {
	KEY_MAX_PEERS,
	KEY_SEGMENT_SIZE,
	KEY_RECEIVE_SEGMENTS,
	KEY_SEND_SEGMENTS,
	KEY_SEND_QUEUE,
	KEY_INLINE_SIZE,
	KEY_DATAGRAM_RECEIVES,
	KEY_COUNT
};

enum {
	POLL_BATCH = 32,
	/* Send requests that all connections share, and those that each can always post. */
	SHARED_REQUESTS = 1024,
	OWN_REQUESTS = 2,
	DATAGRAM_SENDS = 64
};

/* The low bits of a work request's id. The high half counts requests, or numbers a buffer. */
enum request_mark {
	MARK_SIGNALLED = 1,
	MARK_ENDS_RMA = 2,
	MARK_DATAGRAM = 4
};

/* Registered memory of the endpoint's own. */
struct slab {
	uint8_t *bytes;
	size_t length;
	struct ibv_mr *region;
};

/* A segment's buffer. A receive's id is its address, which leaves the marks clear. */
struct buffer {
	struct buffer *next;
	uint8_t *bytes;
	uint32_t key;
	uint32_t request; /* while it is being sent */
};

struct buffers {
	struct shelf *shelves;
	uint32_t seats; /* the connections whose own buffers exist */
	struct buffer *unposted;
	uint32_t unposted_count;
	struct buffer *unused;
	uint32_t spare; /* of the unused ones, those that are no connection's own */
};

/* Where an endpoint is. */
struct site {
	char device[IBV_SYSFS_NAME_MAX];
	uint8_t port;
	__be16 partition;
	union cci_ctp_address v4, v6; /* to connect from; of no family if there is none */
};

/* What a poll took from the receive queue, and progress has yet to deliver. */
struct arrivals {
	struct ibv_wc completions[POLL_BATCH];
	uint32_t count;
};

struct completion_queue {
	struct ibv_cq *cq;
	uint32_t size;
	bool is_armed;
	bool is_checked; /* found empty since it was armed */
};

struct verbs {
	struct cci_ctp_endpoint *endpoint;
	uint64_t now_ns;
	struct site site;
	bool is_loopback; /* only this host may connect */
	bool is_iwarp;
	bool has_multicast;
	bool is_dead;
	bool is_mourned; /* the core knows */
	uint8_t max_reads_in, max_reads_out;
	uint32_t max_peers, segment_bytes, queue_depth, inline_bytes, datagram_receives;

	/* Its own, so that it has its own asynchronous events and a forked child shares nothing. */
	struct ibv_context *context;
	struct ibv_pd *domain;
	struct ibv_comp_channel *completions;
	struct completion_queue sends, receives;
	struct ibv_srq *shared_queue;
	struct rdma_event_channel *manager;
	struct rdma_cm_id *listener;
	int inert_fd;
	uint64_t next_look_ns, eager_until_ns; /* at the descriptors, while nobody watches them */

	struct slab scratch; /* what markers read, and where they put it; its value means nothing */
	struct buffers buffers;
	struct credit_pool credits;
	struct arrivals arrivals;
	struct datagrams *datagrams; /* NULL until a connection wants them */
	uint32_t requests;	     /* posted on connections and not known to be complete */
	uint32_t awaited;	     /* signalled requests of any kind */

	uint32_t peer_count;
	struct table by_queue_pair;
	struct list peers;
	struct list stirred;		      /* that have news of their sends */
	struct list failed, lingering, dying; /* by state, oldest first */
};

enum peer_state {
	PEER_RESOLVING,
	PEER_CONNECTING,
	PEER_ACCEPTED, /* it may not send before it has received */
	PEER_OPEN,
	PEER_LINGERING, /* released; what it has sent is on its way */
	PEER_FAILED,	/* the core has yet to hear of it */
	PEER_DYING	/* the device is flushing its queue pair */
};

struct send_queue {
	uint32_t posted, retired;
	uint32_t signalled_at; /* the value of posted after the last signalled request */
	uint32_t awaited;
	uint32_t rmas;
	uint32_t rmas_done, rmas_failed; /* for the core to hear of */
	uint32_t buffer_count;
	struct buffer *oldest, *newest;
	bool is_blocked; /* the core is owed stream_writable */
	bool is_broken;
	bool was_refused;
	bool is_sealed; /* the last request is posted */
	uint8_t farewell_length;
	uint8_t farewell[64]; /* output for which there was no room at release */
};

/* A connection's use of the endpoint's datagram queue pair. */
struct route {
	struct table_entry by_id;
	struct list waiting;
	struct ibv_ah *address;
	uint64_t remote_id;
	uint32_t queue_pair, key;
	uint32_t bytes; /* of a datagram; 0 if it has none */
	uint64_t sent;	/* the lane's offset */
	uint64_t last_request;
	union cci_ctp_address group; /* of no family unless it is joined */
	union ibv_gid group_id;
	uint16_t group_lid;
	bool is_attached;
};

struct peer {
	struct verbs *verbs;
	struct cci_ctp_connection *connection; /* NULL once either side has let go */
	enum peer_state state;
	struct send_queue queue;
	struct credit credit;
	struct ibv_qp *queue_pair;
	uint32_t segment_bytes, inline_bytes;
	struct table_entry by_queue_pair;
	struct rdma_cm_id *id;
	struct list member, stirred, in_state;
	uint64_t deadline_ns;
	uint64_t scratch_address;
	uint32_t scratch_key;
	uint32_t path_mtu;
	bool is_group;
	bool awaits_reply; /* on iWARP, where destroying it would block until that comes or is late
			    */
	bool is_deaf;	   /* its input is of no more use */
	cci_status_t verdict; /* of a connect that is not worth another attempt */
	struct route route;
};

extern const struct cci_ctp_core *core;

static inline uint32_t mtu_bytes(enum ibv_mtu mtu)
{
	return 128U << mtu;
}

#endif
