/* Every socket call that the transport makes, with a fallback for each optimization. */
#ifndef SOCK_UDP_H
#define SOCK_UDP_H

#include "sock/path.h"

enum {
	/* Old kernels count the headers against their limit of 64. */
	UDP_MAX_SEGMENTS = 63,
	UDP_MAX_TRAINS = 64
};

struct udp;
struct udp_group;

/* Datagrams that lie back to back, each of segment_bytes but the last, which may be shorter. */
struct train {
	struct path path;
	const uint8_t *bytes;
	uint32_t length;
	uint32_t segment_bytes; /* 0 in one that was received, if the kernel did not say */
	bool marked;		/* received with ECN's congestion mark */
};

struct udp_options {
	const struct cci_ctp_binding *binding;
	bool offload;
	bool ecn;
};

struct udp_facts {
	uint16_t port;
	uint32_t receive_buffer_bytes;
	uint32_t send_buffer_bytes;
	uint32_t descriptor_count;
	int descriptors[CCI_CTP_MAX_DESCRIPTORS];
};

struct udp_outcome {
	uint32_t finished; /* trains that left or were refused; the rest must be offered again */
	uint32_t refused;
	bool device_gone;
};

/* These return 0 or an errno. */
int udp_open(const struct udp_options *options, struct udp **opened, struct udp_facts *facts);
int udp_join(struct udp *udp, const union cci_ctp_address *address, void *owner,
	     struct udp_group **joined);

void udp_leave(struct udp_group *group);
void udp_close(struct udp *udp);
/* Closes the descriptors only. */
void udp_abandon(struct udp *udp);

struct udp_outcome udp_send(struct udp *udp, const struct train *trains, uint32_t count);

/* What may be added to the send buffer, as the kernel counts, before it is half full. */
uint64_t udp_room_below_half(const struct udp *udp);

/* From the dearest to the cheapest, but for the last. */
enum udp_appetite {
	UDP_MANY,
	UDP_ONE,
	UDP_ONE_BARE, /* it may come without its mark and its segment size */
	UDP_PEEK_BARE /* the same, and the socket stays readable until udp_discard */
};

struct udp_wish {
	enum udp_appetite appetite;
	bool thorough; /* the caller may sleep next, so "drained" must hold for every descriptor */
	uint64_t now_ns;
};

/* Never blocks. The trains last until the next receive. Sets *drained if the socket is empty. */
uint32_t udp_receive(struct udp *udp, const struct udp_wish *wish, const struct train **trains,
		     bool *drained);
void udp_discard(struct udp *udp);
/* The same for one of the joined groups, whose owner it gives. */
uint32_t udp_receive_group(struct udp *udp, const struct train **trains, void **owner);

/* Gives a datagram of ours, perhaps cut short, that ICMP says found its port closed. */
const struct train *udp_next_bounce(struct udp *udp);

uint64_t udp_host_drops(const struct udp *udp);

#endif
